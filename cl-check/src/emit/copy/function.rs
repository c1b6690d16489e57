//! Function headers, and the declarations that each body starts with.

use super::types::alignment;
use super::{Emitter, plain_name};
use crate::base::handle::Handle;
use crate::base::types::{Kind, RESTRICT, Space};
use crate::facts::coverage::is_overaligned_argument;
use crate::ir::{Expr, Function, Variable, VariableKind};

impl Emitter<'_> {
    pub(super) fn function_name(&self, function: Handle<Function>) -> String {
        format!(
            "__clk_f{function:?}_{}",
            plain_name(self.syntax.name(self.module.functions[function].name))
        )
    }

    fn attributes(&self) -> String {
        let mut text = String::new();
        for attribute in &self.function.attributes {
            text += &format!("__attribute__(({attribute})) ");
        }
        text
    }

    fn declaration(&mut self, variable: Handle<Variable>) -> String {
        self.names.declare(
            self.function.variables[variable].ty,
            &self.variable(variable),
        )
    }

    pub(super) fn helper(&mut self, handle: Handle<Function>) {
        let function = &self.module.functions[handle];
        self.function = function;
        let mut header = format!(
            "{}(private __clk_work_item* __clk",
            self.function_name(handle)
        );
        let mut prologue = String::new();
        for &parameter in &function.parameters {
            header += &format!(", {}", self.parameter(parameter, &mut prologue));
        }
        let header = self.names.declare(function.result, &(header + ")"));
        // A compiler may move the address of a kernel's local array into a static function, where
        // PoCL 3.1 does not replace it with that of the group's own.
        let linkage = if function.takes_local_pointer(self.types) {
            ""
        } else {
            "static "
        };
        let attributes = if function.is_kernel {
            String::new()
        } else {
            self.attributes()
        };
        self.code.at(
            function.token,
            &format!("{linkage}{attributes}{header} {{ {prologue}"),
        );
        self.body();
    }

    pub(super) fn kernel(&mut self, handle: Handle<Function>, name: &str) {
        let function = &self.module.functions[handle];
        self.function = function;
        let mut prologue = String::from(
            "__clk_work_item __clk_own = {}; private __clk_work_item* __clk = &__clk_own;",
        );
        let mut parameters = Vec::new();
        for &parameter in &function.parameters {
            let ty = function.variables[parameter].ty;
            parameters.push(match self.types.pointee(ty) {
                Some(target) => {
                    let restrict = if ty.flags & RESTRICT != 0 {
                        "restrict "
                    } else {
                        ""
                    };
                    let constant = if target.is_const() { "const " } else { "" };
                    let declarator = format!("(*{restrict}{})", self.variable(parameter));
                    format!("{constant}{}", self.names.qualified(target, &declarator))
                }
                None if is_overaligned_argument(self.types, ty) => {
                    self.parameter_as_bytes(parameter, &mut prologue)
                }
                None => self.parameter(parameter, &mut prologue),
            });
        }
        let group = function
            .required_group_size
            .map_or(String::new(), |[x, y, z]| {
                format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) ")
            });
        self.code.at(
            function.token,
            &format!(
                "kernel {group}{}void {name}({}) {{ {prologue}",
                self.attributes(),
                parameters.join(", ")
            ),
        );
        self.body();
    }

    /// A parameter cannot ask for an alignment, so one that needs more is copied.
    fn parameter(&mut self, parameter: Handle<Variable>, prologue: &mut String) -> String {
        let Variable { ty, aligned, .. } = self.function.variables[parameter];
        if aligned <= self.types.align(ty) {
            return self.declaration(parameter);
        }
        let passed = format!("__clk_passed{parameter:?}");
        *prologue += &format!(
            " {}{} = {passed};",
            self.declaration(parameter),
            alignment(aligned)
        );
        self.names.declare(ty, &passed)
    }

    fn parameter_as_bytes(&mut self, parameter: Handle<Variable>, prologue: &mut String) -> String {
        let size = self.types.stride(self.function.variables[parameter].ty);
        let name = self.variable(parameter);
        self.code.lines(&format!(
            "typedef struct {{ uchar all[{size}]; }} __clk_bytes{parameter:?};"
        ));
        *prologue += &format!(" {};", self.declaration(parameter));
        *prologue += &format!(
            " for (int i = 0; i < {size}; i++) ((private uchar*)&{name})[i] = __clk_passed{parameter:?}.all[i];"
        );
        format!("__clk_bytes{parameter:?} __clk_passed{parameter:?}")
    }

    fn body(&mut self) {
        let function = self.function;
        let is_event = |expr: &Expr| matches!(self.types.kind(expr.ty), Kind::Event);
        let has_events = function.exprs.items().iter().any(is_event)
            || function
                .variables
                .items()
                .iter()
                .any(|variable| matches!(self.types.kind(variable.ty), Kind::Event));
        if has_events {
            self.code.at(function.token, "event_t __clk_no_event = 0;");
        }
        if !self.syntax.tree.float_modes.is_empty() {
            self.code.at(function.token, "long __clk_decision;");
        }
        for handle in function.variables.handles() {
            let variable = &function.variables[handle];
            if variable.kind == VariableKind::Parameter {
                continue;
            }
            let is_zeroed = variable.starts_zeroed
                || variable.is_register && variable.kind != VariableKind::Temporary;
            let start = match self.types.kind(variable.ty) {
                _ if !is_zeroed || variable.ty.space != Space::Private => "",
                Kind::Array(..) | Kind::Record(_) => " = {}",
                _ => " = 0",
            };
            let declaration = self.declaration(handle);
            self.code.at(
                function.token,
                &format!("{declaration}{}{start};", alignment(variable.aligned)),
            );
        }
        self.block(function.body);
        self.code.at(function.end, "}");
    }
}
