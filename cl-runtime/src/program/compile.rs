//! Turns a text into a program object, from the binary cache or through the driver's compiler.

use super::cache::Entry;
use crate::driver::ProgramObject;
use crate::target::Target;
use crate::target::statistics::count_build_step;
use crate::{Error, Result, exit, lock};
use cl_check::DriverText;
use std::ffi::{CStr, CString};
use std::sync::Mutex;
use std::time::Instant;

const INVALID_BUILD_OPTIONS: i32 = -43;

pub struct Built {
    pub program: ProgramObject,
    /// Where its binary belongs, if the cache lacks it.
    unsaved: Mutex<Option<Entry>>,
}

impl Built {
    /// Stores its binary in the cache, unless it is there.
    pub fn save(&self) {
        let Some(entry) = lock(&self.unsaved).take() else {
            return;
        };
        if let Ok(Some(binary)) = exit::compiling(|| self.program.binary()) {
            entry.store(&binary);
        }
    }
}

pub fn compile(target: &Target, text: &DriverText, options: &str) -> Result<Built> {
    let info = &target.info;
    let started = Instant::now();
    let flags = CString::new(options)
        .map_err(|_| Error::InvalidArgument("the build options hold a NUL character".to_owned()))?;
    let entry = Entry::locate(&[&info.name, &info.driver, options, &text.text]);
    if let Some(entry) = &entry
        && let Some(program) = exit::compiling(|| from_cache(target, entry, &flags))
    {
        count_build_step(&target.statistics.loaded);
        event!(
            debug,
            "loaded a program for {} from the cache in {:.1?}",
            info.name,
            started.elapsed()
        );
        let unsaved = Mutex::new(None);
        return Ok(Built { program, unsaved });
    }

    let built = Built {
        program: exit::compiling(|| from_source(target, text, &flags))?,
        unsaved: Mutex::new(entry),
    };
    count_build_step(&target.statistics.compiled);
    event!(
        info,
        "built a program for {} in {:.1?}",
        info.name,
        started.elapsed()
    );
    // To give a binary, PoCL compiles every kernel, launched or not. It has a cache of its own.
    if !info.is_pocl {
        built.save();
    }
    Ok(built)
}

fn from_cache(target: &Target, entry: &Entry, options: &CStr) -> Option<ProgramObject> {
    let binary = entry.load()?;
    // SAFETY: the entry's key and checksum show it to be what this driver gave for this device.
    let mut program = unsafe { target.context.program_from(target.info.id, &binary) }.ok()?;
    program.build(target.info.id, options).ok()?;
    Some(program)
}

fn from_source(target: &Target, text: &DriverText, options: &CStr) -> Result<ProgramObject> {
    let mut program = target.context.program(&text.text)?;
    let error = match program.build(target.info.id, options) {
        Ok(()) => return Ok(program),
        Err(error @ Error::OutOfMemory(_)) => return Err(error),
        Err(error) => error,
    };
    let log = program.log(target.info.id).unwrap_or_default();
    let mut lines: Vec<String> = log.lines().map(|line| map_line(line, text)).collect();
    let is_about_options =
        matches!(error, Error::Driver { code, .. } if code == INVALID_BUILD_OPTIONS);
    if lines.is_empty() || is_about_options {
        let options = options.to_string_lossy();
        lines.push(format!("{error}; the options were `{options}`"));
    }
    Err(Error::Build {
        device: target.info.name.clone(),
        log: lines.join("\n"),
    })
}

/// Replaces the driver's `file:line:column:` by the user's file and line. Some drivers ignore `#line`.
fn map_line(line: &str, text: &DriverText) -> String {
    let words = line.split(' ').map(|word| {
        let mut parts = word.strip_suffix(':')?.rsplitn(3, ':');
        let (_column, number, file) = (
            parts.next()?.parse::<u32>().ok()?,
            parts.next()?.parse().ok()?,
            parts.next()?,
        );
        text.origin(number)
            .filter(|_| !file.ends_with(".h"))
            .map(|(file, line)| format!("{file}:{line}:"))
    });
    words
        .zip(line.split(' '))
        .map(|(mapped, word)| mapped.unwrap_or_else(|| word.to_owned()))
        .collect::<Vec<_>>()
        .join(" ")
}
