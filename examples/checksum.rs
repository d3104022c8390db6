//! Checksums the files of a directory on all cores, and prints them in order, as `cksum` would.
//!
//! ```text
//! cargo run --release --example checksum -- [DIRECTORY]
//! ```

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, thread};

use reo_rt::reo;

reo! {
    /// Deals jobs to `n` workers in turn, and collects their results in the same order.
    connector Ordered<T, U>(n: usize) {
        input item: T;
        output jobs[n]: T;
        input results[n]: U;
        output out: U;
        let dealt[n];
        let done[n];

        item -> router() -> dealt -> seq();     // to one worker, whose turn it is
        for i in 0..n {
            dealt[i] -> fifo(4) -> jobs[i];
            results[i] -> fifo(4) -> done[i] -> out;
        }
        done -> seq();                          // from one worker, whose turn it is
    }
}

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    let directory = PathBuf::from(args.next().unwrap_or_else(|| ".".into()));
    if args.next().is_some() {
        eprintln!("usage: checksum [DIRECTORY]");
        return ExitCode::from(2);
    }
    let workers = thread::available_parallelism().map_or(1, usize::from);
    match report(&directory, workers, &mut io::stdout().lock()) {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(failures) => eprintln!("checksum: {failures} of the files could not be read"),
        // Whoever reads our output, such as `head`, has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(error) => eprintln!("checksum: {error}"),
    }
    ExitCode::FAILURE
}

/// Writes a line for each file, and counts those that could not be read.
fn report(directory: &Path, workers: usize, lines: &mut impl Write) -> io::Result<usize> {
    let paths = files(directory).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot list {}: {error}", directory.display()))
    })?;
    let Ordered { item, jobs, results, out } = Ordered::<PathBuf, _>::new(workers);
    // Every thread owns its ports. When one is done they close, and that ends the others.
    thread::scope(move |scope| {
        scope.spawn(move || paths.into_iter().try_for_each(|path| item.send(path)));
        for (jobs, results) in jobs.into_iter().zip(results) {
            scope
                .spawn(move || jobs.iter().try_for_each(|path| results.send((cksum(&path), path))));
        }
        let mut failures = 0;
        for (result, path) in out {
            match result {
                Ok((crc, len)) => writeln!(lines, "{crc} {len} {}", path.display())?,
                Err(error) => {
                    eprintln!("checksum: cannot read {}: {error}", path.display());
                    failures += 1;
                }
            }
        }
        Ok(failures)
    })
}

/// The regular files of a directory, sorted. Entries of unknown kind stay in, to be reported.
fn files(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.metadata().map_or(true, |metadata| metadata.is_file()));
    paths.sort();
    Ok(paths)
}

/// The POSIX checksum of a file, and its length.
fn cksum(path: &Path) -> io::Result<(u32, u64)> {
    let mut file = BufReader::new(fs::File::open(path)?);
    let (mut crc, mut len) = (0, 0_u64);
    while let bytes @ [_, ..] = file.fill_buf()? {
        crc = update(crc, bytes);
        let count = bytes.len();
        len += count as u64;
        file.consume(count);
    }
    // The length is summed too, without its leading zero bytes.
    let digits = 8 - len.leading_zeros() as usize / 8;
    Ok((!update(crc, &len.to_le_bytes()[..digits]), len))
}

fn update(crc: u32, bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc << 1) ^ ((crc >> 31) * 0x04C1_1DB7);
    bytes.iter().fold(crc, |crc, &byte| (0..8).fold(crc ^ (u32::from(byte) << 24), shift))
}

#[test]
fn agrees_with_cksum_in_order_for_any_number_of_workers() {
    let directory = env::temp_dir().join(format!("reo-checksum-{}", std::process::id()));
    fs::create_dir_all(directory.join("skipped")).unwrap();
    let samples = [("123456789", "930766865 9"), ("", "4294967295 0")];
    let mut expected = String::new();
    for (number, (text, sum)) in (10..50).zip(samples.iter().cycle()) {
        let path = directory.join(number.to_string());
        fs::write(&path, text).unwrap();
        expected += &format!("{sum} {}\n", path.display());
    }
    for workers in [1, 3, 64] {
        let mut lines = Vec::new();
        assert_eq!(report(&directory, workers, &mut lines).unwrap(), 0);
        assert_eq!(String::from_utf8(lines).unwrap(), expected);
    }
    let mut full: &mut [u8] = &mut [];
    assert_eq!(report(&directory, 2, &mut full).unwrap_err().kind(), io::ErrorKind::WriteZero);
    fs::remove_dir_all(&directory).unwrap();
    let error = report(&directory, 1, &mut io::sink()).unwrap_err();
    assert!(error.to_string().starts_with("cannot list "), "{error}");
}
