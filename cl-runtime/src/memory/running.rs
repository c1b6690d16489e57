//! Finds the trial that an operation is part of, if any.
//!
//! Other threads may be using the device for work of their own, which must be neither undone nor
//! timed, and nothing tells those from the closure's helpers. So a trial has only the closure's own
//! thread, unless the user says that it has all.

use super::allocation::Allocation;
use super::exposure::Reader;
use super::trial::Trial;
use crate::{Device, Result, lock};
use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// The trials whose closures are running, the latest last.
static RUNNING: Mutex<Vec<Arc<Running>>> = Mutex::new(Vec::new());
/// Whether there are any. It is all that other operations pay for.
static IS_ANY: AtomicBool = AtomicBool::new(false);

thread_local!(static ROLE: RefCell<Role> = const { RefCell::new(Role::Bystander) });

#[derive(Clone)]
enum Role {
    Bystander,
    /// It does the tuner's own work, which is part of no trial.
    Tuner,
    Closure(Arc<Running>),
}

struct Running {
    trial: Mutex<Trial>,
    device: Device,
    has_all_threads: bool,
    has_company: AtomicBool,
}

/// Gives this thread its earlier role back when it is dropped.
struct Turn(Role);

impl Turn {
    fn start(role: Role) -> Self {
        let earlier = ROLE.try_with(|own| own.replace(role));
        Self(earlier.unwrap_or(Role::Tuner))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        _ = ROLE.try_with(|own| own.replace(self.0.clone()));
    }
}

/// Does work that is part of no trial.
pub fn aside<T>(work: impl FnOnce() -> T) -> T {
    let _turn = Turn::start(Role::Tuner);
    work()
}

/// Runs a closure, which must not unwind, as a trial.
pub fn run<T>(
    trial: &mut Trial,
    device: &Device,
    has_all_threads: bool,
    closure: impl FnOnce() -> T,
) -> T {
    let running = Arc::new(Running {
        trial: Mutex::new(std::mem::take(trial)),
        device: device.clone(),
        has_all_threads,
        has_company: AtomicBool::new(false),
    });
    change_list(|all| all.push(running.clone()));
    let turn = Turn::start(Role::Closure(running.clone()));
    let result = closure();
    drop(turn);
    change_list(|all| all.retain(|other| !Arc::ptr_eq(other, &running)));

    *trial = std::mem::take(&mut lock(&running.trial));
    trial.has_had_company |= running.has_company.load(Relaxed);
    result
}

fn change_list(change: impl FnOnce(&mut Vec<Arc<Running>>)) {
    let mut all = lock(&RUNNING);
    change(&mut all);
    IS_ANY.store(!all.is_empty(), Relaxed);
}

/// Whether this thread is in a tuner's closure.
pub fn is_in_closure() -> bool {
    matches!(role(), Role::Closure(_))
}

/// Whether this thread is doing a tuner's own work.
pub fn is_aside() -> bool {
    ROLE.try_with(|role| matches!(*role.borrow(), Role::Tuner)) == Ok(true)
}

/// Whether any thread is in a tuner's closure.
#[inline]
pub fn is_any() -> bool {
    IS_ANY.load(Relaxed)
}

/// Whether this thread's operations on a device are part of a trial.
#[inline]
pub fn is_on(device: &Device) -> bool {
    IS_ANY.load(Relaxed) && find(device).is_some()
}

/// Lends that trial, if there is one. What `act` itself does is no part of it.
#[inline]
pub fn with(device: &Device, act: impl FnOnce(&mut Trial) -> Result<()>) -> Result<()> {
    if IS_ANY.load(Relaxed)
        && let Some(running) = find(device)
    {
        return aside(|| act(&mut lock(&running.trial)));
    }
    Ok(())
}

/// Comes before each operation but a launch that reads some memory.
#[inline]
pub fn announce_read(allocation: &Allocation, reader: Reader) -> Result<()> {
    if !is_any() {
        return Ok(());
    }
    show_to_others(allocation);
    with(&allocation.device, |trial| {
        trial.add_read(allocation, reader)
    })
}

/// Tells the trials that this thread is no part of that it reads some memory. It may be a closure's
/// helper, and they cannot follow what it does with the data.
pub fn show_to_others(allocation: &Allocation) {
    if allocation.copies.load(Relaxed) == 0 || is_aside() {
        return;
    }
    let own = find(&allocation.device);
    let all = lock(&RUNNING).clone();
    for running in all {
        if !own.as_ref().is_some_and(|own| Arc::ptr_eq(own, &running)) {
            let exposure = &mut lock(&running.trial).run.exposure;
            exposure.add_read(allocation.block(), Reader::Fragile);
        }
    }
}

/// A thread that is ending takes no more part.
fn role() -> Role {
    let role = ROLE.try_with(|role| role.borrow().clone());
    role.unwrap_or(Role::Tuner)
}

#[cold]
fn find(device: &Device) -> Option<Arc<Running>> {
    match role() {
        Role::Closure(running) => return Some(running),
        Role::Tuner => return None,
        Role::Bystander => {}
    }
    let all = lock(&RUNNING);
    for running in all.iter().rev().filter(|one| one.device == *device) {
        if running.has_all_threads {
            return Some(running.clone());
        }
        running.has_company.store(true, Relaxed);
    }
    None
}
