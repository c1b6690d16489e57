//! Keeps a kernel's accesses in bounds: by proof, else by a test on the host, else by a guard.

mod barriers;
mod explain;
mod guard;
mod host;
mod interpret;
mod interval;
mod range;
mod screen;
mod site;
mod table;
mod term;

pub use explain::Access;
pub use guard::{FaultLog, Guarded, Guards};
pub use host::HostTest;
pub use range::Input;

use crate::base::text::source::Location;
use crate::base::types::Kind;
use crate::front::tree::{ExprKind, FunctionId};
use crate::interface::Kernel;
use barriers::Forks;
use host::Condition;
use interpret::{Demand, Findings};
use interval::Interval;
use site::{ADDRESS_MODE, SiteKey};
use std::collections::BTreeMap;

/// How an access is kept in bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    /// It is in bounds in every launch.
    Proved,
    /// The host tests it before the launch; only if that fails does it get a guard.
    HostTested,
    /// The kernel tests it each time.
    Guarded,
}

/// Why a kernel has no safe launch.
#[derive(Clone, Debug)]
pub struct Unsafety {
    /// The code at fault.
    pub location: Location,
    /// What it does.
    pub reason: String,
}

/// How each of a kernel's accesses is kept in bounds.
pub struct Bounds<'a> {
    kernel: Kernel<'a>,
    functions: Vec<FunctionId>,
    forks: Forks,
    findings: Findings,
    coverage: BTreeMap<SiteKey, Coverage>,
    /// How the group is kept together at its barriers.
    together: Coverage,
}

/// Modest launches. An access that passes in none of them would not pass a real one's host test either.
const SAMPLES: [Sample; 4] = [
    Sample {
        argument: 64,
        grid: 64,
        group: 8,
        offset: 0,
    },
    Sample {
        argument: 3,
        grid: 2,
        group: 2,
        offset: 0,
    },
    Sample {
        argument: 1,
        grid: 1,
        group: 1,
        offset: 0,
    },
    Sample {
        argument: 64,
        grid: 8,
        group: 8,
        offset: 8,
    },
];

struct Sample {
    argument: i128,
    grid: i128,
    group: i128,
    offset: i128,
}

impl Sample {
    fn input(&self, input: Input, required: Option<[u64; 3]>) -> Interval {
        let required = |axis: u8| required.map(|size| i128::from(size[usize::from(axis)]));
        Interval::point(match input {
            Input::Argument(..) => self.argument,
            Input::Bytes(_) => 1 << 28,
            Input::Extent(..) => 1 << 14,
            Input::Offset(_) => 0,
            Input::GlobalOffset(_) => self.offset,
            Input::GlobalSize(axis) => {
                required(axis).map_or(self.grid, |size| size * (self.grid / size).max(1))
            }
            Input::LocalSize(_) => self.group,
        })
    }
}

/// What an input can be in any launch that the runtime lets through.
fn any_launch(input: Input) -> Interval {
    match input {
        Input::Argument(_, _, scalar) => Interval::of(scalar),
        Input::Bytes(_) | Input::Offset(_) | Input::GlobalOffset(_) => Interval {
            low: 0,
            high: i64::MAX.into(),
        },
        Input::Extent(..) | Input::LocalSize(_) => Interval {
            low: 1,
            high: i32::MAX.into(),
        },
        Input::GlobalSize(_) => Interval {
            low: 1,
            high: i64::MAX.into(),
        },
    }
}

