//! Wording that messages share.

/// `1 thing` or `2 things`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
