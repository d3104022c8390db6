fn shout(text: &str) -> String {
    text.to_uppercase()
}

reo_rt::reo! {
    connector Pipe {
        input a: u8;
        output b: String;

        a -> map(shout) -> b;
    }
}

fn main() {}
