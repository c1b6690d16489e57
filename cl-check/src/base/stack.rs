//! A stack deep enough for the passes, which recurse as far as the limits allow.

use super::limits;
use std::cell::Cell;

thread_local!(static IS_DEEP: Cell<bool> = const { Cell::new(false) });

/// Runs `work` on a deep stack: this one, if it is. Fails with a message if there is no thread for it, or
/// if it panics.
pub fn try_deep<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    if IS_DEEP.get() {
        return Ok(work());
    }
    let thread = std::thread::Builder::new()
        .name("cl-check".to_owned())
        .stack_size(limits::STACK_BYTES);
    let marked = || {
        IS_DEEP.set(true);
        work()
    };
    std::thread::scope(|scope| {
        let running = thread
            .spawn_scoped(scope, marked)
            .map_err(|error| format!("cannot start the checker's thread: {error}"))?;
        running.join().map_err(|_| {
            "the checker failed on this source; please report it as a bug of cl-kernel".to_owned()
        })
    })
}

/// The same, for callers that cannot fail.
pub fn deep<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    try_deep(work).unwrap_or_else(|message| panic!("{message}"))
}
