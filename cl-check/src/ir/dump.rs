//! The IR as text, for people and for tests.

use super::{
    Block, Expr, ExprKind, Function, Lanes, Module, Operands, Place, PlaceKind, Selector,
    StatementKind, Variable, VariableKind,
};
use crate::base::handle::Handle;
use crate::base::text::symbol::Interner;
use crate::base::types::{Type, Types};

/// Deeper statements are not indented further.
const INDENTS: usize = 40;

pub fn dump(module: &Module, types: &Types, names: &Interner) -> String {
    let mut text = String::new();
    for function in module
        .functions
        .items()
        .iter()
        .filter(|function| function.is_defined)
    {
        Dump {
            module,
            types,
            names,
            function,
            text: &mut text,
            depth: 0,
        }
        .function();
    }
    text
}

struct Dump<'a> {
    module: &'a Module,
    types: &'a Types,
    names: &'a Interner,
    function: &'a Function,
    text: &'a mut String,
    depth: usize,
}

impl Dump<'_> {
    fn line(&mut self, line: &str) {
        *self.text += &"  ".repeat(self.depth.min(INDENTS));
        *self.text += line;
        self.text.push('\n');
    }

    fn section(&mut self, heading: &str, block: Block) {
        self.line(heading);
        self.depth += 1;
        for statement in block {
            self.statement(self.function.statements[statement].kind);
        }
        self.depth -= 1;
    }

    fn function(&mut self) {
        let function = self.function;
        let declare = |&parameter: &Handle<Variable>| {
            format!(
                "{}: {}",
                self.variable(parameter),
                self.ty(function.variables[parameter].ty)
            )
        };
        let parameters: Vec<String> = function.parameters.iter().map(declare).collect();
        let keyword = if function.is_kernel {
            "kernel"
        } else {
            "function"
        };
        let name = self.names.text(function.name);
        self.section(
            &format!("{keyword} {name}({})", parameters.join(", ")),
            function.body,
        );
    }

    fn statement(&mut self, kind: StatementKind) {
        let line = match kind {
            StatementKind::Declare(variable) => format!("declare {}", self.variable(variable)),
            StatementKind::Assign { target, value } => {
                format!("{} = {}", self.variable(target), self.expr(value))
            }
            StatementKind::Load {
                target,
                place,
                is_volatile,
            } => {
                let verb = if is_volatile { "load volatile" } else { "load" };
                format!("{} = {verb} {}", self.variable(target), self.place(place))
            }
            StatementKind::Store { place, value } => {
                format!("store {}, {}", self.place(place), self.expr(value))
            }
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let name = self.names.text(self.module.functions[callee].name);
                format!(
                    "{}call {name}({})",
                    self.result(target),
                    self.list(arguments)
                )
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                format!(
                    "{}{}({})",
                    self.result(target),
                    self.module.builtins[builtin].name,
                    self.list(arguments)
                )
            }
            StatementKind::Assembly(operands) => format!("assembly({})", self.list(operands)),
            StatementKind::If {
                condition,
                then,
                otherwise,
            } if then.is_empty() => {
                return self.section(&format!("unless {}", self.expr(condition)), otherwise);
            }
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.section(&format!("if {}", self.expr(condition)), then);
                if !otherwise.is_empty() {
                    self.section("else", otherwise);
                }
                return;
            }
            StatementKind::Loop { label, body, step } => {
                self.section(&format!("loop '{label:?}"), body);
                if !step.is_empty() {
                    self.section("step", step);
                }
                return;
            }
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => {
                self.line(&format!("switch '{label:?} {}", self.expr(subject)));
                for case in &self.function.cases[cases] {
                    let heading = match case.selector {
                        Selector::Values { least, greatest } if least == greatest => {
                            format!("case {least}")
                        }
                        Selector::Values { least, greatest } => {
                            format!("case {least} to {greatest}")
                        }
                        Selector::Default => "default".to_owned(),
                        Selector::Never => "no case".to_owned(),
                    };
                    self.section(&heading, case.body);
                }
                return;
            }
            StatementKind::Labelled { label, body } => {
                return self.section(&format!("block '{label:?}"), body);
            }
            StatementKind::Break(label) => format!("break '{label:?}"),
            StatementKind::Continue(label) => format!("continue '{label:?}"),
            StatementKind::Return(Some(value)) => format!("return {}", self.expr(value)),
            StatementKind::Return(None) => "return".to_owned(),
            StatementKind::Entry(number) => format!("entry {number}"),
        };
        self.line(&line);
    }

    fn ty(&self, ty: Type) -> String {
        self.types.spell(ty.value(), self.names)
    }

    fn variable(&self, handle: Handle<Variable>) -> String {
        let variable = &self.function.variables[handle];
        match (self.names.text(variable.name), variable.kind) {
            ("", _) | (_, VariableKind::Temporary | VariableKind::Scratch) => {
                format!("%{handle:?}")
            }
            (name, _) => name.to_owned(),
        }
    }

    fn result(&self, target: Option<Handle<Variable>>) -> String {
        target.map_or(String::new(), |target| {
            format!("{} = ", self.variable(target))
        })
    }

    fn list(&self, operands: Operands) -> String {
        let texts: Vec<String> = self.function.operands[operands]
            .iter()
            .map(|&operand| self.expr(operand))
            .collect();
        texts.join(", ")
    }

    fn place(&self, place: Handle<Place>) -> String {
        match self.function.places[place].kind {
            PlaceKind::Variable(variable) => self.variable(variable),
            PlaceKind::Global(global) => {
                format!("@{}", self.names.text(self.module.globals[global].name))
            }
            PlaceKind::Deref(pointer) => format!("*{}", self.expr(pointer)),
            PlaceKind::Field(whole, index) => {
                let record = self.types.record(self.function.places[whole].ty);
                match record.map_or("", |record| {
                    self.names.text(record.fields[index as usize].name)
                }) {
                    "" => format!("{}.{index}", self.place(whole)),
                    name => format!("{}.{name}", self.place(whole)),
                }
            }
            PlaceKind::Element(whole, index) => {
                format!("{}[{}]", self.place(whole), self.expr(index))
            }
            PlaceKind::Lanes(whole, lanes) => format!("{}.{lanes}", self.place(whole)),
        }
    }

    fn expr(&self, expr: Handle<Expr>) -> String {
        let Expr { kind, ty, .. } = self.function.exprs[expr];
        match kind {
            ExprKind::Integer(value) => value.to_string(),
            ExprKind::Float(value) => format!("{value:?}"),
            ExprKind::Named(name) => self.names.text(name).to_owned(),
            ExprKind::Zero => "zero".to_owned(),
            ExprKind::Sampler(sampler) => format!("sampler({:#x})", sampler.0),
            ExprKind::Read(variable) => self.variable(variable),
            ExprKind::Address(place) => format!("&{}", self.place(place)),
            ExprKind::Fixed(place) => self.place(place),
            ExprKind::Unary(op, operand) => format!("{}{}", op.text(), self.expr(operand)),
            ExprKind::Binary(op, left, right) => {
                format!("({} {} {})", self.expr(left), op.text(), self.expr(right))
            }
            ExprKind::Offset {
                pointer,
                index,
                is_backward,
            } => {
                let sign = if is_backward { '-' } else { '+' };
                format!("({} {sign} {})", self.expr(pointer), self.expr(index))
            }
            ExprKind::Distance(left, right) => {
                format!("({} - {})", self.expr(left), self.expr(right))
            }
            ExprKind::Convert { operand, .. } => format!("{}({})", self.ty(ty), self.expr(operand)),
            ExprKind::Select { condition, yes, no } => {
                format!(
                    "({} ? {} : {})",
                    self.expr(condition),
                    self.expr(yes),
                    self.expr(no)
                )
            }
            ExprKind::Vector(parts) => format!("{}({})", self.ty(ty), self.list(parts)),
            ExprKind::Swizzle(vector, lanes) => format!("{}.{lanes}", self.expr(vector)),
            ExprKind::Compose(parts) => {
                let parts = self.function.parts[parts].iter();
                let texts: Vec<String> = parts
                    .map(|part| format!("{}: {}", part.index, self.expr(part.value)))
                    .collect();
                format!("{{{}}}", texts.join(", "))
            }
            ExprKind::Builtin(builtin, arguments) => format!(
                "{}({})",
                self.module.builtins[builtin].name,
                self.list(arguments)
            ),
            ExprKind::Support(support, operands) => format!("{support:?}({})", self.list(operands)),
            ExprKind::Bound(bound, of) => format!("{bound:?}({})", self.expr(of)),
        }
    }
}

/// As OpenCL C writes it after the dot.
impl std::fmt::Display for Lanes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("s")?;
        for position in 0..self.len() {
            write!(f, "{:x}", self.at(position))?;
        }
        Ok(())
    }
}
