//! Says why a launch runs a rewritten copy of its kernel, since that is a cost which the user can
//! remove.

use super::instance::Instance;
use super::plan::{KernelPlan, Variant};
use super::specialization::Checked;
use cl_check::{Bounds, Coverage, GuardLevel};

const LEVELS: [GuardLevel; 3] = [
    GuardLevel::Untested,
    GuardLevel::Operations,
    GuardLevel::All,
];

impl Checked {
    /// `None` if the instance is the kernel as written.
    pub fn reason<'a>(&self, plan: &KernelPlan, instance: &'a Instance) -> Option<&'a str> {
        if instance.meanings.is_some() {
            return Some("the sanitizer is on");
        }
        let is_its_level = |level: &GuardLevel| {
            let copy = plan.instances[Variant::Copy(*level).index()].get();
            copy.is_some_and(|copy| std::ptr::eq(copy, instance))
        };
        let level = LEVELS.into_iter().find(is_its_level)?;
        Some(instance.reason.get_or_init(|| {
            let reason = self.inspect(plan.index, |kernel| {
                let bounds = kernel.bounds().map_err(|unsafety| unsafety.reason);
                bounds.map_or_else(|refusal| refusal, |bounds| explain(&bounds, level))
            });
            reason.unwrap_or_else(|error| error.to_string())
        }))
    }
}

fn explain(bounds: &Bounds, level: GuardLevel) -> String {
    match level {
        GuardLevel::Untested => always(bounds),
        GuardLevel::Operations => {
            "with this grid and these arguments an operation may be undefined, as by overflow"
                .to_owned()
        }
        GuardLevel::All => match accesses(bounds, Coverage::HostTested) {
            Some(accesses) => {
                format!("this grid and these arguments failed the host test, of {accesses}")
            }
            None => "this grid and these arguments failed the host test".to_owned(),
        },
    }
}

/// Why even a launch that passes the host test needs a copy.
fn always(bounds: &Bounds) -> String {
    if let Some(accesses) = accesses(bounds, Coverage::Guarded) {
        format!("the host cannot test {accesses}")
    } else if let Some((place, reason)) = bounds.rewrites().first() {
        format!("{reason}, at {place}")
    } else {
        "the group must keep together around its barriers".to_owned()
    }
}

/// The first access with this coverage, and the number of the others.
fn accesses(bounds: &Bounds, coverage: Coverage) -> Option<String> {
    let all = bounds.accesses();
    let mut chosen = all.filter(|access| access.coverage == coverage);
    let first = chosen.next()?;
    let named = format!("`{}` at {}", first.text, first.place);
    Some(match chosen.count() {
        0 => named,
        others => format!("{named} and {others} more"),
    })
}
