//! Each primitive alone, connectors from the literature on Reo, and the corners of each rule.

corpus! {
    // The primitives.
    Rendezvous(a => x) { a -> x; }
    Lossy(a => x) { a -> lossy() -> x; }
    Filter(a => x) { a -> filter(even) -> x; }
    Functions(a => x) { a -> map(next) -> map_ref(peek) -> scan(0, total) -> x; }
    Signal(a => x) { a -> signal() -> map(next) -> x; }
    Fifo1(a => x) { a -> fifo1() -> x; }
    Fifo1Full(a => x) { a -> fifo1_full(value(1)) -> x; }
    Fifo(a => x) { a -> fifo(3) -> x; }
    FifoFrom(a => x) { a -> fifo_from(3, [value(1), value(2)]) -> x; }
    Unbounded(a => x) { a -> unbounded() -> x; }
    Overwrite(a => x) { a -> overwrite(2) -> x; }
    Variable(a => x) { a -> variable() -> x; }
    Merge(a, b, c => x) { (a, b, c) -> merge() -> x; }
    Priority(a, b, c => x) { (a, b, c) -> priority() -> x; }
    Replicate(a => x, y, z) { a -> replicate() -> (x, y, z); }
    Router(a => x, y, z) { a -> router() -> (x, y, z); }
    Route(a => x, y, z) { a -> route(pick) -> (x, y, z); }
    ZipUnzip(a, b => x, y) { (a, b) -> zip() -> fifo1() -> unzip() -> (y, x); }
    Gather(a, b, c => x) { (a, b, c) -> gather() -> map(next) -> x; }
    SyncDrain(a, b, c =>) { (a, b, c) -> sync_drain(); }
    AsyncDrain(a, b =>) { (a, b) -> async_drain(); }
    Seq(a, b, c =>) { (a, b, c) -> seq(); }
    Repeat(=> x, y) { repeat(value(1)) -> (x, y); }

    // Classics.
    Barrier(a, b => x, y) { (a, b) -> (x, y); (a, b) -> sync_drain(); }
    ExclusiveRouter(a => x, y) { a -> lossy() -> x -> m; a -> lossy() -> y -> m; (a, m) -> sync_drain(); }
    LossyFifo(a => x) { a -> lossy() -> fifo1() -> x; }
    Chain(a => x) { a -> fifo1() -> fifo1() -> fifo1() -> x; }
    Delay(a => x) { a -> fifo_from(1, [value(0)]) -> x; (a, x) -> sync_drain(); }
    Counter(=> x) { x -> map(next) -> fifo_from(1, [value(0)]) -> x; }
    Accumulator(a => x) { (a, sum) -> zip() -> map(next) -> x -> fifo_from(1, [value(0)]) -> sum; }
    Sampler(a, tick => x) { a -> variable() -> x; (tick, x) -> sync_drain(); }
    Semaphore(acquire, release =>) { acquire -> fifo(2) -> held; (held, release) -> sync_drain(); }
    Inhibitor(a, stop => x) allow(deadlock) {
        a -> x -> signal() -> tick;
        token -> router() -> (again, end);
        again -> fifo_from(1, [value(0)]) -> token;
        (tick, again) -> sync_drain();
        (stop, end) -> sync_drain();
    }
    WorkerPool(a => x) { a -> router() -> (p, q); p -> fifo1() -> map(next) -> x; q -> fifo1() -> x; }
    Retry(a => x) {
        (back, a) -> priority() -> fifo1() -> route(pick) -> (x, failed);
        (failed, x) -> async_drain();
        x -> filter(even) -> fifo1() -> back;
    }

    // Steps that never fire.
    Circle(a => x) { a -> p -> x; p -> lossy() -> q -> p; }
    Idle(a => x) { repeat(value(1)) -> lossy() -> p; a -> p -> lossy() -> x; }
    IdleRead(a => x) { a -> variable() -> lossy() -> x; }
    BothEndsOfFifo1(a => x) allow(dead_port, deadlock) { a -> fifo1_full(value(1)) -> x; (a, x) -> sync_drain(); }
    EmptyDelay(a => x) allow(dead_port, deadlock) { a -> fifo(1) -> x; (a, x) -> sync_drain(); }
    ReadBeforeWrite(a, b => x) { (a, b) -> variable() -> x; (a, x) -> sync_drain(); }

    // Rows of buffers, along which steps without a port move the values.
    RowWithGaps(a => x) { a -> fifo1_full(value(1)) -> fifo1() -> fifo1_full(value(2)) -> fifo1() -> x; }
    RowBeforeGuard(a => x, y) { a -> fifo1() -> fifo1() -> fifo1() -> filter(most) -> route(pick) -> (x, y); }
    RowFedBack(=> x) { x -> map(next) -> fifo1_full(value(1)) -> fifo1() -> fifo1_full(value(4)) -> fifo1() -> x; }
    RowWrittenAtOnce(a, b => x) { b -> fifo1() -> p; (a, p) -> fifo1() -> fifo1() -> x; (a, b) -> sync_drain(); }
    RowWithSideEntry(a, b => x) { a -> fifo1() -> fifo1() -> p; (b, p) -> fifo1() -> fifo1() -> x; }
    RowWithSideExit(a => x, y) { a -> fifo1() -> router() -> (p, y); p -> fifo1() -> x; (x, y) -> sync_drain(); }
    RowBetweenLossies(a => x) { a -> lossy() -> fifo1() -> fifo1() -> lossy() -> fifo(1) -> x; }
    RowThatForks(a => x, y) { a -> fifo1() -> fifo1() -> p; p -> fifo1() -> x; p -> fifo1() -> fifo1() -> y; }
    RowsThatMeet(a, b => x) { a -> fifo1() -> fifo1() -> p; b -> fifo1() -> fifo1() -> q; (p, q) -> zip() -> map(next) -> x; }
    RowsFromOneSend(a => x) { a -> fifo1() -> fifo1() -> x; a -> fifo1() -> map(next) -> fifo1() -> x; }
    Stages(a => x) { a -> fifo1() -> map(next) -> fifo1() -> fifo1() -> scan(0, total) -> fifo1() -> x; }
    TakenInTurn(a, b => x) { a -> fifo1() -> p; b -> fifo1() -> q; (p, q) -> seq(); (p, q) -> fifo1() -> x; }

    // Fairness.
    MergeOfMerges(a, b, c => x) { (a, b) -> p; (p, c) -> x; }
    RouterOfRouters(a => x, y, z) { a -> router() -> (p, z); p -> router() -> (x, y); }
    BranchNeedsBothEnds(a =>) { a -> unbounded() -> old; a -> router() -> (p, q); (p, old) -> sync_drain(); q -> drain(); }

    // Preferences.
    LossyFan(a => x, y, z) { a -> lossy() -> x; a -> lossy() -> y; a -> lossy() -> fifo1() -> z; }
    LossyTwice(a => x) { a -> lossy() -> lossy() -> x; }
    LossyBeforeFilter(a => x) { a -> lossy() -> filter(even) -> x; }
    LossyRivals(a => x) { a -> lossy() -> x; a -> lossy() -> map(next) -> x; }
    LossyPartners(a, b => x) { a -> lossy() -> p; (p, b) -> zip() -> map(next) -> x; }
    LossyBehindRouter(a => x, y) { a -> router() -> (p, y); p -> lossy() -> x; }
    LossyAgainstPriority(a, b => x) { a -> lossy() -> p; (b, p) -> priority() -> x; (a, b) -> sync_drain(); }
    OpposedPriorities(a, b => x, y) { (a, b) -> priority() -> x; (b, a) -> priority() -> y; }
    PrioritiesInACircle(a, b, c => x) {
        (a, b) -> priority() -> drain();
        (b, c) -> priority() -> drain();
        (c, a) -> priority() -> drain();
        (a, b, c) -> x;
    }
    PriorityOfBuffers(a, b => x) { a -> fifo1() -> fifo1() -> p; b -> fifo(2) -> q; (p, q) -> priority() -> x; }
    PriorityWithGuard(a, b => x) { a -> filter(even) -> p; (p, b) -> priority() -> x; }
    Default(a => x) { repeat(value(1)) -> p; (a, p) -> priority() -> x; }

    // Copies.
    Lookers(a => x, y) { a -> filter(most) -> x; a -> map_ref(peek) -> y; a -> drain(); }
    Takers(a => x, y, z) { a -> x; a -> map(next) -> y; a -> fifo1() -> z; }
    Shared(a => x, y) { a -> share() -> p; p -> fifo1() -> map(next) -> x; p -> fifo1() -> map_ref(peek) -> y; }
    ZipWithItself(a => x) { (a, a) -> zip() -> map(next) -> x; }
    GuardOnTwins(a => x) { (a, a) -> zip() -> filter(even) -> map(next) -> x; }
    GuardOnPair(a, b => x, y) { (a, b) -> zip() -> filter(even) -> unzip() -> (x, y); }

    // Ending.
    Broadcast(a => x, y) { a -> detachable() -> x; a -> detachable() -> fifo1() -> y; }
    DetachableTwice(a => x, y) { a -> y; a -> detachable() -> fifo1() -> map(next) -> detachable() -> x; }
    DetachableWaitsForInput(a, b => x, y) { a -> y; a -> detachable() -> p; (p, b) -> zip() -> map(next) -> x; }
    DetachedTooLate(a, b => x, y) { a -> y; a -> detachable() -> x; (x, b) -> sync_drain(); }
    DetachedLater(a => x, y) { a -> y; a -> detachable() -> p; repeat(value(1)) -> x; (p, x) -> seq(); }
    DeadWorker(a => x, y) { a -> router() -> (p, q); p -> fifo(2) -> x; q -> fifo1() -> fifo1() -> y; }
    StoppedQueue(a => x, y) { a -> fifo(3) -> route(pick) -> (x, y); }
    StoppedByFilter(a => x, y) { a -> router() -> (p, y); p -> fifo(2) -> filter(even) -> x; }
    OverwriteGoesOn(a => x, y, z) { a -> overwrite(1) -> x; a -> variable() -> y; a -> z; }
    TokenGoesOn(a, b => x, y) { a -> x; a -> fifo(2) -> token; b -> y; (token, b) -> sync_drain(); }
    LastRound(a, b => x, y) { a -> fifo(2) -> x; b -> fifo(2) -> y; (x, y) -> seq(); }
    Strangers(a, b => x, y) { a -> fifo1() -> x; b -> lossy() -> y; }
}
