//! Gives each symbol a size and a place, and mends what a layout in columns does badly.

use layout::core::geometry::{Point, segment_rect_intersection};

use super::canvas::{FONT_SIZE, text_width};
use super::place::{Placement, place};
use crate::picture::circuit::{Circuit, Edge, Symbol, Vertex};

const NODE_RADIUS: f64 = 5.5;
/// The distance between two arrows on one side of a component.
pub const PITCH: f64 = 20.0;

/// The edges at a vertex, each with 0 if it starts there and 1 if it ends there.
pub fn incident(circuit: &Circuit, vertex: usize) -> impl Iterator<Item = (usize, usize)> {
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

/// A circuit on the page. See [`reach`], [`room`] and [`Placement`] for the fields.
pub struct Scene<'a> {
    pub circuit: &'a Circuit,
    pub reaches: Vec<Point>,
    rooms: Vec<Point>,
    pub centres: Vec<Point>,
    pub margins: Vec<f64>,
    pub bends: Vec<Vec<Point>>,
}

impl<'a> Scene<'a> {
    /// `None` if the layout fails.
    pub fn new(circuit: &'a Circuit) -> Option<Self> {
        let vertices = 0..circuit.vertices.len();
        let reaches: Vec<Point> = vertices.clone().map(|vertex| reach(circuit, vertex)).collect();
        let rooms: Vec<Point> = vertices.clone().map(|it| room(circuit, it, reaches[it])).collect();
        let Placement { centres, margins, bends } = place(circuit, &rooms)?;
        let mut scene = Self { circuit, reaches, rooms, centres, margins, bends };
        let is_drain = |&it: &usize| matches!(circuit.vertices[it].symbol, Symbol::Drain { .. });
        let (straight, bowed): (Vec<_>, Vec<_>) =
            vertices.clone().filter(is_drain).partition(|&drain| scene.straighten_drain(drain));
        scene.level(&straight);
        bowed.into_iter().for_each(|drain| scene.bow_drain(drain));
        vertices.for_each(|vertex| scene.avoid_neighbours(vertex));
        Some(scene)
    }

    /// The first point that an edge heads for, seen from its start (0) or its end (1).
    pub fn toward(&self, (edge, end): (usize, usize)) -> Point {
        let (Edge { from, to, .. }, bends) = (&self.circuit.edges[edge], &self.bends[edge]);
        match end {
            0 => *bends.first().unwrap_or(&self.centres[*to]),
            _ => *bends.last().unwrap_or(&self.centres[*from]),
        }
    }

    /// The layout has no edges within a column, but that is how a drain is best drawn.
    fn straighten_drain(&mut self, vertex: usize) -> bool {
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
            return true;
        }
        false
    }

    /// Takes the small waves out of arrows, from left to right, where there is room to do so.
    fn level(&mut self, straight_drains: &[usize]) {
        let Circuit { vertices, edges } = self.circuit;
        let mut is_fixed = vec![false; vertices.len()];
        for edge in edges.iter().filter(|edge| straight_drains.contains(&edge.to)) {
            is_fixed[edge.from] = true;
        }
        let x = |vertex: usize| self.centres[vertex].x;
        let mut forward: Vec<usize> =
            (0..edges.len()).filter(|&edge| x(edges[edge].from) < x(edges[edge].to)).collect();
        forward.sort_by(|&first, &second| x(edges[first].from).total_cmp(&x(edges[second].from)));
        for edge in forward {
            let Edge { from, to, .. } = edges[edge];
            let mut y = self.centres[from].y;
            for entry in (0..self.bends[edge].len()).step_by(2) {
                let middle = self.bends[edge][entry].add(self.bends[edge][entry + 1]).scale(0.5);
                y = if self.can_move(middle, y, 6.0) { y } else { middle.y };
                self.bends[edge][entry..entry + 2].iter_mut().for_each(|bend| bend.y = y);
            }
            // A vertex in the middle of a fan stays there.
            let is_fan = incident(self.circuit, to).filter(|&(_, end)| end == 1).count() > 2;
            if !is_fixed[to]
                && !is_fan
                && self.can_move(self.centres[to], y, self.rooms[to].y / 2.0)
            {
                (self.centres[to].y, is_fixed[to]) = (y, true);
            }
        }
    }

    /// Whether `y` is near what is at `from`, and has `clearance` from all else in that column.
    fn can_move(&self, from: Point, y: f64, clearance: f64) -> bool {
        let symbols = self.centres.iter().zip(&self.rooms).map(|(&at, room)| (at, room.y / 2.0));
        let crossings = self.bends.iter().flat_map(|bends| bends.chunks(2));
        let crossings = crossings.map(|pair| (pair[0].add(pair[1]).scale(0.5), 6.0));
        let mut column = symbols.chain(crossings).filter(|(at, _)| (at.x - from.x).abs() < 1.0);
        (from.y - y).abs() < 26.0
            && column.all(|(at, half)| at.y == from.y || (at.y - y).abs() >= half + clearance)
    }

    /// The arrows of any other drain run level and turn to face each other: in one wide bow if its
    /// column has the room, and else within its own box.
    fn bow_drain(&mut self, vertex: usize) {
        let edges: Vec<usize> = incident(self.circuit, vertex).map(|(edge, _)| edge).collect();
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
}
