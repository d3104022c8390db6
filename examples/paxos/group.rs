//! A Paxos group on a network that loses and reorders packets, and a seeded schedule to run it by.

use super::agents::{ACCEPTORS, Packet, Proposal, Rule3e};
use reo_rt::reo;

/// The value that each proposer would like to win.
const WISHES: [char; 3] = ['a', 'b', 'c'];

/// What happens to one of the packets in flight.
pub struct Fate {
    /// Which packet, modulo their number.
    which: usize,
    lost: bool,
}

reo! {
    use super::agents::{Acceptor, Proposer};

    /// Holds the packets in flight, and lets them go in any order.
    automaton InFlight {
        input sent: Packet;
        input fate: Fate;
        output arrived: Packet;
        cell packets: Vec<Packet> = Vec::new();

        state Carrying {
            on (sent) { packets.push(sent); }
            on (fate) if fate.lost && !packets.is_empty() {
                packets.swap_remove(fate.which % packets.len());
            }
            on (fate, arrived) if !fate.lost && !packets.is_empty() {
                arrived = packets.swap_remove(fate.which % packets.len());
            }
        }
    }

    /// Loses and reorders packets as `fate` says, but never makes one up.
    connector Network(agents: usize) {
        input sent[agents]: Packet;
        input fate: Fate;
        output received[agents]: Packet;

        sent -> any;
        (any, fate) -> InFlight() -> fifo1() -> route(|packet: &Packet| packet.to) -> received;
    }

    connector Group(proposers: usize, rule: Rule3e) {
        input timeout[proposers]: ();
        input fate: Fate;
        output won: Proposal;
        let inbox[ACCEPTORS + proposers];
        let outbox[ACCEPTORS + proposers];

        (outbox, fate) -> Network(ACCEPTORS + proposers) -> inbox;
        for i in 0..ACCEPTORS {
            inbox[i] -> Acceptor(i) -> outbox[i];
        }
        for i in 0..proposers {
            (timeout[i], inbox[ACCEPTORS + i])
                -> Proposer(ACCEPTORS + i, WISHES[i], rule)
                -> (outbox[ACCEPTORS + i], wins);
        }
        wins -> unbounded() -> won;
    }
}

/// Runs the schedule that `seed` stands for, and gives the proposals that won, in order.
///
/// Two proposers start at once. Others time out at random, and whenever the network falls silent.
pub fn run(seed: u64, rule: Rule3e) -> Vec<Proposal> {
    const EVENTS: usize = 50;
    let mut random = fastrand::Rng::with_seed(seed);
    let Group { timeout, fate, won } = Group::new(WISHES.len(), rule);
    let time_out = |proposer: usize| {
        timeout[proposer].try_send(()).expect("a proposer is idle between events")
    };

    time_out(0);
    time_out(1);
    for _ in 0..EVENTS {
        let next = Fate { which: random.u16(..).into(), lost: random.u8(..10) == 0 };
        if fate.try_send(next).is_err() || random.u8(..40) == 0 {
            time_out(random.usize(..WISHES.len()));
        }
    }
    won.try_iter().collect()
}

/// Theorem 1 of the paper: all proposals that win have the same value.
pub fn agree(wins: &[Proposal]) -> bool {
    wins.iter().all(|win| win.value == wins[0].value)
}
