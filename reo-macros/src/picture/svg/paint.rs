//! Draws the symbols and arrows of a circuit where the layout has put them.

use layout::core::geometry::Point;

use super::canvas::{Canvas, FONT_SIZE, text_width};
use super::scene::{PITCH, Scene, incident};
use crate::picture::circuit::{Circuit, Symbol, Vertex};

const HEAD_LENGTH: f64 = 8.0;

/// `None` if the layout fails.
pub fn paint(circuit: &Circuit, title: &str) -> Option<String> {
    let scene = Scene::new(circuit)?;
    let mut canvas = Canvas::new();
    (0..circuit.edges.len()).for_each(|edge| scene.arrow(&mut canvas, edge));
    (0..circuit.vertices.len()).for_each(|vertex| scene.symbol(&mut canvas, vertex));
    Some(canvas.finish(title))
}

/// Where an arrow touches a symbol, and the unit vector that points away from the symbol there.
#[derive(Clone, Copy)]
struct Dock {
    at: Point,
    out: Point,
}

impl Scene<'_> {
    fn dock(&self, vertex: usize, end: (usize, usize)) -> Dock {
        let (centre, reach) = (self.centres[vertex], self.reaches[vertex]);
        let offset = self.toward(end).sub(centre);
        let side = offset.x.signum();
        // The ends on one side keep the order of what they lead to, so that they do not cross.
        let key = |end| (self.toward(end).y, end);
        let rank = |ends: Vec<(usize, usize)>| {
            let above = ends.iter().filter(|&&other| key(other) < key(end)).count();
            above as f64 - (ends.len() - 1) as f64 / 2.0
        };
        let ends = incident(self.circuit, vertex);
        match self.circuit.vertices[vertex].symbol {
            Symbol::Port(_) | Symbol::Node | Symbol::Router => {
                let out = offset.scale(1.0 / offset.length());
                Dock { at: centre.add(out.scale(reach.x)), out }
            }
            Symbol::Drain { .. } => {
                let out = Point::new(0.0, rank(ends.collect()).signum());
                Dock { at: centre.add(out.scale(reach.y)), out }
            }
            _ => {
                let is_beside = |&other: &_| (self.toward(other).x - centre.x).signum() == side;
                let beside: Vec<_> = ends.filter(is_beside).collect();
                let pitch = PITCH.min(2.0 * reach.y / beside.len() as f64);
                let at = centre.add(Point::new(side * reach.x, rank(beside) * pitch));
                Dock { at, out: Point::new(side, 0.0) }
            }
        }
    }

    fn arrow(&self, canvas: &mut Canvas, index: usize) {
        let edge = &self.circuit.edges[index];
        let (tail, head) = (self.dock(edge.from, (index, 0)), self.dock(edge.to, (index, 1)));
        let has_head = self.circuit.has_head(edge);

        // An arrow keeps level until it has left the column of a channel or a component.
        let clear = |vertex: usize, dock: Dock, least: f64| {
            let symbol = self.circuit.vertices[vertex].symbol;
            let is_level = symbol.is_channel() || symbol == Symbol::Component;
            let labels = if is_level { self.margins[vertex] - self.reaches[vertex].x } else { 0.0 };
            dock.at.add(dock.out.scale(labels.max(least)))
        };
        let start = clear(edge.from, tail, 0.0);
        let stop = clear(edge.to, head, if has_head { HEAD_LENGTH } else { 0.0 });
        let level = Point::new((stop.x - start.x).signum(), 0.0);
        // Each point of the curve, with the direction in which it passes.
        let mut course = vec![(start, tail.out)];
        course.extend(self.bends[index].iter().map(|&bend| (bend, level)));
        course.push((stop, head.out.neg()));
        let curves = course.windows(2).flat_map(|pair| {
            let [(from, leaving), (to, arriving)] = [pair[0], pair[1]];
            let span = to.sub(from);
            let pull = |way: Point| way.scale(0.5 * (span.x * way.x + span.y * way.y).abs());
            [from.add(pull(leaving)), to.sub(pull(arriving)), to]
        });
        let curves: Vec<Point> = curves.collect();
        let dashes = if self.circuit.is_dashed(edge) { r#" stroke-dasharray="5 4""# } else { "" };
        canvas.path(&[('M', &[tail.at, start]), ('C', &curves), ('L', &[head.at])], dashes);

        if has_head {
            let base = head.at.add(head.out.scale(HEAD_LENGTH));
            let wing = Point::new(head.out.y, -head.out.x).scale(3.2);
            let corners = [head.at, base.add(wing), base.sub(wing)];
            canvas.path(&[('M', &corners), ('Z', &[])], r#" fill="currentColor" stroke="none""#);
        }
        for (dock, name) in [tail, head].iter().zip(&edge.ends) {
            let offset = Point::new(dock.out.x * (text_width(name) / 2.0 + HEAD_LENGTH), -7.5);
            canvas.text(dock.at.add(offset), name);
        }
    }

    fn symbol(&self, canvas: &mut Canvas, vertex: usize) {
        let Vertex { symbol, label } = &self.circuit.vertices[vertex];
        let (centre, reach) = (self.centres[vertex], self.reaches[vertex]);
        let exit = incident(self.circuit, vertex).find(|&(_, end)| end == 0);
        let forward = exit.map_or(1.0, |exit| (self.toward(exit).x - centre.x).signum());
        let at = |(x, y): (f64, f64)| centre.add(Point::new(x * forward, y));
        match *symbol {
            Symbol::Port(_) => canvas.circle(centre, reach.x, "#fff"),
            Symbol::Node => canvas.circle(centre, reach.x, "#777"),
            Symbol::Router => {
                canvas.circle(centre, reach.x, "none");
                let strokes = [-5.5, 5.5].map(|y| [(-5.5, y), (5.5, -y)].map(at));
                canvas.path(&[('M', &strokes[0]), ('M', &strokes[1])], "");
            }
            Symbol::Buffer { is_full } => {
                canvas.rectangle(centre, reach, 0.0);
                if is_full {
                    canvas.circle(centre, 2.5, "currentColor");
                }
            }
            Symbol::Lossy | Symbol::Drain { is_sync: true } => {}
            Symbol::Filter => {
                let zigzag =
                    [(-12.0, 0.0), (-9.0, -6.0), (-3.0, 6.0), (3.0, -6.0), (9.0, 6.0), (12.0, 0.0)];
                canvas.path(&[('M', &zigzag.map(at))], "");
            }
            Symbol::Transform => {
                let corners = [(-7.0, -7.0), (7.0, 0.0), (-7.0, 7.0)].map(at);
                canvas.path(&[('M', &corners), ('Z', &[])], "");
            }
            Symbol::Drain { is_sync: false } => {
                let bars = [-2.0, 2.0].map(|y| [(-6.0, y), (6.0, y)].map(at));
                canvas.path(&[('M', &bars[0]), ('M', &bars[1])], "");
            }
            Symbol::Component => canvas.rectangle(centre, reach, 6.0),
        }
        canvas.text(centre.add(self.label_offset(vertex, label)), label);
    }

    /// Puts a node's name where the fewest arrows are.
    fn label_offset(&self, vertex: usize, label: &str) -> Point {
        let reach = self.reaches[vertex];
        let above = Point::new(0.0, -reach.y - FONT_SIZE * 0.75);
        let symbol = self.circuit.vertices[vertex].symbol;
        if symbol == Symbol::Component {
            return Point::zero();
        } else if symbol.is_channel() {
            return above;
        }
        let half = text_width(label) / 2.0;
        let outs: Vec<Point> =
            incident(self.circuit, vertex).map(|end| self.dock(vertex, end).out).collect();
        // How many points along the arrows would lie on the text.
        let clashes = |offset: &Point| {
            let points =
                outs.iter().flat_map(|out| (2..12).map(|step| out.scale(4.0 * f64::from(step))));
            let is_on_text = |point: &Point| {
                (point.x - offset.x).abs() < half + 2.0 && (point.y - offset.y).abs() < 8.0
            };
            // Another label is worse than any arrow.
            let is_on_label = |&other: &usize| {
                let apart = self.centres[other].sub(self.centres[vertex].add(*offset));
                let width = text_width(&self.circuit.vertices[other].label) / 2.0;
                other != vertex
                    && self.circuit.vertices[other].symbol.is_channel()
                    && apart.x.abs() < half + width.max(self.reaches[other].x)
                    && (-14.0..28.0).contains(&apart.y)
            };
            points.filter(is_on_text).count()
                + 20 * (0..self.centres.len()).filter(is_on_label).count()
        };
        // There is room beside a node only at the rim of the picture.
        let beside = [-1.0, 1.0].into_iter().filter_map(|side: f64| {
            let x = self.centres[vertex].x;
            let is_at_rim = self.centres.iter().all(|other| (other.x - x) * side < 1.0);
            is_at_rim.then(|| Point::new(side * (reach.x + 5.0 + half), 0.0))
        });
        let shifted = [0.0, -half - 3.0, half + 3.0]
            .into_iter()
            .flat_map(|x| [Point::new(x, above.y), Point::new(x, -above.y)]);
        beside.chain(shifted).min_by_key(clashes).unwrap_or(above)
    }
}
