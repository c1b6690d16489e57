//! A rewritten kernel as OpenCL C.
//!
//! Everything gets a numbered name, and each function declares all its variables first, so nothing
//! depends on the scopes or typedefs of the source, and a jump passes no declaration.

mod expression;
mod function;
mod ptx;
mod shadow;
mod statement;
mod support;
mod types;

use super::writer::{DriverText, Writer};
use crate::base::handle::{Handle, Table};
use crate::base::types::{Space, Types};
use crate::front::syntax::Syntax;
use crate::ir::{Content, Function, Global, Module, Sampler, StatementKind};
use crate::rewrite::sanitize::Sanitized;
use crate::rewrite::{Draft, FaultLog};
use std::collections::BTreeSet;

/// The parts of the text that its functions call for.
struct Emitter<'a> {
    syntax: &'a Syntax,
    module: &'a Module,
    types: &'a Types,
    names: types::Names<'a>,
    support: support::Functions,
    globals: BTreeSet<Handle<Global>>,
    samplers: BTreeSet<Sampler>,
    /// The function whose code is being written.
    function: &'a Function,
    code: Writer<'a>,
    open: Vec<statement::Open>,
    labels: usize,
    depth: usize,
    is_for_nvidia: bool,
    has_generic_string: bool,
    sanitized: Option<&'a Sanitized>,
}

/// A program of the kernel and what it calls. Its pointers have been widened.
pub fn kernel(draft: &Draft, name: &str, is_for_nvidia: bool) -> DriverText {
    let Draft { module, types, .. } = draft;
    let syntax = draft.assessment.syntax;
    let kernel = draft.kernel;
    let mut emitter = Emitter {
        syntax,
        module,
        types,
        names: types::Names::new(types, &syntax.options),
        support: support::Functions::default(),
        globals: BTreeSet::new(),
        samplers: BTreeSet::new(),
        function: &module.constants,
        code: Writer::new(syntax),
        open: Vec::new(),
        labels: 0,
        depth: 0,
        is_for_nvidia,
        has_generic_string: false,
        sanitized: draft.sanitized.as_ref(),
    };
    let is_called = called(module, kernel);
    for function in module
        .functions
        .handles()
        .into_iter()
        .filter(|&function| is_called[function])
    {
        emitter.helper(function);
    }
    emitter.kernel(kernel, name);
    emitter.finish()
}

fn called(module: &Module, kernel: Handle<Function>) -> Table<Function, bool> {
    let mut is_called = Table::new(module.functions.len(), false);
    for handle in module.functions.handles().into_iter().rev() {
        let function = &module.functions[handle];
        if handle == kernel || is_called[handle] {
            function.walk(function.body, &mut |statement| {
                if let StatementKind::Call { callee, .. } = statement.kind {
                    is_called[callee] = true;
                }
            });
        }
    }
    is_called
}

/// The name with all but ASCII letters and digits left out.
fn plain_name(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .take(40)
        .collect()
}

impl Emitter<'_> {
    fn finish(mut self) -> DriverText {
        self.function = &self.module.constants;
        let mut globals = String::new();
        let mut defined = BTreeSet::new();
        for global in self.globals.clone() {
            self.define_global(global, &mut defined, &mut globals);
        }
        let work_item = self.work_item_type();

        let mut writer = Writer::new(self.syntax);
        let pragmas = self.syntax.preprocessed.pragmas.iter();
        for pragma in
            pragmas.filter(|pragma| pragma.extension().is_some_and(|(_, is_enabled)| is_enabled))
        {
            writer.pragma(&pragma.text);
        }
        writer.portable_builtins();
        if let Some(sanitized) = self.sanitized {
            writer.lines(&shadow::text(sanitized));
        }
        writer.lines(self.names.definitions());
        writer.lines(&work_item);
        writer.lines(&self.support.text);
        let builtins = self.module.builtins.items();
        if builtins
            .iter()
            .any(|builtin| builtin.name == FaultLog::EXIT)
        {
            writer.lines(&ptx::exit());
        }
        if self.has_generic_string {
            writer.lines(&ptx::generic());
        }
        for sampler in self.samplers {
            writer.lines(&format!(
                "const sampler_t __clk_sampler{} = {};",
                sampler.0,
                sampler_flags(sampler)
            ));
        }
        writer.lines(&globals);
        writer.append(self.code);
        writer.finish()
    }

    fn global_name(&self, global: Handle<Global>) -> String {
        format!(
            "__clk_g{global:?}_{}",
            plain_name(self.syntax.name(self.module.globals[global].name))
        )
    }

    /// The struct of a work-item's private globals, which each helper gets a pointer to.
    fn work_item_type(&mut self) -> String {
        let mut fields = String::new();
        for &handle in &self.globals {
            let ty = self.module.globals[handle].ty;
            if ty.space == Space::Private {
                fields += &format!(
                    "{}; ",
                    self.names.declare(ty.value(), &self.global_name(handle))
                );
            }
        }
        if self.sanitized.is_some() {
            fields += &format!("{} watch; ", shadow::state_type());
        }
        format!("typedef struct {{ {fields}char end; }} __clk_work_item;")
    }

    /// Defines a global after those that its initialiser names.
    fn define_global(
        &mut self,
        handle: Handle<Global>,
        defined: &mut BTreeSet<Handle<Global>>,
        text: &mut String,
    ) {
        let global = &self.module.globals[handle];
        let (Content::Value(value), true) = (&global.content, defined.insert(handle)) else {
            return;
        };
        let outer = std::mem::take(&mut self.globals);
        let value = self.initializer(*value);
        for named in std::mem::replace(&mut self.globals, outer) {
            self.define_global(named, defined, text);
        }
        let declaration = self.names.declare(global.ty, &self.global_name(handle));
        let qualifier = if global.ty.space == Space::Global {
            "const "
        } else {
            ""
        };
        *text += &format!(
            "{qualifier}{declaration}{} = {value};\n",
            types::alignment(global.aligned)
        );
    }
}

/// A sampler that does not clamp is given as one that does, so that a filter at the edge stays inside.
fn sampler_flags(sampler: Sampler) -> String {
    let traits = sampler.traits();
    let normalized = if traits & Sampler::NORMALIZED != 0 {
        "TRUE"
    } else {
        "FALSE"
    };
    let addressing = match sampler.addressing() {
        _ if traits & Sampler::MALFORMED != 0 => "CLAMP_TO_EDGE",
        2 => "CLAMP",
        3 => "REPEAT",
        4 => "MIRRORED_REPEAT",
        _ => "CLAMP_TO_EDGE",
    };
    let filter = if traits & Sampler::LINEAR != 0 {
        "LINEAR"
    } else {
        "NEAREST"
    };
    format!("CLK_NORMALIZED_COORDS_{normalized} | CLK_ADDRESS_{addressing} | CLK_FILTER_{filter}")
}
