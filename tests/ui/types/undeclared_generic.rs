reo_rt::reo! {
    connector Pipe {
        input a: T;

        a -> drain();
    }
}

fn main() {}
