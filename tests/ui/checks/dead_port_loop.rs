use reo_rt::reo;

reo! {
    pub connector Sum {
        input next: u32;
        output total: u32;

        (next, total) -> zip() -> map(|(next, total): (u32, u32)| next + total) -> total;
    }
}

fn main() {}
