//! Turns a text into a program object, from the binary cache or through the driver's compiler.

use super::cache::Entry;
use crate::driver::ProgramObject;
use crate::{Device, Error, Result};
use cl_check::DriverText;
use cl3::program::{CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_LOG};
use std::ffi::{CStr, CString};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

const INVALID_BUILD_OPTIONS: i32 = -43;

pub struct Built {
    pub program: ProgramObject,
    /// Where its binary belongs, if the cache lacks it.
    pub unsaved: Option<Entry>,
}

pub fn compile(device: &Device, text: &DriverText, options: &str) -> Result<Built> {
    let (info, statistics, started) = (
        device.info(),
        &device.0.shared.statistics,
        std::time::Instant::now(),
    );
    let flags = CString::new(options)
        .map_err(|_| Error::InvalidArgument("the build options hold a NUL character".to_owned()))?;
    let entry = Entry::locate(&[&info.name, &info.driver, options, &text.text]);
    if let Some(program) = entry
        .as_ref()
        .and_then(Entry::load)
        .and_then(|binary| from_binary(device, &binary, &flags).ok())
    {
        statistics.loaded.fetch_add(1, Relaxed);
        event!(
            debug,
            "loaded a program for {} from the cache in {:.1?}",
            info.name,
            started.elapsed()
        );
        crate::device::drain_at_exit();
        return Ok(Built {
            program,
            unsaved: None,
        });
    }
    // SAFETY: one text, never empty, with its length.
    let program = unsafe {
        create!(clCreateProgramWithSource(
            device.0.shared.context.raw(),
            1,
            &text.text.as_ptr().cast(),
            &text.text.len()
        ))
        .map(|raw| ProgramObject::own(raw))
    }?;
    if let Err(error) = build(device, &program, &flags) {
        // SAFETY: the program and the device are live.
        let log = unsafe {
            info!(clGetProgramBuildInfo(
                program.raw(),
                info.id.0,
                CL_PROGRAM_BUILD_LOG
            ))
        }
        .unwrap_or_default()
        .text();
        let mut lines: Vec<String> = log.lines().map(|line| map_line(line, text)).collect();
        if lines.is_empty()
            || matches!(
                error,
                Error::Driver {
                    code: INVALID_BUILD_OPTIONS,
                    ..
                }
            )
        {
            lines.push(format!("{error}; the options were `{options}`"));
        }
        return Err(Error::Build {
            device: info.name.clone(),
            log: lines.join("\n"),
        });
    }
    statistics.compiled.fetch_add(1, Relaxed);
    event!(
        info,
        "built a program for {} in {:.1?}",
        info.name,
        started.elapsed()
    );
    crate::device::drain_at_exit();
    Ok(Built {
        program,
        unsaved: entry,
    })
}

fn build(device: &Device, program: &ProgramObject, options: &CStr) -> Result<()> {
    // SAFETY: the program is live and used by this thread only, and the list holds one live device.
    unsafe {
        call!(clBuildProgram(
            program.raw(),
            1,
            &device.info().id.0,
            options.as_ptr(),
            None,
            null_mut()
        ))
    }
}

fn from_binary(device: &Device, binary: &[u8], options: &CStr) -> Result<ProgramObject> {
    let (context, id) = (device.0.shared.context.raw(), device.info().id.0);
    // SAFETY: one device and one binary, whose checksum shows it to be what this driver gave us.
    let program = unsafe {
        create!(clCreateProgramWithBinary(
            context,
            1,
            &id,
            &binary.len(),
            &binary.as_ptr(),
            null_mut()
        ))
        .map(|raw| ProgramObject::own(raw))
    }?;
    build(device, &program, options).map(|()| program)
}

/// The driver's binary. A program in a context with several devices has none that is plainly ours.
pub fn binary(program: &ProgramObject) -> Option<Vec<u8>> {
    // SAFETY: the program is live.
    let [size @ (1..)] = unsafe { info!(clGetProgramInfo(program.raw(), CL_PROGRAM_BINARY_SIZES)) }
        .ok()?
        .sizes()[..]
    else {
        return None;
    };
    let mut binary = vec![0u8; size];
    let mut destination = binary.as_mut_ptr();
    // SAFETY: the list holds one pointer, to as many bytes as the driver asked for.
    unsafe {
        call!(clGetProgramInfo(
            program.raw(),
            CL_PROGRAM_BINARIES,
            size_of_val(&destination),
            (&raw mut destination).cast(),
            null_mut()
        ))
    }
    .ok()?;
    Some(binary)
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
