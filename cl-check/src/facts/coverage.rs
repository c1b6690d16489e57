//! How each site of a kernel is answered for: by proof, else by a test on the host, else in a rewritten copy.

use super::access::is_chosen_string;
use super::forks::Forks;
use super::origins::{Object, Origins};
use super::ranges::{
    self, Condition, Demand, Findings, Gates, HostTest, Input, Inputs, Interval, Level,
};
use super::reach::{Member, Reach, Slot};
use super::refusals::{self, Refusal};
use super::site::{Site, Subject};
use super::steering::Steering;
use super::{undefined, unset};
use crate::base::handle::{Handle, Table};
use crate::base::text::token::TokenId;
use crate::base::types::{RESTRICT, Space, Type, Types};
use crate::front::builtins::Memory;
use crate::front::syntax::Syntax;
use crate::ir::{Doubt, Function, Module, StatementKind, Variable};
use std::cell::OnceCell;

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

/// Modest launches. A condition that holds in none of them would not pass a real one's host test either.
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
    fn input(&self, input: Input, required_group: Option<[u64; 3]>) -> Interval {
        Interval::point(match input {
            Input::Argument { .. } => self.argument,
            Input::Bytes(_) => 1 << 28,
            Input::Extent(..) => 1 << 14,
            Input::Offset(_) | Input::Sampler(_) | Input::Aliased => 0,
            Input::GlobalOffset(_) => self.offset,
            Input::LocalSize(_) => self.group,
            Input::GlobalSize(axis) => match required_group {
                Some(sizes) => {
                    let size = i128::from(sizes[usize::from(axis)]);
                    size * (self.grid / size).max(1)
                }
                None => self.grid,
            },
        })
    }
}

/// All that is known of a kernel that has a safe launch.
pub struct Assessment<'a> {
    pub syntax: &'a Syntax,
    pub reach: Reach<'a>,
    pub origins: Origins,
    pub forks: Forks,
    pub findings: Findings,
    pub coverage: Table<Demand, Coverage>,
    /// The variables that may steer the kernel before they are set.
    pub unset: Vec<Handle<Slot>>,
    /// The other reasons not to run the text as written.
    pub doubts: Vec<Doubt>,
    pub finite_math: bool,
}

/// PoCL places a struct argument on a 16-byte boundary at best, and crashes if it needs more.
pub fn is_overaligned_argument(types: &Types, ty: Type) -> bool {
    types.record(ty).is_some() && types.align(ty) > 16
}

impl<'a> Assessment<'a> {
    pub fn new(
        syntax: &'a Syntax,
        module: &'a Module,
        kernel: Handle<Function>,
    ) -> Result<Self, Refusal> {
        let reach = Reach::of_kernel(module, &syntax.tree.types, kernel);
        let origins = Origins::new(&reach, reach.member(kernel));
        refusals::screen(syntax, &reach, &origins)?;

        let steering = Steering::new(&reach, &origins);
        let forks = Forks::new(&reach, &origins);
        let finite_math = undefined::assumes_finite_math(&syntax.options);
        let findings = ranges::analyze(Inputs {
            reach: &reach,
            origins: &origins,
            steering: &steering,
            forks: &forks,
            finite_math,
        });
        let coverage = cover(&findings, module.functions[kernel].required_group_size);

        let mut unset = Vec::new();
        for member in reach.all() {
            for variable in unset::used_unset(reach.function(member)) {
                let slot = reach.slot(member, variable);
                if steering.of_slot(slot) != 0 {
                    unset.push(slot);
                }
            }
        }
        let doubts = doubts(syntax, &reach, &origins);
        Ok(Self {
            syntax,
            reach,
            origins,
            forks,
            findings,
            coverage,
            unset,
            doubts,
            finite_math,
        })
    }

    /// Each demand with its coverage.
    pub fn sites(&self) -> impl Iterator<Item = (&Demand, Coverage)> {
        let demands = &self.findings.demands;
        demands
            .handles()
            .into_iter()
            .map(|demand| (&demands[demand], self.coverage[demand]))
    }

    /// A site that is never reached counts as proved.
    pub fn coverage_of(&self, site: Site) -> Coverage {
        self.findings
            .find(site)
            .map_or(Coverage::Proved, |demand| self.coverage[demand])
    }

    pub fn agreement(&self) -> Site {
        Site {
            member: self.origins.kernel,
            subject: Subject::Agreement,
        }
    }

    /// Whether the copy at this level must see to the site.
    pub fn is_open(&self, site: Site, level: Level) -> bool {
        is_open(site.subject, self.coverage_of(site), level)
    }

    /// Whether the copy at this level can fault.
    pub fn has_guards(&self, level: Level) -> bool {
        self.sites().any(|(demand, coverage)| {
            can_fault(demand.site.subject) && is_open(demand.site.subject, coverage, level)
        })
    }

    /// Whether a launch that passes the host test needs no rewritten copy.
    pub fn runs_as_written(&self) -> bool {
        let needs_copy = |(demand, coverage): (&Demand, Coverage)| {
            coverage == Coverage::Guarded && !matches!(demand.site.subject, Subject::Loop(_))
        };
        self.doubts.is_empty() && self.unset.is_empty() && !self.sites().any(needs_copy)
    }

