use reo_rt::{Receiver, Sender};

fn _arms(tx: Sender<u8>, rx: Receiver<u8>) {
    reo_rt::select! {}
    reo_rt::select! { rcv(rx) -> value => {} }
    reo_rt::select! { recv(rx) -> value => {} defualt => {} }
    reo_rt::select! { recv(rx) -> value => {} _ => {} }
    reo_rt::select! { res = rx.recv() => {} }
    reo_rt::select! { rx.recv() -> value => {} }
    reo_rt::select! { recv(rx) -> value => {},, }
    reo_rt::select_biased! { default => {} default => {} }
}

fn main() {}
