//! Automata with cells, guards and time, against a [`model`] of their own.
//!
//! A script starts and withdraws operations, closes ports and advances a manual clock. After each call
//! the model must have a run that completes the same operations with the same values. In it, an operation
//! that failed must have no way to complete, and the test for endings must find a step for one that waits.

mod model;
mod skeletons;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use model::{Model, Port, World};
use reo_rt::Clock;
use skeletons::{Ports, Shape, TICK, Table, VALUES};
use std::sync::mpsc;
use std::time::Duration;

const CALLS: usize = 40;

/// Whether a world agrees with an operation's port, offer and result, if it has one by now.
type Test<'a> = dyn Fn(&World, usize, u8, Option<Option<u8>>) -> bool + 'a;

/// Plays one script, and counts the operations that completed and those that failed.
fn play(shape: &Shape, seed: u64) -> Result<[usize; 2], String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let tables = [Table::new(&mut rng), Table::new(&mut rng)];
    let (model, clock) = (Model::new(shape.machines, tables), Clock::manual());
    let Ports { inputs, outputs } = clock.enter(|| (shape.build)(tables[0], tables[1]));
    let count = inputs.len() + outputs.len();
    let mut operations: Vec<Option<(u8, LocalBoxFuture<Option<u8>>)>> =
        (0..count).map(|_| None).collect();
    let (mut worlds, mut log, mut counts) = (model.settle([World::default()]), Vec::new(), [0; 2]);

    for _ in 0..CALLS {
        let (port, value, ticks) = (rng.usize(..count), rng.u8(..VALUES), rng.u32(1..4));
        let (input, before) = (inputs.get(port), worlds[0]);
        let mut change = None;
        match rng.u8(..16) {
            0..3 => {
                log.push(format!("advance {ticks}"));
                clock.advance(TICK * ticks);
                (0..ticks).for_each(|_| worlds = model.settle(worlds.iter().map(|it| it.tick())));
            }
            _ if before.ports[port] == Port::Closed => continue,
            3 => {
                log.push(format!("close {port}"));
                operations[port] = None;
                input.map_or_else(|| outputs[port - inputs.len()].close(), |input| input.close());
                change = Some(Port::Closed);
            }
            _ if operations[port].take().is_some() => {
                log.push(format!("withdraw {port}"));
                change = Some(Port::Idle);
            }
            _ => {
                log.push(format!("start {port} with {value}"));
                let operation = match input {
                    Some(input) => {
                        input.send_async(value).map(|it| it.ok().map(|()| 0)).boxed_local()
                    }
                    None => outputs[port - inputs.len()].recv_async().map(Result::ok).boxed_local(),
                };
                operations[port] = Some((value, operation));
                change = Some(Port::Waiting(value));
            }
        }
        if let Some(change) = change {
            worlds.iter_mut().for_each(|world| world.ports[port] = change);
        }
        // Once every output has closed, every send fails, whatever the automata would take.
        let is_deserted = worlds[0].ports[inputs.len()..count].iter().all(|it| *it == Port::Closed);
        if !is_deserted {
            worlds = model.settle(worlds);
        }

        // The newest operation is first, since polling it starts it.
        let mut seen = Vec::new();
        for port in (port..count).chain(0..port) {
            let Some((offer, operation)) = &mut operations[port] else { continue };
            let outcome = operation.now_or_never();
            seen.push((port, *offer, outcome));
            if let Some(result) = outcome {
                log.push(format!("  {port} gives {result:?}"));
                counts[usize::from(result.is_none())] += 1;
                operations[port] = None;
            }
        }
        let mut require = |fault: &str, test: &Test<'_>| {
            let candidates = worlds.clone();
            worlds.retain(|world| {
                seen.iter().all(|&(port, offer, outcome)| test(world, port, offer, outcome))
            });
            let report =
                || format!("{fault}: {seen:?}\n{}\n{candidates:?}\n{tables:?}", log.join("\n"));
            (!worlds.is_empty()).then_some(()).ok_or_else(report)
        };
        require("no run has these results", &|world, port, offer, outcome| {
            world.ports[port] == outcome.flatten().map_or(Port::Waiting(offer), Port::Done)
        })?;
        require("an operation failed early", &|world, port, offer, outcome| {
            outcome != Some(None) || is_deserted || !model.can_complete(*world, port, offer)
        })?;
        require("an operation should have failed", &|world, port, offer, outcome| {
            outcome.is_some() || !is_deserted && model.may_complete(world, port, offer)
        })?;
        for &(port, ..) in seen.iter().filter(|(.., outcome)| outcome.is_some()) {
            worlds.iter_mut().for_each(|world| world.ports[port] = Port::Idle);
        }
    }
    Ok(counts)
}

fn compare(shapes: [[Shape; 3]; 2]) {
    let scripts = 64 * std::env::var("REO_EFFORT").map_or(1, |it| it.parse().expect("a number"));
    let mut faults = Vec::new();
    for shape in shapes.into_iter().flatten() {
        let (name, (sender, results)) = (shape.name, mpsc::channel());
        std::thread::spawn(move || {
            (0..scripts).try_for_each(|seed| sender.send(play(&shape, seed)))
        });
        let mut totals = [0; 2];
        for seed in 0..scripts {
            match results.recv_timeout(Duration::from_secs(30)) {
                Ok(Ok(counts)) => totals = [totals[0] + counts[0], totals[1] + counts[1]],
                Ok(Err(fault)) => faults.push(format!("{name}, seed {seed}: {fault}")),
                Err(error) => panic!("{name}, seed {seed}, hangs or panics: {error}"),
            }
        }
        assert!(totals.iter().all(|total| *total as u64 > scripts), "{name} is idle: {totals:?}");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn listed_automata_do_what_the_model_allows() {
    compare(skeletons::LISTED);
}

#[test]
fn lazy_automata_do_what_the_model_allows() {
    compare(skeletons::LAZY);
}
