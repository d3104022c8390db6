//! The ways to write a `party` block, and the types that they give.

use std::fmt::Debug;

use futures::executor::block_on;
use reo_rt::{AsyncReceiver, AsyncSender, Joiner, Receiver, Sender, reo, select};

use crate::support::Watchdog;

mod elsewhere {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Message {
        pub topic: String,
    }

    reo_rt::reo! {
        /// Gives each message to whoever has subscribed to its topic.
        pub connector News(capacity: usize) {
            input publish: Message;

            party readers: Reader(topic: String) {
                output hear: Message;
                publish -> filter(|m| m.topic == topic) -> overwrite(capacity) -> hear;
            }
        }
    }
}

reo! {
    use elsewhere::News;
    use reo_rt::connectors::{RetryPool, Topic};

    connector Latest = News(1);
    connector Lengths<T: Clone> = RetryPool<T, usize>(2);
    async connector Feed = Topic<u8>(2);

    connector Mixed<A, B, const N: usize, F>(show: F, width: usize)
    where
        A: Debug,
        F: Fn(&A) -> String + Clone,
    {
        input a: A;
        output b: [B; N];

        party watchers: Watcher(prefix: &'static str, lanes: usize,) {
            output texts[lanes]: String;
            let text;
            a -> map_ref(show) -> map(|it| format!("{prefix}{it:width$}")) -> text;
            for i in 0..lanes {
                text -> fifo1() -> texts[i];
            }
        }
        party r#in: Giver() {
            async input r#gives[2]: [B; N];
        }
        r#in.gives -> fifo1() -> b;
    }

    async connector Room {
        party guests: Guest {
            input say: u8;
            output hear: u8;
            say -> party -> fifo(2) -> hear;
        }
    }

    connector Typed {
        input words: String;
        output out: usize;

        stages.long -> map(|it| it.len()) -> fifo(4) -> out;
        party stages: Stage {
            input on: ();
            let long;
            on -> drain();
            trimmed -> map(|it| it.repeat(2)) -> fifo1() -> long;
        }
        words -> map(|it| it.trim().to_owned()) -> trimmed;
    }
}

#[test]
fn an_alias_shares_the_struct_of_a_party() {
    let Latest { publish, readers } = Latest::new();
    let readers: Joiner<elsewhere::Reader, (String,)> = readers;
    let elsewhere::Reader { hear } = readers.join("sport".into()).unwrap();
    publish
        .send_all(["sport", "weather"].map(|topic| elsewhere::Message { topic: topic.into() }))
        .unwrap();
    assert_eq!(Vec::from_iter(hear.try_iter().map(|it| it.topic)), ["sport"]);

    let Lengths { item, out, workers } = Lengths::new();
    let reo_rt::connectors::Worker { job, result } = workers.join().unwrap();
    item.send("four").unwrap();
    result.send(job.recv().unwrap().len()).unwrap();
    assert_eq!(out.recv(), Ok(4));

    let Feed { publish, subscribers } = Feed::new();
    let (publish, hear): (AsyncSender<u8>, Receiver<u8>) =
        (publish, subscribers.join().unwrap().hear);
    assert_eq!((publish.try_send(1), hear.recv()), (Ok(()), Ok(1)));
}

#[test]
fn a_party_has_the_generics_that_its_ports_mention() {
    let Mixed { a, b, watchers, r#in } = Mixed::<u8, char, 1>::new(|it| format!("{it:?}"), 3);
    let (Watcher { texts }, Giver { gives }): (Watcher, Giver<char, 1>) =
        (watchers.join("> ", 2).unwrap(), r#in.join().unwrap());
    let (a, gives): (Sender<u8>, [AsyncSender<_>; 2]) = (a, gives);
    a.send(7).unwrap();
    assert_eq!(Vec::from_iter(texts.iter().map(|it| it.recv().unwrap())), ["> 7  "; 2]);
    assert_eq!((gives[1].try_send(['x']), b.recv()), (Ok(()), Ok(['x'])));
}

#[test]
fn the_parties_of_an_async_definition_have_handles_for_tasks() {
    let (_watchdog, Room { guests }) = (Watchdog::start(), Room::new());
    let [a, b] = [(); 2].map(|()| guests.join().unwrap());
    let hear: &AsyncReceiver<u8> = &b.hear;
    assert_eq!(block_on(async { futures::join!(hear.recv(), a.say.send(5)) }), (Ok(5), Ok(())));
}

#[test]
fn closures_know_their_types_across_a_block() {
    let Typed { words, out, stages } = Typed::new();
    let _stage = stages.join().unwrap();
    assert_eq!((words.send(" ab ".into()), out.recv()), (Ok(()), Ok(4)));
}

#[test]
fn select_takes_the_ports_of_parties() {
    let _watchdog = Watchdog::start();
    let reo_rt::connectors::Topic { publish, subscribers } = reo_rt::connectors::Topic::new(1);
    let [a, b] = [(); 2].map(|()| subscribers.join().unwrap().hear);
    std::thread::spawn(move || {
        (0..200).try_for_each(|n| (drop(subscribers.join()), publish.send(n)).1)
    });
    let mut heard = [Vec::new(), Vec::new()];
    while heard.iter().any(|it| it.len() < 200) {
        select! {
            recv(a) -> n => heard[0].extend(n),
            recv(b) -> n => heard[1].extend(n),
        }
    }
    assert_eq!(heard, [Vec::from_iter(0..200), Vec::from_iter(0..200)]);
}

#[test]
fn a_joiner_is_shared_like_a_port() {
    fn check(joiner: impl Clone + Send + Sync + Debug) -> String {
        format!("{joiner:?}")
    }
    assert_eq!(check(Room::new().guests), r#"Joiner { party: "guests", .. }"#);
}
