//! What the host, the rewrite and the device's functions agree on.
//!
//! Shadow memory starts with a header for the findings. Then come the *cells* of global memory,
//! and, unless they fit in local memory, those of each group's local memory. A cell stands for one
//! *grain* of an object. It has three words for each level: for the launch, the group and the
//! sub-group, as far as the kernel's barriers call for them. The words are kept in *planes*, so that
//! neighbouring work-items use neighbouring words.

/// Of the device's functions. The emitter passes each the work-item's state first.
pub const PREFIX: &str = "__clk_watch_";

/// A level's first access, its first different one, and the hash of the first value written.
pub const PLANES: u64 = 3;
const VALUE_PLANE: u64 = 2;

/// What an access did.
pub const READ: u64 = 0;
pub const ATOMIC: u64 = 1;
const WRITE: u64 = 2;
/// A write of a value other than the first.
const OTHER_WRITE: u64 = 3;
pub const WHAT_BITS: u32 = 2;

/// A cell knows a site by a short number, from 1. With more sites than that has room for, some share one.
pub const MOST_SITE_BITS: u32 = 8;

/// A watched object is passed as a `ulong`. From the low bits up it has: its first cell or bit, the
/// logarithm of its grain, whether races on it count, and its number among the names, from 1.
pub const GRAIN_SHIFT: u32 = 44;
pub const RACES_SHIFT: u32 = GRAIN_SHIFT + 3;
pub const NAME_SHIFT: u32 = RACES_SHIFT + 1;

/// The `ulong`s of the header.
pub const HEADER_WORDS: usize = 32;
pub const FINDING_WORDS: usize = 9;
pub const RACE_FINDING: usize = 0;
pub const UNSET_FINDING: usize = FINDING_WORDS;
/// 0, or the count of barriers after which a cell could not tell their intervals apart.
pub const EXHAUSTED_WORD: usize = 2 * FINDING_WORDS;
/// Not 0 if more asynchronous copies were under way than a work-item can remember.
pub const FORGOTTEN_WORD: usize = EXHAUSTED_WORD + 1;

/// The asynchronous copies that a work-item can remember at once.
pub const MOST_PENDING: u64 = 16;

pub const CONSTANTS: [(&str, u64); 17] = [
    ("PLANES", PLANES),
    ("VALUE_PLANE", VALUE_PLANE),
    ("READ", READ),
    ("ATOMIC", ATOMIC),
    ("WRITE", WRITE),
    ("OTHER_WRITE", OTHER_WRITE),
    ("WHAT_BITS", WHAT_BITS as u64),
    ("MOST_SITE_BITS", MOST_SITE_BITS as u64),
    ("GRAIN_SHIFT", GRAIN_SHIFT as u64),
    ("RACES_SHIFT", RACES_SHIFT as u64),
    ("NAME_SHIFT", NAME_SHIFT as u64),
    ("HEADER_WORDS", HEADER_WORDS as u64),
    ("RACE_FINDING", RACE_FINDING as u64),
    ("UNSET_FINDING", UNSET_FINDING as u64),
    ("EXHAUSTED_WORD", EXHAUSTED_WORD as u64),
    ("FORGOTTEN_WORD", FORGOTTEN_WORD as u64),
    ("MOST_PENDING", MOST_PENDING),
];

/// The device's function that takes the place of a builtin whose first pointer is to `space`.
pub fn stand_in(builtin: &str, space: &str) -> String {
    format!("{PREFIX}{space}_{builtin}")
}

/// The builtin that the source calls, given that or its stand-in.
pub fn source_name(callee: &str) -> &str {
    let stand_in = callee
        .strip_prefix(PREFIX)
        .and_then(|rest| rest.split_once('_'));
    stand_in.map_or(callee, |(_, builtin)| builtin)
}
