//! Compresses a stream on all cores. The blocks keep their order, few are in memory at a time, and an error in a
//! worker stops all and is reported.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod declared;
mod plain;

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

const WORKERS: usize = 4;
/// How many blocks may be under way.
const WINDOW: usize = 16;

type Blocks<'a> = &'a mut (dyn Iterator<Item = Vec<u8>> + Send);
type Pack<'a> = &'a (dyn Fn(Vec<u8>) -> io::Result<Vec<u8>> + Sync);
type Gzip = fn(Blocks, Pack, &mut dyn Write) -> io::Result<()>;

fn main() {
    compare!(test(declared::gzip), test(plain::gzip));
}

/// Each block becomes a member of the gzip file.
fn pack(block: Vec<u8>) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&block)?;
    encoder.finish()
}

fn block(number: usize) -> Vec<u8> {
    (0..400)
        .flat_map(|line| {
            format!("line {line} of block {number}: {}\n", line * number % 97).into_bytes()
        })
        .collect()
}

fn test(gzip: Gzip) -> Duration {
    let (blocks, mut packed, mut unpacked) =
        (Vec::from_iter((0..200).map(block)), Vec::new(), Vec::new());
    let (result, time) = support::timed(|| gzip(&mut blocks.iter().cloned(), &pack, &mut packed));
    result.unwrap();
    MultiGzDecoder::new(&packed[..]).read_to_end(&mut unpacked).unwrap();
    assert!(unpacked == blocks.concat() && packed.len() < unpacked.len() / 2);

    // The input has no end, and the first block takes so long that the others would run far ahead.
    let read = AtomicUsize::new(0);
    let mut endless = (0..).map(block).inspect(|_| _ = read.fetch_add(1, SeqCst));
    let failing = |data: Vec<u8>| {
        if data != blocks[0] {
            return Ok(data);
        }
        std::thread::sleep(Duration::from_millis(20));
        Err(io::Error::other("a bad block"))
    };
    assert_eq!(
        gzip(&mut endless, &failing, &mut io::sink()).unwrap_err().to_string(),
        "a bad block"
    );
    assert!(read.into_inner() <= WINDOW + 2);
    time
}
