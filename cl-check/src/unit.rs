//! A checked program that its holder owns: the crate's interface.

use crate::base::diagnostic::report::Report;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::feature::Feature;
use crate::base::handle::{Handle, Table};
use crate::base::options::{Files, Options};
use crate::base::stack::{deep, try_deep};
use crate::base::text::source::{Location, Source};
use crate::base::types::Scalar;
use crate::emit::{self, DriverText};
use crate::facts::coverage::Assessment;
use crate::facts::dependence::Dependence;
use crate::facts::explain::Access;
use crate::facts::interface::constants::{Constants, KernelConstant};
use crate::facts::interface::digest::Digests;
use crate::facts::interface::docs;
use crate::facts::interface::parameter::{Parameter, type_word, written_parameters};
use crate::facts::interface::shape::{Shape, Shapes};
use crate::facts::interface::usage::{self, Overwrite};
use crate::facts::needs::{self, Needs};
use crate::facts::origins::Origins;
use crate::facts::ranges::{HostTest, Level};
use crate::facts::reach::Reach;
use crate::facts::refusals::{self, Refusal};
use crate::front::syntax::Syntax;
use crate::front::tree::{self, FunctionId};
use crate::ir::{self, Function, Module};
use crate::lints;
use crate::rewrite::sanitize::{Findings, ShadowPlan, Watch};
use crate::rewrite::{self, Faults, Hidden, Request, Style};
use std::sync::OnceLock;

/// A checked program, which may have errors. It can be kept, and shared between threads.
///
/// Its methods run on a deep stack, and start a thread for one unless they are inside [`Unit::inspect`].
pub struct Unit {
    syntax: Syntax,
    /// Empty if the program has errors.
    module: Module,
    /// For each function of the tree.
    handles: Vec<Handle<Function>>,
    is_accepted: bool,
    needs: OnceLock<Table<Function, Needs>>,
    shapes: Shapes,
    constants: Constants,
}

/// The outcome of [`check`].
pub struct Checked<T> {
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The paths and texts of the included files.
    pub included: Vec<(String, String)>,
    /// What the caller made of the program; `None` only if the checker itself failed.
    pub output: Option<T>,
}

impl<T> Checked<T> {
    /// Whether there is no error.
    pub fn accepted(&self) -> bool {
        self.diagnostics
            .iter()
            .all(|diagnostic| diagnostic.severity != Severity::Error)
    }
}

/// Checks `sources` as one program, and gives it to `then`, even when it has errors. `then` runs on a
/// deep stack, and may return the unit itself.
pub fn check<T: Send>(
    sources: Vec<Source>,
    options: &Options,
    files: &dyn Files,
    then: impl FnOnce(Unit) -> T + Send,
) -> Checked<T> {
    let file = sources
        .first()
        .map_or(String::new(), |source| source.name.clone());
    let outcome = try_deep(|| {
        let mut report = Report::new(options);
        let mut unit = Unit::new(
            Syntax::read(sources, options, files, &mut report),
            &mut report,
        );
        let included = std::mem::take(&mut unit.syntax.preprocessed.included);
        Checked {
            output: Some(then(unit)),
            diagnostics: report.finish(),
            included,
        }
    });
    outcome.unwrap_or_else(|message| {
        let location = Location {
            file,
            line: 1,
            column: 1,
            width: 1,
            ..Location::default()
        };
        let failure = Diagnostic {
            severity: Severity::Error,
            lint: None,
            message,
            location,
            notes: Vec::new(),
        };
        Checked {
            diagnostics: vec![failure],
            included: Vec::new(),
            output: None,
        }
    })
}

impl Unit {
    fn new(syntax: Syntax, report: &mut Report) -> Self {
        let (module, handles) = if report.errors == 0 {
            ir::lower(&syntax)
        } else {
            Default::default()
        };
        if report.errors == 0 && !syntax.options.skip_lints {
            lints::run(&syntax, &module, report);
        }
        Self {
            syntax,
            module,
            handles,
            is_accepted: report.errors == 0,
            needs: OnceLock::new(),
            shapes: Shapes::default(),
            constants: Constants::default(),
        }
    }

    /// Runs `work` on one deep stack. A failure of the checker comes back as a message.
    pub fn inspect<T: Send>(&self, work: impl FnOnce(&Self) -> T + Send) -> Result<T, String> {
        try_deep(|| work(self))
    }

    /// Whether it has no error. Only then can it be analysed, or given to a driver.
    pub fn accepted(&self) -> bool {
        self.is_accepted
    }

