//! Builds a text for the driver, and remembers where each of its lines came from.

use crate::Program;
use crate::base::text::source::Position;
use crate::base::text::token::TokenId;
use crate::front::preprocess::Pragma;
use std::ops::Range;

/// A text for the driver.
#[derive(Clone, Debug, Default)]
pub struct DriverText {
    /// The OpenCL C.
    pub text: String,
    files: Vec<String>,
    /// For each line, its file's index and its line there.
    lines: Vec<Option<(u32, u32)>>,
}

impl DriverText {
    /// The user's file and line behind a line of the text, counted from 1.
    pub fn origin(&self, line: usize) -> Option<(&str, u32)> {
        let (file, line) = (*self.lines.get(line.checked_sub(1)?)?)?;
        Some((&self.files[file as usize], line))
    }
}

pub struct Writer<'a> {
    program: &'a Program<'a>,
    output: DriverText,
    /// The pragmas still to be written.
    pragmas: &'a [Pragma],
    /// The source line that the current line stands for.
    line: Range<Position>,
}

impl<'a> Writer<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let files = program
            .text
            .sources
            .files
            .iter()
            .map(|file| file.source.name.clone())
            .collect();
        let mut writer = Self {
            program,
            output: DriverText {
                files,
                ..DriverText::default()
            },
            pragmas: &program.preprocessed.pragmas,
            line: 0..0,
        };
        for &name in &program.preprocessed.displaced {
            writer.lines(&format!("#undef {}", program.name(name)));
        }
        writer
    }

    fn new_line(&mut self, origin: Option<(u32, u32)>) {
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

    pub fn pragmas_before(&mut self, token: TokenId) {
        while let [pragma, rest @ ..] = self.pragmas
            && pragma.before <= token
        {
            self.pragmas = rest;
            self.lines(&format!("#pragma {}", pragma.text));
        }
    }

    /// Drops the loop hints before `token`, whose loops are left out; other pragmas still apply.
    pub fn skip_pragmas_before(&mut self, token: TokenId) {
        while let [pragma, rest @ ..] = self.pragmas
            && pragma.before <= token
        {
            self.pragmas = rest;
            if pragma.extension().is_some() {
                self.lines(&format!("#pragma {}", pragma.text));
            }
        }
    }

    /// Writes `text` in the place of a token, after the pragmas that stand before it.
    pub fn token(&mut self, token: TokenId, text: &str) {
        self.pragmas_before(token);
        self.at(token, text);
    }

    /// Writes `text` on a line that maps to that of `token`.
    pub fn at(&mut self, token: TokenId, text: &str) {
        let (sources, origin) = (
            &self.program.text.sources,
            self.program.text.origin(self.program.token(token)),
        );
        if self.line.contains(&origin) {
            self.output.text.push(' ');
        } else {
            self.line = sources.file(origin).line_range(origin);
            self.new_line(Some((
                sources.file_index(origin) as u32,
                sources.file(origin).line(origin),
            )));
        }
        self.output.text.push_str(text);
    }

    pub fn finish(mut self) -> DriverText {
        // A NUL would cut the text short in the driver; one can only be inside a literal.
        self.output.text = self.output.text.replace('\0', "\\000") + "\n";
        self.output
    }
}
