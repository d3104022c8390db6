//! Draws the symbols and arrows of a circuit where the layout has put them.

use layout::core::geometry::{Point, segment_rect_intersection};

use super::canvas::{Canvas, FONT_SIZE, text_width};
use super::place::{Placement, place};
use crate::picture::circuit::{Circuit, Edge, Symbol, Vertex};

const NODE_RADIUS: f64 = 5.5;
/// The distance between two arrows on one side of a component.
const PITCH: f64 = 20.0;
const HEAD_LENGTH: f64 = 8.0;

/// `None` if the layout fails.
pub fn paint(circuit: &Circuit, title: &str) -> Option<String> {
    let vertices = 0..circuit.vertices.len();
    let reaches: Vec<Point> = vertices.clone().map(|vertex| reach(circuit, vertex)).collect();
    let rooms: Vec<Point> = vertices.clone().map(|it| room(circuit, it, reaches[it])).collect();
    let Placement { centres, margins, bends } = place(circuit, &rooms)?;
    let mut scene = Scene { circuit, reaches, rooms, centres, margins, bends };
    vertices.clone().for_each(|vertex| scene.straighten_drain(vertex));
    vertices.clone().for_each(|vertex| scene.avoid_neighbours(vertex));

    let mut canvas = Canvas::new();
    (0..circuit.edges.len()).for_each(|edge| scene.arrow(&mut canvas, edge));
    vertices.for_each(|vertex| scene.symbol(&mut canvas, vertex));
    Some(canvas.finish(title))
}

/// The edges at a vertex, each with 0 if it starts there and 1 if it ends there.
fn incident(circuit: &Circuit, vertex: usize) -> impl Iterator<Item = (usize, usize)> {
    circuit.edges.iter().enumerate().filter_map(move |(index, edge)| {
        Some((index, [edge.from, edge.to].iter().position(|&end| end == vertex)?))
    })
}

/// Half the width and height of a symbol.
fn reach(circuit: &Circuit, vertex: usize) -> Point {
    let Vertex { symbol, label } = &circuit.vertices[vertex];
    match symbol {
        Symbol::Port(_) | Symbol::Node => Point::splat(NODE_RADIUS),
        Symbol::Router => Point::splat(8.0),
        Symbol::Buffer { .. } => Point::new(15.0, 7.0),
        Symbol::Lossy => Point::zero(),
        Symbol::Filter => Point::new(12.0, 6.0),
        Symbol::Transform => Point::splat(7.0),
        Symbol::Drain { is_sync } => Point::splat(if *is_sync { 0.5 } else { 3.0 }),
        Symbol::Component => {
            let count = |end| incident(circuit, vertex).filter(|&(_, at)| at == end).count();
            let ends = count(0).max(count(1)) as f64;
            Point::new(text_width(label) / 2.0 + 8.0, (ends * PITCH / 2.0).max(12.0))
        }
    }
}

/// The box that a symbol needs, with its labels.
fn room(circuit: &Circuit, vertex: usize, reach: Point) -> Point {
    let Vertex { symbol, label } = &circuit.vertices[vertex];
    let size = reach.scale(2.0);
    match symbol {
        Symbol::Component => {
            let names = incident(circuit, vertex).map(|(edge, at)| &circuit.edges[edge].ends[at]);
            let widest = names.map(|name| text_width(name)).fold(0.0, f64::max);
            Point::new(size.x + 2.0 * widest + 16.0, size.y + 8.0)
        }
        Symbol::Drain { .. } => Point::new(20.0, 40.0),
        _ if label.is_empty() => Point::new(size.x, 26.0),
        _ => Point::new(size.x.max(text_width(label) - 10.0), size.y + 2.0 * FONT_SIZE + 4.0),
    }
}

/// Where an arrow touches a symbol, and the unit vector that points away from the symbol there.
#[derive(Clone, Copy)]
struct Dock {
    at: Point,
    out: Point,
}

