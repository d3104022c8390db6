use std::rc::Rc;

reo_rt::reo! {
    connector Pipe {
        input a: Rc<u8>;
        output b: Rc<u8>;

        a -> fifo1() -> b;
    }
}

fn main() {}
