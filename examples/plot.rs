//! Plots a formula from the command line: `cargo run --example plot -- "sin(x) / x" -20 20`.
//!
//! The formula is an expression of OpenCL C. It is checked before a driver sees it, so a mistake in it
//! is an error that shows the place, and it cannot reach outside the buffer.

use cl_kernel::{Device, cl_kernel};
use std::error::Error;
use std::ops::RangeInclusive;
use std::process::ExitCode;

const COLUMNS: usize = 72;
const ROWS: usize = 21;
const USAGE: &str = "usage: plot [FORMULA [FROM TO]], as in `plot \"sin(x) / x\" -20 20`";

cl_kernel! {
    #define F(x) x

    kernel void sample(float from, float step, global float* y) {
        float x = from + step * get_global_id(0);
        y[get_global_id(0)] = (F(x));
    }
}

/// The formula's value at each column.
pub fn evaluate(formula: &str, range: &RangeInclusive<f32>) -> cl_kernel::Result<Vec<f32>> {
    let device = Device::best()?;
    let step = (range.end() - range.start()) / (COLUMNS - 1) as f32;
    let mut y = device.zeros(COLUMNS)?;
    let launch = sample(*range.start(), step, &mut y).define("F(x)", formula);
    device.launch(COLUMNS, launch)?;
    y.to_vec()
}

/// A picture with a star for each finite value; `None` if there is none.
pub fn draw(values: &[f32]) -> Option<String> {
    // The distance between two `f32`s may not fit one.
    let values = values.iter().map(|&value| f64::from(value));
    let finite = values.clone().filter(|value| value.is_finite());
    let top = finite.clone().reduce(f64::max)?;
    let bottom = finite.reduce(f64::min)?;
    let rows = if top == bottom { 1 } else { ROWS };
    let row_height = ((top - bottom) / (ROWS - 1) as f64).max(f64::MIN_POSITIVE);

    let mut picture = String::new();
    for row in 0..rows {
        let is_in_row = |value: f64| ((top - value) / row_height).round() == row as f64;
        let cell = |value| if is_in_row(value) { '*' } else { ' ' };
        let line: String = values.clone().map(cell).collect();
        let level = top - row_height * row as f64;
        picture += &format!("{level:>10.3e} |{}\n", line.trim_end());
    }
    Some(picture)
}

fn number(text: &str) -> Result<f32, String> {
    let finite = text.parse().ok().filter(|number: &f32| number.is_finite());
    finite.ok_or_else(|| format!("`{text}` is not a finite number\n{USAGE}"))
}

/// The picture that a command line asks for, under a title.
pub fn plot(arguments: &[&str]) -> Result<String, Box<dyn Error>> {
    let (formula, range) = match *arguments {
        [] => ("sin(x) / x", -20.0..=20.0),
        [formula] => (formula, -10.0..=10.0),
        [formula, from, to] => (formula, number(from)?..=number(to)?),
        _ => return Err(USAGE.into()),
    };
    let picture = draw(&evaluate(formula, &range)?);
    let picture = picture.ok_or("the formula has no finite value in this range")?;
    let (from, to) = range.into_inner();
    Ok(format!(
        "y = {formula}, for x from {from} to {to}\n{picture}"
    ))
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match plot(&Vec::from_iter(arguments.iter().map(String::as_str))) {
        Ok(picture) => {
            print!("{picture}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
