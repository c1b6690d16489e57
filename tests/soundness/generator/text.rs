//! Makes two sources of one generated text. Only the reference has what stands between backticks.

/// The source that is launched safely.
pub fn subject(text: &str) -> String {
    let shared: String = text.split('`').step_by(2).collect();
    indent(&shared)
}

/// The same kernel, which also reports undefined values and ends its runaway loops.
pub fn reference(text: &str) -> String {
    include_str!("reference.cl").to_owned() + &indent(&text.replace('`', ""))
}

fn indent(text: &str) -> String {
    let mut indented = String::new();
    let mut depth = 0;
    for line in text.lines().filter(|line| !line.is_empty()) {
        let level = depth - usize::from(line.starts_with('}'));
        indented += &"    ".repeat(level);
        indented += line;
        indented.push('\n');

        depth += line.matches('{').count();
        depth -= line.matches('}').count();
    }
    indented
}
