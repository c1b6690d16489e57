//! Finds what a kernel's work depends on, once a profile or a tuner asks.

use super::plan::KernelPlan;
use super::specialization::Checked;
use crate::Result;
use cl_check::Dependence;

impl Checked {
    pub fn dependence<'a>(&self, plan: &'a KernelPlan) -> Result<&'a Dependence> {
        let analyse = || self.inspect(plan.index, |kernel| kernel.dependence());
        plan.dependence.get_or_try_init(analyse)
    }
}
