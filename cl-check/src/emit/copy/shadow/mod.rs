//! The functions that a sanitized copy calls.

use crate::rewrite::sanitize::format::{self, PREFIX};
use crate::rewrite::sanitize::{Sanitized, Watch};

/// The type of the field of a work-item that those functions keep their state in.
pub fn state_type() -> String {
    format!("{PREFIX}state")
}

pub fn text(sanitized: &Sanitized) -> String {
    let watch = &sanitized.watch;
    let local_home = if watch.is_local_at_home {
        "local"
    } else {
        "global"
    };
    let settings = [
        ("GLOBAL_LEVELS", watch.global.levels.into()),
        ("LOCAL_LEVELS", watch.local.levels.into()),
        ("SEES_GROUPS", watch.sees_groups.into()),
        ("HAS_SUB_GROUPS", watch.has_sub_groups.into()),
        ("HAS_COPIES", watch.has_async_copies.into()),
        ("IS_LOCAL_AT_HOME", watch.is_local_at_home.into()),
        ("MARK_WORDS", sanitized.private_bits.div_ceil(32)),
    ];
    let bulky = if sanitized.is_large {
        "__attribute__((noinline))"
    } else {
        "inline"
    };
    let mut text = format!("#define $LOCAL_HOME {local_home}\n#define $BULKY {bulky}\n");
    for (name, value) in format::CONSTANTS.into_iter().chain(settings) {
        text += &format!("#define ${name} {value}\n");
    }
    text += include_str!("state.cl");
    text += &cells(watch, "global", "global");
    text += &cells(watch, "local", local_home);
    text += include_str!("unset.cl");
    if watch.has_async_copies {
        text += include_str!("copies.cl");
    }
    text.replace('$', PREFIX)
}

/// The functions for the cells of one address space, which are kept in `home`.
fn cells(watch: &Watch, space: &str, home: &str) -> String {
    let is_local = space == "local";
    let cells = if is_local { watch.local } else { watch.global };
    include_str!("cells.cl")
        .replace("SPACE", space)
        .replace("HOME", home)
        .replace("IS_LOCAL", &u8::from(is_local).to_string())
        .replace("LEVELS", &cells.levels.to_string())
        .replace("SITE_BITS", &cells.site_bits.to_string())
}
