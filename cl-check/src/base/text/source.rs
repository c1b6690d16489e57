//! Source files, and positions in them.

use std::sync::OnceLock;

/// One text given to the checker.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    /// The path shown in messages. `#include "x"` looks beside it first.
    pub name: String,
    /// The OpenCL C.
    pub text: String,
    /// For text cut from another file: ascending pairs of a line of `text` and the line of `name`
    /// it came from. Later lines count on from the last pair.
    pub line_marks: Vec<(u32, u32)>,
}

impl Source {
    /// A whole file.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            line_marks: Vec::new(),
        }
    }
}

/// A place in a source file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// The number of characters to underline.
    pub width: u32,
    /// The text of the line, cut to the part near the place when it is very long.
    pub line_text: String,
    /// The characters cut from the start of `line_text`.
    pub line_text_skipped: u32,
    /// When the place is in one of the sources given: its index, and the byte range in it.
    pub in_root: Option<(usize, std::ops::Range<usize>)>,
}

/// A byte offset into all files laid end to end.
pub type Position = u32;

/// A run of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: Position,
    pub len: u32,
}

pub struct File {
    pub source: Source,
    pub start: Position,
    pub root_index: Option<usize>,
    /// The `#include` that first read it.
    pub included_at: Option<Span>,
    line_starts: OnceLock<Vec<u32>>,
    /// The characters before each block of bytes, so that a column in a long line is found quickly.
    block_starts: OnceLock<Vec<usize>>,
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            let mut next = 0;
            for line in self.source.text.split('\n') {
                next += line.len() as u32 + 1;
                starts.push(next);
            }
            starts
        })
    }

    fn count_characters(&self, range: std::ops::Range<usize>) -> usize {
        const BLOCK: usize = 256;
        if range.len() <= BLOCK {
            return self.source.text[range].chars().count();
        }
        let bytes = self.source.text.as_bytes();
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        let starts = self.block_starts.get_or_init(|| {
            let mut starts = vec![0];
            bytes
                .chunks(BLOCK)
                .for_each(|block| starts.push(starts[starts.len() - 1] + count(block)));
            starts
        });
        let before =
            |offset: usize| starts[offset / BLOCK] + count(&bytes[offset - offset % BLOCK..offset]);
        before(range.end) - before(range.start)
    }

    /// The index of the line that holds `position`.
    fn line_index(&self, position: Position) -> usize {
        let offset = (position - self.start).min(self.source.text.len() as u32);
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    pub fn line(&self, position: Position) -> u32 {
        let line = self.line_index(position) as u32 + 1;
        let marks = &self.source.line_marks;
        match marks[..marks.partition_point(|mark| mark.0 <= line)].last() {
            Some(&(text_line, file_line)) => file_line + (line - text_line),
            None => line,
        }
    }

    /// The text from `position` to the start of the line after it.
    pub fn line_range(&self, position: Position) -> std::ops::Range<Position> {
        let index = self.line_index(position);
        self.start + self.line_starts()[index]..self.start + self.line_starts()[index + 1]
    }
}

#[derive(Default)]
pub struct SourceMap {
    pub files: Vec<File>,
}

/// Characters kept on each side of a place in a very long line.
const LINE_CONTEXT: usize = 120;

impl SourceMap {
    pub fn total_bytes(&self) -> usize {
        self.files
            .last()
            .map_or(0, |file| file.start as usize + file.source.text.len() + 1)
    }

    pub fn add(
        &mut self,
        source: Source,
        root_index: Option<usize>,
        included_at: Option<Span>,
    ) -> usize {
        let start = self.total_bytes() as Position;
        self.files.push(File {
            source,
            start,
            root_index,
            included_at,
            line_starts: OnceLock::new(),
            block_starts: OnceLock::new(),
        });
        self.files.len() - 1
    }

    pub fn file_index(&self, position: Position) -> usize {
        self.files.partition_point(|file| file.start <= position) - 1
    }

    pub fn file(&self, position: Position) -> &File {
        &self.files[self.file_index(position)]
    }

    pub fn text(&self, span: Span) -> &str {
        let file = self.file(span.start);
        let start = (span.start - file.start) as usize;
        file.source
            .text
            .get(start..start + span.len as usize)
            .unwrap_or_default()
    }

    pub fn locate(&self, span: Span) -> Location {
        let file = self.file(span.start);
        let text = &file.source.text;
        let boundary = |offset: usize| {
            (0..=offset.min(text.len()))
                .rfind(|&at| text.is_char_boundary(at))
                .unwrap_or(0)
        };
        let start = boundary((span.start - file.start) as usize);
        let end = boundary(start + span.len as usize);
        let line = file.line_range(span.start);
        let (line_start, line_end) = (
            (line.start - file.start) as usize,
            (line.end - file.start) as usize - 1,
        );
        let before = file.count_characters(line_start..start);
        let shown_start = boundary(start.saturating_sub(LINE_CONTEXT).max(line_start));
        let shown_end = boundary((start + 2 * LINE_CONTEXT).min(line_end));
        Location {
            file: file.source.name.clone(),
            line: file.line(span.start),
            column: before as u32 + 1,
            width: text[start..end.min(shown_end)].chars().count().max(1) as u32,
            line_text: text[shown_start..shown_end].to_owned(),
            line_text_skipped: (before - text[shown_start..start].chars().count()) as u32,
            in_root: file.root_index.map(|index| (index, start..end)),
        }
    }
}
