//! Functions, guards and bodies that use ports of their own connector.

use crate::support::*;
use reo_rt::{Receiver, Sender, reo};
use std::sync::{Arc, Mutex};

/// Work that is handed to a function once its connector exists, and runs once.
#[derive(Clone, Default)]
struct Hook(Arc<Mutex<Option<Work>>>);
type Work = Box<dyn FnOnce() + Send>;

impl Hook {
    fn set(&self, work: impl FnOnce() + Send + 'static) {
        *self.0.lock().unwrap() = Some(Box::new(work));
    }

    fn run(&self) -> bool {
        let work = self.0.lock().unwrap().take();
        work.into_iter().for_each(|work| work());
        true
    }
}

struct RunOnDrop(Hook);

impl Drop for RunOnDrop {
    fn drop(&mut self) {
        self.0.run();
    }
}

/// A path from `a` to `b` that runs the hook, and a queue from `c` to `d` beside it.
#[derive(Clone)]
struct Ports {
    a: Sender<u32>,
    b: Receiver<u32>,
    c: Sender<u32>,
    d: Receiver<u32>,
}

impl Ports {
    /// Long runs take the connector's shortcuts, which must notice as well.
    fn flow(&self, count: u32) {
        for n in 0..count {
            feed(&self.a, [n]);
            feed(&self.c, [n]);
            assert_eq!((self.b.try_recv(), self.d.try_recv()), (Ok(n), Ok(n)));
        }
    }
}

type Usage = fn(&Ports);

const USES: [(&str, Usage); 6] = [
    ("send", |ports| _ = ports.a.send(0)),
    ("try_send", |ports| _ = ports.a.try_send(0)),
    ("recv", |ports| _ = ports.b.recv()),
    ("try_recv", |ports| _ = ports.b.try_recv()),
    ("send beside", |ports| _ = ports.c.send(0)),
    ("recv beside", |ports| _ = ports.d.recv()),
];

#[track_caller]
fn panics_and_poisons(ports: &Ports) {
    let a = ports.a.clone();
    let panic = Call::start(move || a.send(1)).outcome().expect_err("it should panic");
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap();
    assert!(text.contains("a port of that same connector"), "{text}");
    assert!(ports.a.is_poisoned() && is_refused(&ports.c, 0));
}

macro_rules! tests { ($(#[$option:meta])?) => {

reo! {
    automaton Hooked(guard: Hook, body: Hook) {
        input a: u32;
        output b: u32;
        state Only {
            on (a, b) if guard.run() { body.run(); b = a; }
        }
    }

    automaton Discard {
        input a: (u32, RunOnDrop);
        output b: u32;
        state Only {
            on (a, b) { b = a.0; drop(a.1); }
        }
    }

    dataflow Flow(hook: Hook) {
        input a: u32;
        output b: u32;
        b = if hook.run() { a } else { 0 };
    }

    $(#[$option])?
    connector Mapped(hook: Hook) {
        input a: u32; output b: u32; input c: u32; output d: u32;
        a -> map(move |n| { hook.run(); n }) -> fifo(2) -> b;
        c -> fifo(2) -> d;
    }

    $(#[$option])?
    connector Stepped(guard: Hook, body: Hook) {
        input a: u32; output b: u32; input c: u32; output d: u32;
        a -> Hooked(guard, body) -> fifo(2) -> b;
        c -> fifo(2) -> d;
    }

    $(#[$option])?
    connector Dropped(hook: Hook) {
        input a: u32; output b: u32; input c: u32; output d: u32;
        a -> map(move |n| (n, RunOnDrop(hook.clone()))) -> Discard() -> fifo(2) -> b;
        c -> fifo(2) -> d;
    }

    $(#[$option])?
    connector Flowing(hook: Hook) {
        input a: u32; output b: u32; input c: u32; output d: u32;
        a -> Flow(hook) -> fifo(2) -> b;
        c -> fifo(2) -> d;
    }
}

/// Each place for user code, when fresh and after a steady flow.
fn subjects() -> impl Iterator<Item = (Ports, Hook)> {
    let places = ["map", "guard", "body", "drop", "dataflow"];
    places.into_iter().flat_map(|place| [(place, 0), (place, 300)]).map(|(place, count)| {
        println!("in {place}, after {count} values");
        let hook = Hook::default();
        let (own, idle) = (hook.clone(), Hook::default());
        let ports = match place {
            "map" => { let Mapped { a, b, c, d } = Mapped::new(own); Ports { a, b, c, d } }
            "guard" => { let Stepped { a, b, c, d } = Stepped::new(own, idle); Ports { a, b, c, d } }
            "body" => { let Stepped { a, b, c, d } = Stepped::new(idle, own); Ports { a, b, c, d } }
            "drop" => { let Dropped { a, b, c, d } = Dropped::new(own); Ports { a, b, c, d } }
            _ => { let Flowing { a, b, c, d } = Flowing::new(own); Ports { a, b, c, d } }
        };
        ports.flow(count);
        (ports, hook)
    })
}

#[test]
fn using_a_port_of_the_same_connector_panics() {
    for (name, usage) in USES {
        for (ports, hook) in subjects() {
            println!("{name}");
            let own = ports.clone();
            hook.set(move || usage(&own));
            panics_and_poisons(&ports);
        }
    }
}

#[test]
fn using_it_by_way_of_another_connector_panics() {
    for (name, usage) in USES {
        for ((ports, hook), (other, other_hook)) in subjects().zip(subjects()) {
            println!("{name}");
            let own = ports.clone();
            other_hook.set(move || usage(&own));
            hook.set(move || _ = other.a.send(0));
            panics_and_poisons(&ports);
        }
    }
}

#[test]
fn using_another_connector_is_fine() {
    for ((ports, hook), (other, _)) in subjects().zip(subjects()) {
        hook.set(move || other.flow(2));
        Call::start(move || ports.flow(2)).result();
        assert!(hook.0.lock().unwrap().is_none());
    }
}

#[test]
fn closing_a_port_there_takes_effect() {
    for (Ports { a, b, c, d }, hook) in subjects() {
        let (own, waiting) = (a.clone(), Call::blocked(move || d.recv().is_err()));
        hook.set(move || [own.clone(), c.clone()].iter().for_each(Sender::close));
        let clone = a.clone();
        assert_eq!(Call::start(move || clone.send(1)).result(), Ok(()));
        assert!(waiting.result() && is_refused(&a, 2) && !a.is_poisoned());
        assert!(b.try_recv() == Ok(1) && has_ended(&b));
    }
}

#[test]
fn dropping_a_last_handle_there_takes_effect_also_from_another_connector() {
    for is_nested in [false, true] {
        for ((Ports { a, b, c, d }, hook), (other, other_hook)) in subjects().zip(subjects()) {
            if is_nested {
                other_hook.set(move || drop(d));
                hook.set(move || other.flow(1));
            } else {
                hook.set(move || drop(d));
            }
            assert_eq!(Call::start(move || a.send(1)).result(), Ok(()));
            assert!(is_refused(&c, 2) && !c.is_poisoned());
            assert_eq!(b.try_recv(), Ok(1));
        }
    }
}

}}
listed_and_lazy!(tests);
