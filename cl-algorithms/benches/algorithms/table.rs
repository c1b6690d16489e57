//! Runs rows, and prints each as a line of a Markdown table as soon as it is known.

use crate::Row;
use crate::input::Input;
use cl_algorithms::__private::Shape;
use cl_runtime::Device;

/// The seconds that ours are divided by, if there are any.
pub type Baseline = Option<f64>;

pub struct Table {
    /// Whether the device has kernels of its own, so that the portable ones get a column too.
    has_portable: bool,
    /// A row that fails does not stop the others.
    pub failures: Vec<String>,
}

impl Table {
    pub fn start(device: &Device, baselines: &[&str]) -> Self {
        let has_portable = Shape::of(device) == Shape::Warps && Shape::Groups.runs_on(device);
        let mut titles = vec!["length".to_owned(), "ours, us".to_owned()];
        if has_portable {
            titles.push("portable, us".to_owned());
        }
        for name in baselines {
            titles.push(format!("{name}, us"));
            titles.push(format!("ours / {name}"));
        }
        println!();
        print_line("work", &titles);
        print_line("---", &vec!["---:".to_owned(); titles.len()]);
        Self {
            has_portable,
            failures: Vec::new(),
        }
    }

    pub fn add(&mut self, row: Row, input: &Input, baselines: &[Baseline]) {
        let ours = self.run(row, input);
        let mut cells = vec![format!("2^{}", input.power), microseconds(ours)];
        if self.has_portable {
            // SAFETY: `start` saw that it runs on this device.
            let portable = unsafe { Shape::Groups.force(|| self.run(row, input)) };
            cells.push(microseconds(portable));
        }
        for &baseline in baselines {
            cells.push(microseconds(baseline));
            cells.push(match (ours, baseline) {
                (Some(ours), Some(baseline)) => format!("{:.2}", ours / baseline),
                _ => "-".to_owned(),
            });
        }
        print_line(row.name, &cells);
    }

    fn run(&mut self, row: Row, input: &Input) -> Option<f64> {
        let shape = Shape::of(&input.device);
        let note = |error| {
            let place = format!("{} of 2^{} in the shape {shape:?}", row.name, input.power);
            self.failures.push(format!("{place}: {error}"));
        };
        (row.run)(input).map_err(note).ok()
    }
}

fn microseconds(seconds: Option<f64>) -> String {
    match seconds {
        Some(seconds) => format!("{:.1}", seconds * 1e6),
        None => "-".to_owned(),
    }
}

fn print_line(first: &str, cells: &[String]) {
    print!("| {first:11} |");
    for cell in cells {
        print!(" {cell:>12} |");
    }
    println!();
}
