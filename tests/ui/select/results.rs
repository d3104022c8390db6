use reo_rt::{Receiver, Sender};

fn _arms(tx: Sender<u8>, rx: Receiver<u8>) {
    reo_rt::select! { recv(rx) }
    reo_rt::select! { send(tx, 1) => {} }
    reo_rt::select! { recv(rx) -> => {} }
    reo_rt::select! { recv(rx) -> value -> {} }
    reo_rt::select! { recv(rx) -> Ok(value) => {} }
    reo_rt::select! { recv(rx) -> value if tx.is_empty() => {} }
    reo_rt::select! { recv(rx) -> value, if tx.is_empty() => {} }
    reo_rt::select! { default -> value => {} }
}

fn main() {}
