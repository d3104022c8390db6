//! Group commit: many writers share each flush of a log, which comes when a batch is full or its first record is
//! old. Each writer learns when its record is on disk.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod declared;
mod plain;

use std::fs::{self, File};
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, process, thread};

const MOST: usize = 8;
const AGE: Duration = Duration::from_millis(2);

/// Appends a record, waits until it is on disk, and gives how many records the log then has.
type Commit = Box<dyn Fn(String) -> Option<usize> + Sync>;

struct Log {
    file: File,
    /// How many records each flush had.
    batches: Arc<Mutex<Vec<usize>>>,
}

impl Log {
    /// Gives how many records are on disk.
    fn flush(&mut self, records: Vec<String>) -> usize {
        self.file
            .write_all(records.concat().as_bytes())
            .and_then(|()| self.file.sync_data())
            .unwrap();
        let mut batches = self.batches.lock().unwrap();
        batches.push(records.len());
        batches.iter().sum()
    }
}

fn main() {
    compare!(test(declared::start), test(plain::start));
}

fn test(start: fn(Log) -> Commit) -> Duration {
    let (path, batches) =
        (env::temp_dir().join(format!("reo-commit-{}", process::id())), Arc::default());
    let commit = start(Log { file: File::create(&path).unwrap(), batches: Arc::clone(&batches) });
    let (alone, wait) = support::timed(|| commit("first\n".into()));
    assert!(alone == Some(1) && wait >= AGE);

    let write = |writer: usize| {
        let records = (0..40).map(|n| format!("record {n} of writer {writer}\n"));
        Vec::from_iter(records.map(|record| (commit(record.clone()).unwrap(), record)))
    };
    let (promises, time) = support::timed(|| {
        thread::scope(|scope| {
            let writers =
                Vec::from_iter((0..3 * MOST).map(|writer| scope.spawn(move || write(writer))));
            Vec::from_iter(writers.into_iter().flat_map(|writer| writer.join().unwrap()))
        })
    });
    let text = fs::read_to_string(&path).unwrap();
    let log = Vec::from_iter(text.split_inclusive('\n'));
    assert_eq!(log.len(), 1 + promises.len());
    assert!(promises.iter().all(|(len, record)| log[..*len].contains(&&**record)));
    assert_eq!(batches.lock().unwrap().iter().max(), Some(&MOST));
    fs::remove_file(path).unwrap();
    time
}
