//! Runs the checker on each instance of a call, and joins what it finds.

use crate::input::Input;
use crate::instances::describe;
use crate::interface::Interface;
use cl_check::{Checked, Diagnostic, Disk, Generics, Lint, Note, NoteKind, Options};
use cl_check::{Location, Severity, Source};
use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Cargo is running other compilers meanwhile, and each check reserves a deep stack.
const MAX_THREADS: usize = 4;

#[derive(Default)]
pub struct Outcome {
    /// One for each instance.
    pub interfaces: Vec<Interface>,
    pub diagnostics: Vec<Diagnostic>,
    /// The paths and texts of the files that any instance includes.
    pub included: Vec<(String, String)>,
}

/// A diagnostic, with the instances that have one of its kind at its place.
struct Finding {
    first: Diagnostic,
    instances: Vec<usize>,
    is_worded_alike: bool,
}

pub fn run(input: &Input, generics: &Generics, disk: &Disk) -> Outcome {
    let options = &input.settings.options;
    if generics.0.is_empty() {
        let checked = cl_check::check(input.sources.clone(), options, disk, Interface::of);
        return Outcome {
            interfaces: vec![checked.output.unwrap_or_default()],
            diagnostics: checked.diagnostics,
            included: checked.included,
        };
    }
    let mut outcome = Outcome::default();
    let mut diagnostics = Vec::new();
    for checked in check_each(&input.sources, options, generics, disk) {
        for file in checked.included {
            if !outcome.included.iter().any(|(path, _)| *path == file.0) {
                outcome.included.push(file);
            }
        }
        outcome.interfaces.push(checked.output.unwrap_or_default());
        diagnostics.push(checked.diagnostics);
    }
    // Where the source has no such struct, the list is at fault and the errors only follow from
    // that.
    if outcome.interfaces.iter().any(|one| one.is_accepted) {
        for (interface, found) in outcome.interfaces.iter().zip(&mut diagnostics) {
            if interface.choices.contains(&None) {
                found.clear();
            }
        }
    }
    for finding in findings(diagnostics) {
        outcome.diagnostics.extend(finding.explained(generics));
    }
    outcome
}

fn check_each(
    sources: &[Source],
    options: &Options,
    generics: &Generics,
    disk: &Disk,
) -> Vec<Checked<Interface>> {
    let results: Vec<OnceLock<_>> = (0..generics.count()).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        loop {
            let instance = next.fetch_add(1, Relaxed);
            let Some(result) = results.get(instance) else {
                return;
            };
            let mut options = options.clone();
            options.defines.extend(generics.defines(instance));
            let describe = |unit| Interface::of_instance(unit, generics, instance);
            result.get_or_init(|| cl_check::check(sources.to_vec(), &options, disk, describe));
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for _ in 1..cores.min(MAX_THREADS).min(results.len()) {
            // Without it, the others do its share.
            _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}

fn findings(diagnostics: Vec<Vec<Diagnostic>>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut by_place = HashMap::new();
    for (instance, found) in diagnostics.into_iter().enumerate() {
        for diagnostic in found {
            let at = &diagnostic.location;
            let place = (
                at.file.clone(),
                at.line,
                at.column,
                diagnostic.lint.map(Lint::name),
            );
            let index = *by_place.entry(place).or_insert(findings.len());
            if let Some(finding) = findings.get_mut(index) {
                finding.instances.push(instance);
                finding.is_worded_alike &= finding.first.message == diagnostic.message;
            } else {
                findings.push(Finding {
                    first: diagnostic,
                    instances: vec![instance],
                    is_worded_alike: true,
                });
            }
        }
    }
    // Those in included files keep their order.
    let offset = |at: &Location| {
        at.in_root
            .as_ref()
            .map(|(source, range)| (*source, range.start))
    };
    findings.sort_by_key(|finding| offset(&finding.first.location));
    findings
}

impl Finding {
    /// With a note on the types that it arose for; `None` for a warning that generic code cannot
    /// avoid.
    fn explained(self, generics: &Generics) -> Option<Diagnostic> {
        let mut diagnostic = self.first;
        let is_everywhere = self.instances.len() == generics.count();
        let is_warning = diagnostic.severity == Severity::Warning;
        match diagnostic.lint {
            // `x < 0` is there for the signed types.
            Some(Lint::ImpossibleComparison) if is_warning && !is_everywhere => return None,
            Some(Lint::MacroRedefined)
                if is_warning && redefines_question(&diagnostic, generics) =>
            {
                return None;
            }
            Some(Lint::DoubleLiteral) => advise_literal(&mut diagnostic, generics),
            _ => {}
        }
        diagnostic
            .notes
            .retain(|note| !is_about_own_macro(note, generics));
        let types = describe(generics, &self.instances);
        let message = if self.is_worded_alike {
            format!("with {types}")
        } else {
            format!(
                "shown with {}; it arises with {types}",
                generics.label(self.instances[0])
            )
        };
        diagnostic.notes.push(Note {
            kind: NoteKind::Note,
            message,
            location: None,
        });
        Some(diagnostic)
    }
}

/// The macro whose definition a note points to, if that is not in the source.
fn option_macro(note: &Note) -> Option<&str> {
    let place = note.location.as_ref().filter(|at| at.file == "<define>")?;
    let head = place.line_text.strip_prefix("#define ")?;
    head.split([' ', '(']).next()
}

/// A source that has a `T_MAX` of its own keeps it.
fn redefines_question(diagnostic: &Diagnostic, generics: &Generics) -> bool {
    let mut earlier = diagnostic.notes.iter().filter_map(option_macro);
    earlier.any(|name| generics.describes(name))
}

/// The user has no such line to look at.
fn is_about_own_macro(note: &Note, generics: &Generics) -> bool {
    let is_parameter = |name| generics.0.iter().any(|one| one.name == name);
    note.message.starts_with("in the expansion")
        && option_macro(note).is_some_and(|name| is_parameter(name) || generics.describes(name))
}

/// A plain suffix would cost the `double` instance its precision.
fn advise_literal(diagnostic: &mut Diagnostic, generics: &Generics) {
    let has_doubles = |types: &[String]| types.iter().any(|ty| ty.starts_with("double"));
    if let Some(parameter) = generics.0.iter().find(|one| has_doubles(&one.types)) {
        let help = format!("write `{}_LITERAL(..)` around it", parameter.name);
        for note in &mut diagnostic.notes {
            if note.kind == NoteKind::Help {
                note.message.clone_from(&help);
            }
        }
    }
}
