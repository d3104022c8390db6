//! A pool of connections to a server on loopback. It is fair, a wait can time out, a loan comes back in a panic,
//! and a broken connection is replaced.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod declared;
mod plain;

use std::cell::RefCell;
use std::net::{Ipv4Addr, SocketAddr};
use std::panic::{AssertUnwindSafe, resume_unwind};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

trait Pool {
    fn new(connections: Vec<Connection>) -> Self;

    /// Does some work with a sound connection, unless none can be had within the `limit`.
    async fn with<R>(
        &self,
        limit: Duration,
        work: impl AsyncFnOnce(&mut Connection) -> R,
    ) -> Option<R>;
}

struct Connection {
    address: SocketAddr,
    stream: TcpStream,
    is_broken: bool,
}

impl Connection {
    async fn open(address: SocketAddr) -> Self {
        Self { address, stream: TcpStream::connect(address).await.unwrap(), is_broken: false }
    }

    /// The server doubles a number, and hangs up at 0.
    async fn query(&mut self, number: u32) -> Option<u32> {
        let answer =
            async { self.stream.write_u32(number).await.and(self.stream.read_u32().await) }.await;
        self.is_broken = answer.is_err();
        answer.ok()
    }
}

async fn serve(listener: TcpListener) {
    while let Ok((mut stream, _)) = listener.accept().await {
        tokio::spawn(async move {
            while let Ok(number @ 1..) = stream.read_u32().await {
                stream.write_u32(2 * number).await.unwrap();
            }
        });
    }
}

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    compare!(
        runtime.block_on(test::<declared::Connections>()),
        runtime.block_on(test::<plain::Connections>())
    );
}

async fn test<P: Pool>() -> Duration {
    const AGES: Duration = Duration::from_secs(60);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let (address, server) = (listener.local_addr().unwrap(), tokio::spawn(serve(listener)));
    let open = async |size| P::new(join_all((0..size).map(|_| Connection::open(address))).await);

    let (pool, order) = (&open(1).await, &RefCell::new(Vec::new()));
    let nested = pool.with(AGES, async |_| pool.with(Duration::from_millis(1), async |_| ()).await);
    assert_eq!(nested.await, Some(None));
    let panicking = pool.with::<()>(AGES, async |_| resume_unwind(Box::new(())));
    assert!(AssertUnwindSafe(panicking).catch_unwind().await.is_err());
    assert_eq!(pool.with(AGES, async |it| it.query(0).await).await, Some(None));
    assert_eq!(pool.with(AGES, async |it| it.query(4).await).await, Some(Some(8)));
    // Whoever gives the connection back and asks again at once goes behind those who wait.
    let turns = |client| async move {
        for _ in 0..3 {
            let query = async |it: &mut Connection| {
                it.query(1).await.map(|_| order.borrow_mut().push(client))
            };
            pool.with(AGES, query).await.flatten().unwrap();
        }
    };
    join_all((0..3).map(turns)).await;
    assert_eq!(*order.borrow(), [0, 1, 2].repeat(3));

    let (pool, start) = (&open(4).await, Instant::now());
    let client = |_| async {
        for n in 1..=200 {
            assert_eq!(pool.with(AGES, async |it| it.query(n).await).await, Some(Some(2 * n)));
        }
    };
    join_all((0..16).map(client)).await;
    server.abort();
    start.elapsed()
}
