//! The stock connectors with parties, and guests who join them, stay for a few operations and join again.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;
use reo_rt::connectors::*;
use reo_rt::{Joiner, Receiver, Sender};
use tokio::runtime::Runtime;

use super::ledger::{Fate, Id, Item};
use super::parties::Party;
use super::selections::Rival;
use super::start;
use super::subjects::{Buffered, Delivery, Guest, Subject};
use crate::support::connectors::composed::Plain;

pub fn pick(rng: &mut Rng, runtime: &Runtime, rival: &Arc<Rival>) -> Subject {
    let places = [1, 2, 3, 16][rng.usize(..4)];
    let kind = rng.u8(..7);
    let mut cast = Cast { rng, runtime, rival, guests: Vec::new() };
    let (name, delivery, (input, output)) = match kind {
        0 | 1 => {
            let Topic { publish, subscribers } = Topic::new(places);
            ("Topic", Delivery::All, (publish, cast.listeners(subscribers, |it| it.hear, true)))
        }
        2 => {
            let LossyTopic { publish, subscribers } = LossyTopic::new(places);
            (
                "LossyTopic",
                Delivery::Any,
                (publish, cast.listeners(subscribers, |it| it.hear, false)),
            )
        }
        3 => {
            let Watch { set, watchers } = Watch::new();
            ("Watch", Delivery::Any, (set, cast.listeners(watchers, |it| it.changed, false)))
        }
        4 | 5 => ("RetryPool", Delivery::Unordered, cast.pool(places)),
        _ => ("Service", Delivery::Unordered, cast.service(places)),
    };
    let (inputs, outputs) = (vec![input], vec![output]);
    Subject { name, inputs, outputs, delivery, buffered: Buffered::Both, guests: cast.guests }
}

struct Cast<'a> {
    rng: &'a mut Rng,
    runtime: &'a Runtime,
    rival: &'a Arc<Rival>,
    guests: Vec<Guest>,
}

impl Cast<'_> {
    /// Starts a few guests, each of whom gives the runs of values that it has heard.
    fn invite<F: Future<Output = Vec<Vec<Id>>> + Send + 'static>(
        &mut self,
        (is_buffered, is_lossless): (bool, bool),
        guest: impl Fn(Party, Rng) -> F,
    ) {
        for _ in 0..self.rng.usize(1..=3) {
            let party = Party::new(self.rng, self.rival, is_buffered);
            let runs = start(self.runtime, party.host, guest(party, self.rng.fork()));
            let check =
                move |fates: &[_]| runs().iter().for_each(|run| check(run, fates, is_lossless));
            self.guests.push(Box::new(check));
        }
    }

    /// Gives the port of one who is there from the start.
    fn listeners<P: 'static>(
        &mut self,
        joiner: Joiner<P>,
        port: fn(P) -> Receiver<Item>,
        is_lossless: bool,
    ) -> Receiver<Item> {
        let (first, closer) = (joiner.join().map(port).unwrap(), joiner.clone());
        // A watch lets parties in for ever.
        self.guests.push(Box::new(move |_| closer.close()));
        self.invite((true, is_lossless), |mut party, mut rng| {
            let joiner = joiner.clone();
            async move {
                let mut runs = Vec::new();
                while let Ok(hear) = joiner.join().map(port) {
                    if rng.u8(..100) == 0 {
                        joiner.close();
                    }
                    runs.push(party.fork().consume(hear, Some(rng.usize(..20)), true).await.0);
                    party.give_way().await;
                }
                runs
            }
        });
        first
    }

    fn pool(&mut self, places: usize) -> (Sender<Item>, Receiver<Item>) {
        let RetryPool { item, out, workers } = RetryPool::new(places);
        self.invite((false, false), |mut party, mut rng| {
            let workers = workers.clone();
            async move {
                // A result is refused once `out` has closed.
                while let Ok(Worker { job, result }) = workers.join()
                    && serve(&mut party, &mut rng, job, result).await
                {}
                Vec::new()
            }
        });
        (item, out)
    }

    /// Clients take values from a queue, ask until each has come back as a reply, and pass it on.
    fn service(&mut self, places: usize) -> (Sender<Item>, Receiver<Item>) {
        let Service { clients, servers } = Service::new();
        let [work, done] = [places; 2].map(Plain::new);
        self.invite((false, false), |mut party, mut rng| {
            let (clients, work, done) = (clients.clone(), work.b.clone(), done.a.clone());
            async move {
                let mut client = clients.join().unwrap();
                while let Some(item) = party.take(&work).await {
                    let reply = loop {
                        if party.give(&client.request, &item).await == Some(true)
                            && rng.u8(..8) > 0
                            && let Some(reply) = party.take(&client.reply).await
                        {
                            break reply;
                        }
                        client = clients.join().unwrap();
                    };
                    assert_eq!(reply.id, item.id, "a client has got the reply to another request");
                    if done.send_async(reply).await.is_err() {
                        break;
                    }
                }
                Vec::new()
            }
        });
        self.invite((false, false), |mut party, mut rng| {
            let servers = servers.clone();
            async move {
                while let Ok(Server { job, result }) = servers.join() {
                    serve(&mut party, &mut rng, job, result).await;
                }
                Vec::new()
            }
        });
        (work.a, done.b)
    }
}

/// Answers a few jobs with themselves, and may leave with one. Tells whether no result was refused.
async fn serve(
    party: &mut Party,
    rng: &mut Rng,
    job: Receiver<Item>,
    result: Sender<Item>,
) -> bool {
    while rng.u8(..8) > 0
        && let Some(item) = party.take(&job).await
        && rng.u8(..8) > 0
    {
        match party.give(&result, &item).await {
            Some(true) => {}
            outcome => return outcome.is_some(),
        }
    }
    true
}

/// Each producer's values must be in order. If the connector is lossless, none that was sent is left out.
fn check(run: &[Id], fates: &[Vec<Fate>], is_lossless: bool) {
    let mut latest = HashMap::new();
    for &(producer, number) in run {
        assert_ne!(fates[producer][number], Fate::HandedBack, "a guest has heard such a value");
        let Some(before) = latest.insert(producer, number) else { continue };
        assert!(before < number, "{number} arrived after {before}");
        let is_broken = fates[producer][before + 1..number].contains(&Fate::Sent);
        assert!(
            !is_lossless || !is_broken,
            "a guest has missed a value between {before} and {number}"
        );
    }
}
