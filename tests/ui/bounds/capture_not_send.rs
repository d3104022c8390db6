use std::rc::Rc;

reo_rt::reo! {
    connector Pipe(offset: Rc<u8>) {
        input a: u8;
        output b: u8;

        a -> map(|x| x + *offset) -> b;
    }
}

fn main() {}
