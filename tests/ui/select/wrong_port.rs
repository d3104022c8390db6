use reo_rt::{Receiver, Sender};

fn _arms(tx: Sender<u8>, rx: Receiver<u8>) {
    let (_, other) = std::sync::mpsc::channel::<u8>();
    reo_rt::select! { recv(tx) -> _ => {} }
    reo_rt::select! { send(rx, 1) -> _ => {} }
    reo_rt::select! { send_from(&rx, &mut Some(1)) -> _ => {} }
    reo_rt::select! { recv(other) -> value => println!("{}", value.unwrap()) }
}

fn main() {}
