use reo_rt::connectors::LossyTopic;
use tokio::net::TcpListener;

use crate::{BACKLOG, Failure, halves};

pub async fn serve(listener: TcpListener) -> Result<(), Failure> {
    let LossyTopic { publish, subscribers } = LossyTopic::new(BACKLOG);
    loop {
        let (mut reader, mut writer) = halves(listener.accept().await?.0);
        // A send to a lossy topic never waits.
        let (say, hear) = (publish.clone(), subscribers.join()?.hear.into_async());
        tokio::spawn(async move {
            let speak =
                async { while reader.line().await.is_some_and(|it| say.send(it).is_ok()) {} };
            let listen = async {
                while let Ok(line) = hear.recv().await
                    && writer.line(&line).await
                {}
            };
            tokio::select! { () = speak => {}, () = listen => {} }
        });
    }
}
