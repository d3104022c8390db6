reo_rt::reo! {
    connector Pipe {
        input a: u8;
        output b: u8;

        let x: u16;
        a -> x;
        x -> map(|x| x as u8) -> b;
    }
}

fn main() {}