    /// The names among the options' overrides that the source never mentions.
    pub fn unused_overrides(&self) -> &[String] {
        &self.syntax.preprocessed.unused_overrides
    }

    /// The kernels, in the order of their first declarations.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel<'_>> {
        let functions = (0..).zip(&self.syntax.tree.functions);
        functions
            .filter(|(_, function)| function.is_kernel && !function.tokens.is_empty())
            .map(|(id, _)| Kernel { unit: self, id })
    }

    /// For each kernel, a number that other macros change only if they change that kernel.
    pub fn digests(&self) -> Vec<u64> {
        deep(|| {
            let mut digests = Digests::new(&self.syntax);
            self.kernels().map(|one| digests.kernel(one.id)).collect()
        })
    }

    /// The struct or union that a typedef's name, or `struct TAG`, stands for.
    pub fn record(&self, name: &str) -> Option<Shape> {
        deep(|| self.shapes.named(&self.syntax, name))
    }

    /// The functions that have a body but are not kernels, by name and place.
    pub fn helpers(&self) -> impl Iterator<Item = (&str, Location)> {
        let helpers = self
            .syntax
            .tree
            .functions
            .iter()
            .filter(|function| !function.is_kernel && function.body.is_some());
        helpers.map(|function| {
            (
                self.syntax.name(function.name),
                self.syntax.locate(function.token),
            )
        })
    }

    /// The whole program as written. Functions that need a feature which the device lacks are left
    /// out, so that the other kernels still build. So are the shipped headers' unused overloads.
    pub fn driver_text(&self) -> DriverText {
        let lacks = |&(feature, _): &(Feature, _)| {
            self.syntax
                .options
                .device
                .as_ref()
                .is_some_and(|device| !device.offers(feature))
        };
        let is_unused = self.syntax.unused_shipped_functions();
        emit::written::program(&self.syntax, &|id| {
            !is_unused[id as usize] && !self.needs(id).features.iter().any(lacks)
        })
    }

    /// The IR, for people to read.
    pub fn dump(&self) -> String {
        deep(|| {
            ir::dump(
                &self.module,
                &self.syntax.tree.types,
                &self.syntax.text.names,
            )
        })
    }

    /// The first rule of the IR that the lowering broke, if any.
    pub fn validate(&self) -> Result<(), String> {
        deep(|| ir::validate(&self.module, &self.syntax.tree.types))
    }

    fn needs(&self, id: FunctionId) -> &Needs {
        &self
            .needs
            .get_or_init(|| needs::analyze(&self.syntax, &self.module))[self.handles[id as usize]]
    }
}

/// A kernel that the program defines.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    unit: &'a Unit,
    id: FunctionId,
}

/// What a kernel asks of the device and of the launch.
#[derive(Clone, Debug)]
pub struct Requirements {
    /// Optional features, each with the `file:line` of its first use.
    pub features: Vec<(Feature, String)>,
    /// The bytes of its `local` variables.
    pub local_bytes: u64,
    /// The bytes of one work-item's private variables.
    pub private_bytes: u64,
    /// Whether it can tell how the grid is divided into groups or launches.
    pub sees_groups: bool,
    /// Whether it uses a variable that keeps its value between launches.
    pub has_program_state: bool,
    /// Its `reqd_work_group_size`.
    pub group_size: Option<[u64; 3]>,
}

/// Why a kernel has no safe launch.
#[derive(Clone, Debug)]
pub struct Unsafety {
    /// The code at fault.
    pub location: Location,
    /// What it does.
    pub reason: String,
}

/// A program of one kernel, which takes more arguments than the kernel's own.
#[derive(Clone, Debug)]
pub struct KernelText {
    /// The text for the driver.
    pub text: DriverText,
    /// What it takes after its own parameters, in that order.
    pub hidden: Vec<Hidden>,
    /// The bytes of local memory that it adds.
    pub local_bytes: u64,
    /// What its faults mean, if it can have any.
    pub faults: Option<Faults>,
    /// What the sanitizer's findings mean, if it is sanitized.
    pub findings: Option<Findings>,
}

