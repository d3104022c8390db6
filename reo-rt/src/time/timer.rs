//! The times of one automaton's steps.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use reo_automata::net::PartId;

use super::{Alarm, Clock};

/// What an `after` may be followed by.
#[diagnostic::on_unimplemented(
    message = "`after` needs a `Duration`, not `{Self}`",
    label = "expected `Duration`",
    note = "for an `Instant`, write `at`"
)]
pub trait Span: Copy {
    /// The value.
    fn span(self) -> Duration;
}

/// What an `at` may be followed by.
#[diagnostic::on_unimplemented(
    message = "`at` needs a `std::time::Instant` or an `Option` of one, not `{Self}`",
    label = "expected `Instant`",
    note = "for a `Duration`, write `after`"
)]
pub trait Time: Copy {
    /// The value; `None` is never.
    fn time(self) -> Option<Instant>;
}

macro_rules! conversions {
    ($($name:ident::$method:ident -> $to:ty { $($from:ty: |$it:ident| $value:expr;)* })*) => {$($(
        #[diagnostic::do_not_recommend]
        impl $name for $from {
            #[inline]
            fn $method(self) -> $to {
                let $it = self;
                $value
            }
        }
    )*)*};
}

// Cells are seen by reference.
conversions! {
    Span::span -> Duration {
        Duration: |it| it;
        &Duration: |it| *it;
    }
    Time::time -> Option<Instant> {
        Instant: |it| Some(it);
        &Instant: |it| Some(*it);
        Option<Instant>: |it| it;
        &Option<Instant>: |it| *it;
        Option<&Instant>: |it| it.copied();
    }
}

/// Guards ask it whether a step's time has come. Its answers change only in a step or a
/// [`tick`](Self::tick), so the region always hears of that.
pub struct Timer {
    clock: Clock,
    state: u32,
    /// When a `=>` last led to that state.
    entered: Instant,
    /// The times up to this one have come.
    seen: Instant,
    /// Whether the present step has read the clock.
    has_read: bool,
    /// For the timed rows of the state, their times; and the first of those that has not come.
    times: Vec<(u32, Option<Instant>)>,
    next: Option<Instant>,
    /// A row whose time is taken to have come, if it ever does.
    pub(crate) foreseen: Option<u32>,
    alarm: Option<(Arc<Alarm>, PartId)>,
}

impl Timer {
    pub(crate) fn new() -> Self {
        let clock = Clock::entered();
        let (now, (state, times, next, foreseen, alarm)) = (clock.now(), Default::default());
        Self { clock, state, entered: now, seen: now, has_read: true, times, next, foreseen, alarm }
    }

    /// Joins the alarm of its connector, which it makes if there is none yet.
    pub(crate) fn attach(&mut self, part: PartId, alarm: &OnceLock<Arc<Alarm>>) {
        let alarm = alarm.get_or_init(|| Arc::new(Alarm::new(self.clock.clone())));
        alarm.shift(part, None, self.next);
        self.alarm = Some((alarm.clone(), part));
    }

    /// The time of the present step.
    #[inline]
    pub fn now(&mut self) -> Instant {
        if !std::mem::replace(&mut self.has_read, true) {
            self.seen = self.seen.max(self.clock.now());
        }
        self.seen
    }

    /// For a step with a `=>`.
    pub fn enter(&mut self, state: u32) {
        (self.state, self.entered) = (state, self.now());
    }

    /// The state whose times are asked for.
    #[inline]
    pub fn state(&self) -> u32 {
        self.state
    }

    /// Notes a row's `after`.
    #[inline]
    pub fn after(&mut self, row: u32, span: impl Span) {
        self.at(row, self.entered.checked_add(span.span()));
    }

    /// Notes a row's `at`. With several times, it waits for all.
    #[inline]
    pub fn at(&mut self, row: u32, time: impl Time) {
        match self.times.last_mut().filter(|(last, _)| *last == row) {
            Some((_, known)) => *known = known.zip(time.time()).map(|(one, other)| one.max(other)),
            None => self.times.push((row, time.time())),
        }
    }

    /// When a row of the present state may fire; `None` if never, or if it has no time.
    #[inline]
    pub(crate) fn time(&self, row: u32) -> Option<Instant> {
        self.times.iter().find(|&&(own, _)| own == row)?.1
    }

    /// Whether a row's time has come.
    #[inline]
    pub fn has_come(&self, row: u32) -> bool {
        self.time(row).is_some_and(|time| time <= self.seen || self.foreseen == Some(row))
    }

    /// How long each timed row of the present state still has to wait; `None` if for ever.
    pub(crate) fn waits(&self) -> impl Iterator<Item = (u32, Option<Duration>)> {
        let now = self.clock.now();
        self.times
            .iter()
            .map(move |&(row, time)| (row, time.map(|it| it.saturating_duration_since(now))))
    }

    /// Ends a step, after which `note` tells the times anew.
    #[inline]
    pub(crate) fn wind(&mut self, note: impl FnOnce(&mut Self)) {
        self.times.clear();
        note(self);
        if self.upcoming() != self.next {
            // A new time may lie in the past.
            self.now();
            self.tick(self.seen);
        }
        self.has_read = false;
    }

    #[inline]
    fn upcoming(&self) -> Option<Instant> {
        self.times.iter().filter_map(|&(_, time)| time).filter(|&time| time > self.seen).min()
    }

    /// Takes in that this time has come.
    pub(crate) fn tick(&mut self, time: Instant) {
        self.seen = self.seen.max(time);
        self.move_to(self.upcoming());
    }

    fn move_to(&mut self, next: Option<Instant>) {
        let former = std::mem::replace(&mut self.next, next);
        if let Some((alarm, part)) = self.alarm.as_ref().filter(|_| former != next) {
            alarm.shift(*part, former, next);
        }
    }

    /// For an automaton that will never fire again.
    pub(crate) fn stop(&mut self) {
        self.move_to(None);
    }
}
