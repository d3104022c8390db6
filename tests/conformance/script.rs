//! Seeded sequences of things to do at the ports of a connector.

use fastrand::Rng;

use crate::model::Net;

/// Ports go by number, as in the model. At an output, the value of an action is not used. An action at
/// a place that has had no party yet is left out.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// `try_send` or `try_recv`.
    Try { port: usize, value: u32 },
    /// Begins a `send_async` or `recv_async`, unless `limit` operations are pending at the port.
    Begin { port: usize, value: u32, limit: usize },
    /// Withdraws one of the pending operations, if there is any.
    Withdraw { choice: usize },
    /// The same, by dropping its future.
    Cancel { choice: usize },
    /// Closes a port or a joiner.
    Close { port: usize },
    /// Asks for a place, if that is vacant.
    Join { place: usize, variant: usize },
}

/// Operations of all kinds, with ports closing one by one in between.
pub fn mixed(net: &Net, seed: u64) -> Vec<Action> {
    let (ports, mut rng) = (net.names.len(), Rng::with_seed(seed));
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

/// The same while parties come and go: first with all else open, and then as joiners and other ports
/// close. Every other script has enough joins to make the connector move to a new layout.
pub fn visits(net: &Net, seed: u64) -> Vec<Action> {
    let mut rng = Rng::with_seed(seed);
    let mut closing = [net.fixed_ports(), net.joiners()].concat();
    rng.shuffle(&mut closing);
    // The open ports of each place, if every join succeeds.
    let mut open: Vec<Vec<usize>> = vec![Vec::new(); net.places.len()];
    let mut script = Vec::new();
    let first = if seed.is_multiple_of(2) { 90 } else { rng.u32(..25) };
    for (length, port) in [first, 25, 15].into_iter().zip(closing) {
        (0..length).for_each(|_| visit(net, &mut rng, &mut open, &mut script));
        script.push(Action::Close { port });
    }
    (0..15).for_each(|_| visit(net, &mut rng, &mut open, &mut script));
    script
}

/// Adds an operation, a join, or the closing of some ports of a party.
fn visit(net: &Net, rng: &mut Rng, open: &mut [Vec<usize>], script: &mut Vec<Action>) {
    let ports = [net.fixed_ports(), net.fixed_ports(), open.concat()].concat();
    if !ports.is_empty() && rng.u32(..10) < 7 {
        return script.push(operation(rng, &ports));
    }
    let place = *rng.choice(&places(net)).unwrap();
    let own = &mut open[place];
    if own.is_empty() {
        own.extend(net.places[place].ports.clone());
        rng.shuffle(own);
        script.push(Action::Join { place, variant: rng.usize(..4) / 3 });
    } else {
        let kept = if rng.bool() { own.len() - 1 } else { 0 };
        script.extend(own.drain(kept..).map(|port| Action::Close { port }));
    }
}

fn places(net: &Net) -> Vec<usize> {
    (0..net.places.len()).filter(|&place| !net.places[place].is_spare).collect()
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
pub fn saturating(net: &Net, seed: u64) -> Vec<Action> {
    Rounds::new(net, seed).play(60)
}

/// The same while one party comes and goes, so that the connector moves with the others at work. Two
/// stretches are long enough for a region to list its steps again: one before a leave, one before a join.
pub fn steady(net: &Net, seed: u64) -> Vec<Action> {
    let (mut rounds, mut places) = (Rounds::new(net, seed), places(net));
    rounds.rng.shuffle(&mut places);
    let joins = places.iter().zip([0, 1].repeat(2));
    let mut script: Vec<_> =
        joins.map(|(&place, variant)| Action::Join { place, variant }).collect();
    script.extend(rounds.play(40));
    let place = places[0];
    for gap in [20, 2, 2, 2, 2, 2, 2, 2] {
        script.extend(net.places[place].ports.clone().map(|port| Action::Close { port }));
        script.extend(rounds.play(gap));
        script.push(Action::Join { place, variant: 0 });
        script.extend(rounds.play(2));
    }
    script.push(Action::Close { port: net.places[place].joiner });
    script.extend(rounds.play(4));
    script
}

/// In each round, an operation begins at every port that has none.
struct Rounds {
    order: Vec<usize>,
    rng: Rng,
}

impl Rounds {
    fn new(net: &Net, seed: u64) -> Rounds {
        let mut rng = Rng::with_seed(seed);
        let of_parties = places(net).into_iter().flat_map(|place| net.places[place].ports.clone());
        let mut order: Vec<_> = net.fixed_ports().into_iter().chain(of_parties).collect();
        order.sort_by_key(|&port| !net.is_input(port));
        match seed {
            0 => {}
            1 => order.reverse(),
            _ => rng.shuffle(&mut order),
        }
        Rounds { order, rng }
    }

    fn play(&mut self, rounds: usize) -> Vec<Action> {
        let begin = |port| Action::Begin { port, value: self.rng.u32(..1000), limit: 1 };
        self.order.repeat(rounds).into_iter().map(begin).collect()
    }
}
