//! Two workloads whose traffic the tests assert and the benchmark reports.

use futures::executor::block_on;
use futures::future::{join, join_all};
use reo_rt::remote::{Config, Remote, Site, Traffic};
use reo_rt::{Receiver, Sender, reo};

reo! {
    #[reo(remote)]
    pub connector Broadcast(n: usize) {
        input writer: String;
        output readers[n]: String;

        writer -> readers;
    }

    /// After chapter 3 of the thesis: a value of either writer goes to both γ and δ, or through a filter to ε.
    #[reo(remote)]
    pub connector Thesis {
        input alpha: String;
        input beta: String;
        output gamma: String;
        output delta: String;
        output epsilon: String;

        (alpha, beta) -> merge() -> router() -> (both, checked);
        both -> gamma;
        both -> delta;
        checked -> filter(|value: &String| !value.starts_with('!')) -> epsilon;
    }
}

/// A host that claims nothing, and three more sites.
fn sites<C: Remote>(inline_up_to: usize, connector: fn() -> C) -> (Site<C>, [Site<C>; 3]) {
    let config = |port| Config::loopback(port).inline_up_to(inline_up_to);
    let host = Site::host(&config(0), "traffic", connector()).unwrap();
    let config = config(host.loopback_port().unwrap());
    (host, [(); 3].map(|()| Site::attach(&config, "traffic", connector()).unwrap()))
}

fn step(writer: &Sender<String>, value: String, readers: &[Receiver<String>]) {
    let receiving = join_all(readers.iter().map(Receiver::recv_async));
    let (sent, received) = block_on(join(writer.send_async(value.clone()), receiving));
    assert!(sent.is_ok() && received.iter().all(|copy| copy.as_ref() == Ok(&value)));
}

/// One value to eight readers. The traffic of the host, the writer's site and the two sites of four readers.
pub fn broadcast(size: usize, inline_up_to: usize) -> [Traffic; 4] {
    let (host, [first, left, right]) = sites(inline_up_to, || Broadcast::new(8));
    let claim = |i: usize| [&left, &right][i / 4].claim(|c| &c.readers[i]).unwrap();
    step(
        &first.claim(|c| &c.writer).unwrap(),
        "x".repeat(size),
        &Vec::from_iter((0..8).map(claim)),
    );
    [&host, &first, &left, &right].map(Site::traffic)
}

/// Each writer sends one value to γ and δ, one to ε, and one that the filter drops.
/// The traffic of the host and of the sites of α, of β and ε, and of γ and δ.
pub fn thesis(size: usize, inline_up_to: usize) -> [Traffic; 4] {
    let (host, [a, be, gd]) = sites(inline_up_to, Thesis::new);
    let both = [gd.claim(|c| &c.gamma).unwrap(), gd.claim(|c| &c.delta).unwrap()];
    let epsilon = [be.claim(|c| &c.epsilon).unwrap()];
    for writer in [a.claim(|c| &c.alpha).unwrap(), be.claim(|c| &c.beta).unwrap()] {
        step(&writer, "x".repeat(size), &both);
        step(&writer, "y".repeat(size), &epsilon);
        step(&writer, "!".repeat(size), &[]);
    }
    [&host, &a, &be, &gd].map(Site::traffic)
}
