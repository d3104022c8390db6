//! A TCP service on tokio that counts the primes below each number it is sent, one to a line.
//!
//! One connector holds its policy. Tasks serve the connections and threads do the computing. When
//! the queue is full a connection is not read, so TCP slows its client down. Closing one port shuts
//! the service down, and every request that was admitted is still answered.
//!
//! The example runs its own clients on 127.0.0.1: `cargo run --example service`.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;
use std::{io, thread};

use reo_rt::{AsyncSender, Receiver, reo};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

const WORKERS: usize = 2;
const BACKLOG: usize = 4;
const LARGEST: u32 = 1_000_000;
const LONGEST_LINE: u64 = 32;
/// How long a client that reads no answers can hold up a shutdown.
const PATIENCE: Duration = Duration::from_secs(5);

struct Request {
    limit: u32,
    reply: oneshot::Sender<usize>,
}

reo! {
    /// Admits up to `backlog` requests, and gives each to a worker that is free.
    connector Admission(n: usize, backlog: usize) {
        async input requests: Request;
        output workers[n]: Request;

        requests -> fifo(backlog) -> router() -> workers;
    }
}

fn count_primes(limit: u32) -> usize {
    (2..limit).filter(|&n| (2..=n.isqrt()).all(|divisor| n % divisor != 0)).count()
}

/// Ends when the input has closed and the queue is empty. Gives the number of requests it served.
fn work(requests: Receiver<Request>) -> usize {
    let mut served = 0;
    for Request { limit, reply } in requests {
        // The client may have gone.
        let _ = reply.send(count_primes(limit));
        served += 1;
    }
    served
}

/// Accepts connections until `requests` closes, and then waits for them to finish.
async fn serve(listener: TcpListener, requests: AsyncSender<Request>) -> io::Result<()> {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            () = requests.closed() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => {
                connections.spawn(converse(accepted?.0, requests.clone()));
            }
        }
    }
    drop(listener);
    connections.join_all().await;
    Ok(())
}

async fn converse(mut socket: TcpStream, requests: AsyncSender<Request>) -> io::Result<()> {
    let (reader, mut writer) = socket.split();
    let mut reader = BufReader::new(reader);
    loop {
        let (mut line, mut bounded) = (String::new(), (&mut reader).take(LONGEST_LINE));
        tokio::select! {
            () = requests.closed() => return Ok(()),
            length = bounded.read_line(&mut line) => length?,
        };
        if !line.ends_with('\n') {
            return Ok(());
        }
        let answer = match line.trim().parse() {
            Ok(limit @ ..=LARGEST) => {
                let (reply, answer) = oneshot::channel();
                // This wait is the back-pressure. It fails if the service shuts down meanwhile.
                if requests.send(Request { limit, reply }).await.is_err() {
                    return Ok(());
                }
                format!("{}\n", answer.await.map_err(io::Error::other)?)
            }
            _ => format!("expected a number up to {LARGEST}\n"),
        };
        timeout(PATIENCE, writer.write_all(answer.as_bytes())).await??;
    }
}

/// Asks again and again until the service hangs up, and reports each answer.
async fn client(address: SocketAddr, answers: mpsc::UnboundedSender<String>) -> io::Result<()> {
    let mut socket = BufReader::new(TcpStream::connect(address).await?);
    loop {
        let mut line = String::new();
        socket.write_all(b"10000\n").await?;
        if socket.read_line(&mut line).await? == 0 {
            return Ok(());
        }
        answers.send(line).map_err(io::Error::other)?;
    }
}

#[tokio::main]
async fn main() -> io::Result<()> {
    let Admission { requests, workers } = Admission::new(WORKERS, BACKLOG);
    let workers: Vec<_> = workers.into_iter().map(|port| thread::spawn(|| work(port))).collect();
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let service = tokio::spawn(serve(listener, requests.clone()));

    // More clients than the workers and the queue can hold, so some are always held back.
    let (report, mut answers) = mpsc::unbounded_channel();
    for report in vec![report; 3 * (WORKERS + BACKLOG)] {
        tokio::spawn(client(address, report));
    }
    let mut answered = 0;
    while let Some(answer) = answers.recv().await {
        assert_eq!(answer, "1229\n");
        answered += 1;
        if answered == 100 {
            println!("shutting down after {answered} answers");
            requests.close();
        }
    }

    service.await??;
    let admitted: usize = workers.into_iter().map(|worker| worker.join().unwrap()).sum();
    println!("admitted {admitted} requests and answered {answered}");
    assert_eq!(admitted, answered);
    Ok(())
}
