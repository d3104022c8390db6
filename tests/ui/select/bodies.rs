use reo_rt::{Receiver, Sender};

fn _arms(tx: Sender<u8>, rx: Receiver<u8>) {
    reo_rt::select! { recv(rx) -> value => }
    reo_rt::select! { recv(rx) -> value => drop(value) default => {} }
    reo_rt::select! { recv(rx) -> value => {}; default => {} }
    let _: u8 = reo_rt::select! { recv(rx) -> value => value.unwrap(); };
}

fn main() {}
