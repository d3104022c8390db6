reo_rt::reo! {
    connector Empty {}
}

fn main() {
    let Empty {} = Empty::new();
}
