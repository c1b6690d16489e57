//! Tells whether the programs of an earlier tuning may have changed, without running their
//! candidates.
//!
//! A program's text comes from the executable, from files, or from a string that a live program
//! holds. A change in any of those counts as an edit.

use crate::memory::trial::{Sources, hash};
use crate::program::census;
use cl_check::{Disk, Files};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// No name or path has it.
const SEPARATOR: &str = "\0";

/// It differs after each build.
static EXECUTABLE: LazyLock<u64> = LazyLock::new(|| {
    let metadata = std::env::current_exe().and_then(std::fs::metadata).ok();
    hash(metadata.map(|metadata| (metadata.len(), metadata.modified().ok())))
});

#[derive(Clone)]
pub struct Origins {
    /// A hash of the programs' texts.
    texts: u64,
    /// A hash of all that they could have come from.
    stamp: u64,
    kernel_names: BTreeSet<String>,
    files: BTreeSet<String>,
}

impl Origins {
    pub fn new(sources: Sources) -> Self {
        Self {
            texts: hash(&sources.texts),
            stamp: stamp(&sources.kernel_names, &sources.files),
            kernel_names: sources.kernel_names,
            files: sources.files,
        }
    }

    /// `seen` are the texts that one candidate has just launched. Mostly, those are all.
    pub fn are_unchanged(&self, seen: &BTreeSet<u64>) -> bool {
        hash(seen) == self.texts || stamp(&self.kernel_names, &self.files) == self.stamp
    }

    /// Three lines.
    pub fn to_text(&self) -> String {
        let line = |words: &BTreeSet<String>| Vec::from_iter(words.clone()).join(SEPARATOR);
        format!(
            "{} {}\n{}\n{}\n",
            self.texts,
            self.stamp,
            line(&self.kernel_names),
            line(&self.files)
        )
    }

    pub fn parse(lines: &mut std::str::Lines) -> Option<Self> {
        let words = |line: &str| {
            line.split_terminator(SEPARATOR)
                .map(str::to_owned)
                .collect()
        };
        let (texts, stamp) = lines.next()?.split_once(' ')?;
        Some(Self {
            texts: texts.parse().ok()?,
            stamp: stamp.parse().ok()?,
            kernel_names: words(lines.next()?),
            files: words(lines.next()?),
        })
    }
}

fn stamp(kernel_names: &BTreeSet<String>, files: &BTreeSet<String>) -> u64 {
    let read = |path: &String| hash(Disk::default().read(path).ok());
    let contents: Vec<u64> = files.iter().map(read).collect();
    let programs = census::with_any_of(kernel_names);
    let texts: BTreeSet<u64> = programs.iter().map(hash).collect();
    hash((*EXECUTABLE, contents, texts))
}
