//! Seeded sequences of things to do at the ports of a connector.

use fastrand::Rng;

/// Ports go by number, the inputs first. At an output, the value of an action is not used.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// `try_send` or `try_recv`.
    Try {
        port: usize,
        value: u32,
    },
    /// Begins a `send_async` or `recv_async`, unless `limit` operations are pending at the port.
    Begin {
        port: usize,
        value: u32,
        limit: usize,
    },
    /// Withdraws one of the pending operations, if there is any.
    Withdraw {
        choice: usize,
    },
    /// The same, by dropping its future.
    Cancel {
        choice: usize,
    },
    Close {
        port: usize,
    },
}

/// Operations of all kinds, with ports closing one by one in between.
pub fn mixed(ports: usize, seed: u64) -> Vec<Action> {
    let mut rng = Rng::with_seed(seed);
    // Busy and quiet ports make buffers run full and empty.
    let weighted: Vec<_> = (0..ports).flat_map(|port| vec![port; 1 << rng.u32(0..3)]).collect();
    let mut closing: Vec<_> = (0..ports).collect();
    rng.shuffle(&mut closing);
    let mut script = Vec::new();
    for port in closing.into_iter().take(3) {
        for _ in 0..rng.u32(0..if script.is_empty() { 30 } else { 16 }) {
            script.push(operation(&mut rng, &weighted));
        }
        script.push(Action::Close { port });
    }
    script.extend((0..8).map(|_| operation(&mut rng, &weighted)));
    script
}

fn operation(rng: &mut Rng, ports: &[usize]) -> Action {
    let (port, value) = (ports[rng.usize(..ports.len())], rng.u32(..1000));
    match rng.u32(..20) {
        0..7 => Action::Try { port, value },
        7..17 => Action::Begin { port, value, limit: 3 },
        17..19 => Action::Withdraw { choice: rng.usize(..60) },
        _ => Action::Cancel { choice: rng.usize(..60) },
    }
}

/// Keeps all ports busy, in the same order round after round, so that the same choices recur and an
/// unfair one shows. Seed 0 serves the inputs first, and seed 1 the outputs.
pub fn saturating(ports: usize, seed: u64) -> Vec<Action> {
    const ROUNDS: usize = 60;
    let mut rng = Rng::with_seed(seed);
    let mut order: Vec<_> = (0..ports).collect();
    match seed {
        0 => {}
        1 => order.reverse(),
        _ => rng.shuffle(&mut order),
    }
    let rounds = order.repeat(ROUNDS).into_iter();
    rounds.map(|port| Action::Begin { port, value: rng.u32(..1000), limit: 1 }).collect()
}
