use reo_rt::{Receiver, Sender};

fn _arms(tx: Sender<u8>, rx: Receiver<u8>) {
    reo_rt::select! { recv rx -> value => {} }
    reo_rt::select! { recv() -> value => {} }
    reo_rt::select! { recv(rx, value) => {} }
    reo_rt::select! { send(tx) -> result => {} }
    reo_rt::select! { send(tx 1) -> result => {} }
    reo_rt::select! { send_from(tx) -> result => {} }
    reo_rt::select! { default(1, 2) => {} }
}

fn main() {}
