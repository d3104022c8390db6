//! The chart: a bar for each row's ratio on a logarithmic axis, and a tick for its target.

use super::Outcome;

// Middle tones on no background, so that a light page and a dark one both show them.
const INK: &str = "#787f88";
const MET: &str = "#2f81d6";
const MISSED: &str = "#d9730d";

const WIDTH: usize = 780;
const LINE: usize = 16;
const TOP: usize = 4 * LINE;
/// The axis runs this many doublings to either side of 1×. Longer bars are cut there.
const DOUBLINGS: i32 = 4;

fn x(ratio: f64) -> f64 {
    480.0 + 56.0 * ratio.log2().clamp(-DOUBLINGS as f64, DOUBLINGS as f64)
}

fn text(x: f64, y: usize, attributes: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<text x="{x:.1}" y="{y}" {attributes}>{content}</text>"#)
}

fn rect(x: f64, y: usize, width: f64, height: usize, attributes: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" {attributes}/>"#)
}

fn bar(outcome: &Outcome, y: usize) -> [String; 4] {
    let (ratio, target) = (outcome.speedup(outcome.rival()), outcome.row.target.ratio);
    let fill = format!(r#"fill="{}""#, if outcome.is_met() { MET } else { MISSED });
    let (left, right) = (x(ratio.min(1.0)), x(ratio.max(1.0)));
    [
        text(20.0, y, "", &outcome.row.name),
        rect(left, y - 9, right - left, 10, &fill),
        rect(x(target) - 1.0, y - 11, 2.0, 14, ""),
        text(
            WIDTH as f64 - 8.0,
            y,
            &format!(r#"text-anchor="end" {fill}"#),
            &format!("{ratio:.2}×"),
        ),
    ]
}

pub fn svg(outcomes: &[Outcome]) -> String {
    let mut bars = Vec::new();
    let mut y = TOP;
    for group in outcomes.chunk_by(|a, b| a.row.group == b.row.group) {
        y += LINE;
        bars.push(text(8.0, y, r#"font-weight="bold""#, group[0].row.group));
        for outcome in group {
            y += LINE;
            bars.extend(bar(outcome, y));
        }
        y += LINE / 2;
    }

    let title = "Speed of reo! against the peer that each row's target names";
    let legend = "Right of 1× is faster. A tick marks the target: blue meets it, orange does not.";
    let mut frame = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}" font-family="sans-serif" font-size="12" fill="{INK}">"#
        ),
        format!("<title>{title}</title>"),
        text(8.0, LINE, r#"font-weight="bold" font-size="14""#, title),
        text(8.0, 2 * LINE + 2, "", legend),
    ];
    for doubling in -DOUBLINGS..=DOUBLINGS {
        let at = x(2f64.powi(doubling));
        let label = format!("{}{}×", if doubling < 0 { "1/" } else { "" }, 1 << doubling.abs());
        frame.push(text(at, TOP - 4, r#"text-anchor="middle""#, &label));
        frame.push(rect(at - 0.5, TOP, 1.0, y - TOP, r#"opacity="0.25""#));
    }
    [frame, bars].concat().join("\n") + "\n</svg>\n"
}
