reo_rt::reo! {
    connector Pipe {
        input a: str;

        a -> drain();
    }
}

fn main() {}
