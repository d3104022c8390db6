use reo_rt::reo;

reo! {
    /// Private, and used as a part below.
    automaton Session {
        input request: u8;
        input reply: u8;
        input cancel: u8;

        state Idle { on (request) => Waiting; }
        state Waiting { on (reply) => Idle; }
        state Draining { on (cancel) => Idle; }
    }

    /// Nothing leads to `Draining`.
    pub connector Client = Session();

    /// An urgent request has no reply, but `Session` waits for one.
    pub connector Server {
        input normal: u8;
        input urgent: u8;

        normal -> request;
        urgent -> request;
        normal -> fifo1() -> reply;
        (request, reply, cancel) -> Session();
        repeat(0) -> cancel;
    }

    pub automaton Deaf {
        input heard: u8;
        input ignored: u8;

        state Listening { on (heard); }
    }
}

fn main() {}
