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
}

/// One call's view of the others.
#[derive(Default)]
pub struct Neighbours {
    /// Its file, and its position among that file's calls.
    call: Option<(PathBuf, usize)>,
    /// The names that it could not have, each with the line of the call that has it.
    taken: Vec<(String, usize)>,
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
            self.taken.push((name.to_owned(), line));
        }
        owner == *call
    }

    /// The error for the names that were taken, if any. `structs` are those among them that
    /// `types(..)` can share, by their names in OpenCL C and in Rust.
    pub fn clash(&self, structs: &[(String, String)]) -> Option<String> {
        let (_, line) = self.taken.first()?;
        let names: Vec<&str> = self.taken.iter().map(|(name, _)| name.as_str()).collect();
        let verb = if names.len() == 1 { "is" } else { "are" };
        let mut message = format!(
            "`{}` {verb} also defined by the `cl_kernel!` at line {line}, in the same module",
            names.join("`, `")
        );
        if !structs.is_empty() {
            let pairs = structs.iter().map(|(c, rust)| format!("{c} = {rust}"));
            message += &format!(
                "\nhelp: to share a struct, add `#![cl(types({}))]` to this call",
                pairs.collect::<Vec<_>>().join(", ")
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
