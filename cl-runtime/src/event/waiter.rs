//! The one thread that wakes every pending future. It runs only while there are any.
//!
//! It asks for each event's status in turn. Blocking on one would hold up those of other queues, and a
//! driver's callback may come late, or never if the command fails.

use crate::driver::EventObject;
use crate::{exit, lock};
use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex};
use std::task::Waker;
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);
/// How long the thread stays for the next future.
const LINGER: Duration = Duration::from_secs(1);

static WATCHES: Mutex<Watches> = Mutex::new(Watches {
    pending: BTreeMap::new(),
    last_key: 0,
    has_thread: false,
});
static NEW_WATCH: Condvar = Condvar::new();

struct Watches {
    pending: BTreeMap<u64, Pending>,
    last_key: u64,
    has_thread: bool,
}

struct Pending {
    event: Arc<EventObject>,
    waker: Waker,
}

/// Wakes a task when an event has ended, unless it is dropped first.
pub struct Watch(u64);

impl Watch {
    /// `None` if the system will not start a thread.
    pub fn start(event: &Arc<EventObject>, waker: &Waker) -> Option<Self> {
        let pending = Pending {
            event: event.clone(),
            waker: waker.clone(),
        };
        let mut watches = lock(&WATCHES);
        if !watches.has_thread {
            let thread = std::thread::Builder::new().name("cl-kernel waiter".to_owned());
            thread.spawn(run).ok()?;
            watches.has_thread = true;
        }
        watches.last_key += 1;
        let key = watches.last_key;
        watches.pending.insert(key, pending);
        NEW_WATCH.notify_one();
        Some(Self(key))
    }
}

/// A waker may run any code when it is woken or dropped, so that happens outside the lock.
fn remove(key: u64) -> Option<Pending> {
    lock(&WATCHES).pending.remove(&key)
}

impl Drop for Watch {
    fn drop(&mut self) {
        remove(self.0);
    }
}

fn run() {
    let mut last_change = Instant::now();
    loop {
        exit::give_way();
        let round = Instant::now();
        if wake_ended() {
            last_change = Instant::now();
        }
        // With many futures, this keeps the thread to a small share of a core.
        std::thread::sleep(round.elapsed().min(100 * LONGEST_PAUSE));

        let watches = lock(&WATCHES);
        let last_key = watches.last_key;
        let pause = if watches.pending.is_empty() {
            LINGER
        } else {
            (last_change.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
        };
        let waited = NEW_WATCH.wait_timeout(watches, pause);
        let (mut watches, _) = waited.unwrap_or_else(std::sync::PoisonError::into_inner);
        if watches.last_key != last_key {
            last_change = Instant::now();
        } else if pause == LINGER {
            watches.has_thread = false;
            return;
        }
    }
}

/// Says whether there were any.
fn wake_ended() -> bool {
    let mut events = Vec::new();
    for (&key, pending) in &lock(&WATCHES).pending {
        events.push((key, pending.event.clone()));
    }
    let mut has_woken = false;
    for (key, event) in events {
        if !event.is_pending()
            && let Some(pending) = remove(key)
        {
            // One executor's panic must not leave the other futures waiting.
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pending.waker.wake()));
            has_woken = true;
        }
    }
    has_woken
}
