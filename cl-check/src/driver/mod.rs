//! The text that a driver gets: preprocessed, with pragmas on lines of their own.

mod writer;

pub use writer::DriverText;
pub(crate) use writer::Writer;

use crate::Program;
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::front::builtins;
use crate::front::tree::FunctionId;
use crate::interface::{Kernel, ParameterKind};
use std::collections::BTreeMap;

/// Changes to the token stream.
#[derive(Default)]
struct Edits {
    /// Ranges to leave out, by their first token.
    omitted: BTreeMap<TokenId, TokenId>,
    replaced: BTreeMap<TokenId, String>,
}

impl Program<'_> {
    /// The whole program. Functions that need a feature which the device lacks are left out, so
    /// that the other kernels still build.
    pub fn driver_text(&self) -> DriverText {
        let lacks = |feature| {
            self.options
                .device
                .as_ref()
                .is_some_and(|device| !device.offers(feature))
        };
        self.write_tokens(self.edits(&|id| {
            !self.needs()[id as usize]
                .features
                .iter()
                .any(|need| lacks(need.0))
        }))
    }

    /// The name that the driver knows a function by: some drivers refuse or mangle a builtin's.
    pub(crate) fn driver_name(&self, id: FunctionId) -> String {
        let (function, name) = (
            self.tree.function(id),
            self.name(self.tree.function(id).name),
        );
        let clashes = function.body.is_some()
            && !function.is_overloadable
            && builtins::exists(name, crate::base::options::Standard::Cl30);
        if clashes {
            format!("{name}_renamed")
        } else {
            name.to_owned()
        }
    }

    fn edits(&self, keeps: &dyn Fn(FunctionId) -> bool) -> Edits {
        let (tree, mut edits) = (&self.tree, Edits::default());
        let names: Vec<String> = (0..tree.functions.len() as FunctionId)
            .map(|id| self.driver_name(id))
            .collect();
        let mut rename = |id: usize, token| {
            if names[id] != self.name(tree.functions[id].name) {
                edits.replaced.insert(token, names[id].clone());
            }
        };
        for (id, function) in tree.functions.iter().enumerate() {
            function
                .calls
                .iter()
                .for_each(|&(callee, token)| rename(callee as usize, token));
            function.names.iter().for_each(|&token| rename(id, token));
        }
        for (id, function) in tree.functions.iter().enumerate() {
            for tokens in &function.declarations {
                // A declaration that also defines a type must stay.
                let defines_type = (tokens.start..function.token.min(tokens.end))
                    .any(|token| self.token(token).symbol == sym::L_BRACE);
                if !keeps(id as FunctionId) && !defines_type {
                    edits.omitted.insert(tokens.start, tokens.end);
                } else if function.is_only_inline && !function.is_kernel && function.body.is_some()
                {
                    edits.replaced.insert(
                        tokens.start,
                        format!("static {}", self.spelling(tokens.start)),
                    );
                }
            }
        }
        edits
    }

    fn write_tokens(&self, edits: Edits) -> DriverText {
        let (mut writer, mut next) = (Writer::new(self), 0);
        while !self.token(next).is_end() {
            if let Some(&end) = edits.omitted.get(&next) {
                writer.pragmas_before(next);
                writer.skip_pragmas_before(end - 1);
                next = end;
                continue;
            }
            writer.token(
                next,
                edits
                    .replaced
                    .get(&next)
                    .map_or_else(|| self.spelling(next), String::as_str),
            );
            next += 1;
        }
        writer.finish()
    }
}

impl Kernel<'_> {
    /// Its name in the driver's text.
    pub fn driver_name(self) -> String {
        self.program.driver_name(self.id)
    }

    /// A program of this kernel alone, with one more `ulong` parameter for each buffer: the bytes by
    /// which the pointer is moved on entry. Sub-buffers would do only at the device's base alignment.
    pub fn text_with_offsets(self) -> DriverText {
        let (program, function) = (self.program, self.program.tree.function(self.id));
        let reachable: std::collections::BTreeSet<_> =
            program.tree.reachable(self.id).into_iter().collect();
        let mut edits = program.edits(&|id| reachable.contains(&id));
        edits.omitted.extend(
            function
                .declarations
                .iter()
                .filter(|tokens| **tokens != function.tokens)
                .map(|tokens| (tokens.start, tokens.end)),
        );
        let (mut parameters, mut prologue) = (String::new(), String::from("{"));
        for (index, (parameter, &variable)) in self
            .parameters()
            .iter()
            .zip(&function.parameters)
            .enumerate()
        {
            let ParameterKind::Buffer { is_constant, .. } = parameter.kind else {
                continue;
            };
            let (name, base, space) = (
                &parameter.name,
                format!("__clk_base{index}"),
                if is_constant { "constant" } else { "global" },
            );
            parameters += &format!(", ulong __clk_offset{index}");
            if !name.is_empty() {
                edits
                    .replaced
                    .insert(program.tree.variable(variable).token, base.clone());
                prologue += &format!(
                    " __typeof__({base}) {name} = ({space} void*)(({space} char*){base} + __clk_offset{index});"
                );
            }
        }
        edits
            .replaced
            .insert(function.parameter_parens.1, parameters + ")");
        edits.replaced.extend(
            function
                .body
                .map(|body| (program.tree.stmt(body).token, prologue)),
        );
        program.write_tokens(edits)
    }
}
