//! Doc attributes.

use crate::interface::{Kernel, Safety};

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
pub fn of_kernel(kernel: &Kernel) -> String {
    let parameters: Vec<&str> = kernel
        .parameters
        .iter()
        .map(|parameter| parameter.declaration.trim_end())
        .collect();
    let parameters = match parameters.join(", ") {
        line if line.len() <= 70 => line,
        _ => format!("\n    {}", parameters.join(",\n    ")),
    };
    let mut text = format!(
        "\n```text\nkernel void {}({parameters})\n```\n",
        kernel.name
    );
    match &kernel.safety {
        Safety::Unknown => {}
        Safety::Unsafe(unsafety) => {
            let (place, reason) = (&unsafety.location, &unsafety.reason);
            text += &format!(
                "\n# Bounds\nIt has only `launch_unchecked`: {reason} (`{}:{}`).\n",
                place.file, place.line
            );
        }
        Safety::Safe {
            summary,
            accesses,
            unlisted,
        } => {
            text += &format!("\n# Bounds\nAccesses: {summary}.\n");
            if !accesses.is_empty() {
                text += "\n```text\n";
                for access in accesses {
                    let verb = if access.writes { "write" } else { "read" };
                    text += &format!(
                        "{:11} {verb:5} {}  at {}\n",
                        access.coverage.name(),
                        access.text,
                        access.place
                    );
                }
                if *unlisted > 0 {
                    text +=
                        &format!("and {unlisted} more, which `cl-check --explain-bounds` lists\n");
                }
                text += "```\n";
            }
        }
    }
    let fallback = format!("Prepares a launch of the kernel `{}`.", kernel.name);
    format!(
        "{} #[doc = \"\"] #[doc = {text:?}]",
        attribute(&kernel.docs, &fallback)
    )
}
