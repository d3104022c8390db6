reo_rt::reo! {
    automaton Unwraps {
        input a: Result<u8, u8>;
        output ok: u8;
        state Only {
            on (a, ok) if let Ok(x) = a { ok = x + x; }
        }
    }

    automaton Chained {
        input a: Option<Result<u8, u8>>;
        cell seen: Vec<u8> = Vec::new();
        state Only {
            on (a) if let Some(inner) = *a && let None = seen.last() && let Err(code) = inner {
                println!("{code}");
            }
        }
    }
}

fn main() {}
