//! Follows a large value through the site's own copy of the circuit, before it is offered to the host.

use reo_automata::net::{Call, End, Kind, Net, PartId};
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::remote::codec::Value;
use crate::remote::definition::Erased;
use crate::remote::wire::Verdict;

/// Runs the `filter`s and `route`s that the value can reach. Gives `None` for their verdicts if other user code can
/// reach it too, so that the host needs the value itself.
pub(super) fn preview(
    Erased { port, codec }: &Erased,
    value: Value,
) -> (Value, Option<Vec<Verdict>>) {
    let mut engine = port.connector.lock();
    let state = &mut engine.state;
    let ticket = (codec.put)(&mut state.values, value);
    let verdicts = follow(&port.connector.net, port.id, |part| {
        let function = state.extras[part.index()].function.as_mut()?;
        // A panic is left for the host to meet, where it poisons the connector.
        catch_unwind(AssertUnwindSafe(|| function.choose(&state.values, 0, 0, &[ticket]))).ok()
    });
    ((codec.take)(&mut state.values, ticket), verdicts)
}

fn follow(
    net: &Net,
    port: PartId,
    mut choose: impl FnMut(PartId) -> Option<u32>,
) -> Option<Vec<Verdict>> {
    let (mut verdicts, mut seen, mut work) = (Vec::new(), HashSet::new(), vec![port]);
    while let Some(part) = work.pop() {
        let mut outputs = net.part(part).output_ends();
        match net.kind(part) {
            Kind::Function(Call::Signal) => continue,
            Kind::Function(_) | Kind::Table(_) => return None,
            Kind::Filter | Kind::Route => {
                let choice = choose(part)?;
                verdicts.push(Verdict { part: part.0, choice });
                // A filter's second alternative has no output.
                outputs = outputs.start + choice..outputs.end.min(outputs.start + choice + 1);
            }
            Kind::Input
            | Kind::Output
            | Kind::Node
            | Kind::Priority
            | Kind::Router
            | Kind::Lossy
            | Kind::Detachable
            | Kind::SyncDrain
            | Kind::Seq
            | Kind::Buffer(_) => {}
        }
        work.extend(
            outputs
                .map(|index| net.peer(End { part, index }).part)
                .filter(|&next| seen.insert(next)),
        );
    }
    Some(verdicts)
}
