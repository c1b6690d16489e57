//! Doc attributes.

use super::Call;
use crate::family::Family;
use crate::instances::{Parameters, describe};
use crate::interface::Safety;
use cl_check::{CheckedAccess, UnknownConstant};

/// The user's comment, or else `fallback`.
pub fn attribute(comment: &str, fallback: &str) -> String {
    // Code in a comment is OpenCL C, which rustdoc must not run as a test.
    match comment {
        "" => format!("#[doc = {fallback:?}]"),
        _ => format!(
            "#[cfg_attr(not(doctest), doc = {comment:?})] #[cfg_attr(doctest, doc = {fallback:?})]"
        ),
    }
}

/// The kernel's comment, its declaration, and what a safe launch costs.
pub fn of_kernel(family: &Family, generic: Parameters, call: &Call) -> String {
    let kernel = family.first();
    let parameters: Vec<&str> = kernel
        .parameters
        .iter()
        .map(|parameter| parameter.declaration.trim_end())
        .collect();
    let parameters = match parameters.join(", ") {
        line if line.len() <= 70 => line,
        _ => format!("\n    {}", parameters.join(",\n    ")),
    };
    let mut text = String::new();
    if !generic.is_empty() {
        text += &format!("\nWith `{}`:\n", call.generics.label(0));
    }
    text += &format!(
        "\n```text\nkernel void {}({parameters})\n```\n",
        kernel.name
    );
    let bounds = bounds(family, call);
    if call.input.settings.constants.is_empty() {
        text += &bounds;
    } else {
        text += &UnknownConstant::restore_names(&bounds);
        text += "\nThis is without the values of the Rust constants, with which a launch may \
            prove more.\n";
    }
    let fallback = format!("Prepares a launch of the kernel `{}`.", kernel.name);
    format!(
        "{} #[doc = \"\"] #[doc = {text:?}]",
        attribute(&kernel.docs, &fallback)
    )
}

fn bounds(family: &Family, call: &Call) -> String {
    let mut text = String::new();
    if let Some((unsafety, refused)) = family.unsafety() {
        let place = &unsafety.location;
        let subject = if refused.len() == family.instances.len() {
            "It".to_owned()
        } else {
            format!("With {} it", describe(call.generics, &refused))
        };
        text += &format!(
            "{subject} has only `launch_unchecked`: {} (`{}:{}`).\n",
            unsafety.reason, place.file, place.line
        );
    }
    if let Safety::Safe {
        summary,
        accesses,
        unlisted,
    } = &family.first().safety
    {
        text += &format!("Accesses: {summary}.\n");
        if !accesses.is_empty() {
            text += &access_table(accesses, *unlisted);
        }
    }
    if text.is_empty() {
        text
    } else {
        format!("\n# Bounds\n{text}")
    }
}

fn access_table(accesses: &[CheckedAccess], unlisted: usize) -> String {
    let mut text = "\n```text\n".to_owned();
    for access in accesses {
        let verb = if access.writes { "write" } else { "read" };
        text += &format!(
            "{:11} {verb:5} {}  at {}\n",
            access.coverage.name(),
            access.text,
            access.place
        );
    }
    if unlisted > 0 {
        text += &format!("and {unlisted} more, which `cl-check --explain-bounds` lists\n");
    }
    text + "```\n"
}
