//! The state of the walk through one function.

use super::parts::Parts;
use super::{Control, Event, EventKind, Mask, Summary, UNKNOWN};
use crate::base::handle::{Handle, Table};
use crate::facts::origins::Origins;
use crate::facts::reach::{Member, Reach};
use crate::ir::{Expr, Function, Label, Operands, Span, Variable, VariableKind};
use std::collections::BTreeMap;

/// A statement that jumps can leave, or the function itself.
#[derive(Clone, Copy)]
pub struct Construct {
    pub label: Option<Handle<Label>>,
    /// The conditions inside it, and outside any construct inside it, that enclose the current
    /// statement.
    pub enclosing: Control,
    /// What made some work-items leave it, and what made some go on to its next round.
    pub left: Control,
    pub continued: Control,
}

/// What a loop's later rounds have that its first does not.
#[derive(Clone, Default)]
pub struct Carried {
    pub variables: Vec<(Handle<Variable>, Mask)>,
    pub left: Option<Control>,
}

/// An assignment, with the variable's mask before it.
#[derive(Clone, Copy)]
pub struct Change {
    pub variable: Handle<Variable>,
    pub old: Mask,
}

pub struct Walk<'a> {
    pub reach: &'a Reach<'a>,
    pub origins: Option<&'a Origins>,
    pub callees: &'a [Summary],
    pub member: Handle<Member>,
    pub function: &'a Function,
    pub summary: Summary,
    pub variables: Table<Variable, Mask>,
    /// The assignments in the open regions.
    pub trail: Vec<Change>,
    pub constructs: Vec<Construct>,
    /// All the conditions of the open constructs together.
    pub control: Control,
    pub carried: Table<Label, Carried>,
    /// The dimensions in which the function asks for a local id, as bits.
    pub group_dimensions: u8,
    /// For each variable that a loop's step moves, by how much. Only lints have these.
    pub strides: Vec<(Handle<Variable>, Handle<Expr>)>,
    /// Only lints have these too.
    pub parts: BTreeMap<Handle<Variable>, Parts>,
    /// Whether to look for ids that cancel, and for parts of a value that hold none.
    pub is_for_lints: bool,
    pub walks: u32,
    pub is_settled: bool,
}

impl<'a> Walk<'a> {
    pub fn new(
        reach: &'a Reach<'a>,
        origins: Option<&'a Origins>,
        callees: &'a [Summary],
        member: Handle<Member>,
    ) -> Self {
        let function = reach.function(member);
        let summary = Summary {
            events: Vec::new(),
            has_collective: false,
            result: if function.is_defined && !function.is_recursive {
                0
            } else {
                UNKNOWN
            },
            arguments: vec![0; function.parameters.len()],
            exprs: Table::new(function.exprs.len(), 0),
        };
        Self {
            reach,
            origins,
            callees,
            member,
            function,
            summary,
            variables: Table::new(function.variables.len(), 0),
            trail: Vec::new(),
            constructs: Vec::new(),
            control: Control::NONE,
            carried: Table::new(function.labels.len(), Carried::default()),
            group_dimensions: 0,
            strides: Vec::new(),
            parts: BTreeMap::new(),
            is_for_lints: origins.is_none(),
            walks: 0,
            is_settled: false,
        }
    }

    pub fn dimension_bit(&self, arguments: Operands) -> u8 {
        let dimension = self.function.integer(self.function.operand(arguments, 0));
        dimension.map_or(u8::MAX, |dimension| 1 << dimension.clamp(0, 7))
    }

    pub fn event(&mut self, kind: EventKind, span: Span) {
        self.summary.events.push(Event {
            kind,
            span,
            control: self.control,
        });
    }

    #[inline(always)]
    pub fn set(&mut self, variable: Handle<Variable>, mask: Mask) {
        if !matches!(
            self.function.variables[variable].kind,
            VariableKind::Temporary
        ) {
            self.trail.push(Change {
                variable,
                old: self.variables[variable],
            });
        }
        self.variables[variable] = mask;
    }
}
