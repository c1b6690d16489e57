//! Tells users what a safe launch costs them.

use super::{Bounds, Coverage};
use crate::front::tree::ExprKind;
use crate::interface::Kernel;

/// One access, as the user wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    /// Its text.
    pub text: String,
    /// Its `file:line`.
    pub place: String,
    /// Whether it writes.
    pub writes: bool,
    /// How it is kept in bounds.
    pub coverage: Coverage,
}

impl Coverage {
    /// `proved`, `host-tested` or `guarded`.
    pub fn name(self) -> &'static str {
        ["proved", "host-tested", "guarded"][self as usize]
    }
}

impl Bounds<'_> {
    /// How many accesses are proved, host-tested and guarded.
    pub fn counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        self.coverage
            .values()
            .for_each(|&coverage| counts[coverage as usize] += 1);
        counts
    }

    /// The accesses, in the order of the source.
    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        let (program, tree) = (self.kernel.program, &self.kernel.program.tree);
        self.coverage
            .iter()
            .map(move |(&(id, argument), &coverage)| {
                let text = match (program.quote(id), tree.expr(id).kind) {
                    (_, ExprKind::Builtin(_, arguments)) => format!(
                        "{} in {}",
                        program.quote(tree.list(arguments)[usize::from(argument)]),
                        program.spelling(tree.expr(id).token)
                    ),
                    (text, ExprKind::Index(pointer, _)) if text == "..." => {
                        format!("{}[...]", program.quote(pointer))
                    }
                    (text, _) => text,
                };
                Access {
                    text,
                    place: program.file_and_line(tree.expr(id).first),
                    writes: self.findings.demands[&(id, argument)].writes,
                    coverage,
                }
            })
    }

    /// One line on the whole kernel.
    pub fn summary(&self) -> String {
        let [proved, tested, guarded] = self.counts();
        let barriers = match self.together {
            _ if !self.findings.is_complete => {
                "; it is too large to analyse, so every access is guarded"
            }
            Coverage::Proved => "",
            Coverage::HostTested => {
                "; the host also tests that the whole group reaches each barrier"
            }
            Coverage::Guarded => "; the group votes before barriers that not all of it may reach",
        };
        format!("{proved} proved, {tested} host-tested, {guarded} guarded{barriers}")
    }
}

impl Kernel<'_> {
    /// The report that `--explain-bounds` prints.
    pub fn explain_bounds(self) -> String {
        match self.bounds() {
            Err(unsafety) => format!(
                "kernel {}: no safe launch\n  {}:{}: {}\n",
                self.name(),
                unsafety.location.file,
                unsafety.location.line,
                unsafety.reason
            ),
            Ok(bounds) => {
                let line = |access: Access| {
                    format!(
                        "  {}: {:11} {:5} {}\n",
                        access.place,
                        access.coverage.name(),
                        if access.writes { "write" } else { "read" },
                        access.text
                    )
                };
                format!(
                    "kernel {}: {}\n{}",
                    self.name(),
                    bounds.summary(),
                    bounds.accesses().map(line).collect::<String>()
                )
            }
        }
    }
}
