//! A TCP relay on loopback, which stands for a bad network.

use crossbeam_channel::bounded;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// What the relay does to each direction of a connection.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub delay: Duration,
    pub bytes_per_second: Option<u32>,
}

pub struct Relay {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    is_down: bool,
    is_dropped: bool,
    /// The two sockets of each connection.
    connections: Vec<[TcpStream; 2]>,
    /// So many of the first connections carry nothing any more, not even their end.
    dead: usize,
    bytes: usize,
}

impl Relay {
    pub fn to(port: u16) -> Self {
        Self::over(Line::default(), (Ipv4Addr::LOCALHOST, port).into())
    }

    pub fn over(line: Line, target: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let state = relay.state.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                if state.lock().unwrap().is_dropped {
                    return;
                }
                let state = state.clone();
                thread::spawn(move || connect(near, target, line, &state));
            }
        });
        relay
    }

    /// Closes every connection, with whatever is under way.
    pub fn cut(&self) {
        let state = self.state.lock().unwrap();
        state.connections.iter().flatten().for_each(|it| drop(it.shutdown(Shutdown::Both)));
    }

    /// While it is down it takes no connection.
    pub fn set_up(&self, is_up: bool) {
        self.state.lock().unwrap().is_down = !is_up;
    }

    /// Lets the present connections die without telling either end, as a firewall that forgets them does.
    pub fn forget(&self) {
        let mut state = self.state.lock().unwrap();
        state.dead = state.connections.len();
    }

    /// How many bytes it has taken in so far.
    pub fn bytes(&self) -> usize {
        self.state.lock().unwrap().bytes
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.state.lock().unwrap().is_dropped = true;
        self.cut();
        // Wakes the listener's thread.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

fn connect(near: TcpStream, target: SocketAddr, line: Line, state: &Mutex<State>) {
    let Ok(far) = TcpStream::connect(target) else { return };
    let mut locked = state.lock().unwrap();
    if locked.is_down {
        return;
    }
    let number = locked.connections.len();
    locked.connections.push([&near, &far].map(|socket| socket.try_clone().unwrap()));
    drop(locked);
    thread::scope(|scope| {
        scope.spawn(|| forward(&near, &far, line, (state, number)));
        forward(&far, &near, line, (state, number));
    });
}

fn forward(mut from: &TcpStream, mut to: &TcpStream, line: Line, shared: (&Mutex<State>, usize)) {
    let (state, number) = shared;
    let sleep_until = |due: Instant| thread::sleep(due.saturating_duration_since(Instant::now()));
    let is_alive = || state.lock().unwrap().dead <= number;
    let _ = to.set_nodelay(true);
    let (queue, queued) = bounded::<(Instant, Vec<u8>)>(64);
    thread::scope(|scope| {
        scope.spawn(move || {
            for (due, bytes) in queued {
                sleep_until(due);
                if is_alive() && to.write_all(&bytes).is_err() {
                    break;
                }
            }
            if is_alive() {
                let _ = to.shutdown(Shutdown::Both);
            }
        });
        let (mut buffer, mut free) = ([0; 8192], Instant::now());
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            state.lock().unwrap().bytes += count;
            let time = line.bytes_per_second.map(|rate| Duration::from_secs(count as u64) / rate);
            free = free.max(Instant::now()) + time.unwrap_or_default();
            if queue.send((free + line.delay, buffer[..count].to_vec())).is_err() {
                break;
            }
        }
        drop(queue);
    });
}
