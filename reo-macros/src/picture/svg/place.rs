//! Has `layout-rs` arrange a circuit in columns, from left to right.
//!
//! It knows nothing of Reo's symbols, so it gets blank boxes of the right size, and only its
//! columns and heights are kept.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use reo_automata::shape::Direction;

use crate::picture::circuit::{Circuit, Symbol};

/// The least free space between two columns, and between two boxes in a column.
const GAP: Point = Point { x: 26.0, y: 12.0 };

pub struct Placement {
    /// The middle of each vertex's box.
    pub centres: Vec<Point>,
    /// For each vertex, half the width of its column.
    pub margins: Vec<f64>,
    /// For each edge, where it enters and leaves the columns between its two vertices.
    pub bends: Vec<Vec<Point>>,
}

/// `None` if the layout fails.
pub fn place(circuit: &Circuit, sizes: &[Point]) -> Option<Placement> {
    let orientation = Orientation::LeftToRight;
    let mut graph = VisualGraph::new(orientation);
    graph.dag.set_validate(false);
    let add = |&size: &Point| {
        let mut blank =
            Element::create(ShapeKind::new_box(""), StyleAttr::simple(), orientation, size);
        blank.pos = Position::new(Point::zero(), size, Point::zero(), GAP);
        graph.add_node(blank)
    };
    let handles: Vec<_> = sizes.iter().map(add).collect();
    let backward = backward_edges(circuit);
    for (index, edge) in circuit.edges.iter().enumerate() {
        let (left, right) =
            if backward[index] { (edge.to, edge.from) } else { (edge.from, edge.to) };
        let arrow = Arrow::simple_with_properties("", index.to_string());
        graph.add_edge(arrow, handles[left], handles[right]);
    }

    // `layout-rs` asserts on floating-point results. A picture is no reason to fail a build.
    let run = std::panic::AssertUnwindSafe(|| {
        let mut bends = Bends(vec![Vec::new(); circuit.edges.len()]);
        graph.do_it(false, false, false, &mut bends);
        bends.0
    });
    let crossings = std::panic::catch_unwind(run).ok()?;

    // The first input belongs above the last.
    let heights: Vec<f64> = handles.iter().map(|&handle| graph.pos(handle).center().y).collect();
    let is_input =
        |&vertex: &usize| circuit.vertices[vertex].symbol == Symbol::Port(Direction::Input);
    let inputs: Vec<f64> = (0..sizes.len()).filter(is_input).map(|input| heights[input]).collect();
    let down = if inputs.first() > inputs.last() { -1.0 } else { 1.0 };

    // Each edge from left to right: its first column, and its height in each column.
    let columns: Vec<usize> = handles.iter().map(|&handle| graph.dag.level(handle)).collect();
    let courses = circuit.edges.iter().zip(&backward).zip(crossings);
    let courses: Vec<(usize, Vec<f64>)> = courses
        .map(|((edge, &is_backward), between)| {
            let (left, right) =
                if is_backward { (edge.to, edge.from) } else { (edge.from, edge.to) };
            (columns[left], [&[heights[left]], &between[..], &[heights[right]]].concat())
        })
        .collect();
    let mut halves = vec![0.0f64; graph.dag.num_levels()];
    for (&column, size) in columns.iter().zip(sizes) {
        halves[column] = halves[column].max(size.x / 2.0);
    }
    // Steep arrows need a wider gap.
    let mut gaps = vec![GAP.x; halves.len()];
    for (first, heights) in &courses {
        for (gap, pair) in gaps[*first..].iter_mut().zip(heights.windows(2)) {
            *gap = gap.max(GAP.x + ((pair[0] - pair[1]).abs() / 4.0).min(70.0));
        }
    }
    let mut middles = vec![0.0];
    for (column, pair) in halves.windows(2).enumerate() {
        middles.push(middles[column] + pair[0] + gaps[column] + pair[1]);
    }

    let bends = courses.iter().zip(backward).map(|((first, heights), is_backward)| {
        let inner = (first + 1..).zip(&heights[1..heights.len() - 1]);
        let across = |(column, y): (usize, &f64)| {
            [-1.0, 1.0].map(|side| Point::new(middles[column] + side * halves[column], y * down))
        };
        let points = inner.flat_map(across).collect::<Vec<_>>().into_iter();
        if is_backward { points.rev().collect() } else { points.collect() }
    });
    let centre = |(&column, y): (&usize, &f64)| Point::new(middles[column], y * down);
    Some(Placement {
        centres: columns.iter().zip(&heights).map(centre).collect(),
        margins: columns.iter().map(|&column| halves[column]).collect(),
        bends: bends.collect(),
    })
}

/// Picks the edges that close a loop, and so run from right to left. Left to itself, `layout-rs`
/// may turn half of a channel round, or put an input on the right.
fn backward_edges(circuit: &Circuit) -> Vec<bool> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Due,
        Open,
        Done,
    }
    fn visit(circuit: &Circuit, vertex: usize, visits: &mut [Visit], backward: &mut [bool]) {
        visits[vertex] = Visit::Open;
        let edges = || circuit.edges.iter().enumerate();
        for (index, edge) in edges().filter(|(_, edge)| edge.from == vertex) {
            match visits[edge.to] {
                Visit::Due => visit(circuit, edge.to, visits, backward),
                Visit::Open => {
                    backward[index] = true;
                    if circuit.vertices[vertex].symbol.is_channel()
                        && let Some((entry, _)) =
                            edges().find(|(_, entry)| entry.to == vertex && entry.from != edge.to)
                    {
                        backward[entry] = true;
                    }
                }
                Visit::Done => {}
            }
        }
        visits[vertex] = Visit::Done;
    }

    let mut visits = vec![Visit::Due; circuit.vertices.len()];
    let mut backward = vec![false; circuit.edges.len()];
    let mut roots: Vec<usize> = (0..visits.len()).collect();
    roots.sort_by_key(|&root| match circuit.vertices[root].symbol {
        Symbol::Port(Direction::Input) => 0,
        Symbol::Port(Direction::Output) => 2,
        symbol if symbol.is_channel() => 3,
        _ => 1,
    });
    for root in roots {
        if visits[root] == Visit::Due {
            visit(circuit, root, &mut visits, &mut backward);
        }
    }
    backward
}

/// A canvas that notes at what height arrows cross columns. `layout-rs` tells nobody else.
struct Bends(Vec<Vec<f64>>);

impl RenderBackend for Bends {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        properties: Option<String>,
        _: &str,
    ) {
        if let Some(edge) = properties.and_then(|index| index.parse::<usize>().ok()) {
            self.0[edge] =
                path[1..path.len() - 1].iter().map(|&(_control, point)| point.y).collect();
        }
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
