//! Collects SVG elements, and keeps track of the room that they take.

use layout::core::geometry::Point;

pub const FONT_SIZE: f64 = 12.0;
const MARGIN: f64 = 8.0;

/// How wide a line is in a fixed-width font. East Asian scripts and emoji take two places.
pub fn text_width(text: &str) -> f64 {
    let places = |char: char| if char >= '\u{2e80}' { 2.0 } else { 1.0 };
    text.chars().map(places).sum::<f64>() * FONT_SIZE * 0.61
}

/// Text that stays text in SVG, HTML and Markdown: all three read numeric references.
pub fn escape(text: &str) -> String {
    let escape = |char: char| match char {
        ',' | '=' | '(' | ')' => char.to_string(),
        _ if char.is_ascii_punctuation() => format!("&#{};", u32::from(char)),
        _ => char.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Everything is drawn in the page's text colour, so it suits any theme.
pub struct Canvas {
    shapes: String,
    texts: String,
    min: Point,
    max: Point,
}

impl Canvas {
    pub fn new() -> Self {
        let (min, max) = (Point::splat(f64::INFINITY), Point::splat(f64::NEG_INFINITY));
        Self { shapes: String::new(), texts: String::new(), min, max }
    }

    fn cover(&mut self, centre: Point, reach: Point) {
        let (low, high) = (centre.sub(reach), centre.add(reach));
        self.min = Point::new(self.min.x.min(low.x), self.min.y.min(low.y));
        self.max = Point::new(self.max.x.max(high.x), self.max.y.max(high.y));
    }

    /// `commands` pairs each letter of SVG's path language with its points.
    pub fn path(&mut self, commands: &[(char, &[Point])], attributes: &str) {
        self.shapes += "<path d=\"";
        for &(command, points) in commands {
            self.shapes.push(command);
            for (index, point) in points.iter().enumerate() {
                let space = if index == 0 { "" } else { " " };
                self.shapes += &format!("{space}{:.1},{:.1}", point.x, point.y);
                self.cover(*point, Point::zero());
            }
        }
        self.shapes += &format!("\"{attributes}/>");
    }

    pub fn circle(&mut self, centre: Point, radius: f64, fill: &str) {
        self.cover(centre, Point::splat(radius));
        let Point { x, y } = centre;
        self.shapes += &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{fill}"/>"#);
    }

    /// `reach` is half its width and height.
    pub fn rectangle(&mut self, centre: Point, reach: Point, rounding: f64) {
        self.cover(centre, reach);
        let (Point { x, y }, size) = (centre.sub(reach), reach.scale(2.0));
        self.shapes += &format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{:.1}" height="{:.1}" rx="{rounding}"/>"#,
            size.x, size.y
        );
    }

    pub fn text(&mut self, centre: Point, text: &str) {
        if !text.is_empty() {
            self.cover(centre, Point::new(text_width(text), FONT_SIZE).scale(0.5));
            let (x, baseline) = (centre.x, centre.y + FONT_SIZE * 0.33);
            self.texts += &format!(r#"<text x="{x:.1}" y="{baseline:.1}">{}</text>"#, escape(text));
        }
    }

    /// The document, on one line: a blank line would end an HTML block in Markdown.
    pub fn finish(self, title: &str) -> String {
        let Point { x, y } = self.min.sub(Point::splat(MARGIN));
        let Point { x: width, y: height } = self.max.sub(self.min).add(Point::splat(2.0 * MARGIN));
        [
            r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" "#,
            &format!(r#"aria-label="{}" width="{width:.0}" height="{height:.0}" "#, escape(title)),
            // A wide picture shrinks to fit the page, as long as it can be read.
            &format!(r#"style="max-width:100%;min-width:{:.0}px;height:auto" "#, 0.7 * width),
            &format!(r#"viewBox="{x:.0} {y:.0} {width:.0} {height:.0}">"#),
            r#"<g fill="none" stroke="currentColor" stroke-width="1.3" stroke-linejoin="round">"#,
            &self.shapes,
            r#"</g><g fill="currentColor" font-family="Source Code Pro,monospace" "#,
            &format!(r#"font-size="{FONT_SIZE}" text-anchor="middle">"#),
            &self.texts,
            "</g></svg>",
        ]
        .concat()
    }
}
