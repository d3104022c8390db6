//! Carries messages exactly once and in order, over frames that may be lost or repeated. No I/O and no clock here.
//!
//! This is go-back-N. Every frame tells how far its sender has sent and received, so the receiver sees a gap as soon
//! as any later frame arrives, and says so. Nothing is sent again on a timer, which a slow link would set off in vain.

use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::wire::{self, MAX_MESSAGE, Message};

/// How many pieces may await their acknowledgement. Zenoh's queue for a connection takes 16 frames.
const WINDOW: usize = 14;

/// The receiver acknowledges after so many pieces, if it has had no frame of its own to do it with.
const ACKNOWLEDGE_AFTER: u64 = 4;

/// The size of a full piece follows the speed of the link. The largest fits in one of Zenoh's batches.
const PIECE: RangeInclusive<usize> = 4 << 10..=47 << 10;
const FIRST_PIECE: usize = 8 << 10;

/// Messages keep their order within a lane, and operations overtake large values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Lane {
    Operations,
    Values,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    /// The number of this frame's piece; or, if it has none, of the next.
    number: u64,
    lane: Option<Lane>,
    /// Rises whenever the sender goes back, so that it does so once for each gap.
    round: u64,
    /// How many pieces have come the other way, and the last round in which one was missing.
    received: u64,
    gap_in_round: u64,
    /// Its sender is still waiting for an acknowledgement, which may have been lost.
    wants_reply: bool,
}

/// The other side is not following the protocol.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Broken;

struct Piece {
    lane: Lane,
    bytes: Vec<u8>,
    sent: Instant,
}

/// One side of a stream in both directions.
pub(super) struct Stream {
    outgoing: [Outgoing; 2],
    /// Whether somebody waits for a message in the lane of operations.
    is_urgent: bool,
    unacknowledged: VecDeque<Piece>,
    acknowledged: u64,
    next: u64,
    round: u64,
    piece: usize,
    /// A piece that takes longer shows that too many queue on the way, where they hold up other streams.
    slow: Duration,
    incoming: [Vec<u8>; 2],
    received: u64,
    /// The `received` of the last frame that went out.
    told: u64,
    gap_in_round: u64,
    owes_frame: bool,
    wants_reply: bool,
}

/// The messages of one lane that are not yet in pieces. Each is serialised, behind its length, when its turn comes.
#[derive(Default)]
struct Outgoing {
    messages: VecDeque<Message>,
    bytes: Vec<u8>,
    taken: usize,
}

impl Outgoing {
    fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.messages.is_empty()
    }

    fn cut(&mut self, size: usize) -> Vec<u8> {
        if self.bytes.len() - self.taken < size {
            self.bytes.drain(..std::mem::take(&mut self.taken));
        }
        while self.bytes.len() - self.taken < size
            && let Some(message) = self.messages.pop_front()
        {
            let start = self.bytes.len() + 4;
            self.bytes.reserve(message.value_bytes() + 64);
            self.bytes.resize(start, 0);
            wire::append(&message, &mut self.bytes);
            let length = (self.bytes.len() - start) as u32;
            self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
        }
        if self.taken == 0 && self.bytes.len() <= size {
            return std::mem::take(&mut self.bytes);
        }
        let piece = self.bytes[self.taken..][..size].to_vec();
        self.taken += size;
        if self.taken == self.bytes.len() {
            (self.bytes, self.taken) = (Vec::new(), 0);
        }
        piece
    }
}

impl Stream {
    pub fn new(slow: Duration) -> Self {
        Self {
            outgoing: Default::default(),
            is_urgent: false,
            unacknowledged: VecDeque::new(),
            acknowledged: 0,
            next: 0,
            round: 1,
            piece: FIRST_PIECE,
            slow,
            incoming: Default::default(),
            received: 0,
            told: 0,
            gap_in_round: 0,
            owes_frame: false,
            wants_reply: false,
        }
    }

    pub fn push(&mut self, message: Message) {
        let lane =
            if matches!(message, Message::Value(..)) { Lane::Values } else { Lane::Operations };
        self.is_urgent |= lane == Lane::Operations && !message.can_wait();
        self.outgoing[lane as usize].messages.push_back(message);
    }

