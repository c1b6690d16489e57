//! Times the algorithms beside other libraries, and checks each result.
//!
//! `./dev bench-algorithms` builds the programs in `benches/peers` and passes them in.

mod arguments;
mod compared;
mod input;
mod measure;
mod others;
mod peer;
mod table;

use arguments::Arguments;
use cl_algorithms::__private::Shape;
use cl_runtime::Device;
use input::Input;
use peer::Peer;
use std::process::ExitCode;
use table::{Baseline, Table};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    /// Gives the median seconds, once the result is seen to be right.
    run: fn(&Input) -> Outcome<f64>,
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Outcome {
    let arguments = Arguments::parse(std::env::args().skip(1))?;
    let device = Device::best()?;
    println!("{}, in the shape {:?}", device.name(), Shape::of(&device));

    let mut failures = Vec::new();
    if !arguments.compared.is_empty() {
        failures.extend(beside_peers(&device, &arguments)?);
    }
    if !arguments.others.is_empty() {
        failures.extend(beside_a_copy(&device, &arguments)?);
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(failures.join("\nerror: ").into())
    }
}

/// Prints its table, and returns what failed.
fn beside_peers(device: &Device, arguments: &Arguments) -> Outcome<Vec<String>> {
    let mut failures = Vec::new();
    let mut peers = Vec::new();
    for path in &arguments.peers {
        match Peer::run(path, device, &arguments.compared, &arguments.powers) {
            Ok(Some(peer)) => peers.push(peer),
            Ok(None) => eprintln!("{} runs on another device", path.display()),
            Err(error) => failures.push(format!("{}: {error}", path.display())),
        }
    }

    let names: Vec<&str> = peers.iter().map(Peer::name).collect();
    let mut table = Table::start(device, &names);
    for &power in &arguments.powers {
        let input = Input::new(device, power)?;
        for &row in &arguments.compared {
            let baselines: Vec<Baseline> =
                peers.iter().map(|peer| peer.seconds(row, power)).collect();
            table.add(row, &input, &baselines);
        }
    }
    failures.extend(table.failures);
    Ok(failures)
}

/// The same for the rows that have no peer. A copy is a measure only for large inputs.
fn beside_a_copy(device: &Device, arguments: &Arguments) -> Outcome<Vec<String>> {
    let largest = arguments.powers.iter().max().ok_or("there is no size")?;
    let input = Input::new(device, *largest)?;
    let copy = others::copy(&input)?;

    let mut table = Table::start(device, &["copy"]);
    for &row in &arguments.others {
        table.add(row, &input, &[Some(copy)]);
    }
    Ok(table.failures)
}
