use std::time::Duration;

use reo_rt::connectors::{Lender, ResourcePool};
use tokio::time::timeout;

use crate::{Connection, Pool};

pub struct Connections(Lender<Connection>);

impl Pool for Connections {
    fn new(connections: Vec<Connection>) -> Self {
        Self(ResourcePool::new(connections).into_lender())
    }

    async fn with<R>(
        &self,
        limit: Duration,
        work: impl AsyncFnOnce(&mut Connection) -> R,
    ) -> Option<R> {
        let connection = &mut *timeout(limit, self.0.borrow_async()).await.ok()?.ok()?;
        if connection.is_broken {
            *connection = Connection::open(connection.address).await;
        }
        Some(work(connection).await)
    }
}
