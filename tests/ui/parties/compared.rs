reo_rt::reo! {
    use reo_rt::connectors::Phaser;

    #[reo(refines = Phaser)]
    pub connector Same = Phaser();
}

fn main() {}
