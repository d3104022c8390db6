reo_rt::reo! {
    connector Pipe {
        input in: u8;
        output b: u8;

        r#in -> b;
    }
}

fn main() {
    Pipe::new().r#in.send(1).unwrap();
}
