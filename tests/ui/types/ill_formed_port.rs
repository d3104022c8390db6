struct Sorted<T: Ord>(T);

reo_rt::reo! {
    connector Pipe {
        input a: Sorted<f32>;

        a -> drain();
    }
}

fn main() {}
