//! The controller and alarm of section 2 of Victor Yodaiken, "State machines for large scale
//! computer software and systems", and a tank for them to control.

use reo_rt::reo;

/// The paper's constants κ0 to κ4, and its k.
#[derive(Clone, Copy)]
pub struct Tuning {
    pub set_point: f64,
    pub proportional: f64,
    /// Weighs the fall of the error, as in the paper, so a value that damps is negative.
    pub derivative: f64,
    pub integral: f64,
    /// An error of this size or more counts towards the alarm.
    pub bound: f64,
    /// The alarm sounds when its counter reaches `patience - 1`.
    pub patience: u32,
}

pub const TUNING: Tuning = Tuning {
    set_point: 10.0,
    proportional: 0.6,
    derivative: -0.1,
    integral: 0.15,
    bound: 1.0,
    patience: 8,
};

reo! {
    /// The paper's maps E, D and S are the streams `error`, `fall` and `sum`.
    pub dataflow Pid(tuning: Tuning) {
        input sample: f64;
        output control: f64;
        /// The paper's transducer u, which judges the error of the sample before.
        output outside: bool;

        let error: f64 = tuning.set_point - sample;
        let previous: f64 = fby(0.0, error);
        let fall: f64 = previous - error;
        let sum: f64 = fby(0.0, sum + error);

        control = tuning.proportional * error + tuning.derivative * fall + tuning.integral * sum;
        outside = previous.abs() >= tuning.bound;
    }

    /// The paper's RCounter: counts up to `k - 1`, and starts again at each `false`.
    pub automaton Alarm(k: u32) {
        input outside: bool;
        output alarm: bool;
        cell count: u32 = 0;

        state Counting {
            on (outside, alarm) {
                *count = if outside { (*count + 1).min(k - 1) } else { 0 };
                alarm = *count == k - 1;
            }
        }
    }

    /// One step takes a sample and gives the control signal and the state of the alarm.
    pub connector Controller(tuning: Tuning) {
        input sample: f64;
        output control: f64;
        output alarm: bool;

        sample -> Pid(tuning) -> (control, outside);
        outside -> Alarm(tuning.patience) -> alarm;
    }

    /// A tank with a pump of limited power, which loses a share of its level in each step.
    automaton Tank {
        input pump: f64;
        input leak: f64;
        output gauge: f64;
        cell level: f64 = 0.0;

        state Running {
            on (pump, leak, gauge) {
                *level += pump.clamp(0.0, 4.0) - leak * *level;
                gauge = *level;
            }
        }
    }

    /// The paper's general product: each machine's input depends on the other's last output.
    pub connector ControlLoop(tuning: Tuning) {
        /// The share of its level that the tank loses in this step.
        input leak: f64;
        /// The level before this step, and whether the alarm sounds.
        output report: (f64, bool);

        level -> Controller(tuning) -> (pump, alarm);
        (pump, leak) -> Tank() -> fifo_from(1, [0.0]) -> level;
        (level, alarm) -> zip() -> report;
    }
}
