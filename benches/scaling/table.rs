//! Tables in Markdown, whose rows are measured as they are printed.

use std::time::Duration;

struct Row {
    title: String,
    /// Measures, and gives the cells after the title.
    cells: Box<dyn FnOnce() -> Vec<String>>,
}

pub struct Table {
    name: &'static str,
    columns: &'static [&'static str],
    rows: Vec<Row>,
}

impl Table {
    pub fn new(name: &'static str, columns: &'static [&'static str]) -> Self {
        Self { name, columns, rows: Vec::new() }
    }

    pub fn row(&mut self, title: &str, cells: impl FnOnce() -> Vec<String> + 'static) {
        self.rows.push(Row { title: title.to_owned(), cells: Box::new(cells) });
    }

    /// Two times in seconds, and their ratio.
    pub fn pair(&mut self, title: &str, times: impl FnOnce() -> [f64; 2] + 'static) {
        self.row(title, || compared(times(), [""; 2].map(String::from)));
    }

    /// A time in seconds at each of two sizes, and their ratio.
    pub fn sized(
        &mut self,
        title: &str,
        sizes: [usize; 2],
        times: impl FnOnce([usize; 2]) -> [f64; 2] + 'static,
    ) {
        self.row(title, move || compared(times(sizes), sizes.map(|n| format!(" at {n}"))));
    }

    /// Keeps the rows that match a filter, if there is one, and says whether any are left.
    pub fn select(&mut self, filters: &[String]) -> bool {
        self.rows.retain(|row| {
            let title = format!("{}: {}", self.name, row.title);
            filters.is_empty() || filters.iter().any(|filter| title.contains(filter))
        });
        !self.rows.is_empty()
    }

    pub fn list(&self) {
        self.rows.iter().for_each(|row| println!("{}: {}", self.name, row.title));
    }

    pub fn print(self) {
        println!("| {} |\n|{}", self.columns.join(" | "), "---|".repeat(self.columns.len()));
        for Row { title, cells } in self.rows {
            println!("| {title} | {} |", cells().join(" | "));
        }
        println!();
    }
}

fn compared(times: [f64; 2], notes: [String; 2]) -> Vec<String> {
    let cell = |i: usize| format!("{:.1?}{}", Duration::from_secs_f64(times[i]), notes[i]);
    vec![cell(0), cell(1), format!("{:.1}×", times[1] / times[0])]
}