impl<'a> Kernel<'a> {
    /// Analyses its accesses, or says why it cannot be made safe. The program must have no errors.
    pub fn bounds(self) -> Result<Bounds<'a>, Unsafety> {
        let (program, tree) = (self.program, &self.program.tree);
        let functions = tree.reachable(self.id);
        if let Some((token, reason)) = program.hazard(self.id, &functions) {
            return Err(Unsafety {
                location: program.locate(token),
                reason,
            });
        }
        let forks = program.forks(&functions);
        let findings = interpret::interpret(
            program,
            self.id,
            &functions,
            &forks,
            program.has_unclamped_samplers(),
        );
        let always = findings.ranges.evaluate(&any_launch);
        let samples = [const { std::cell::OnceCell::new() }; SAMPLES.len()];
        let sample = |index: usize| {
            &**samples[index].get_or_init(|| {
                findings.ranges.evaluate(&|input| {
                    SAMPLES[index].input(input, tree.function(self.id).required_group_size)
                })
            })
        };
        let cover = |conditions: &[Condition]| {
            let may_pass = |condition: &Condition| {
                let is_reached =
                    |index: &usize| !sample(*index)[condition.subject() as usize].is_empty();
                (0..SAMPLES.len())
                    .filter(is_reached)
                    .any(|index| condition.holds(sample(index)))
                    || !(0..SAMPLES.len()).any(|index| is_reached(&index))
            };
            match () {
                () if !findings.is_complete => Coverage::Guarded,
                () if conditions.iter().all(|condition| condition.holds(&always)) => {
                    Coverage::Proved
                }
                () if conditions.iter().all(may_pass) => Coverage::HostTested,
                () => Coverage::Guarded,
            }
        };
        let of_demand = |demand: &Demand| {
            if demand.is_lost {
                Coverage::Guarded
            } else {
                cover(&demand.conditions)
            }
        };
        let together = if forks.is_empty() {
            Coverage::Proved
        } else {
            findings
                .together
                .as_deref()
                .map_or(Coverage::Guarded, cover)
        };
        // A vote that fails sends work-items down paths whose conditions they do not meet, so no proof is left.
        let with_votes = |demand: &Demand| {
            if together == Coverage::Guarded && !demand.is_constant {
                Coverage::Guarded
            } else {
                of_demand(demand)
            }
        };
        let coverage = findings
            .demands
            .iter()
            .map(|(&site, demand)| (site, with_votes(demand)))
            .collect();
        Ok(Bounds {
            kernel: self,
            functions,
            forks,
            findings,
            coverage,
            together,
        })
    }
}

impl crate::Program<'_> {
    /// Whether some sampler has `CLK_ADDRESS_NONE`. Those that the host makes never do.
    fn has_unclamped_samplers(&self) -> bool {
        *self.unclamped_samplers.get_or_init(|| {
            let tree = &self.tree;
            let makes_sampler = |id: &u32| {
                matches!(
                    tree.expr(*id).kind,
                    ExprKind::Convert(_) | ExprKind::Cast(_)
                ) && matches!(tree.types.kind(tree.ty(*id)), Kind::Sampler)
            };
            let reads_images = tree
                .builtins
                .iter()
                .any(|builtin| builtin.role == crate::front::builtins::Role::ReadImage);
            reads_images
                && (0..tree.exprs.len() as u32)
                    .filter(makes_sampler)
                    .any(|id| {
                        tree.sampler_bits(id)
                            .is_none_or(|bits| bits & ADDRESS_MODE == 0)
                    })
        })
    }
}

impl Bounds<'_> {
    /// The guards that a launch needs when it passes the host test; `None` if the kernel runs as written.
    pub fn guards_after_test(&self) -> Option<Guards> {
        let tree = &self.kernel.program.tree;
        let parameters = &tree.function(self.kernel.id).parameters;
        let is_overaligned = parameters
            .iter()
            .any(|&id| tree.is_overaligned_argument(tree.variable(id).ty));
        if self.together == Coverage::Guarded || !self.findings.is_complete {
            Some(Guards::All)
        } else {
            (self
                .coverage
                .values()
                .any(|&coverage| coverage == Coverage::Guarded)
                || is_overaligned
                || self.functions.iter().any(|&id| tree.may_miss_return(id)))
            .then_some(Guards::Untested)
        }
    }

    /// The test that a launch must pass to run without [`Guards::All`].
    pub fn host_test(&self) -> HostTest {
        let tested = self
            .findings
            .demands
            .iter()
            .filter(|(site, _)| self.coverage[site] == Coverage::HostTested)
            .flat_map(|(_, demand)| &demand.conditions);
        let together = self
            .findings
            .together
            .iter()
            .flatten()
            .filter(|_| self.together == Coverage::HostTested);
        HostTest::new(
            &self.findings.ranges,
            tested.chain(together).copied().collect(),
        )
    }

    fn is_guarded(&self, site: SiteKey, guards: Guards) -> bool {
        let (Some(&coverage), true) = (self.coverage.get(&site), self.findings.is_complete) else {
            return true;
        };
        match guards {
            Guards::Untested => coverage == Coverage::Guarded,
            Guards::All if self.together == Coverage::Proved => coverage != Coverage::Proved,
            Guards::All => !self.findings.demands[&site].is_constant,
        }
    }
}
