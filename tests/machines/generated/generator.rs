//! Makes well-typed, well-clocked, causal programs.
//!
//! Streams are declared in an order, and an equation reads only earlier ones, except in the second
//! argument of `fby`. The equations are then shuffled.

use super::syntax::{C, Clock, Declaration, Expr, INPUTS, Operator, Program, Stream, Type, X};
use fastrand::Rng;

/// The first programs call nothing and the next call only those, which bounds the depth of calls.
const LAYER: usize = 15;

pub fn programs(count: usize) -> Vec<Program> {
    let mut programs = Vec::new();
    for number in 0..count {
        let callees = &programs[..(number / LAYER).min(2) * LAYER];
        let random = Rng::with_seed(number as u64);
        programs.push(Generator { random, callees, streams: Vec::new() }.program());
    }
    programs
}

/// What an equation defines, from its first stream on.
enum Plan {
    Single,
    Pair,
    Call { callee: usize, by: Stream },
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Place {
    clock: Clock,
    /// It may read the streams before this one.
    visible: Stream,
    depth: u32,
}

struct Generator<'a> {
    random: Rng,
    callees: &'a [Program],
    streams: Vec<Declaration>,
}

impl Generator<'_> {
    fn program(mut self) -> Program {
        self.declare("a", Type::Int, Clock::Base);
        self.declare("c", Type::Bool, Clock::Base);
        let clock = self.any_clock();
        self.declare("x", Type::Int, clock);

        let mut plans = Vec::new();
        for _ in 0..self.random.u8(1..=2) {
            plans.push((self.streams.len(), self.locals()));
        }
        let k = self.declare("k", Type::Bool, Clock::Base);
        let clock = self.any_clock();
        let z = self.declare("z", Type::Int, clock);
        let y = self.declare("y", Type::Int, Clock::Base);
        plans.extend([k, z, y].map(|output| (output, Plan::Single)));

        let mut equations: Vec<_> =
            plans.iter().map(|(first, plan)| self.equation(*first, plan)).collect();
        self.random.shuffle(&mut equations);
        Program { streams: self.streams, outputs: [y, k, z], equations }
    }

    fn declare(&mut self, name: &str, ty: Type, clock: Clock) -> Stream {
        self.streams.push(Declaration { name: name.into(), ty, clock });
        self.streams.len() - 1
    }

    fn local(&mut self, ty: Type, clock: Clock) -> Stream {
        self.declare(&format!("t{}", self.streams.len() - INPUTS), ty, clock)
    }

    fn any_clock(&mut self) -> Clock {
        let flags = (0..self.streams.len()).filter(|&it| self.streams[it].ty == Type::Bool);
        match self.random.choice(flags.collect::<Vec<_>>()) {
            Some(by) if self.random.u8(..5) < 3 => Clock::On(by, self.random.bool()),
            _ => Clock::Base,
        }
    }

    /// A stream before `visible` of that type and clock, more often a late one.
    fn pick(&mut self, ty: Type, clock: Clock, visible: Stream) -> Option<Stream> {
        let fits = |&it: &Stream| self.streams[it].ty == ty && self.streams[it].clock == clock;
        let candidates: Vec<_> = (0..visible).filter(fits).collect();
        self.random.choice(&candidates).max(self.random.choice(&candidates)).copied()
    }

    /// A program that can be called: none of its ports is sampled by a local stream.
    fn callee(&mut self, accept: impl Fn(Clock) -> bool) -> Option<usize> {
        let number = self.random.choice(0..self.callees.len())?;
        let Program { streams, outputs: [_, k, z], .. } = &self.callees[number];
        let clock = streams[*z].clock;
        let hidden = matches!(clock, Clock::On(by, _) if by != C && by != *k);
        (!hidden && accept(clock)).then_some(number)
    }

    fn locals(&mut self) -> Plan {
        let clock = self.any_clock();
        let choice = self.random.u8(..4);
        if choice == 0
            && let Some(callee) = self.callee(|_| true)
            && let Some(by) = self.pick(Type::Bool, clock, self.streams.len())
        {
            self.local(Type::Int, clock);
            let k = self.local(Type::Bool, clock);
            let callee_z = &self.callees[callee].streams[self.callees[callee].outputs[2]];
            let clock = match callee_z.clock {
                Clock::Base => clock,
                Clock::On(sampler, is) => Clock::On(if sampler == C { by } else { k }, is),
            };
            self.local(Type::Int, clock);
            return Plan::Call { callee, by };
        }
        let ty = if self.random.bool() { Type::Int } else { Type::Bool };
        self.local(ty, clock);
        if choice == 1 {
            self.local(Type::Int, clock);
            return Plan::Pair;
        }
        Plan::Single
    }

    fn equation(&mut self, first: Stream, plan: &Plan) -> (Vec<Stream>, Expr) {
        let Declaration { ty, clock, .. } = self.streams[first];
        let place = Place { clock, visible: first, depth: 2 };
        match *plan {
            Plan::Single => {
                let mut value = self.expr(&[ty], place);
                // So that little of a program goes unobserved, `y` depends on every local stream.
                if first == self.streams.len() - 1 {
                    for local in INPUTS..first - 2 {
                        value = Expr::Apply(Operator::Mix, vec![value, self.observed(local)]);
                    }
                }
                (vec![first], value)
            }
            Plan::Pair => (vec![first, first + 1], self.expr(&[ty, Type::Int], place)),
            Plan::Call { callee, by } => {
                ((first..first + 3).collect(), self.call(callee, by, Place { depth: 1, ..place }))
            }
        }
    }

    /// A stream as a number on the base clock.
    fn observed(&self, stream: Stream) -> Expr {
        let Declaration { ty, mut clock, .. } = self.streams[stream];
        let mut value = Expr::Stream(stream);
        if ty == Type::Bool {
            let [one, two] = [1, 2].map(|it| Expr::Constant(it, Type::Int, clock));
            value = Expr::If(Box::new([value, one, two]));
        }
        while let Clock::On(by, is) = clock {
            let absent = Expr::Constant(0, Type::Int, Clock::On(by, !is));
            value = Expr::Merge(by, Box::new(if is { [value, absent] } else { [absent, value] }));
            clock = self.streams[by].clock;
        }
        value
    }

    fn call(&mut self, callee: usize, by: Stream, place: Place) -> Expr {
        let clock = match self.callees[callee].streams[X].clock {
            Clock::Base => place.clock,
            Clock::On(_, is) => Clock::On(by, is),
        };
        let (a, x) =
            (self.expr(&[Type::Int], place), self.expr(&[Type::Int], Place { clock, ..place }));
        Expr::Call(callee, Box::new([a, Expr::Stream(by), x]))
    }

    /// An expression of one type, or a pair of two.
    fn expr(&mut self, types: &[Type], place: Place) -> Expr {
        let Some(depth) = place.depth.checked_sub(1) else {
            return self.leaf(types, place);
        };
        let inner = Place { depth, ..place };
        let by = self.pick(Type::Bool, place.clock, place.visible);
        match (self.random.u8(..10), types) {
            (0, _) => {
                let condition = self.expr(&[Type::Bool], inner);
                Expr::If(Box::new([condition, self.expr(types, inner), self.expr(types, inner)]))
            }
            (1 | 2, _) if let Some(by) = by => {
                let both = [true, false]
                    .map(|is| self.expr(types, Place { clock: Clock::On(by, is), ..inner }));
                Expr::Merge(by, Box::new(both))
            }
            (3, _) if let Clock::On(by, is) = place.clock => {
                let clock = self.streams[by].clock;
                Expr::When(Box::new(self.expr(types, Place { clock, ..place })), by, is)
            }
            (4 | 5, [Type::Int])
                if let Some(by) = by
                    && let Some(callee) = self.callee(|z| z == Clock::Base) =>
            {
                Expr::First(Box::new(self.call(callee, by, inner)))
            }
            (3..=6, [Type::Int]) => {
                let operator = if self.random.bool() { Operator::Mix } else { Operator::Xor };
                Expr::Apply(operator, vec![self.expr(types, inner), self.expr(types, inner)])
            }
            (choice @ 3..=6, [Type::Bool]) => {
                let (operator, operands): (_, &[Type]) = match choice {
                    3 => (Operator::Odd, &[Type::Int]),
                    4 => (Operator::Less, &[Type::Int; 2]),
                    5 => (Operator::And, &[Type::Bool; 2]),
                    _ => (Operator::Not, &[Type::Bool]),
                };
                Expr::Apply(operator, operands.iter().map(|&ty| self.expr(&[ty], inner)).collect())
            }
            (3..=5, _) => self.leaf(types, inner),
            _ => {
                let later = Place { visible: self.streams.len(), ..inner };
                Expr::Fby(Box::new([self.expr(types, inner), self.expr(types, later)]))
            }
        }
    }

    fn leaf(&mut self, types: &[Type], place: Place) -> Expr {
        let &[ty] = types else {
            // The second of a pair may read the first.
            let visible = self.streams.len().min(place.visible + 1);
            let first = self.expr(&types[..1], place);
            return Expr::Pair(Box::new([
                first,
                self.expr(&types[1..], Place { visible, ..place }),
            ]));
        };
        match (self.random.u8(..5), self.pick(ty, place.clock, place.visible), place.clock) {
            (1.., Some(stream), _) => Expr::Stream(stream),
            (1.., None, Clock::On(by, is)) => {
                let clock = self.streams[by].clock;
                Expr::When(Box::new(self.leaf(types, Place { clock, ..place })), by, is)
            }
            _ => Expr::Constant(
                self.random.i32(if ty == Type::Int { 0..50 } else { 0..2 }),
                ty,
                place.clock,
            ),
        }
    }
}
