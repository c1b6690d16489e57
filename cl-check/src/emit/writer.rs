//! Builds a text for the driver, and remembers where each of its lines came from.

use crate::base::text::source::Position;
use crate::base::text::token::TokenId;
use crate::front::builtins::portable;
use crate::front::syntax::Syntax;
use std::ops::Range;

/// A text for the driver.
#[derive(Clone, Debug, Default)]
pub struct DriverText {
    /// The OpenCL C.
    pub text: String,
    files: Vec<String>,
    lines: Vec<Option<Origin>>,
}

#[derive(Clone, Copy, Debug)]
struct Origin {
    file: u32,
    line: u32,
}

impl DriverText {
    /// The user's file and line behind a line of the text, counted from 1.
    pub fn origin(&self, line: usize) -> Option<(&str, u32)> {
        let origin = (*self.lines.get(line.checked_sub(1)?)?)?;
        Some((&self.files[origin.file as usize], origin.line))
    }
}

pub struct Writer<'a> {
    syntax: &'a Syntax,
    output: DriverText,
    /// The source line that the current line stands for.
    line: Range<Position>,
}

impl<'a> Writer<'a> {
    pub fn new(syntax: &'a Syntax) -> Self {
        Self {
            syntax,
            output: DriverText::default(),
            line: 0..0,
        }
    }

    fn new_line(&mut self, origin: Option<Origin>) {
        if !self.output.lines.is_empty() {
            self.output.text.push('\n');
        }
        self.output.lines.push(origin);
    }

    /// Writes whole lines that come from no source line.
    pub fn lines(&mut self, text: &str) {
        for line in text.lines() {
            self.new_line(None);
            self.output.text.push_str(line);
        }
        self.line = 0..0;
    }

    /// Defines the `__builtin_` functions that the program names.
    pub fn portable_builtins(&mut self) {
        let syntax = self.syntax;
        for builtin in &syntax.tree.builtins {
            if builtin
                .behaviour
                .needs
                .is_none_or(|feature| syntax.options.offers(feature))
                && let Some(lines) =
                    portable::definition(builtin, &syntax.tree.types, &syntax.text.names)
            {
                self.lines(&lines);
            }
        }
    }

    pub fn pragma(&mut self, text: &str) {
        self.lines(&format!("#pragma {text}"));
    }

    /// Writes `text` on a line that maps to that of `token`.
    pub fn at(&mut self, token: TokenId, text: &str) {
        let sources = &self.syntax.text.sources;
        let position = self.syntax.text.origin(self.syntax.token(token));
        if self.line.contains(&position) {
            self.output.text.push(' ');
        } else {
            let file = sources.file(position);
            self.line = file.line_range(position);
            self.new_line(Some(Origin {
                file: sources.file_index(position) as u32,
                line: file.line(position),
            }));
        }
        self.output.text.push_str(text);
    }

    /// Writes all that another writer has.
    pub fn append(&mut self, other: Self) {
        if !self.output.lines.is_empty() && !other.output.lines.is_empty() {
            self.output.text.push('\n');
        }
        self.output.text.push_str(&other.output.text);
        self.output.lines.extend(other.output.lines);
        self.line = 0..0;
    }

    pub fn finish(mut self) -> DriverText {
        self.output.files = self
            .syntax
            .text
            .sources
            .files
            .iter()
            .map(|file| file.source.name.clone())
            .collect();
        // A NUL would cut the text short in the driver; one can only be inside a literal.
        self.output.text = self.output.text.replace('\0', "\\000") + "\n";
        // Drivers replace trigraphs, and the checker does not. They too can only be inside a literal.
        while self.output.text.contains("??") {
            self.output.text = self.output.text.replace("??", "?\\?");
        }
        self.output
    }
}

/// A declaration that fails to compile unless the driver lays a record out as the checker did.
///
/// `fields` are names with their offsets. A device with a shorter `size_t` lays some records out otherwise; there every
/// safe launch runs a copy, which does not use that type.
pub fn layout_assertion(
    number: usize,
    ty: &str,
    size: u64,
    fields: impl Iterator<Item = (String, u64)>,
) -> String {
    let mut test = format!("sizeof({ty}) == {size}");
    for (name, offset) in fields {
        test += &format!(" && __builtin_offsetof({ty}, {name}) == {offset}");
    }
    format!(
        "typedef char __clk_driver_agrees_on_layout{number}[sizeof(size_t) != 8 || ({test}) ? 1 : -1];"
    )
}
