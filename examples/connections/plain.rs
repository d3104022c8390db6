use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::{Connection, Pool};

pub struct Connections(Semaphore, Mutex<Vec<Connection>>);

struct Loan<'a>(&'a Mutex<Vec<Connection>>, Option<Connection>);

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.0.lock().unwrap().extend(self.1.take());
    }
}

impl Pool for Connections {
    fn new(connections: Vec<Connection>) -> Self {
        Self(Semaphore::new(connections.len()), Mutex::new(connections))
    }

    async fn with<R>(
        &self,
        limit: Duration,
        work: impl AsyncFnOnce(&mut Connection) -> R,
    ) -> Option<R> {
        let _permit = timeout(limit, self.0.acquire()).await.ok()?;
        let mut loan = Loan(&self.1, self.1.lock().unwrap().pop());
        let connection = loan.1.as_mut()?;
        if connection.is_broken {
            *connection = Connection::open(connection.address).await;
        }
        Some(work(connection).await)
    }
}
