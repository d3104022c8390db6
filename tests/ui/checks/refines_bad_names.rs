use reo_rt::reo;

reo! {
    pub connector Plain<T> {
        input item: T;
        output out: T;

        item -> out;
    }

    #[reo(refines = Plian)]
    pub connector Misspelt<T> = Plain<T>();

    #[reo(equivalent = Elsewhere)]
    pub connector NotImported<T> = Plain<T>();

    #[reo(refines = Plain)]
    pub connector Renamed<T> {
        input item: T;
        output result: T;

        item -> result;
    }
}

fn main() {}
