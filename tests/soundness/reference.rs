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
        let mut all = Vec::new();
        for (run, inputs) in runs.into_iter().zip(&case.launches) {
            all.push(expected(run, inputs)?);
        }
        // A reference that was stopped has nothing to say of its later launches.
        all.resize(case.launches.len(), Expected::Unknown);
        Ok(all)
    };
    known.get_or_init(compute).clone()
}

fn expected(run: Run, inputs: &Inputs) -> Result<Expected, String> {
    let launch = run.launch;
    // After an invalid access, it may crash or run for ever.
    match (run.first_report, run.outcome) {
        (None, Outcome::Fault(reason) | Outcome::Broken(reason)) => {
            Err(format!("the reference failed in launch {launch}: {reason}"))
        }
        _ if inputs.has_odd_bool() => Ok(Expected::Unknown),
        (Some(Report::Undefined), _) => Ok(Expected::Unknown),
        (Some(Report::Invalid(report)), _) => Ok(Expected::Fault(report)),
        _ if run.has_race => Err(format!("the reference has a race in launch {launch}")),
        (None, Outcome::Values(values)) => Ok(Expected::Values(values)),
    }
}
