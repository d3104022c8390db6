use std::rc::Rc;

reo_rt::reo! {
    connector Pipe<T> {
        input a: T;
        output b: T;

        a -> b;
    }
}

fn main() {
    let _ = Pipe::<Rc<u8>>::new();
}
