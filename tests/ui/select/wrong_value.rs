use reo_rt::{Receiver, Sender};

fn _arms(tx: Sender<u8>, rx: Receiver<u8>) {
    reo_rt::select! { send(tx, "one") -> _ => {} }
    reo_rt::select! { send_from(tx, Some(1)) -> _ => {} }
    reo_rt::select! { recv(rx) -> _ => {} default(100) => {} }
    let _ = reo_rt::select! { recv(rx) -> value => value, default => 0 };
}

fn main() {}
