use tokio::net::TcpListener;
use tokio::sync::broadcast::{Sender, error::RecvError};

use crate::{BACKLOG, Failure, halves};

pub async fn serve(listener: TcpListener) -> Result<(), Failure> {
    let publish = Sender::new(BACKLOG);
    loop {
        let (mut reader, mut writer) = halves(listener.accept().await?.0);
        let (say, mut hear) = (publish.clone(), publish.subscribe());
        tokio::spawn(async move {
            let speak =
                async { while reader.line().await.is_some_and(|it| say.send(it).is_ok()) {} };
            let listen = async {
                while match hear.recv().await {
                    Ok(line) => writer.line(&line).await,
                    Err(error) => error != RecvError::Closed,
                } {}
            };
            tokio::select! { () = speak => {}, () = listen => {} }
        });
    }
}
