//! Lays out rows of text in columns.

use std::fmt;

/// The first and last columns hold words, and those between them numbers.
pub fn write<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    let mut lines = vec![heads.map(str::to_owned)];
    lines.extend(rows.map(|row| row.map(|cell| one_line(&cell))));
    let mut widths = [0; N];
    for line in &lines {
        for (width, cell) in widths.iter_mut().zip(line) {
            *width = cell.chars().count().max(*width);
        }
    }

    for line in &lines {
        let mut text = String::new();
        for (column, cell) in line.iter().enumerate() {
            let padding = " ".repeat(widths[column] - cell.chars().count());
            text += &match column {
                0 => format!("{cell}{padding}"),
                _ if column == N - 1 => format!("  {cell}"),
                _ => format!("  {padding}{cell}"),
            };
        }
        write!(f, "\n{}", text.trim_end())?;
    }
    Ok(())
}

pub fn one_line(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ")
}
