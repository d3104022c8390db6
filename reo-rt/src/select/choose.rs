//! Does exactly one of several operations.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::marker::PhantomData;
use std::ops::DerefMut;
use std::time::Instant;

use fastrand::Rng;

use super::arm::{Arm, Candidate};
use crate::port::{Patience, Port};
use crate::scheduler::{Manner, Progress};
use crate::wait::{self, Operation, Selection, Status, linger, stride, wait_for_any};

/// Which arm goes first if several are ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Any.
    Random,
    /// The one that was written first.
    Written,
}

thread_local! {
    /// Each thread has its own, or all that select only once would choose alike.
    static SEED: Cell<u64> = Cell::new(RandomState::new().hash_one(()));
}

/// Puts the arms' numbers in order, one at a time: most selections need only the first.
struct Shuffle<'a> {
    numbers: &'a mut [usize],
    order: Order,
}

impl Shuffle<'_> {
    #[inline]
    fn nth(&mut self, place: usize) -> usize {
        if self.order == Order::Random && !cfg!(loom) {
            SEED.with(|seed| {
                let mut random = Rng::with_seed(seed.get());
                self.numbers.swap(place, random.usize(place..self.numbers.len()));
                seed.set(random.get_seed());
            });
        }
        self.numbers[place]
    }
}

/// What came of trying each arm once.
enum Round {
    Chose(usize),
    /// All wait only for rings, of which the smallest has so many places.
    Lingers(u32),
    Waits,
    HasNoArm,
}

#[inline(always)]
fn round<'a>(
    arms: &mut [impl DerefMut<Target: Arm<'a>>],
    shuffle: &mut Shuffle<'_>,
    manner: Manner,
) -> Round {
    let mut round = Round::HasNoArm;
    for place in 0..arms.len() {
        let index = shuffle.nth(place);
        let Some(port) = arms[index].port() else { continue };
        assert!(
            port.far.is_none(),
            "cannot select on a port whose connector runs at another site; use a thread or a task for it"
        );
        round = match (arms[index].attempt(manner), round) {
            (Progress::Ended(Status::Done | Status::Disconnected), _) => {
                return Round::Chose(index);
            }
            (Progress::Lingers(places), Round::HasNoArm) => Round::Lingers(places),
            (Progress::Lingers(places), Round::Lingers(least)) => Round::Lingers(least.min(places)),
            _ => Round::Waits,
        };
    }
    round
}

/// Does the operation of one arm, or finds its port disconnected, and gives its number; or gives `None`
/// when its patience is out. `numbers` has those of all arms.
#[inline(always)]
pub(super) fn choose<'a>(
    arms: &mut [impl DerefMut<Target: Arm<'a>>],
    numbers: &mut [usize],
    order: Order,
    patience: Patience,
) -> Option<usize> {
    let shuffle = &mut Shuffle { numbers, order };
    let manner = if patience == Patience::None { Manner::Try } else { Manner::Glance };
    match round(arms, shuffle, manner) {
        Round::Chose(index) => Some(index),
        // While one arm was tried, another may have become ready just as that one ceased to be.
        _ if patience == Patience::None && arms.len() > 1 => match round(arms, shuffle, manner) {
            Round::Chose(index) => Some(index),
            _ => None,
        },
        _ if patience == Patience::None => None,
        first => wait(arms, shuffle, first, patience.deadline()),
    }
}

#[inline(never)]
fn wait<'a>(
    arms: &mut [impl DerefMut<Target: Arm<'a>>],
    shuffle: &mut Shuffle<'_>,
    mut last: Round,
    deadline: Option<Instant>,
) -> Option<usize> {
    assert!(
        deadline.is_some() || !matches!(last, Round::HasNoArm),
        "this selection has no arm and no timeout, so it would block for ever"
    );
    let mut has_lingered = false;
    if let Round::Lingers(places) = last {
        has_lingered = !linger(stride(places), deadline, || {
            last = round(arms, shuffle, Manner::Glance);
            !matches!(last, Round::Lingers(_))
        });
    }
    if let Round::Chose(index) = last {
        return Some(index);
    }
    let (operations, indices) = Default::default();
    let mut waiting =
        Waiting { arms, selection: Selection::new(), operations, indices, ports: PhantomData };
    for &index in &*shuffle.numbers {
        if waiting.offer(index) != Status::Waiting {
            break;
        }
    }
    wait_for_any(&waiting.operations, deadline, has_lingered);
    waiting.finish()
}

/// The arms that have arrived at their ports. If a panic unwinds through it, it takes them back.
struct Waiting<'a, 'b, A: DerefMut<Target: Arm<'b>>> {
    arms: &'a mut [A],
    selection: Selection,
    operations: Vec<Operation>,
    indices: Vec<usize>,
    ports: PhantomData<&'b Port>,
}

impl<'b, A: DerefMut<Target: Arm<'b>>> Waiting<'_, 'b, A> {
    fn offer(&mut self, index: usize) -> Status {
        let arm = &mut *self.arms[index];
        let Some(&Port { ref connector, socket, .. }) = arm.port() else { return Status::Waiting };
        let claim = wait::Arm { selection: self.selection.clone(), index };
        let mut locked = connector.lock();
        let operation = locked.post(socket, arm.hand(), Some(claim));
        let status = operation.status();
        self.operations.push(operation);
        self.indices.push(index);
        status
    }

    /// Takes all arms back, and gives the one that counts.
    fn finish(&mut self) -> Option<usize> {
        // An arm may be ready without a step: it has got a value that was given back, or is disconnected.
        let mut chosen = self.selection.close().or_else(|| {
            let done = self.operations.iter().position(|it| it.status() == Status::Done);
            done.map(|at| self.indices[at])
        });
        self.operations.reverse();
        self.indices.reverse();
        while let (Some(operation), Some(index)) = (self.operations.pop(), self.indices.pop()) {
            let arm = &mut *self.arms[index];
            let &Port { ref connector, socket, .. } = arm.plug().expect("it has arrived");
            if chosen.is_some_and(|chosen| chosen != index) && !socket.is_input {
                connector.cancel(socket, operation);
            } else if connector.collect(socket, operation, arm.hand()) != Status::Waiting {
                chosen = chosen.or(Some(index));
            }
        }
        chosen
    }
}

impl<'b, A: DerefMut<Target: Arm<'b>>> Drop for Waiting<'_, 'b, A> {
    fn drop(&mut self) {
        self.selection.close();
        for (operation, &index) in self.operations.drain(..).zip(&self.indices) {
            let arm = &mut *self.arms[index];
            let &Port { ref connector, socket, .. } = arm.plug().expect("it has arrived");
            match socket.is_input {
                true => _ = connector.collect(socket, operation, arm.hand()),
                false => connector.cancel(socket, operation),
            }
        }
    }
}
