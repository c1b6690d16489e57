//! The names that other calls in the same module have defined.
//!
//! rustc reports such a clash with an error for each of the item's implementations, and none names
//! the fix. A macro is told nothing of its surroundings, so the calls of one compilation leave
//! their names here. This only ever replaces rustc's errors: where a call cannot be placed, they
//! stay.

use crate::input::rust_file::{self, CallSite};
use proc_macro::Span;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

static FILES: LazyLock<Mutex<HashMap<PathBuf, File>>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct File {
    /// An editor's process outlives edits, after which nothing here holds.
    text: String,
    calls: Vec<CallSite>,
    /// The call that first defined a name, by its scope and the name.
    owners: HashMap<(usize, String), usize>,
    /// What each call defined when it was last expanded.
    names: HashMap<usize, Vec<String>>,
    /// The trait of a generic parameter, by the call and the parameter's name.
    bounds: HashMap<(usize, String), String>,
}

/// One call's view of the others.
#[derive(Default)]
pub struct Neighbours {
    /// Its file, and its position among that file's calls.
    call: Option<(PathBuf, usize)>,
    taken: Vec<Taken>,
}

/// A name that a call could not have.
struct Taken {
    name: String,
    /// The call that has it, and that call's line.
    owner: usize,
    line: usize,
}

fn files() -> MutexGuard<'static, HashMap<PathBuf, File>> {
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Neighbours {
    /// `first` is the call's first token.
    pub fn of(first: Option<Span>) -> Self {
        Self {
            call: first.and_then(place),
            taken: Vec::new(),
        }
    }

    /// Whether this call can define a type, a trait or a module of that name.
    pub fn claim(&mut self, name: &str) -> bool {
        let mut files = files();
        let Some((path, call)) = &self.call else {
            return true;
        };
        let Some(file) = files.get_mut(path) else {
            return true;
        };
        let Some(site) = file.calls.get(*call) else {
            return true;
        };
        let key = (site.scope, name.to_owned());
        let owner = *file.owners.entry(key).or_insert(*call);
        if owner == *call {
            file.names.entry(owner).or_default().push(name.to_owned());
        } else {
            let (line, _) = *file.calls[owner].start.start();
            let name = name.to_owned();
            self.taken.push(Taken { name, owner, line });
        }
        owner == *call
    }

    /// Notes the trait of one of this call's generic parameters.
    pub fn declare(&self, parameter: &str, bound: &str) {
        if let Some((path, call)) = &self.call
            && let Some(file) = files().get_mut(path)
        {
            let key = (*call, parameter.to_owned());
            file.bounds.insert(key, bound.to_owned());
        }
    }

    /// The trait that a generic parameter has in the call that took `name`.
    pub fn bound_beside(&self, name: &str, parameter: &str) -> Option<String> {
        let (path, _) = self.call.as_ref()?;
        let taken = self.taken.iter().find(|taken| taken.name == name)?;
        let key = (taken.owner, parameter.to_owned());
        files().get(path)?.bounds.get(&key).cloned()
    }

    /// The error for the names that were taken, if any. `options` are those that would share the
    /// structs among them.
    pub fn clash(&self, options: &[String]) -> Option<String> {
        let line = self.taken.first()?.line;
        let names: Vec<&str> = self.taken.iter().map(|taken| &*taken.name).collect();
        let verb = if names.len() == 1 { "is" } else { "are" };
        let mut message = format!(
            "`{}` {verb} also defined by the `cl_kernel!` at line {line}, in the same module",
            names.join("`, `")
        );
        if !options.is_empty() {
            message += &format!(
                "\nhelp: to share a struct, add `#![cl({})]` to this call",
                options.join(", ")
            );
        }
        Some(message + "\nhelp: to have two, rename one or put each call in a `mod` of its own")
    }
}

fn place(first: Span) -> Option<(PathBuf, usize)> {
    let path = first.local_file()?;
    let text = std::fs::read_to_string(&path).ok()?;
    let mut files = files();
    let file = files.entry(path.clone()).or_default();
    if file.text != text {
        *file = File {
            calls: rust_file::calls(&text),
            text,
            ..File::default()
        };
    }
    let position = (first.line(), first.column());
    let call = file
        .calls
        .partition_point(|site| *site.start.end() < position);
    let site = file.calls.get(call)?;
    if !site.start.contains(&position) {
        return None;
    }
    for name in file.names.remove(&call).unwrap_or_default() {
        file.owners.remove(&(site.scope, name));
    }
    Some((path, call))
}
