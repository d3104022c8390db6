reo_rt::reo! {
    connector Pipe {
        input a: f32;
        output b: f32;

        a -> Sorted() -> b;
    }

    connector Sorted<T: Ord> {
        input a: T;
        output b: T;

        a -> b;
    }
}

fn main() {}
