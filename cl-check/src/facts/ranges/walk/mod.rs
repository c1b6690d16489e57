//! Runs a kernel on terms instead of numbers, with its helpers inlined and each loop's body run once.

mod builtin;
mod expression;
mod local;
mod memory;
mod parts;
mod path;
mod place;
mod statement;
mod writes;

use super::claim::{Claim, Findings, Need, Settler};
use super::interval::Width;
use super::program::Input;
use super::term::{Facts, NO_FACTS, ONE, Term, Terms, ZERO};
use crate::base::handle::{Arena, Handle, List, Table};
use crate::base::types::{Kind, Type};
use crate::facts::forks::Forks;
use crate::facts::origins::{Object, Origins};
use crate::facts::reach::{Member, Reach, Slot};
use crate::facts::site::{Site, Subject};
use crate::facts::steering::Steering;
use crate::ir::{Function, Label};
use std::collections::BTreeMap;

/// The expressions that may be walked through calls: some for each that the kernel has, and these beyond.
const WALK_PER_EXPRESSION: i64 = 20;
const WALK_BASE: i64 = 400_000;
/// The same for the steps of working out facts and ranges.
const FUEL_PER_EXPRESSION: i64 = 80;
const FUEL_BASE: i64 = 50_000;
/// Larger kernels get no more of either.
const COUNTED_EXPRESSIONS: usize = 50_000;
/// Calls are not followed from deeper than this many blocks and calls.
const DEPTH: u32 = 500;

/// The bits that a pointer in memory has for its offset.
pub const STORED_OFFSET_BITS: u8 = 48;

/// The facts that the walk stands on.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub reach: &'a Reach<'a>,
    pub origins: &'a Origins,
    pub steering: &'a Steering,
    pub forks: &'a Forks,
    pub finite_math: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    /// A float, or something that is not followed.
    Unknown,
    /// An integer, or the traits of a sampler.
    Integer(Handle<Term>),
    /// The code of an object, and an offset in bytes.
    Pointer {
        object: Handle<Term>,
        offset: Handle<Term>,
    },
    /// An image, struct or vector that is still a kernel's argument, or the part of it at a byte offset.
    Argument { position: u16, offset: u16 },
    /// The lanes of a vector, or the parts of a small array or a struct.
    Parts(List<Value>),
}

type Slots = Vec<Handle<Slot>>;

struct Walk<'a> {
    inputs: Inputs<'a>,
    reach: &'a Reach<'a>,
    member: Handle<Member>,
    function: &'a Function,
    terms: Terms,
    parts: Arena<Value>,
    values: Table<Slot, Value>,
    /// Each assignment with the value before it, so that a path can be undone.
    trail: Vec<path::Change>,
    /// What holds on the way here; `None` where control cannot be.
    facts: Option<Facts>,
    /// The statements that jumps can leave, and the calls that `Return` can, innermost last.
    joins: Vec<path::Join>,
    is_active: Table<Member, bool>,
    /// Those that some call was not followed into. They are walked once more, knowing nothing.
    is_skipped: Table<Member, bool>,
    /// Whether a store that the walk has reached may write the variable, if it is `local`.
    is_written: Table<Slot, bool>,
    local_reads: Vec<local::LocalRead>,
    /// The followed variables that each function, and each loop, may change.
    function_writes: Table<Member, Option<Slots>>,
    loop_writes: BTreeMap<(Handle<Member>, Handle<Label>), Slots>,
    tables: BTreeMap<Handle<crate::ir::Global>, Option<[Handle<Term>; 2]>>,
    /// The terms for the global, local and group ids.
    ids: [[Option<Handle<Term>>; 3]; 3],
    budget: i64,
    depth: u32,
    findings: Findings,
    claims: Vec<Claim>,
}

pub fn analyze(inputs: Inputs) -> Findings {
    let Inputs { reach, origins, .. } = inputs;
    let mut size = 0;
    for member in reach.all() {
        size += reach.function(member).exprs.len();
    }
    let size = size.min(COUNTED_EXPRESSIONS) as i64;
    let kernel = reach.function(origins.kernel);
    let mut walk = Walk {
        inputs,
        reach,
        member: origins.kernel,
        function: kernel,
        terms: Terms::new(FUEL_BASE + FUEL_PER_EXPRESSION * size),
        parts: Arena::default(),
        values: Table::new(reach.slots, Value::Unknown),
        trail: Vec::new(),
        facts: Some(NO_FACTS),
        joins: Vec::new(),
        is_active: Table::new(reach.members.len(), false),
        is_skipped: Table::new(reach.members.len(), false),
        is_written: Table::new(reach.slots, false),
        local_reads: Vec::new(),
        function_writes: Table::new(reach.members.len(), None),
        loop_writes: BTreeMap::new(),
        tables: BTreeMap::new(),
        ids: [[None; 3]; 3],
        budget: WALK_BASE + WALK_PER_EXPRESSION * size,
        depth: 0,
        findings: Findings::default(),
        claims: Vec::new(),
    };
    walk.find_function_writes();
    if inputs.forks.depends_on_aliasing {
        walk.need_no_aliasing(Subject::Agreement);
    }

    let mut arguments = Vec::new();
    for (position, &parameter) in kernel.parameters.iter().enumerate() {
        arguments.push(walk.kernel_argument(position, kernel.variables[parameter].ty));
    }
    walk.enter(origins.kernel, &arguments);
    walk.budget = 0;
    for member in reach.all().into_iter().rev() {
        if walk.is_skipped[member] {
            walk.facts = Some(NO_FACTS);
            walk.enter(member, &[]);
        }
    }
    walk.lose_unwritten_reads();

    let Walk {
        mut terms,
        findings,
        claims,
        ..
    } = walk;
    terms.fuel = FUEL_BASE + FUEL_PER_EXPRESSION * size;
    Settler {
        reach,
        origins,
        terms,
        findings,
    }
    .settle(&claims)
}

