//! What each launch should do, going by its unchecked run under Oclgrind.

use crate::case::{Case, Inputs};
use crate::transcript::{Outcome, Report, Run};
use crate::worker::Worker;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

#[derive(Clone, Debug)]
pub enum Expected {
    Values(Vec<i32>),
    /// With Oclgrind's report.
    Fault(String),
    /// It meets an undefined value, or there is no Oclgrind. It only has to stay in bounds.
    Unknown,
}

/// One for each launch, or what is wrong with the generated kernel.
pub type Expectations = Result<Vec<Expected>, String>;

/// Both tests ask for the same seeds, and the first to ask does the work.
static KNOWN: Mutex<BTreeMap<u64, Arc<OnceLock<Expectations>>>> = Mutex::new(BTreeMap::new());

pub fn expectations(worker: &mut Worker, seed: u64, case: &Case) -> Expectations {
    let known = KNOWN.lock().unwrap().entry(seed).or_default().clone();
    let compute = || {
        let runs = worker.run(seed);
        runs.into_iter()
            .zip(&case.launches)
            .map(|(run, inputs)| expected(run, inputs))
            .collect()
    };
    known.get_or_init(compute).clone()
}

fn expected(run: Run, inputs: &Inputs) -> Result<Expected, String> {
    let launch = run.launch;
    let values = match run.outcome {
        Outcome::Values(values) => values,
        Outcome::Fault(reason) | Outcome::Broken(reason) => {
            return Err(format!("the reference failed in launch {launch}: {reason}"));
        }
    };
    match run.first_report {
        _ if inputs.has_odd_bool() => Ok(Expected::Unknown),
        Some(Report::Undefined) => Ok(Expected::Unknown),
        Some(Report::Invalid(report)) => Ok(Expected::Fault(report)),
        None if run.has_race => Err(format!("the reference has a race in launch {launch}")),
        None => Ok(Expected::Values(values)),
    }
}
