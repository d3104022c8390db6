reo_rt::reo! {
    connector Pipe {
        input a: Strng;
        output b: String;

        a -> b;
    }
}

fn main() {}
