//! Tells users what a safe launch costs them.

use super::coverage::{Assessment, Coverage};
use super::ranges::Demand;
use super::site::Subject;
use crate::base::text::token::TokenId;
use crate::ir::{ExprKind, Function, PlaceKind, Span, StatementKind};
use std::collections::BTreeMap;

/// One access, as the user wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    /// Its text.
    pub text: String,
    /// Its `file:line`.
    pub place: String,
    /// Whether it writes.
    pub writes: bool,
    /// How it is kept in bounds.
    pub coverage: Coverage,
}

impl Coverage {
    /// `proved`, `host-tested` or `guarded`.
    pub fn name(self) -> &'static str {
        ["proved", "host-tested", "guarded"][self as usize]
    }
}

/// The call that each argument of a function's builtin statements belongs to, by the argument's index.
fn calls(function: &Function) -> BTreeMap<usize, TokenId> {
    let mut calls = BTreeMap::new();
    for statement in function.statements.items() {
        if let StatementKind::Builtin { arguments, .. } = statement.kind {
            for argument in &function.operands[arguments] {
                calls.insert(argument.index(), statement.span.token);
            }
        }
    }
    calls
}

impl Assessment<'_> {
    fn quote(&self, span: Span) -> String {
        self.syntax.quote(span.first, span.last)
    }

    fn span(&self, demand: &Demand) -> Span {
        let function = self.reach.function(demand.site.member);
        match demand.site.subject {
            Subject::Place(place) => function.places[place].span,
            Subject::Argument(expr) | Subject::Operation(expr) => function.exprs[expr].span,
            Subject::Result(variable) => Span::at(function.variables[variable].token),
            Subject::Loop(label) => Span::at(function.labels[label].token),
            Subject::Agreement => Span::at(function.token),
        }
    }

    /// The accesses, in the order of the source. Only those asked for are worded.
    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        let mut sites: Vec<_> = self
            .sites()
            .filter(|(demand, _)| demand.site.subject.is_access())
            .collect();
        sites.sort_by_cached_key(|(demand, _)| self.span(demand).last);
        let mut calls_by_member = BTreeMap::new();
        sites.into_iter().map(move |(demand, coverage)| {
            let function = self.reach.function(demand.site.member);
            let span = self.span(demand);
            let mut text = self.quote(span);
            match demand.site.subject {
                Subject::Argument(argument) => {
                    let calls = calls_by_member
                        .entry(demand.site.member)
                        .or_insert_with(|| calls(function));
                    text += &format!(" in {}", self.syntax.spelling(calls[&argument.index()]));
                }
                Subject::Place(place) if text == "..." => {
                    let indexed = match function.places[place].kind {
                        PlaceKind::Element(array, _) => Some(function.places[array].span),
                        PlaceKind::Deref(pointer) => match function.exprs[pointer].kind {
                            ExprKind::Offset { pointer, .. } => Some(function.exprs[pointer].span),
                            _ => None,
                        },
                        _ => None,
                    };
                    text = indexed.map_or(text, |indexed| format!("{}[...]", self.quote(indexed)));
                }
                _ => {}
            }
            Access {
                text,
                place: self.syntax.file_and_line(span.first),
                writes: demand.writes,
                coverage,
            }
        })
    }

    /// One line on the whole kernel.
    pub fn summary(&self) -> String {
        let mut counts = [0; 3];
        for (demand, coverage) in self.sites() {
            counts[coverage as usize] += usize::from(demand.site.subject.is_access());
        }
        let [proved, tested, guarded] = counts;
        let barriers = match self.coverage_of(self.agreement()) {
            Coverage::Proved => "",
            Coverage::HostTested => {
                "; the host also tests that the whole group reaches each barrier"
            }
            Coverage::Guarded => "; the group votes before barriers that not all of it may reach",
        };
        format!("{proved} proved, {tested} host-tested, {guarded} guarded{barriers}")
    }

    /// What, besides guards, the rewritten copy is needed for: a `file:line` and a reason each.
    pub fn rewrites(&self) -> Vec<(String, String)> {
        let mut found = Vec::new();
        for doubt in &self.doubts {
            found.push((doubt.token, doubt.reason.to_owned()));
        }
        for &slot in &self.unset {
            let variable = self.reach.variable(slot);
            found.push((
                variable.token,
                format!(
                    "`{}` may be used before it is set",
                    self.syntax.name(variable.name)
                ),
            ));
        }
        for (demand, _) in self
            .sites()
            .filter(|&(_, coverage)| coverage == Coverage::Guarded)
        {
            let span = self.span(demand);
            match demand.site.subject {
                Subject::Operation(_) => found.push((
                    span.token,
                    format!("`{}` may be undefined", self.quote(span)),
                )),
                Subject::Result(_) => found.push((
                    span.token,
                    "what is read here may be undefined, or change".to_owned(),
                )),
                _ => {}
            }
        }
        found.sort();
        found
            .into_iter()
            .map(|(token, reason)| (self.syntax.file_and_line(token), reason))
            .collect()
    }
}
