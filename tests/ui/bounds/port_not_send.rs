use std::rc::Rc;

reo_rt::reo! {
    connector Pipe {
        input a: Rc<u8>;
        output b: u8;

        a -> map(|x| *x) -> b;
    }
}

fn main() {}
