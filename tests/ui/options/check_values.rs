reo_rt::reo! {
    #[reo(check(m = 1..=3))]
    connector Misspelt(n: usize) { input a[n]: u8; a -> sync_drain(); }

    #[reo(check(size = 1))]
    connector Unknown(n: usize, window: usize) { input a[n + window]: u8; a -> sync_drain(); }

    #[reo(check(n = 3..3))]
    connector Empty(n: usize) { input a[n]: u8; a -> sync_drain(); }

    #[reo(check(n = 1..))]
    connector Endless(n: usize) { input a[n]: u8; a -> sync_drain(); }

    #[reo(check(n = 1..=1_000_000_000_000))]
    connector Huge(n: usize) { input a[n]: u8; a -> sync_drain(); }

    #[reo(check(n = 1..=20, k = 1..=20))]
    connector Many(n: usize, k: usize) { input a[n + k]: u8; a -> sync_drain(); }

    #[reo(check(n = 1, n = 2))]
    connector Twice(n: usize) { input a[n]: u8; a -> sync_drain(); }

    #[reo(check(n = MAX))]
    connector Constant(n: usize) { input a[n]: u8; a -> sync_drain(); }

    #[reo(check(n = true))]
    connector Truth(n: usize) { input a[n]: u8; a -> sync_drain(); }

    #[reo(check(1..=4))]
    connector Nameless(n: usize) { input a[n]: u8; a -> sync_drain(); }

    #[reo(check(k = 1))]
    connector Incomplete(n: usize, k: usize) { input a[n + k]: u8; a -> sync_drain(); }

    #[reo(check(n = 1))]
    connector Opaque(n: usize, extra: Vec<u8>) = Incomplete(n + extra.len(), 0);
}

fn main() {}
