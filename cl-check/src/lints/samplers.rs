//! Samplers that do not suit a read, which leaves the pixel undefined.

use super::linter::Linter;
use crate::base::handle::{Handle, Table};
use crate::base::lint::Lint;
use crate::facts::access::image_use;
use crate::front::builtins::Memory;
use crate::ir::{Block, Expr, ExprKind, Function, Sampler, Span, Statement, StatementKind};

/// A read of a pixel through a sampler.
#[derive(Clone, Copy)]
struct Read {
    span: Span,
    /// The traits that the sampler must not have.
    unsuitable: u8,
}

/// The reads that a function always makes with one of its parameters.
type Demands = Vec<(usize, Read)>;

struct Walk<'w, 'a> {
    linter: &'w mut Linter<'a>,
    function: &'a Function,
    callees: &'w Table<Function, Demands>,
    demands: Demands,
}

impl Linter<'_> {
    pub(super) fn samplers(&mut self) {
        let module = self.module;
        let mut builtins = module.builtins.items().iter();
        if !builtins.any(|builtin| builtin.behaviour.memory == Memory::ReadImage) {
            return;
        }
        let mut all = Table::new(module.functions.len(), Demands::new());
        for handle in module.functions.handles() {
            let function = &module.functions[handle];
            let mut walk = Walk {
                linter: self,
                function,
                callees: &all,
                demands: Demands::new(),
            };
            walk.block(function.body, false);
            all[handle] = walk.demands;
        }
    }
}

impl Walk<'_, '_> {
    fn block(&mut self, block: Block, is_conditional: bool) {
        let function = self.function;
        for statement in &function.statements[block] {
            match statement.kind {
                StatementKind::Builtin { .. } => self.builtin(statement, is_conditional),
                StatementKind::Call {
                    callee, arguments, ..
                } => {
                    for &(position, read) in &self.callees[callee] {
                        let sampler = function.operand(arguments, position);
                        self.demand(sampler, read, statement.span, is_conditional);
                    }
                }
                StatementKind::If {
                    condition,
                    then,
                    otherwise,
                } if function.integer(condition).is_some() => {
                    let holds = function.integer(condition) != Some(0);
                    self.block(if holds { then } else { otherwise }, is_conditional);
                }
                kind @ (StatementKind::If { .. } | StatementKind::Switch { .. }) => {
                    function.for_each_block(kind, &mut |inner| self.block(inner, true))
                }
                kind @ (StatementKind::Loop { .. } | StatementKind::Labelled { .. }) => {
                    function.for_each_block(kind, &mut |inner| self.block(inner, is_conditional))
                }
                _ => {}
            }
        }
    }

    fn builtin(&mut self, statement: &Statement, is_conditional: bool) {
        let function = self.function;
        let StatementKind::Builtin {
            target: Some(target),
            builtin,
            arguments,
        } = statement.kind
        else {
            return;
        };
        let behaviour = self.linter.module.builtins[builtin].behaviour;
        let has_float_pixel = function.variables[target].ty.is_float();
        if let Some(used) = image_use(
            function,
            &self.linter.tree.types,
            behaviour,
            arguments,
            has_float_pixel,
        ) && let Some(sampler) = used.sampler
        {
            let span = statement.span;
            self.demand(
                sampler,
                Read {
                    span,
                    unsuitable: used.unsuitable,
                },
                span,
                is_conditional,
            );
        }
    }

    /// `span` is that of the read, or of the call that leads to it.
    fn demand(&mut self, sampler: Handle<Expr>, read: Read, span: Span, is_conditional: bool) {
        let function = self.function;
        match function.exprs[sampler].kind {
            ExprKind::Sampler(sampler) => self.check(sampler, read, span),
            ExprKind::Read(variable) if !is_conditional => {
                let position = function
                    .parameters
                    .iter()
                    .position(|&known| known == variable);
                let is_new = |position: &usize| {
                    let mut known = self.demands.iter();
                    !known.any(|(at, known)| at == position && known.unsuitable == read.unsuitable)
                };
                if let Some(position) = position.filter(is_new) {
                    self.demands.push((position, read));
                }
            }
            _ => {}
        }
    }

    fn check(&mut self, sampler: Sampler, read: Read, span: Span) {
        let faults = sampler.traits() & read.unsuitable;
        let has_integer_coordinate = read.unsuitable & Sampler::NORMALIZED != 0;
        let (message, help) = if faults & Sampler::MALFORMED != 0 {
            (
                "this sampler repeats, which needs normalised coordinates",
                "use `CLK_NORMALIZED_COORDS_TRUE`, or an addressing mode that clamps",
            )
        } else if faults & Sampler::NORMALIZED != 0 {
            (
                "this sampler is for normalised coordinates, but the coordinate is an integer",
                "use `CLK_NORMALIZED_COORDS_FALSE`, or pass floats from 0 to 1",
            )
        } else if faults != 0 && has_integer_coordinate {
            (
                "this sampler filters linearly, but the coordinate is an integer",
                "use `CLK_FILTER_NEAREST`, or pass a float coordinate",
            )
        } else if faults != 0 {
            (
                "this sampler filters linearly, but the pixels are read as integers",
                "use `CLK_FILTER_NEAREST`, or `read_imagef` on an image of floats",
            )
        } else {
            return;
        };
        let inner = (read.span.token != span.token).then(|| self.linter.locate(read.span));
        let diagnostic = self.linter.warn(
            Lint::UnsuitableSampler,
            span,
            format!("{message}, so the pixel is undefined"),
        );
        diagnostic.help(help);
        if inner.is_some() {
            diagnostic.note("the pixel is read here", inner);
        }
    }
}
