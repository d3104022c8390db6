reo_rt::reo! {
    connector Pipe {
        input a: String;
        output b: usize;

        a -> map(|text| text.lenght()) -> b;
    }
}

fn main() {}
