//! A PID controller keeps a tank at its level, until a leak outruns the pump and the alarm sounds.

mod controller;

use controller::{ControlLoop, TUNING};
use std::iter::repeat_n;

fn main() {
    let ControlLoop { leak, report } = ControlLoop::new(TUNING);
    let mut leaks = repeat_n(0.1, 25).chain(repeat_n(0.6, 15));
    std::thread::spawn(move || leaks.try_for_each(|share| leak.send(share)));

    for (step, (level, alarm)) in report.iter().enumerate() {
        let bar = "#".repeat((level * 3.0) as usize);
        println!("{step:2} {level:5.2} {bar}{}", if alarm { "  ALARM" } else { "" });
    }
}
