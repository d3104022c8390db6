//! The PID example against the paper's own recursive definitions.

#[path = "../../examples/pid/controller.rs"]
mod controller;

use crate::support::{ask, exchange};
use controller::{ControlLoop, Controller, TUNING};

fn e(w: &[f64]) -> f64 {
    w.last().map_or(0.0, |x| TUNING.set_point - x)
}

fn d(w: &[f64]) -> f64 {
    w.split_last().map_or(0.0, |(x, w)| e(w) - (TUNING.set_point - x))
}

fn s(w: &[f64]) -> f64 {
    w.split_last().map_or(0.0, |(_, w)| s(w) + e(w))
}

/// RCounter(u(w)).
fn counter(w: &[f64]) -> u32 {
    match w.split_last() {
        Some((_, w)) if e(w).abs() >= TUNING.bound => (counter(w) + 1).min(TUNING.patience - 1),
        _ => 0,
    }
}

#[test]
fn the_controller_computes_the_sequence_maps() {
    let Controller { sample, control, alarm } = Controller::new(TUNING);
    let mut random = fastrand::Rng::with_seed(1);
    let (mut w, mut alarms) = (Vec::new(), 0);
    for _ in 0..200 {
        w.push(random.f64() * 20.0);
        let sounds = ask(&alarm);
        let expected =
            TUNING.proportional * e(&w) + TUNING.derivative * d(&w) + TUNING.integral * s(&w);
        assert_eq!(exchange(&sample, w[w.len() - 1], &control), Some(expected));
        let expected = counter(&w) == TUNING.patience - 1;
        assert_eq!(sounds.outcome(), Some(expected));
        alarms += u32::from(expected);
    }
    assert!((20..180).contains(&alarms), "{alarms} alarms do not test both outcomes");
}

#[test]
fn the_loop_settles_and_sounds_the_alarm_when_it_cannot() {
    let ControlLoop { leak, report } = ControlLoop::new(TUNING);
    let run = |share| (0..60).fold(None, |_, _| exchange(&leak, share, &report)).unwrap();
    let (level, alarm) = run(0.1);
    assert!((level - TUNING.set_point).abs() < 0.01 && !alarm, "level {level}");
    let (level, alarm) = run(0.6);
    assert!(level < TUNING.set_point - TUNING.bound && alarm, "level {level}");
}
