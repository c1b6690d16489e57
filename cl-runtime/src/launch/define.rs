//! The text of a value given to `.define`.

/// A float gets the form of a literal of its type: Rust prints `2f32` as `2`, which C takes as an `int`.
pub fn text<V: std::fmt::Display>(value: V) -> String {
    let text = value.to_string();
    // The last word is the number's own, behind any reference, `Box` or guard.
    let mut words = std::any::type_name::<V>().rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    let suffix = match words.find(|word| !word.is_empty()) {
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
        // A generic type of the user's, which prints something else.
        Err(_) => text,
    }
}