    /// Whether all that was pushed has arrived, and all that has arrived is acknowledged.
    pub fn is_idle(&self) -> bool {
        self.unacknowledged.is_empty()
            && self.told == self.received
            && self.outgoing.iter().all(Outgoing::is_empty)
    }

    /// Asks for a frame, if only an empty one. It acknowledges, shows a lost last piece, and is a sign of life.
    pub fn probe(&mut self) {
        (self.is_urgent, self.owes_frame) = (true, true);
        self.wants_reply = !self.unacknowledged.is_empty();
    }

    /// The next frame that is due.
    pub fn pull(&mut self, now: Instant) -> Option<(Header, &[u8])> {
        let at = (self.next - self.acknowledged) as usize;
        if at == self.unacknowledged.len() && at < WINDOW {
            self.cut(now);
        }
        let piece = self.unacknowledged.get(at);
        if !std::mem::take(&mut self.owes_frame) && piece.is_none() {
            return None;
        }
        let Self { next: number, round, received, gap_in_round, .. } = *self;
        self.next += u64::from(piece.is_some());
        self.told = received;
        let lane = piece.map(|piece| piece.lane);
        let bytes = piece.map_or(&[][..], |piece| &piece.bytes);
        let wants_reply = std::mem::take(&mut self.wants_reply);
        Some((Header { number, lane, round, received, gap_in_round, wants_reply }, bytes))
    }

    fn cut(&mut self, now: Instant) {
        self.is_urgent &= !self.outgoing[Lane::Operations as usize].is_empty();
        let lane = if self.is_urgent { Lane::Operations } else { Lane::Values };
        let outgoing = &mut self.outgoing[lane as usize];
        if !outgoing.is_empty() {
            self.unacknowledged.push_back(Piece {
                lane,
                bytes: outgoing.cut(self.piece),
                sent: now,
            });
        }
    }

    /// Takes in a frame, and gives the messages that it completes.
    pub fn accept(
        &mut self,
        header: Header,
        bytes: &[u8],
        now: Instant,
    ) -> Result<Vec<Message>, Broken> {
        self.acknowledge(header, now)?;
        self.owes_frame |= header.wants_reply;
        if header.number > self.received && header.round > self.gap_in_round {
            (self.gap_in_round, self.owes_frame) = (header.round, true);
        }
        let Some(lane) = header.lane.filter(|_| header.number == self.received) else {
            return Ok(Vec::new());
        };
        self.received += 1;
        self.owes_frame |= self.received - self.told >= ACKNOWLEDGE_AFTER;
        reassemble(&mut self.incoming[lane as usize], bytes)
    }

    fn acknowledge(&mut self, header: Header, now: Instant) -> Result<(), Broken> {
        while self.acknowledged < header.received {
            let piece = self.unacknowledged.pop_front().ok_or(Broken)?;
            self.acknowledged += 1;
            self.resize(match now - piece.sent < self.slow {
                true => self.piece + piece.bytes.len() / 8,
                false => self.piece - self.piece / 8,
            });
        }
        self.next = self.next.max(self.acknowledged);
        if header.gap_in_round == self.round {
            (self.round, self.next) = (self.round + 1, self.acknowledged);
            self.resize(self.piece / 2);
        }
        Ok(())
    }

    fn resize(&mut self, piece: usize) {
        self.piece = piece.clamp(*PIECE.start(), *PIECE.end());
    }
}

fn reassemble(buffer: &mut Vec<u8>, piece: &[u8]) -> Result<Vec<Message>, Broken> {
    buffer.extend_from_slice(piece);
    let (mut rest, mut messages) = (&buffer[..], Vec::new());
    while let Some((&length, body)) = rest.split_first_chunk() {
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_MESSAGE {
            return Err(Broken);
        }
        let Some((message, after)) = body.split_at_checked(length) else { break };
        messages.push(wire::parse(message).ok_or(Broken)?);
        rest = after;
    }
    if !messages.is_empty() {
        // A new buffer, so that the room for one large value is not kept.
        *buffer = rest.to_vec();
    }
    Ok(messages)
}

#[cfg(test)]
mod tests {
    use super::super::wire::{RequestId, SiteId, ToHost, ValueId};
    use super::*;

    const SLOW: Duration = Duration::from_secs(1);