impl<'a> Kernel<'a> {
    fn source(self) -> &'a tree::Function {
        self.unit.syntax.tree.function(self.id)
    }

    fn handle(self) -> Handle<Function> {
        self.unit.handles[self.id as usize]
    }

    /// Its name in the source.
    pub fn name(self) -> &'a str {
        self.unit.syntax.name(self.source().name)
    }

    /// Its name in the texts for a driver.
    pub fn driver_name(self) -> String {
        emit::written::driver_name(&self.unit.syntax, self.source())
    }

    /// Where its name stands in its definition.
    pub fn location(self) -> Location {
        self.unit.syntax.locate(self.source().token)
    }

    /// Its doc comment.
    pub fn docs(self) -> String {
        docs::of_function(&self.unit.syntax, self.source())
    }

    /// The constants that it, its helpers and its parameters' types use, by name.
    pub fn constants(self) -> Vec<KernelConstant> {
        self.unit.constants.of(&self.unit.syntax, self.id)
    }

    /// Its parameters.
    pub fn parameters(self) -> Vec<Parameter> {
        let Unit {
            syntax,
            module,
            shapes,
            is_accepted,
            ..
        } = self.unit;
        deep(|| {
            // With errors the kernel is never launched, and `&mut` coerces to `&`: this fits every call.
            let written = if *is_accepted {
                written_parameters(module, &syntax.tree.types, self.handle())
            } else {
                Vec::new()
            };
            let parameter = |(position, &id)| {
                Parameter::new(
                    syntax,
                    shapes,
                    syntax.tree.variable(id),
                    written.contains(&position),
                )
            };
            self.source()
                .parameters
                .iter()
                .enumerate()
                .map(parameter)
                .collect()
        })
    }

    /// The typedef, macro or keyword that each parameter's type is written with.
    pub fn type_words(self) -> impl Iterator<Item = &'a str> {
        let syntax = &self.unit.syntax;
        let parameters = self.source().parameters.iter();
        parameters.map(|&id| type_word(syntax, syntax.tree.variable(id)))
    }

    /// What it asks of the device and of the launch.
    pub fn requirements(self) -> Requirements {
        let needs = self.unit.needs(self.id);
        Requirements {
            features: needs
                .features
                .iter()
                .map(|&(feature, token)| (feature, self.unit.syntax.file_and_line(token)))
                .collect(),
            local_bytes: needs.local_bytes,
            private_bytes: needs.private_bytes,
            sees_groups: needs.sees_groups,
            has_program_state: needs.has_program_state,
            group_size: self.source().required_group_size,
        }
    }

    /// Says when a launch overwrites all of a buffer without reading it.
    pub fn overwrite(self, parameter: usize) -> Option<Overwrite> {
        let Unit { syntax, module, .. } = self.unit;
        deep(|| usage::overwrite(syntax, module, &module.functions[self.handle()], parameter))
    }

    /// The types as which it reads or writes the pixels of an image parameter: `float`, `int` or `uint`.
    pub fn pixel_types(self, parameter: usize) -> Vec<Scalar> {
        usage::pixel_types(
            &self.unit.module,
            &self.unit.syntax.tree.types,
            self.handle(),
            parameter,
        )
    }

    /// What its work depends on.
    pub fn dependence(self) -> Dependence {
        let Unit { syntax, module, .. } = self.unit;
        deep(|| {
            let reach = Reach::of_kernel(module, &syntax.tree.types, self.handle());
            let origins = Origins::new(&reach, reach.member(self.handle()));
            Dependence::new(syntax, &reach, &origins)
        })
    }

    /// The kernel as written, for slices that do not start at their buffers' starts.
    pub fn with_offsets(self) -> KernelText {
        let (text, hidden) = emit::written::with_offsets(&self.unit.syntax, self.id);
        KernelText {
            text,
            hidden,
            local_bytes: 0,
            faults: None,
            findings: None,
        }
    }

    /// Analyses its accesses, or says why it cannot be made safe.
    pub fn bounds(self) -> Result<Bounds<'a>, Unsafety> {
        let Unit { syntax, module, .. } = self.unit;
        match deep(|| Assessment::new(syntax, module, self.handle())) {
            Ok(assessment) => Ok(Bounds {
                kernel: self,
                assessment,
            }),
            Err(refusal) => Err(self.unsafety(refusal)),
        }
    }

    /// Whether [`Self::bounds`] would succeed, which takes far less time to learn.
    pub fn screen(self) -> Result<(), Unsafety> {
        let Unit { syntax, module, .. } = self.unit;
        let verdict = deep(|| {
            let reach = Reach::of_kernel(module, &syntax.tree.types, self.handle());
            let origins = Origins::new(&reach, reach.member(self.handle()));
            refusals::screen(syntax, &reach, &origins)
        });
        verdict.map_err(|refusal| self.unsafety(refusal))
    }

    fn unsafety(self, refusal: Refusal) -> Unsafety {
        Unsafety {
            location: self.unit.syntax.locate(refusal.token),
            reason: refusal.reason,
        }
    }

    /// The report that `--explain-bounds` prints.
    pub fn explain_bounds(self) -> String {
        let name = self.name();
        let bounds = match self.bounds() {
            Ok(bounds) => bounds,
            Err(Unsafety { location, reason }) => {
                return format!(
                    "kernel {name}: no safe launch\n  {}:{}: {reason}\n",
                    location.file, location.line
                );
            }
        };
        let mut text = format!("kernel {name}: {}\n", bounds.summary());
        for Access {
            text: access,
            place,
            writes,
            coverage,
        } in bounds.accesses()
        {
            let verb = if writes { "write" } else { "read " };
            text += &format!("  {place}: {:11} {verb} {access}\n", coverage.name());
        }
        for (place, reason) in bounds.assessment.rewrites() {
            text += &format!("  {place}: rewritten   {reason}\n");
        }
        text
    }
}