struct Scene<'a> {
    circuit: &'a Circuit,
    reaches: Vec<Point>,
    rooms: Vec<Point>,
    centres: Vec<Point>,
    margins: Vec<f64>,
    bends: Vec<Vec<Point>>,
}

impl Scene<'_> {
    /// The first point that an edge heads for, seen from its start (0) or its end (1).
    fn toward(&self, (edge, end): (usize, usize)) -> Point {
        let (Edge { from, to, .. }, bends) = (&self.circuit.edges[edge], &self.bends[edge]);
        match end {
            0 => *bends.first().unwrap_or(&self.centres[*to]),
            _ => *bends.last().unwrap_or(&self.centres[*from]),
        }
    }

    /// The layout has no edges within a column, but that is how a drain is best drawn.
    fn straighten_drain(&mut self, vertex: usize) {
        let Symbol::Drain { .. } = self.circuit.vertices[vertex].symbol else { return };
        let edges: Vec<usize> = incident(self.circuit, vertex).map(|(edge, _)| edge).collect();
        let ends = [0, 1].map(|nth| self.circuit.edges[edges[nth]].from);
        let [first, second] = ends.map(|end| self.centres[end]);
        let is_between = |point: &Point| {
            (point.x - first.x).abs() < 20.0 && (point.y - first.y) * (point.y - second.y) < 0.0
        };
        let is_round = |&end: &usize| self.circuit.vertices[end].symbol != Symbol::Component;
        if (first.x - second.x).abs() < 1.0
            && (first.y - second.y).abs() > 44.0
            && ends.iter().all(is_round)
            && !self.centres.iter().chain(self.bends.iter().flatten()).any(is_between)
        {
            self.centres[vertex] = first.add(second).scale(0.5);
            edges.iter().for_each(|&edge| self.bends[edge].clear());
            return;
        }

        // Otherwise its arrows run level and turn to face each other: in one wide bow if its column
        // has the room, and else within its own box.
        let (centre, margin) = (self.centres[vertex], self.margins[vertex]);
        let [first, second] = [0, 1].map(|nth| self.toward((edges[nth], 1)).y);
        let span = first.min(second).min(centre.y) - 12.0..first.max(second).max(centre.y) + 12.0;
        let is_in_the_way =
            |point: &&Point| (point.x - centre.x).abs() <= margin + 1.0 && span.contains(&point.y);
        let crowd = self.centres.iter().chain(self.bends.iter().flatten()).filter(is_in_the_way);
        if crowd.count() == 1 && (first - second).abs() > 36.0 {
            self.centres[vertex].y = (first + second) / 2.0;
        } else {
            let down = if first < second { 1.0 } else { -1.0 };
            for (&edge, y) in edges.iter().zip([-18.0, 18.0]) {
                let turn = margin.min(12.0);
                let points = [margin, turn].map(|x| centre.add(Point::new(-x, y * down)));
                self.bends[edge].extend(points);
            }
        }
    }

    /// A node's arrows head straight for their goals, unless a neighbour in its column is in the way.
    fn avoid_neighbours(&mut self, vertex: usize) {
        let (Symbol::Port(_) | Symbol::Node | Symbol::Router) =
            self.circuit.vertices[vertex].symbol
        else {
            return;
        };
        let centre = self.centres[vertex];
        for (edge, end) in incident(self.circuit, vertex) {
            let goal = self.toward((edge, end));
            let is_hit = |other: usize| {
                let (at, half) = (self.centres[other], self.rooms[other].scale(0.45));
                let is_neighbour = other != vertex && at.x == centre.x && goal.x != centre.x;
                is_neighbour
                    && segment_rect_intersection((centre, goal), (at.sub(half), at.add(half)))
            };
            if self.margins[vertex] > 14.0 && (0..self.centres.len()).any(is_hit) {
                let out = Point::new((goal.x - centre.x).signum() * self.margins[vertex], 0.0);
                let bends = &mut self.bends[edge];
                bends.insert(if end == 0 { 0 } else { bends.len() }, centre.add(out));
            }
        }
    }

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