    fn value(serial: u64, size: usize) -> Message {
        let id = ValueId { origin: SiteId(1), serial };
        Message::Value(id, Some(vec![serial as u8; size].into()))
    }

    fn frames(stream: &mut Stream, now: Instant) -> Vec<(Header, Vec<u8>)> {
        std::iter::from_fn(|| stream.pull(now).map(|(header, bytes)| (header, bytes.to_vec())))
            .collect()
    }

    #[test]
    fn each_lane_arrives_once_and_in_order_whatever_becomes_of_frames() {
        let lanes = |messages: &[Message]| {
            let (values, others): (Vec<_>, _) =
                messages.iter().partition(|it| matches!(it, Message::Value(..)));
            [values, others].map(|lane| postcard::to_stdvec(&lane).unwrap())
        };
        for seed in 0..40 {
            let (mut random, now) = (fastrand::Rng::with_seed(seed), Instant::now());
            let mut sides = [Stream::new(SLOW), Stream::new(SLOW)];
            let mut ways: [VecDeque<_>; 2] = Default::default();
            let (mut sent, mut arrived): ([Vec<_>; 2], [Vec<_>; 2]) = Default::default();
            for turn in 0.. {
                assert!(turn < 100_000, "seed {seed}: no progress");
                if turn > 300 && sides.iter().all(Stream::is_idle) {
                    break;
                }
                let side = random.usize(..2);
                let (size, kind) = (random.usize(..60_000), random.u8(..3));
                let message = || match kind {
                    0 => value(turn, size),
                    1 => Message::ToHost(ToHost::Withdraw(RequestId(turn))),
                    _ => Message::ToHost(ToHost::Fetched(RequestId(turn), size)),
                };
                match random.u8(..20) {
                    0..4 if turn < 300 => {
                        sent[side].push(message());
                        sides[side].push(message());
                    }
                    // An idle side is silent until its next heartbeat, which nothing may depend on.
                    4 if !sides[side].is_idle() => sides[side].probe(),
                    5 => drop(ways[side].pop_front()),
                    6 => ways[side].extend(ways[side].front().cloned()),
                    7 if random.u8(..8) == 0 => ways[side].clear(),
                    _ => {
                        let count = random.usize(..=ways[side].len());
                        for (header, bytes) in ways[side].drain(..count) {
                            let bytes: Vec<u8> = bytes;
                            let messages = sides[1 - side].accept(header, &bytes, now);
                            arrived[side].extend(messages.unwrap());
                        }
                    }
                }
                for (side, way) in sides.iter_mut().zip(&mut ways) {
                    way.extend(frames(side, now));
                }
            }
            assert!((0..2).all(|side| lanes(&sent[side]) == lanes(&arrived[side])), "seed {seed}");
        }
    }

    #[test]
    fn what_is_kept_for_sending_again_is_bounded_and_follows_the_speed_of_the_link() {
        let [mut near, mut far] = [Stream::new(SLOW), Stream::new(SLOW)];
        near.push(value(1, 8 << 20));
        let mut now = Instant::now();
        let mut burst = |delay: Duration| {
            let burst = frames(&mut near, now);
            now += delay;
            burst.iter().for_each(|(header, bytes)| _ = far.accept(*header, bytes, now).unwrap());
            frames(&mut far, now).iter().for_each(|it| _ = near.accept(it.0, &it.1, now).unwrap());
            burst.iter().map(|(_, bytes)| bytes.len()).sum::<usize>()
        };
        assert_eq!((0..5).map(|_| burst(SLOW / 2)).last(), Some(658 << 10));
        assert_eq!((0..5).map(|_| burst(SLOW * 2)).last(), Some(56 << 10));
    }

    #[test]
    fn an_operation_overtakes_a_large_value() {
        let ([mut near, mut far], now) = ([Stream::new(SLOW), Stream::new(SLOW)], Instant::now());
        near.push(value(1, 1 << 20));
        let first = near.pull(now).map(|(header, bytes)| (header, bytes.to_vec()));
        near.push(Message::ToHost(ToHost::Leave));
        let frames = first.into_iter().chain(frames(&mut near, now));
        let arrived = Vec::from_iter(frames.flat_map(|it| far.accept(it.0, &it.1, now).unwrap()));
        assert!(matches!(arrived[..], [Message::ToHost(ToHost::Leave)]));
    }
}
