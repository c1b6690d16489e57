//! The text of a value given to `.define`.

/// A float gets the form of a literal of its type: Rust prints `2f32` as `2`, which C takes as an `int`.
pub fn text<V: std::fmt::Display>(value: V) -> String {
    let text = value.to_string();
    let suffix = match referent(std::any::type_name::<V>()).rsplit("::").next() {
        // A `float` holds every `half`, and needs no extension.
        Some("f32" | "f16" | "bf16") => "f",
        Some("f64") => "",
        _ => return text,
    };
    match text.parse::<f64>() {
        Ok(number) if number.is_nan() => "NAN".to_owned(),
        Ok(f64::INFINITY) => "INFINITY".to_owned(),
        Ok(f64::NEG_INFINITY) => "-INFINITY".to_owned(),
        Ok(_) if text.contains(['.', 'e', 'E']) => format!("{text}{suffix}"),
        Ok(_) => format!("{text}.0{suffix}"),
        // A type of the user's with such a name, which prints something else.
        Err(_) => text,
    }
}

/// The type behind any references, and the standard library's pointers and guards. Any other generic
/// type is its own: a `Tile<f32>` may well print a count.
fn referent(type_name: &str) -> &str {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_' && c != ':';
    for path in type_name.split(is_separator) {
        let first = path.split("::").next();
        if !matches!(first, Some("" | "_" | "mut" | "core" | "alloc" | "std")) {
            return path;
        }
    }
    type_name
}