    pub fn host_test(&self) -> HostTest {
        let has_guards = self.has_guards(Level::Untested);
        let mut conditions = Vec::new();
        for (demand, coverage) in self.sites() {
            let subject = demand.site.subject;
            // Without a fault, no loop has to be stopped.
            if coverage == Coverage::HostTested
                && (has_guards || !matches!(subject, Subject::Loop(_)))
            {
                conditions.extend(
                    demand
                        .conditions
                        .iter()
                        .map(|&condition| (level_on_failure(subject), condition)),
                );
            }
        }
        HostTest::new(&self.findings.program, conditions)
    }
}

fn can_fault(subject: Subject) -> bool {
    subject.is_access() || subject == Subject::Agreement
}

fn level_on_failure(subject: Subject) -> Level {
    if can_fault(subject) {
        Level::All
    } else {
        Level::Operations
    }
}

fn is_open(subject: Subject, coverage: Coverage, level: Level) -> bool {
    match coverage {
        Coverage::Proved => false,
        Coverage::HostTested => level >= level_on_failure(subject),
        Coverage::Guarded => true,
    }
}

fn cover(findings: &Findings, required_group: Option<[u64; 3]>) -> Table<Demand, Coverage> {
    let always = findings.program.run(Gates::Heeded, &Input::in_any_launch);
    // A path that the samples' arguments happen to rule out is judged like any other.
    let samples = [const { OnceCell::new() }; SAMPLES.len()];
    let may_pass = |condition: &Condition| {
        let mut is_reached = false;
        for (sample, results) in SAMPLES.iter().zip(&samples) {
            let results = results.get_or_init(|| {
                findings
                    .program
                    .run(Gates::Ignored, &|input| sample.input(input, required_group))
            });
            if !results[condition.subject].is_empty() {
                is_reached = true;
                if condition.holds(results) {
                    return true;
                }
            }
        }
        !is_reached
    };

    let mut coverage = Table::new(findings.demands.len(), Coverage::Proved);
    for handle in findings.demands.handles() {
        let demand = &findings.demands[handle];
        if demand.is_lost {
            coverage[handle] = Coverage::Guarded;
            continue;
        }
        for condition in &demand.conditions {
            if condition.holds(&always) {
                continue;
            } else if !may_pass(condition) {
                coverage[handle] = Coverage::Guarded;
                break;
            }
            coverage[handle] = Coverage::HostTested;
        }
    }
    coverage
}

fn doubts(syntax: &Syntax, reach: &Reach, origins: &Origins) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let mut add = |token, reason| doubts.push(Doubt { token, reason });
    if let Some(token) = syntax.tree.unmodelled {
        add(token, "a driver may make something else of this");
    }
    let kernel = reach.function(origins.kernel);
    for &parameter in &kernel.parameters {
        let parameter = &kernel.variables[parameter];
        if is_overaligned_argument(reach.types, parameter.ty) {
            add(parameter.token, "some drivers cannot align this argument");
        }
    }
    if origins.is_punned {
        add(kernel.token, "memory that holds pointers is reinterpreted");
    }
    for member in reach.all() {
        let function = reach.function(member);
        if let Some(doubt) = function.doubt {
            add(doubt.token, doubt.reason);
        }
        if let Some(token) = chosen_string(reach, function) {
            add(token, "some drivers print only a plain literal with `%s`");
        }
        if function.may_miss_return {
            add(function.end, "the function may not return a value");
        }
        for &parameter in &function.parameters {
            if may_break_restrict(reach, origins, member, parameter) {
                let token = function.variables[parameter].token;
                add(
                    token,
                    "another pointer may reach what this `restrict` one does",
                );
            }
        }
    }
    for &object in origins.written.union(&origins.anchored) {
        let Object::Variable(slot) = object else {
            continue;
        };
        let variable = reach.variable(slot);
        let may_end_early = reach.owner(slot).0 != origins.kernel || variable.nesting > 1;
        if variable.ty.is_const() && origins.written.contains(&object) {
            add(variable.token, "this `const` variable may be written");
        } else if variable.ty.space == Space::Private
            && may_end_early
            && origins.anchored.contains(&object)
        {
            add(
                variable.token,
                "a pointer in memory may outlive this variable",
            );
        }
    }
    doubts
}

/// Whether a `restrict` parameter may share a private variable with another pointer. The ranges
/// follow such a variable in the order of the source, which a compiler then need not keep.
fn may_break_restrict(
    reach: &Reach,
    origins: &Origins,
    member: Handle<Member>,
    parameter: Handle<Variable>,
) -> bool {
    let function = reach.function(member);
    if function.variables[parameter].ty.flags & RESTRICT == 0 {
        return false;
    }
    let objects_of = |parameter| &origins.of_slot(reach.slot(member, parameter)).objects;
    for object in objects_of(parameter) {
        let is_private = origins.type_of(reach, *object).space == Space::Private;
        if !is_private || !origins.written.contains(object) {
            continue;
        }
        let shares_it = |&other: &_| other != parameter && objects_of(other).contains(object);
        if origins.anchored.contains(object) || function.parameters.iter().any(shares_it) {
            return true;
        }
    }
    false
}

fn chosen_string(reach: &Reach, function: &Function) -> Option<TokenId> {
    for statement in function.statements.items() {
        if let StatementKind::Builtin {
            builtin, arguments, ..
        } = statement.kind
            && matches!(
                reach.module.builtins[builtin].behaviour.memory,
                Memory::Print
            )
        {
            let is_chosen =
                |&argument| is_chosen_string(reach.module, reach.types, function, argument);
            if function.operands[arguments].iter().any(is_chosen) {
                return Some(statement.span.token);
            }
        }
    }
    None
}
