//! Writes every text that a driver can get for a file, so that other compilers can judge them.
//!
//! Usage: `driver_texts OUTPUT_PREFIX FILE [OPTIONS]`. Prints one line for each kernel. Its first word says
//! what a launch that passes the host test runs: the text `unchanged`, a copy in which operations are
//! `defined`, or one that is also `guarded`. If there is no safe launch, it is `withheld`.

use cl_check::{
    Bounds, CopyRequest, Disk, Files, GuardLevel, GuardStyle, Input, Kernel, Options,
    SanitizedLaunch, Source, Unit, check,
};
use std::collections::BTreeMap;

/// The names of the files, by their texts: many copies are the same.
type Texts = BTreeMap<String, String>;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let mut options = Options::default();
    let (prefix, path) = arguments
        .next()
        .zip(arguments.next())
        .ok_or("usage: driver_texts OUTPUT_PREFIX FILE [OPTIONS]")?;
    while let Some(option) = arguments.next() {
        options.apply(&option, &mut arguments)?;
    }
    let source = Source::new(&path, Disk::default().read(&path)?);
    let checked = check(vec![source], &options, &Disk::default(), texts);
    let Some(texts) = checked.output else {
        return Err(format!("{path}: {}", checked.diagnostics[0].message).into());
    };
    for (text, name) in texts.map_err(|reason| format!("{path}: {reason}"))? {
        std::fs::write(format!("{prefix}.{name}.cl"), text)?;
    }
    Ok(())
}

fn texts(unit: Unit) -> Result<Texts, String> {
    if !unit.accepted() {
        return Err("it is rejected".to_owned());
    }
    unit.validate()?;
    let mut texts = Texts::from([(unit.driver_text().text, "plain".to_owned())]);
    for kernel in unit.kernels() {
        add_kernel(kernel, &mut texts)?;
    }
    Ok(texts)
}

fn add_kernel(kernel: Kernel, texts: &mut Texts) -> Result<(), String> {
    let name = kernel.name();
    texts.insert(kernel.with_offsets().text.text, format!("{name}.offsets"));
    let bounds = match kernel.bounds() {
        Ok(bounds) => bounds,
        Err(unsafety) => {
            println!("withheld {name}: {}", unsafety.reason);
            return Ok(());
        }
    };
    let verdict = if bounds.runs_as_written() {
        "unchanged"
    } else if bounds.has_guards() {
        "guarded"
    } else {
        "defined"
    };
    println!("{verdict} {name}: {}", bounds.summary());
    for level in [
        GuardLevel::Untested,
        GuardLevel::Operations,
        GuardLevel::All,
    ] {
        for style in [GuardStyle::Leave, GuardStyle::GoOn, GuardStyle::Exit] {
            let copy = bounds.copy(CopyRequest { level, style })?;
            let file = format!("{name}.{level:?}.{style:?}");
            texts.entry(copy.text.text).or_insert(file);
        }
    }
    texts.insert(sanitized(&bounds)?, format!("{name}.sanitized"));
    Ok(())
}

/// The copy for a launch in which all buffers are the same memory, so that all are watched.
fn sanitized(bounds: &Bounds) -> Result<String, String> {
    let launch = SanitizedLaunch {
        input: &|input| {
            if matches!(input, Input::Offset(_)) {
                0
            } else {
                8
            }
        },
        memory: &|_| 0,
        dimensions: 3,
        local_room: 1 << 15,
    };
    let watch = bounds.shadow_plan().layout(&launch)?.watch;
    let request = CopyRequest {
        level: GuardLevel::All,
        style: GuardStyle::Leave,
    };
    Ok(bounds.sanitized_copy(request, &watch)?.text.text)
}
