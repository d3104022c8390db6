//! A chat server on tokio, on loopback. Clients come and go, and a slow one loses its oldest messages and holds
//! nobody up.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod declared;
mod plain;

use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

/// How many messages a client may be behind.
const BACKLOG: usize = 64;

type Failure = Box<dyn Error + Send + Sync>;

struct Reader(Lines<BufReader<OwnedReadHalf>>);
struct Writer(OwnedWriteHalf);

impl Reader {
    /// `None` once the other side has gone.
    async fn line(&mut self) -> Option<Arc<str>> {
        Some((self.0.next_line().await.ok()?? + "\n").into())
    }
}

impl Writer {
    /// Whether the other side is still there.
    async fn line(&mut self, line: &str) -> bool {
        self.0.write_all(line.as_bytes()).await.is_ok()
    }
}

fn halves(stream: TcpStream) -> (Reader, Writer) {
    stream.set_nodelay(true).unwrap();
    let (reader, writer) = stream.into_split();
    (Reader(BufReader::new(reader).lines()), Writer(writer))
}

fn main() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    compare!(runtime.block_on(test(declared::serve)), runtime.block_on(test(plain::serve)));
}

/// Its buffers are small, so that a client which does not read soon fills them.
fn socket() -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_send_buffer_size(1 << 15).and(socket.set_recv_buffer_size(1 << 15)).unwrap();
    socket
}

/// A client is in the room once it has heard its own greeting, as do all that were there.
async fn enter(address: SocketAddr, present: &mut Vec<(Reader, Writer)>) {
    let (reader, mut writer) = halves(socket().connect(address).await.unwrap());
    assert!(writer.line("hello\n").await);
    present.push((reader, writer));
    for (reader, _) in present {
        assert_eq!(reader.line().await.as_deref(), Some("hello\n"));
    }
}

async fn test<F: Future<Output = Result<(), Failure>> + Send + 'static>(
    serve: fn(TcpListener) -> F,
) -> Duration {
    const MESSAGES: usize = 2000;
    let socket = socket();
    socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let (address, mut present) = (socket.local_addr().unwrap(), Vec::new());
    let server = tokio::spawn(serve(socket.listen(16).unwrap()));
    for _ in 0..9 {
        enter(address, &mut present).await;
    }
    let (mut slow, _open) = present.remove(0);
    let (message, start) = (|n: usize| format!("{n:0200}\n"), Instant::now());
    for first in (0..MESSAGES).step_by(20) {
        assert!(present[0].1.line(&String::from_iter((first..first + 20).map(message))).await);
        for (reader, _) in &mut present {
            for n in first..first + 20 {
                assert_eq!(reader.line().await, Some(message(n).into()));
            }
        }
        if first % 200 == 0 {
            present.remove(0);
            enter(address, &mut present).await;
        }
    }
    let (time, mut heard) = (start.elapsed(), Vec::new());
    while heard.last() != Some(&(MESSAGES - 1)) {
        heard.extend(slow.line().await.unwrap().trim().parse::<usize>());
    }
    assert!(
        heard.is_sorted()
            && heard.len() < MESSAGES
            && heard.ends_with(&Vec::from_iter(MESSAGES - BACKLOG..MESSAGES))
    );
    server.abort();
    time
}
