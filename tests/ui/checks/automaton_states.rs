use reo_rt::reo;

reo! {
    automaton Session {
        input request: u8;
        input reply: u8;

        state Idle { on (request) => Waiting; }
        state Waiting { on (reply) => Idle; }
    }

    /// An urgent request has no reply, but `Session` waits for one.
    pub connector Server {
        input normal: u8;
        input urgent: u8;

        normal -> request;
        urgent -> request;
        normal -> fifo1() -> reply;
        (request, reply) -> Session();
    }

    pub automaton Deaf {
        input heard: u8;
        input ignored: u8;

        state Listening { on (heard); }
    }
}

fn main() {}
