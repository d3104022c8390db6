//! Makes one call at a real connector, and puts its result in the model's terms.

use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

use reo_rt::{Receiver, Select, Sender};

use super::delay::dawdle;
use super::plan::Manner;
use crate::model::Answer;
use crate::ports::Port;
use crate::values::{Value, value};

/// The answer, and the value if one was received or came back.
type Outcome = (Answer, Option<Value>);

pub fn send(port: &Sender<Value>, manner: Manner, number: u32) -> Outcome {
    let result = match manner {
        Manner::Try => {
            port.try_send(value(number)).map_err(|error| (error.is_full(), error.into_inner()))
        }
        Manner::Timed(timeout) => (port.send_timeout(value(number), timeout))
            .map_err(|error| (error.is_timeout(), error.into_inner())),
        Manner::Blocking => port.send(value(number)).map_err(|error| (false, error.into_inner())),
        Manner::Awaited | Manner::Dropped(_) => {
            let port = port.clone().into_async();
            let Some(result) = drive(manner, || port.send(value(number))) else {
                return (Answer::Withdrawn, None);
            };
            result.map_err(|error| (false, error.into_inner()))
        }
        Manner::Close | Manner::Join(_) | Manner::Count => unreachable!("it is no operation"),
    };
    sent(result, number)
}

pub fn receive(port: &Receiver<Value>, manner: Manner) -> Outcome {
    received(match manner {
        Manner::Try => port.try_recv().map_err(|error| error.is_empty()),
        Manner::Timed(timeout) => port.recv_timeout(timeout).map_err(|error| error.is_timeout()),
        Manner::Blocking => port.recv().map_err(|_| false),
        Manner::Awaited | Manner::Dropped(_) => {
            let port = port.clone().into_async();
            let Some(result) = drive(manner, || port.recv()) else {
                return (Answer::Withdrawn, None);
            };
            result.map_err(|_| false)
        }
        Manner::Close | Manner::Join(_) | Manner::Count => unreachable!("it is no operation"),
    })
}

/// The outcome of each arm, which is a port and the number to send there.
pub fn select(manner: Manner, arms: &[(&Port, u32)]) -> Vec<Outcome> {
    // The plan has shuffled the arms already, and with a seed.
    let mut select = Select::new_biased();
    for &(port, number) in arms {
        match port {
            Port::Input(input) => select.send(input, value(number)),
            Port::Output(output) => select.recv(output),
            Port::Joiner(_) => unreachable!("a joiner has no operations"),
        };
    }
    let chosen = match manner {
        Manner::Try => select.try_select().ok(),
        Manner::Timed(timeout) => select.select_timeout(timeout).ok(),
        _ => Some(select.select()),
    };
    let others = if chosen.is_some() { Answer::Withdrawn } else { Answer::Refused };
    let mut outcomes: Vec<_> = arms.iter().map(|_| (others, None)).collect();
    if let Some(chosen) = chosen {
        let (index, (port, number)) = (chosen.index(), arms[chosen.index()]);
        outcomes[index] = match port {
            Port::Input(input) => {
                sent(chosen.send(input).map_err(|error| (false, error.0)), number)
            }
            Port::Output(output) => received(chosen.recv(output).map_err(|_| false)),
            Port::Joiner(_) => unreachable!("a joiner has no operations"),
        };
    }
    outcomes
}

struct Bell(mpsc::Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

/// Polls a future only when it is woken, so that a lost wake-up shows. `None` if it was dropped.
fn drive<F: Future + Unpin>(manner: Manner, start: impl Fn() -> F) -> Option<F::Output> {
    let (bell, rings) = mpsc::channel();
    let waker = Waker::from(Arc::new(Bell(bell)));
    // One that is woken in vain twice may be owed a turn, and get others refused. The model knows
    // nothing of that, so a new future takes over before.
    loop {
        let mut future = start();
        let mut poll = || Pin::new(&mut future).poll(&mut Context::from_waker(&waker));
        if let Poll::Ready(output) = poll() {
            return Some(output);
        }
        if let Manner::Dropped(patience) = manner {
            _ = rings.recv_timeout(patience);
            dawdle();
            return None;
        }
        rings.recv().unwrap();
        dawdle();
        if let Poll::Ready(output) = poll() {
            return Some(output);
        }
    }
}

/// An error tells whether it is a refusal.
fn sent(result: Result<(), (bool, Value)>, number: u32) -> Outcome {
    let Err((is_refused, item)) = result else { return (Answer::Sent, None) };
    assert_eq!(item.number(), number, "a send that fails hands back what it was given");
    (failure(is_refused), Some(item))
}

fn received(result: Result<Value, bool>) -> Outcome {
    match result {
        Ok(item) => (Answer::Received(item.number()), Some(item)),
        Err(is_refused) => (failure(is_refused), None),
    }
}

fn failure(is_refused: bool) -> Answer {
    if is_refused { Answer::Refused } else { Answer::Disconnected }
}
