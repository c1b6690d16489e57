//! The command line.

use crate::{Outcome, Row, compared, others};
use std::path::PathBuf;

const DEFAULT_POWERS: [u32; 4] = [12, 16, 20, 26];
const LARGEST_POWER: u32 = 30;

#[derive(Default)]
pub struct Arguments {
    pub compared: Vec<Row>,
    pub others: Vec<Row>,
    /// Each length is two to one of these.
    pub powers: Vec<u32>,
    pub peers: Vec<PathBuf>,
}

impl Arguments {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Outcome<Self> {
        let mut parsed = Self::default();
        while let Some(word) = words.next() {
            let find = |rows: &[Row]| rows.iter().copied().find(|row| row.name == word);
            if word == "--bench" {
                // Cargo passes it.
            } else if word == "--peer" {
                parsed.peers.push(words.next().ok_or_else(usage)?.into());
            } else if let Some(row) = find(compared::ROWS) {
                parsed.compared.push(row);
            } else if let Some(row) = find(others::ROWS) {
                parsed.others.push(row);
            } else if let Ok(power @ 0..=LARGEST_POWER) = word.parse() {
                parsed.powers.push(power);
            } else {
                return Err(format!("`{word}` is no row or size\n{}", usage()).into());
            }
        }

        if parsed.compared.is_empty() && parsed.others.is_empty() {
            parsed.compared = compared::ROWS.to_vec();
            parsed.others = others::ROWS.to_vec();
        }
        if parsed.powers.is_empty() {
            parsed.powers = DEFAULT_POWERS.to_vec();
        }
        Ok(parsed)
    }
}

fn usage() -> String {
    let names = |rows: &[Row]| Vec::from_iter(rows.iter().map(|row| row.name)).join(" ");
    format!(
        "usage: algorithms [--peer PROGRAM]... [ROW]... [SIZE]...\n  \
         rows beside the peers: {}\n  \
         rows beside a copy, at the largest size: {}\n  \
         sizes: powers of two up to {LARGEST_POWER}; by default {DEFAULT_POWERS:?}",
        names(compared::ROWS),
        names(others::ROWS),
    )
}
