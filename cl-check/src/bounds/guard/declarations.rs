//! Types, variables and function headers in a guarded copy. Everything gets a numbered name, so
//! that nothing depends on the scopes or typedefs of the source.

use super::Printer;
use super::prelude::qualifier;
use crate::base::types::{CONST, Kind, Space, Type};
use crate::front::tree::{ExprId, ExprKind, FunctionId, StmtKind, Storage, VarId};
use std::collections::BTreeMap;

impl Printer<'_> {
    /// The name of the struct that stands for pointers into `space`.
    pub(super) fn space(&mut self, space: Space) -> &'static str {
        self.scratch_bytes[space as usize].get_or_insert(0);
        space.name()
    }

    /// Declares `name` with a type that is not a pointer.
    pub(super) fn declare_plain(&self, ty: Type, name: &str) -> String {
        let rename = |ty: Type| {
            let is_record = self.tree.types.record(ty).map(|record| record.is_complete);
            if is_record == Some(false) {
                return Some("void".to_owned());
            }
            (is_record.is_some() || ty.align != 0).then(|| {
                self.named_types
                    .borrow_mut()
                    .insert((ty.id, ty.align), ty.value());
                format!("__clk_type{}_{}", ty.id, ty.align)
            })
        };
        self.tree.types.declare(ty, name.to_owned(), &rename)
    }

    pub(super) fn declare(&mut self, ty: Type, name: &str) -> String {
        match self.tree.types.pointee(ty) {
            Some(target) => format!("__clk_{} {name}", self.space(target.space)),
            None => self.declare_plain(ty, name),
        }
    }

    /// Declares `name` as a real pointer to `target`.
    pub(super) fn declare_pointer(&self, target: Type, name: &str) -> String {
        format!(
            "{} {}",
            qualifier(target.space),
            self.declare_plain(target.in_space(Space::Unspecified), &format!("(*{name})"))
        )
    }

    pub(super) fn variable_name(&mut self, id: VarId) -> String {
        if self.tree.variable(id).storage == Storage::Static {
            self.statics.insert(id);
        }
        let name: String = self
            .program
            .name(self.tree.variable(id).name)
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .collect();
        format!("v{id}_{name}")
    }

    pub(super) fn function_name(&self, id: FunctionId) -> String {
        format!("f{id}_{}", self.program.name(self.tree.function(id).name))
    }

    pub(super) fn is_hoisted(&self, id: VarId) -> bool {
        let variable = self.tree.variable(id);
        let is_simple =
            variable.ty.as_number().is_some() || self.tree.types.is_pointer(variable.ty);
        self.hoists
            && is_simple
            && variable.storage == Storage::Automatic
            && variable.ty.space == Space::Private
    }

    /// An initialiser that makes every byte defined, where the type can have one.
    fn zero(&self, ty: Type) -> &'static str {
        match self.tree.types.kind(self.tree.types.innermost(ty)) {
            _ if !matches!(ty.space, Space::Private | Space::Unspecified) => "",
            Kind::Number(..) if ty.as_number().is_some() => " = 0",
            Kind::Number(..) | Kind::Record(_) | Kind::Pointer(_) => " = {}",
            _ => "",
        }
    }

    /// The variable's declaration, with `init` or else zeroed.
    pub(super) fn definition(&mut self, id: VarId, init: Option<ExprId>) -> String {
        let (variable, name) = (self.tree.variable(id), self.variable_name(id));
        let ty = if self.is_hoisted(id) {
            Type {
                flags: variable.ty.flags & !CONST,
                ..variable.ty
            }
        } else {
            variable.ty
        };
        // Code that casts an array to wider elements counts on an alignment that it mostly gets by luck.
        let align = variable.aligned.max(
            if variable.addresses_taken > 0 && self.cast_align > self.tree.types.align(ty) {
                self.cast_align
            } else {
                0
            },
        );
        let attribute = if align == 0 {
            String::new()
        } else {
            format!(" __attribute__((aligned({align})))")
        };
        let init = init.map_or(self.zero(ty).to_owned(), |init| {
            format!(" = {}", self.initializer(init))
        });
        format!("{}{attribute}{init};", self.declare(ty, &name))
    }

    pub(super) fn initializer(&mut self, id: ExprId) -> String {
        let (tree, ExprKind::Aggregate(entries)) = (self.tree, self.tree.expr(id).kind) else {
            return self.expr(id);
        };
        let mut text = String::from("{");
        for entry in tree.initializers(entries) {
            let mut ty = tree.ty(id);
            for &index in tree.list(entry.path) {
                text += &if tree.types.record(ty).is_some() {
                    format!(".f{index}")
                } else {
                    format!("[{index}]")
                };
                ty = tree
                    .types
                    .record(ty)
                    .map(|record| record.fields[index as usize].ty)
                    .or(tree.types.element(ty))
                    .unwrap_or(ty);
            }
            text += &format!(" = {}, ", self.initializer(entry.value));
        }
        text + "}"
    }

    /// The program-scope variables that the text names, and those that their initialisers name.
    pub(super) fn statics(&mut self) -> String {
        let mut definitions = BTreeMap::new();
        while let Some(id) = self
            .statics
            .iter()
            .copied()
            .find(|id| !definitions.contains_key(id))
        {
            definitions.insert(id, self.definition(id, self.tree.variable(id).init) + "\n");
        }
        definitions.into_values().collect()
    }

    pub(super) fn type_definitions(&self) -> String {
        let (mut text, mut done) = (String::new(), Vec::new());
        let wanted: Vec<Type> = self.named_types.borrow().values().copied().collect();
        wanted
            .into_iter()
            .for_each(|ty| self.define_type(ty, &mut done, &mut text));
        text
    }

    fn define_type(&self, ty: Type, done: &mut Vec<(u32, u8)>, text: &mut String) {
        let types = &self.tree.types;
        if done.contains(&(ty.id, ty.align)) {
            return;
        }
        done.push((ty.id, ty.align));
        let name = format!("__clk_type{}_{}", ty.id, ty.align);
        if ty.align != 0 {
            let natural = Type {
                align: 0,
                ..ty.value()
            };
            self.define_type(natural, done, text);
            *text += &format!(
                "typedef {} __attribute__((aligned({})));\n",
                self.declare_plain(natural, &name),
                types.align(ty)
            );
        } else if let Some(element) = types.element(ty) {
            self.define_type(element, done, text);
        } else if let Some(record) = types.record(ty) {
            let mut fields = String::new();
            for (index, field) in record.fields.iter().enumerate() {
                self.define_type(field.ty, done, text);
                let placement = if field.align == types.align(field.ty) {
                    String::new()
                } else {
                    format!(" __attribute__((packed, aligned({})))", field.align)
                };
                fields += &format!(
                    "{}{placement}; ",
                    self.declare_plain(field.ty, &format!("f{index}"))
                );
            }
            *text += &format!(
                "typedef {} __attribute__((aligned({}))) {{ {fields}}} {name};\n",
                if record.is_union { "union" } else { "struct" },
                record.align
            );
        }
    }

    fn attributes(&self, id: FunctionId) -> String {
        let spell = |tokens: &std::ops::Range<u32>| {
            tokens
                .clone()
                .map(|token| self.program.spelling(token))
                .collect::<String>()
        };
        self.tree
            .function(id)
            .driver_attributes
            .iter()
            .map(|tokens| format!("__attribute__(({})) ", spell(tokens)))
            .collect()
    }

    /// Repeats the last `FP_CONTRACT` pragma that stands before the function at program scope.
    fn contraction(&mut self, id: FunctionId) {
        let start = self.tree.function(id).tokens.start;
        let at_program_scope = |before| {
            !self
                .tree
                .functions
                .iter()
                .any(|function| function.tokens.start < before && before < function.tokens.end)
        };
        let mut pragmas = self
            .program
            .preprocessed
            .pragmas
            .iter()
            .filter(|pragma| pragma.text.starts_with("OPENCL FP_CONTRACT"))
            .peekable();
        if pragmas.peek().is_some() {
            let in_force =
                pragmas.rfind(|pragma| pragma.before <= start && at_program_scope(pragma.before));
            self.emit(
                start,
                format!(
                    "#pragma {}",
                    in_force.map_or("OPENCL FP_CONTRACT DEFAULT", |pragma| &pragma.text)
                ),
            );
        }
    }

    pub(super) fn helper(&mut self, id: FunctionId) {
        let (function, result) = (self.tree.function(id), self.tree.result_type(id).value());
        let mut header = format!("{}(__clk_context __clk", self.function_name(id));
        for &parameter in &function.parameters {
            let name = self.variable_name(parameter);
            header += &format!(
                ", {}",
                self.declare(self.tree.variable(parameter).ty, &name)
            );
        }
        self.contraction(id);
        let header = self.declare(result, &(header + ")"));
        let attributes = if function.is_kernel {
            String::new()
        } else {
            self.attributes(id)
        };
        let slot = if result.is_void() {
            String::new()
        } else {
            format!(
                "{}{};",
                self.declare(result, "__clk_result"),
                self.zero(result)
            )
        };
        self.emit(
            function.token,
            format!("static {attributes}{header} {{ {slot}"),
        );
        self.body(id);
        self.emit(
            function.tokens.end - 1,
            if result.is_void() {
                "}"
            } else {
                "return __clk_result; }"
            },
        );
    }

    pub(super) fn kernel(&mut self, id: FunctionId) {
        let function = self.tree.function(id);
        let (mut own, mut hidden, mut pointers) = (String::new(), String::new(), String::new());
        for (index, &parameter) in function.parameters.iter().enumerate() {
            let (ty, name) = (
                self.tree.variable(parameter).ty,
                self.variable_name(parameter),
            );
            if self.tree.is_overaligned_argument(ty) {
                let (size, variable) = (
                    self.tree.types.stride(ty),
                    self.declare_plain(ty.value(), &name),
                );
                self.helpers +=
                    &format!("typedef struct {{ uchar bytes[{size}]; }} __clk_bytes{index};\n");
                own += &format!("__clk_bytes{index} __clk_value{index}, ");
                pointers += &format!(" {variable}; for (int i = 0; i < {size}; i++)");
                pointers +=
                    &format!(" ((private uchar*)&{name})[i] = __clk_value{index}.bytes[i];");
                continue;
            }
            let Some(target) = self.tree.types.pointee(ty) else {
                own += &format!("{}, ", self.declare_plain(ty, &name));
                continue;
            };
            let (space, object) = (self.space(target.space), self.object(parameter, target));
            let restrict = if ty.flags & crate::base::types::RESTRICT != 0 {
                "restrict "
            } else {
                ""
            };
            own += &format!(
                "{}, ",
                self.declare_pointer(target, &format!("{restrict}__clk_base{index}"))
            );
            hidden += &format!("ulong __clk_offset{index}, ulong __clk_size{index}, ");
            pointers += &format!(
                " __clk_{space} {name} = __clk_make_{space}(({space} char*)__clk_base{index} + __clk_offset{index}, __clk_size{index}, {object});"
            );
        }
        let group = function
            .required_group_size
            .map_or(String::new(), |[x, y, z]| {
                format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) ")
            });
        self.contraction(id);
        let header = self.pieces.len();
        self.emit(
            function.token,
            format!(
                "kernel {group}{}void {}({own}{hidden}global uint* __clk_log, uint __clk_launch) {{",
                self.attributes(id),
                self.program.driver_name(id)
            ),
        );
        // These must stand in the outermost block.
        for variable in function
            .variables
            .clone()
            .filter(|&id| self.is_outermost(id))
            .collect::<Vec<_>>()
        {
            let definition = self.definition(variable, self.tree.variable(variable).init);
            self.emit(self.tree.variable(variable).token, definition);
        }
        self.body(id);
        self.emit(
            function.tokens.end - 1,
            "__clk_end: __clk_report(__clk, __clk_launch); }",
        );
        let context = self.context();
        self.pieces[header].1 += &format!(" {context}{pointers}");
    }

    pub(super) fn is_outermost(&self, id: VarId) -> bool {
        let variable = self.tree.variable(id);
        variable.storage == Storage::Automatic && variable.ty.space != Space::Private
    }

    fn body(&mut self, id: FunctionId) {
        let function = self.tree.function(id);
        self.function = id;
        self.hoists = function.has_goto
            || function
                .stmts
                .clone()
                .any(|id| matches!(self.tree.stmt(id).kind, StmtKind::Switch(..)));
        for variable in function
            .variables
            .clone()
            .filter(|&id| self.is_hoisted(id))
            .collect::<Vec<_>>()
        {
            let definition = self.definition(variable, None);
            self.emit(function.token, definition);
        }
        // A compound literal has no address space, so each is copied to a private variable.
        for expr in function.exprs.clone().map(|id| self.tree.expr(id)) {
            if let ExprKind::Temporary(variable) = expr.kind {
                let field = self.declare(expr.ty.value(), "value");
                self.helpers += &format!("typedef struct {{ {field}; }} __clk_holder{variable};\n");
                self.emit(
                    function.token,
                    format!("__clk_holder{variable} __clk_literal{variable};"),
                );
            }
        }
        function
            .body
            .into_iter()
            .for_each(|body| self.statement(body));
    }
}