impl Walk<'_> {
    fn kernel_argument(&mut self, position: usize, ty: Type) -> Value {
        let Ok(short) = u16::try_from(position) else {
            return Value::Unknown;
        };
        match self.reach.types.kind(ty) {
            Kind::Pointer(_) => self.pointer_to(Object::Argument(position)),
            Kind::Sampler => Value::Integer(self.terms.input(Input::Sampler(short))),
            _ => self.argument_part(short, 0, ty),
        }
    }

    fn argument_part(&mut self, position: u16, offset: u64, ty: Type) -> Value {
        let Ok(offset) = u16::try_from(offset) else {
            return Value::Unknown;
        };
        match ty.as_integer() {
            Some(scalar) => Value::Integer(self.terms.input(Input::Argument {
                position,
                offset,
                scalar,
            })),
            None if ty.is_float() => Value::Unknown,
            None => Value::Argument { position, offset },
        }
    }

    fn pointer_to(&mut self, object: Object) -> Value {
        Value::Pointer {
            object: self.terms.constant(object.code()),
            offset: ZERO,
        }
    }

    /// The term of a value of an integer type.
    #[inline(always)]
    fn term(&mut self, value: Value, ty: Type) -> Handle<Term> {
        match value {
            Value::Integer(term) => term,
            _ => self
                .terms
                .any(ty.as_integer().map_or(Width::EXACT, Width::of)),
        }
    }

    /// Some value of the type, which facts can narrow if it is an integer.
    fn any(&mut self, ty: Type) -> Value {
        match ty.as_integer() {
            Some(scalar) => Value::Integer(self.terms.any(Width::of(scalar))),
            None => Value::Unknown,
        }
    }

    fn site(&self, subject: Subject) -> Site {
        let is_of_kernel = matches!(subject, Subject::Agreement);
        Site {
            member: if is_of_kernel {
                self.inputs.origins.kernel
            } else {
                self.member
            },
            subject,
        }
    }

    fn need(&mut self, subject: Subject, writes: bool, need: Need) {
        let demand = self.findings.demand(self.site(subject), writes);
        if !self.findings.demands[demand].is_lost {
            self.claims.push(Claim {
                demand,
                facts: self.facts.unwrap_or(NO_FACTS),
                need,
            });
        }
    }

    /// Needs `0 <= index < length`.
    fn need_index(
        &mut self,
        subject: Subject,
        writes: bool,
        index: Handle<Term>,
        length: Handle<Term>,
    ) {
        match (self.terms.value(index), self.terms.value(length)) {
            (Some(index), Some(length)) if 0 <= index && index < length => {
                self.meet(subject, writes)
            }
            _ => self.need(
                subject,
                writes,
                Need::Within {
                    start: index,
                    size: 1,
                    limit: length,
                },
            ),
        }
    }

    fn need_fit(&mut self, subject: Subject, term: Handle<Term>, width: Width) {
        let allowed = width.values();
        match self.terms.value(term) {
            Some(value) if allowed.low <= value && value <= allowed.high => {
                self.meet(subject, false)
            }
            _ => self.need(subject, false, Need::Fits(term, width)),
        }
    }

    fn need_no_aliasing(&mut self, subject: Subject) {
        let aliased = self.terms.input(Input::Aliased);
        let demand = self.findings.demand(self.site(subject), false);
        let need = Need::Within {
            start: aliased,
            size: 1,
            limit: ONE,
        };
        self.claims.push(Claim {
            demand,
            facts: NO_FACTS,
            need,
        });
    }

    fn meet(&mut self, subject: Subject, writes: bool) {
        self.findings.demand(self.site(subject), writes);
    }

    fn lose(&mut self, subject: Subject, writes: bool) {
        let demand = self.findings.demand(self.site(subject), writes);
        self.findings.demands[demand].is_lost = true;
    }
}