/// How a kernel's safe launch is kept safe.
pub struct Bounds<'a> {
    kernel: Kernel<'a>,
    assessment: Assessment<'a>,
}

impl Bounds<'_> {
    /// One line on the whole kernel.
    pub fn summary(&self) -> String {
        self.assessment.summary()
    }

    /// The accesses, in the order of the source.
    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        self.assessment.accesses()
    }

    /// What, besides guards, a rewritten copy is needed for: a `file:line` and a reason each.
    pub fn rewrites(&self) -> Vec<(String, String)> {
        self.assessment.rewrites()
    }

    /// The test that says which copy a launch needs.
    pub fn host_test(&self) -> HostTest {
        self.assessment.host_test()
    }

    /// Whether a launch that passes the host test needs no copy.
    pub fn runs_as_written(&self) -> bool {
        self.assessment.runs_as_written()
    }

    /// Whether the copy for a launch that passes the host test has a guard or a vote.
    pub fn has_guards(&self) -> bool {
        self.assessment.has_guards(Level::Untested)
    }

    /// Whether a branch skips a barrier and goes on. PoCL gets that right only in lockstep.
    pub fn bypasses_a_barrier(&self) -> bool {
        self.assessment.forks.has_bypass
    }

    /// Whether it may pass a local variable to a static function. PoCL 3.1 gets that right only in a copy.
    pub fn passes_local_to_static(&self) -> bool {
        let Unit {
            syntax,
            module,
            handles,
            ..
        } = self.kernel.unit;
        let is_reached = |handle| {
            self.assessment
                .reach
                .members
                .items()
                .iter()
                .any(|member| member.function == handle)
        };
        let takes_it = |(function, &handle): (&tree::Function, &Handle<Function>)| {
            (function.is_static || function.is_only_inline)
                && module.functions[handle].takes_local_pointer(&syntax.tree.types)
                && is_reached(handle)
        };
        self.kernel.requirements().local_bytes > 0
            && syntax.tree.functions.iter().zip(handles).any(takes_it)
    }

    /// A rewritten copy, or why the kernel is beyond a limit of the rewriting.
    pub fn copy(&self, request: Request) -> Result<KernelText, String> {
        self.rewritten(request, None)
    }

    /// What lays out the shadow memory of its sanitized launches.
    pub fn shadow_plan(&self) -> ShadowPlan {
        let sees_groups = self.kernel.requirements().sees_groups;
        deep(|| ShadowPlan::new(&self.assessment, sees_groups))
    }

    /// A copy that also finds races and unset values.
    pub fn sanitized_copy(&self, request: Request, watch: &Watch) -> Result<KernelText, String> {
        self.rewritten(request, Some(watch))
    }

    fn rewritten(&self, request: Request, watch: Option<&Watch>) -> Result<KernelText, String> {
        deep(|| {
            let draft = rewrite::rewrite(&self.assessment, request, watch)?;
            let is_for_nvidia = request.style == Style::Exit;
            Ok(KernelText {
                text: emit::copy::kernel(&draft, &self.kernel.driver_name(), is_for_nvidia),
                hidden: draft.hidden.iter().map(|&(hidden, _)| hidden).collect(),
                local_bytes: draft.local_bytes,
                faults: draft.state.map(|_| draft.faults),
                findings: draft.sanitized.map(|sanitized| sanitized.findings),
            })
        })
    }
}
