reo_rt::reo! {
    connector Pipe {
        input xs[2]: u8;
        output ys[3]: u8;

        xs -> ys;
    }
}

fn main() {}
