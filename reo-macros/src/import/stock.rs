//! Leads from the names that timed operators have elsewhere to the stock parts that do their work.

/// Each part, its parameters, and what people call it.
const TIMED: [(&str, &str, &[&str]); 6] = [
    ("Delay", "delay, capacity", &["delay"]),
    ("Debounce", "quiet", &["debounce"]),
    ("Ticker", "period", &["ticker", "tick", "interval"]),
    ("RateLimit", "interval, burst", &["rate_limit", "throttle"]),
    ("Timeout", "limit", &["timeout"]),
    ("Watchdog", "limit", &["watchdog"]),
];

/// What to say of the unknown part `wanted`, if a stock part is likely to be meant.
pub fn hint<'a>(wanted: &str, mut visible: impl Iterator<Item = &'a str>) -> Option<String> {
    let (part, parameters, _) =
        TIMED.iter().find(|(part, _, names)| *part == wanted || names.contains(&wanted))?;
    Some(match visible.find(|name| name == part || name.eq_ignore_ascii_case(wanted)) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!(
            "for the stock part `{part}({parameters})`, add `use reo_rt::connectors::{part};` \
             to this `reo!`"
        ),
    })
}
