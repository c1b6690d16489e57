//! Measures cl-kernel beside hand-written opencl3, and safe launches beside unchecked ones, in one process.
//!
//! Arguments pick parts by name: `launch`, `transfer`, `startup`, `safety`, `sanitizer`, `solver`,
//! `rays`, `cold`, `ending`, `memory`, `profiling` and `tuning`. The last needs CLBlast, so it runs
//! only when it is named.

mod both;
mod clblast;
mod cold;
mod ending;
mod kernels;
mod launch;
#[allow(dead_code, reason = "the example's `main`")]
#[path = "../../examples/matmul.rs"]
mod matmul;
mod measure;
mod memory;
mod profiling;
mod rays;
mod safety;
mod sanitizer;
mod solver;
mod startup;
mod transfer;
mod tuning;

use cl_kernel::Device;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Part = fn(&Device) -> Outcome;

fn main() -> Outcome {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let device = Device::best()?;
    if wanted == [startup::CHILD] {
        return startup::child(&device);
    }
    if wanted == [sanitizer::CHILD] {
        return sanitizer::child(&device);
    }
    if wanted == [ending::CHILD] {
        return ending::child(&device);
    }
    if wanted == [cold::SAFE_CHILD] {
        return cold::child(&device, true);
    }
    if wanted == [cold::UNCHECKED_CHILD] {
        return cold::child(&device, false);
    }
    println!(
        "{}\n\n| work | measured | baseline | ratio |\n| --- | ---: | ---: | ---: |",
        device.name()
    );
    let parts: [(&str, Part); 12] = [
        ("launch", launch::run),
        ("transfer", transfer::run),
        ("startup", startup::run),
        ("safety", safety::run),
        ("sanitizer", sanitizer::run),
        ("solver", solver::run),
        ("rays", rays::run),
        ("cold", cold::run),
        ("ending", ending::run),
        ("memory", memory::run),
        ("profiling", profiling::run),
        ("tuning", tuning::run),
    ];
    let is_default = |name| wanted.is_empty() && name != "tuning";
    parts
        .iter()
        .filter(|part| is_default(part.0) || wanted.iter().any(|name| name == part.0))
        .try_for_each(|part| part.1(&device))
}
