//! Lets the process end while a device is open, as with one in a static or after `process::exit`.
//!
//! An exit destroys the statics of a driver's compiler, and a build or a queued launch that still
//! uses them crashes. So a hook first waits for those. It starts no work of its own.

use crate::driver::Queue;
use crate::lock;
use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

/// A lost device or an endless kernel must not prevent an exit.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_micros(200);

static QUEUES: Mutex<Vec<Weak<Queue>>> = Mutex::new(Vec::new());
static BUILDS: AtomicUsize = AtomicUsize::new(0);
static AT_END: OnceLock<fn()> = OnceLock::new();
static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_EXITING_THREAD: Cell<bool> = const { Cell::new(false) };
    static LAST_WORD: LastWord = const { LastWord };
}

/// Hooks run latest first, and a compiler adds some whenever it first reaches a static. But the
/// destructors of the exiting thread run before them all, so from there ours can be the latest.
struct LastWord;

impl Drop for LastWord {
    fn drop(&mut self) {
        add_hook();
    }
}

/// Has the exit wait for a queue.
pub fn watch(queue: &Arc<Queue>) {
    let mut queues = lock(&QUEUES);
    queues.retain(|queue| queue.strong_count() > 0);
    queues.push(Arc::downgrade(queue));
    // It ends the process even when other threads do all the work.
    if std::thread::current().name() == Some("main") {
        _ = LAST_WORD.try_with(|_| ());
    }
}

/// Has the exit run this once it has waited. There is room for one such function.
pub fn at_end(last: fn()) {
    if AT_END.set(last).is_ok() {
        add_hook();
    }
}

/// Runs something in which the driver compiles, or after which a launch may make it compile.
pub fn compiling<T>(work: impl FnOnce() -> T) -> T {
    // Counted first, or an exit could begin between the check and the count and miss this build.
    BUILDS.fetch_add(1, SeqCst);
    if must_give_way() {
        BUILDS.fetch_sub(1, SeqCst);
        give_way();
        BUILDS.fetch_add(1, SeqCst);
    }
    _ = LAST_WORD.try_with(|_| ());
    let result = work();
    add_hook();
    BUILDS.fetch_sub(1, SeqCst);
    result
}

#[inline]
fn must_give_way() -> bool {
    HAS_BEGUN.load(SeqCst) && !IS_EXITING_THREAD.get()
}

/// Keeps other threads from giving the driver more work once the process is exiting.
#[inline]
pub fn give_way() {
    if must_give_way() {
        // Not for ever, since a later hook may join this thread.
        std::thread::sleep(2 * PATIENCE);
    }
}

fn add_hook() {
    unsafe extern "C" {
        fn atexit(hook: extern "C" fn()) -> std::ffi::c_int;
    }
    // Windows ends the driver's threads before such hooks run, so waiting there could hang.
    if cfg!(unix) {
        // SAFETY: the hook is a plain function that lives as long as the process.
        _ = unsafe { atexit(hook) };
    }
}

extern "C" fn hook() {
    IS_EXITING_THREAD.set(true);
    if HAS_BEGUN.swap(true, SeqCst) {
        return;
    }
    drain_patiently();
    if let Some(last) = AT_END.get() {
        last();
    }
}

fn drain_patiently() {
    let deadline = Instant::now() + PATIENCE;
    let Ok(waiter) = std::thread::Builder::new().spawn(drain) else {
        return drain();
    };
    while !waiter.is_finished() && Instant::now() < deadline {
        std::thread::sleep(PAUSE);
    }
}

fn drain() {
    while BUILDS.load(SeqCst) > 0 {
        std::thread::sleep(PAUSE);
    }
    let queues = lock(&QUEUES).clone();
    for queue in queues.iter().filter_map(Weak::upgrade) {
        _ = queue.finish();
    }
}
