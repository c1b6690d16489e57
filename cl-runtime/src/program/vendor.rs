//! The macros that lead into a vendor's own code, and the device without them.
//!
//! No query lists a compiler's macros. So a program that names some is preceded by a small one
//! whose kernels are named after their values.

use super::compile::compile;
use super::definition::Definition;
use crate::target::Target;
use crate::target::info::DeviceInfo;
use crate::{Error, Result, lock};
use cl_check::DriverText;
use std::collections::BTreeSet;

const BUILTIN: &str = "__builtin_amdgcn_";

/// The starts of the names that the driver is asked about. Each value is one word.
#[rustfmt::skip]
const MACROS: [&str; 21] = [
    "__NV_CL_C_VERSION", "__NVPTX__", "__CUDA_ARCH__",
    "__AMD", "__gfx", "__GFX", "__HAS_FMAF__", "__GPU__", "__CPU__", BUILTIN,
    "__INTEL", "__SPIR", "__APPLE__", "__x86_64__", "__aarch64__", "POCL_DEVICE_ADDRESS_BITS",
    "__clang__", "__clang_major__", "__clang_minor__", "FP_FAST_FMA", "__EMBEDDED_PROFILE__",
];

/// The starts of the extensions that portable code does without.
const EXTENSIONS: [&str; 6] = [
    "cl_amd_media",
    "cl_amd_device",
    "cl_arm_",
    "cl_intel_",
    "cl_nv_",
    "cl_qcom_",
];

/// The ways for the device to present itself to a program, from the most tuned to the most
/// portable: with its compiler's macros, with its extensions only, and without its vendor's
/// extensions. Those that the program cannot tell apart are listed once.
pub fn guises(target: &Target, definition: &Definition) -> Result<Vec<DeviceInfo>> {
    let names = vendor_names(definition);
    let mut questions = names.clone();
    questions.retain(|name| !name.starts_with("cl_"));
    let mut answers = ask(target, definition, &questions)?;

    let mut plain = target.info.clone();
    let builtins = answers.extract_if(.., |answer| answer.starts_with(BUILTIN));
    plain.profile.macros.extend(builtins);
    let mut tuned = plain.clone();
    tuned.profile.macros.extend(answers);
    let mut portable = plain.clone();
    portable
        .profile
        .macros
        .retain(|name| !names.contains(name.as_str()));

    let mut guises = vec![tuned, plain, portable];
    guises.dedup_by(|later, earlier| later.profile == earlier.profile);
    Ok(guises)
}

/// Those in comments and inactive text too, which cost at most a question.
fn vendor_names(definition: &Definition) -> BTreeSet<&str> {
    let sources = definition.sources.iter().map(|source| &source.text);
    let included = definition.included.iter().map(|(_, text)| text);
    let mut names = BTreeSet::new();
    for text in sources.chain(included) {
        let bytes = text.as_bytes();
        let mut start = 0;
        // Plain loops, since a debug build runs them unoptimised over the whole source.
        while start < bytes.len() {
            let mut end = start;
            while end < bytes.len()
                && matches!(bytes[end], b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_')
            {
                end += 1;
            }
            if matches!(bytes[start], b'_' | b'c' | b'F' | b'P') && is_vendors(&text[start..end]) {
                names.insert(&text[start..end]);
            }
            start = end + 1;
        }
    }
    names
}

fn is_vendors(name: &str) -> bool {
    let prefixes: &[&str] = if name.starts_with('c') {
        &EXTENSIONS
    } else {
        &MACROS
    };
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// `NAME=VALUE` for each macro that the driver defines, and for each builtin that it has.
fn ask(target: &Target, definition: &Definition, names: &BTreeSet<&str>) -> Result<Vec<String>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let mut probe = DriverText::default();
    probe.text = questionnaire(names);
    let options = definition.build_options() + target.info.build_options();
    let mut known = lock(&target.vendor_answers);
    let key = (probe.text.clone(), options);
    if let Some(answers) = known.get(&key) {
        return Ok(answers.clone());
    }
    let kernels = match compile(target, &probe, &key.1) {
        Ok(built) => built.program.kernel_names()?,
        // If the options are at fault, the program's own build says so.
        Err(Error::Build { .. }) => String::new(),
        Err(error) => return Err(error),
    };
    let mut answers = Vec::new();
    for (number, name) in names.iter().enumerate() {
        let start = format!("answer{number}_");
        let value = kernels
            .split(';')
            .find_map(|kernel| kernel.strip_prefix(&start));
        answers.extend(value.map(|value| format!("{name}={value}")));
    }
    known.insert(key, answers.clone());
    Ok(answers)
}

fn questionnaire(names: &BTreeSet<&str>) -> String {
    let mut text = "#define PASTE(a, b) a##b\n\
        #define ANSWER(start, value) kernel void PASTE(start, value)(global int* p) {}\n\
        ANSWER(none, 0)\n"
        .to_owned();
    for (number, &name) in names.iter().enumerate() {
        let (test, value) = if name.starts_with(BUILTIN) {
            (format!("__has_builtin({name}) || defined({name})"), "1")
        } else {
            (format!("defined({name})"), name)
        };
        text += &format!("#if {test}\nANSWER(answer{number}_, {value})\n#endif\n");
    }
    text
}
