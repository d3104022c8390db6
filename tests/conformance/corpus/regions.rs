//! Connectors in which the answer at a port depends on what happens beyond a queue.
//!
//! No step needs two ports, so the history test may take it that a dropped future has had no effect.

corpus! {
    // Several threads at each end of one queue.
    Queue(a => x) { a -> fifo(2) -> x; }
    Backlog(a => x) { a -> unbounded() -> x; }

    // Whoever has seen one half of a step must find the other.
    WritesTwo(a => x, y) { a -> fifo(2) -> x; a -> fifo1() -> y; }
    WritesMany(a => x, y) {
        a -> fifo(2) -> x;
        a -> overwrite(2) -> y;
        a -> map(next) -> fifo1() -> y;
        a -> fifo1() -> drain();
        a -> fifo(2) -> drain();
    }
    ReadsTwo(a, b => x) { a -> fifo1() -> p; b -> fifo(2) -> q; (p, q) -> zip() -> map(next) -> x; }
    FreesTwo(a, b => x) { a -> fifo1() -> p -> x; b -> fifo1() -> q; (p, q) -> sync_drain(); }

    // A value, or the room for one, may be several queues away.
    TwoInARow(a => x) { a -> fifo1() -> map(next) -> fifo1() -> x; }
    ThreeInARow(a => x) { a -> fifo1() -> filter(most) -> fifo1() -> map(next) -> fifo(2) -> x; }
    #[reo(parallel)]
    ParallelRow(a => x) { a -> map(next) -> fifo1() -> map(next) -> fifo1() -> scan(0, total) -> x; }
    #[reo(parallel)]
    ParallelFork(a => x, y) {
        a -> fifo1() -> map(next) -> fifo1() -> x;
        a -> fifo1() -> filter(most) -> map(next) -> fifo1() -> y;
    }

    // Preferences must not go by an old view of a queue.
    LossyRow(a => x) { a -> lossy() -> fifo1() -> map(next) -> fifo1() -> x; }
    LossyPair(a => x, y) {
        a -> lossy() -> fifo1() -> p -> x;
        a -> lossy() -> fifo1() -> q;
        (p, q) -> sync_drain();
        a -> lossy() -> fifo1() -> y;
    }
    PriorityOfTwo(a => x) {
        a -> map_ref(peek) -> fifo(2) -> low;
        a -> fifo(2) -> high;
        (high, low) -> priority() -> x;
    }
    PriorityOfFar(a, b => x) {
        a -> fifo1() -> map(next) -> fifo1() -> high;
        (high, b) -> priority() -> fifo1() -> x;
    }

    // A later send must not overtake a value that is on its way.
    MergedQueues(a, b => x) { a -> fifo1() -> x; b -> fifo(2) -> x; }
    Shortcut(a, b => x) { a -> fifo1() -> map(next) -> fifo1() -> m; b -> m -> fifo(3) -> x; }

    // A close cuts off what lies upstream of a queue.
    RouterToQueues(a => x, y) { a -> fifo1() -> router() -> (p, q); p -> fifo1() -> x; q -> fifo1() -> y; }
    RouteToQueues(a => x, y) { a -> route(pick) -> (p, q); p -> fifo1() -> x; q -> fifo(2) -> y; }
    RouteOfQueue(a => x, y) { a -> fifo(2) -> route(pick) -> (p, q); p -> fifo1() -> x; q -> fifo1() -> y; }
    DetachableQueues(a => x, y) {
        a -> detachable() -> fifo1() -> x;
        a -> detachable() -> fifo1() -> map(next) -> fifo1() -> y;
    }
}
