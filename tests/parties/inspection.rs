//! Parties in snapshots, diagnoses, traces and pictures.

use reo_rt::connectors::{Phaser, Topic};
use reo_rt::reo;

reo! {
    connector Deal {
        input item: u8;
        party hands: Hand { output card: u8; }
        item -> router() -> hands.card;
    }

    connector Start {
        input gun: ();
        party runners: Runner { input set: (); }
        (gun, runners.set) -> sync_drain();
    }
}

#[test]
fn a_snapshot_has_the_parties_that_are_present_by_their_numbers() {
    let Topic { publish, subscribers } = Topic::new(4);
    let [a, _, c] = [(); 3].map(|()| subscribers.join().unwrap()).map(Some);
    publish.send_all([1, 2]).unwrap();
    drop(a);
    let hear = c.unwrap().hear;
    hear.recv().unwrap();
    let rows = Vec::from_iter(
        publish.snapshot().parts.into_iter().map(|it| (it.name, it.len, it.completed)),
    );
    let queue = "subscribers[2]: publish -> fifo() -> subscribers[2].hear";
    let expected = [
        ("publish", None, Some(2)),
        ("subscribers[2].hear", None, Some(1)),
        (queue, Some(1), None),
    ];
    assert_eq!(rows, expected.map(|(name, len, completed)| (name.to_owned(), len, completed)));
    assert_eq!(format!("{hear:?}"), r#"Receiver { port: "subscribers[2].hear", .. }"#);
    assert_eq!((hear.len(), hear.capacity()), (1, Some(4)));
}

#[test]
fn a_diagnosis_names_the_party_that_is_in_the_way() {
    let Topic { publish, subscribers } = Topic::new(1);
    assert_eq!(publish.diagnose().to_string(), "is ready");
    let [fast, _slow] = [(); 2].map(|()| subscribers.join().unwrap().hear);
    publish.send(1).unwrap();
    fast.recv().unwrap();
    let room = "waits for room in `subscribers[1]: publish -> fifo() -> subscribers[1].hear`";
    assert!(publish.diagnose().to_string().starts_with(room), "{}", publish.diagnose());

    let Phaser { members } = Phaser::new();
    let [a, _b] = [(); 2].map(|()| members.join().unwrap().arrive);
    assert_eq!(a.diagnose().to_string(), "waits for a send at `members[1].arrive`");
}

#[test]
fn a_diagnosis_says_when_it_takes_a_party() {
    let Deal { item, hands } = Deal::new();
    assert_eq!(item.diagnose().to_string(), "waits for a party to join `hands`");
    let _hand = hands.join().unwrap();
    assert_eq!(
        item.diagnose().to_string(),
        "waits for a receive at `hands[0].card`; or for a party to join `hands`"
    );
    let Start { gun, runners: _runners } = Start::new();
    assert_eq!(gun.diagnose().to_string(), "waits for a party to join `runners`");
}

#[test]
fn a_trace_goes_on_while_parties_come_and_go() {
    let Topic { publish, subscribers } = Topic::new(1);
    let trace = publish.trace();
    for n in 0..40 {
        let hear = subscribers.join().unwrap().hear;
        publish.send(n).unwrap();
        hear.recv().unwrap();
        let steps = Vec::from_iter(trace.try_iter().map(|step| step.to_string()));
        assert_eq!(steps, ["{publish}".to_owned(), format!("{{subscribers[{n}].hear}}")]);
    }
}

#[test]
fn pictures_show_two_parties_of_each_kind() {
    for text in [Deal::CIRCUIT_DOT, Deal::AUTOMATON_DOT] {
        assert!(
            ["hands.len() = 2", "hands[0].card", "hands[1].card"]
                .iter()
                .all(|it| text.contains(it)),
            "{text}"
        );
    }
}
