//! `#include`.

use super::{OpenFile, Preprocessor, shipped};
use crate::base::limits;
use crate::base::text::source::Source;
use crate::base::text::symbol::sym;
use crate::base::text::token::{Token, TokenKind};
use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Component, Path};
use std::rc::Rc;

#[derive(Default)]
pub struct Includes {
    /// Each path's entry in the output's included files, or `None` if there is no such file.
    read: HashMap<String, Option<usize>>,
    /// The file index and the tokens of each entry that was included.
    loaded: HashMap<usize, (usize, Rc<[Token]>)>,
    /// The tidied paths of the files with `#pragma once`.
    once: HashSet<String>,
    followed: usize,
    tokens_read: usize,
}

/// The path without `.` and `..` steps, so that two routes to one file compare equal.
fn tidy(path: &str) -> String {
    let mut steps: Vec<&str> = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "." => {}
            ".." if steps.last().is_some_and(|last| !matches!(*last, ".." | "")) => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

fn join(directory: &str, header: &str) -> String {
    if directory.is_empty() || directory == "." || Path::new(header).is_absolute() {
        header.to_owned()
    } else {
        format!("{}/{header}", directory.trim_end_matches(['/', '\\']))
    }
}

/// Whether the path leads only downwards from the directory that it is joined to.
fn stays_inside(header: &str) -> bool {
    let mut steps = Path::new(header).components();
    steps.all(|step| matches!(step, Component::Normal(_) | Component::CurDir))
}

impl Preprocessor<'_> {
    /// The name in `"name"` or `<name>`, and the tokens after it.
    pub(super) fn header_name<'t>(&self, line: &'t [Token]) -> Option<(String, &'t [Token])> {
        let first = *line.first()?;
        if first.kind == TokenKind::String {
            return Some((self.name(first).trim_matches('"').to_owned(), &line[1..]));
        }
        let close = line
            .iter()
            .position(|token| token.symbol == sym::GT)
            .filter(|_| first.symbol == sym::LT)?;
        Some((self.spell(&line[1..close]), &line[close + 1..]))
    }

    fn current_path(&self) -> String {
        self.text.sources.files[self.file.index].source.name.clone()
    }

    fn is_confined(&self, includer: &str) -> bool {
        let mut confined = self.options.confined_sources.iter();
        confined.any(|name| name == includer)
    }

    fn candidates(&self, includer: &str, header: &str) -> Vec<String> {
        let header = header.replace('\\', "/");
        let given = self.options.include_dirs.iter().map(String::as_str);
        if self.is_confined(includer) {
            let usable = given.filter(|_| stays_inside(&header));
            return usable.map(|directory| join(directory, &header)).collect();
        }
        let beside = includer
            .rfind(['/', '\\'])
            .map_or("", |slash| &includer[..=slash]);
        let directories = [beside].into_iter().chain(given).chain([""]);
        let mut paths: Vec<String> = Vec::new();
        for path in directories.map(|directory| join(directory, &header)) {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }

    /// The header's entry in the included files, if it exists.
    fn find(&mut self, includer: &str, header: &str) -> Result<Option<usize>, String> {
        for path in self.candidates(includer, header) {
            if !self.includes.read.contains_key(&path) {
                let entry = match self.files.read(&path) {
                    Ok(text) => {
                        self.output.included.push((path.clone(), text));
                        Some(self.output.included.len() - 1)
                    }
                    Err(error)
                        if matches!(
                            error.kind(),
                            ErrorKind::NotFound
                                | ErrorKind::IsADirectory
                                | ErrorKind::NotADirectory
                        ) =>
                    {
                        None
                    }
                    Err(error) => return Err(format!("cannot read `{path}`: {error}")),
                };
                self.includes.read.insert(path.clone(), entry);
            }
            if let Some(entry) = self.includes.read[&path] {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    pub(super) fn header_exists(&mut self, header: &str) -> bool {
        matches!(self.find(&self.current_path(), header), Ok(Some(_)))
            || shipped::find(header).is_some()
    }

    pub(super) fn include_only_once(&mut self) {
        self.includes.once.insert(tidy(&self.current_path()));
    }

    pub(super) fn include(&mut self, directive: Token, line: &[Token]) {
        let expanded = if self.header_name(line).is_some() {
            line.to_vec()
        } else {
            self.expand_all(line)
        };
        let Some((header, rest)) = self.header_name(&expanded) else {
            return self.fatal(
                line.first().copied().unwrap_or(directive),
                "expected `\"file\"` or `<file>` after `#include`",
            );
        };
        self.ignore_rest(directive, rest);
        let (place, includer) = (line[0], self.current_path());
        let span = self.text.span(place, line[line.len() - 1]);
        let entry = match (self.find(&includer, &header), shipped::find(&header)) {
            (Ok(Some(entry)), _) => entry,
            (Ok(None), Some(shipped)) => return self.request_shipped(shipped, span),
            (Ok(None), None) => return self.missing_header(place, &includer, &header),
            (Err(message), _) => return self.fatal(place, message),
        };
        if self
            .includes
            .once
            .contains(&tidy(&self.output.included[entry].0))
        {
            return;
        }
        if !self.includes.loaded.contains_key(&entry) {
            let (path, text) = self.output.included[entry].clone();
            let loaded = self.load(Source::new(path, text), None, Some(span));
            self.includes.loaded.insert(entry, loaded);
        }
        let (index, tokens) = self.includes.loaded[&entry].clone();
        self.includes.followed += 1;
        self.includes.tokens_read += tokens.len();
        if self.outer_files.len() >= limits::INCLUDE_DEPTH {
            let message = format!(
                "includes are nested deeper than the limit of {}",
                limits::INCLUDE_DEPTH
            );
            self.error(place, message)
                .help("a file that includes itself needs `#pragma once` or an include guard");
            self.report.stopped = true;
        } else if self.includes.followed > limits::INCLUDES
            || self.includes.tokens_read > 4 * limits::TOKENS
        {
            self.fatal(
                place,
                format!(
                    "more is included than the limit of {} files or {} tokens",
                    limits::INCLUDES,
                    4 * limits::TOKENS
                ),
            );
        }
        let inner = OpenFile {
            index,
            tokens,
            next: 0,
            outer_conditions: self.conditions.len(),
        };
        self.outer_files
            .push(std::mem::replace(&mut self.file, inner));
    }

    fn missing_header(&mut self, place: Token, includer: &str, header: &str) {
        let tried = self.candidates(includer, header).join("`, `");
        let is_c_library = [
            "math.h",
            "stdio.h",
            "stdlib.h",
            "stdint.h",
            "stdbool.h",
            "stddef.h",
            "string.h",
            "float.h",
            "limits.h",
        ]
        .contains(&header);
        let paths: Vec<&str> = shipped::HEADERS.iter().map(|one| one.path).collect();
        let own = format!(
            "cl-kernel's own headers are `<{}>`",
            paths.join(">` and `<")
        );
        let help = if is_c_library {
            "OpenCL C has no C library headers; its functions and constants need no `#include`"
        } else if header.starts_with("cl_kernel/") || header.starts_with("cl-kernel/") {
            &own
        } else if self.is_confined(includer) {
            "text from a string includes only files inside the directories given to \
             `Program::builder().include(dir)`, by relative paths without `..`"
        } else {
            "add its directory with `include = \"dir\"`, or `-I dir` on the command line"
        };
        let error = self.error(place, format!("cannot find the included file `{header}`"));
        error.help(help);
        if !tried.is_empty() {
            error.note(format!("looked for `{tried}`"), None);
        }
        self.report.stopped = true;
    }

    /// Reads the file that an inactive `#include` names, and those that it names in turn.
    pub(super) fn read_inactive_include(&mut self, line: &[Token]) {
        let mut pending: Vec<_> = self
            .header_name(line)
            .map(|(header, _)| (self.current_path(), header))
            .into_iter()
            .collect();
        while let Some((includer, header)) = pending.pop() {
            let known = self.output.included.len();
            if known < limits::INCLUDE_DEPTH * 10
                && self.find(&includer, &header) == Ok(Some(known))
            {
                let (path, text) = &self.output.included[known];
                let named = text.lines().filter_map(|line| {
                    let rest = line
                        .trim_start()
                        .strip_prefix('#')?
                        .trim_start()
                        .strip_prefix("include")?;
                    rest.split(['"', '<', '>']).nth(1)
                });
                pending.extend(named.map(|header| (tidy(path), header.to_owned())));
            }
        }
    }
}
