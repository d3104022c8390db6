//! Proposers and acceptors. The rules are those of section 3.2 of Victor Yodaiken, "State machines
//! for large scale computer software and systems".

use reo_rt::reo;
use std::collections::{BTreeMap, BTreeSet};

/// Agents `0..ACCEPTORS` are the acceptors, and the proposers follow.
pub const ACCEPTORS: usize = 3;
const QUORUM: usize = ACCEPTORS / 2 + 1;

/// A sequence number. It names its proposer, so no two proposers use the same one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number {
    pub round: u32,
    pub proposer: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Proposal {
    pub number: Number,
    pub value: char,
}

/// The paper's message types 1 to 4.
#[derive(Clone, Copy)]
pub enum Message {
    Prepare(Number),
    PrepareAccept { number: Number, acceptor: usize, prior: Option<Proposal> },
    Propose(Proposal),
    ProposalAccept { proposal: Proposal, acceptor: usize },
}

#[derive(Clone, Copy)]
pub struct Packet {
    pub to: usize,
    pub message: Message,
}

/// Whether a proposer adopts the value of the highest prior proposal that it hears of.
#[derive(Clone, Copy, PartialEq)]
pub enum Rule3e {
    Kept,
    Removed,
}

fn to_acceptors(message: Message) -> impl Iterator<Item = Packet> {
    (0..ACCEPTORS).map(move |to| Packet { to, message })
}

fn number_of(packet: &Packet) -> Number {
    match packet.message {
        Message::Prepare(number) | Message::PrepareAccept { number, .. } => number,
        Message::Propose(proposal) | Message::ProposalAccept { proposal, .. } => proposal.number,
    }
}

reo! {
    pub automaton Acceptor(id: usize) {
        input inbox: Packet;
        output outbox: Packet;
        /// The highest number in any message that it has sent.
        cell highest: Number = Number::default();
        cell accepted: Option<Proposal> = None;

        state Running {
            // Rules 2.c, 2.d and 4.c: a lower number gets no answer.
            on (inbox) if number_of(inbox) < *highest;
            // Rules 2.b and 4.b: it speaks only in answer.
            on (inbox, outbox) if number_of(inbox) >= *highest {
                *highest = number_of(&inbox);
                let message = if let Message::Propose(proposal) = inbox.message {
                    *accepted = Some(proposal);
                    Message::ProposalAccept { proposal, acceptor: id }
                } else {
                    // Rule 2.e.
                    Message::PrepareAccept { number: *highest, acceptor: id, prior: *accepted }
                };
                outbox = Packet { to: highest.proposer, message };
            }
        }
    }

    pub automaton Proposer(id: usize, wish: char, rule: Rule3e) {
        /// Gives up the present attempt and starts another.
        input timeout: ();
        input inbox: Packet;
        output outbox: Packet;
        /// Each proposal of its own that a quorum has accepted.
        output won: Proposal;
        cell latest: Number = Number { round: 0, proposer: id };
        /// Who has accepted the latest prepare message, with the prior proposal of each.
        cell prepared: BTreeMap<usize, Option<Proposal>> = BTreeMap::new();
        cell votes: BTreeMap<Proposal, BTreeSet<usize>> = BTreeMap::new();
        cell unsent: Vec<Packet> = Vec::new();
        cell wins: Vec<Proposal> = Vec::new();

        state Running {
            // Rule 1: its own numbers, rising. Rule 3.b: no older proposal goes out later.
            on (timeout) if unsent.is_empty() {
                latest.round += 1;
                prepared.clear();
                unsent.extend(to_acceptors(Message::Prepare(*latest)));
            }
            on (inbox) {
                match inbox.message {
                    // Rules 3.a and 3.b: only the latest number. Rule 3.c: one proposal for it.
                    Message::PrepareAccept { number, acceptor, prior }
                        if number == *latest && prepared.len() < QUORUM =>
                    {
                        prepared.insert(acceptor, prior);
                        // Rule 3.d.
                        if prepared.len() == QUORUM {
                            let value = match prepared.values().flatten().max() {
                                Some(prior) if rule == Rule3e::Kept => prior.value,
                                _ => wish,
                            };
                            let proposal = Proposal { number, value };
                            unsent.extend(to_acceptors(Message::Propose(proposal)));
                        }
                    }
                    Message::ProposalAccept { proposal, acceptor } => {
                        let voters = votes.entry(proposal).or_default();
                        if voters.insert(acceptor) && voters.len() == QUORUM {
                            wins.push(proposal);
                        }
                    }
                    _ => {}
                }
            }
            on (outbox) if !unsent.is_empty() { outbox = unsent.remove(0); }
            on (won) if !wins.is_empty() { won = wins.remove(0); }
        }
    }
}
