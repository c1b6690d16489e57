//! The devices that are open, so that two handles to one share it, and so that all are drained at exit.

use super::info::DeviceInfo;
use super::{Device, Handle, Shared};
use crate::driver::{Context, Raw};
use crate::{Result, lock};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, Once, Weak};
use std::time::{Duration, Instant};

struct Entry {
    shared: Weak<Shared>,
    /// For a device in a context of our own: its id, and its first queue.
    own: Option<(Raw, Weak<Handle>)>,
}

static OPEN: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

fn new_shared(info: DeviceInfo, context: Context) -> Arc<Shared> {
    let pool = Mutex::new(crate::memory::pool::Pool::new(info.memory_bytes));
    Arc::new(Shared {
        schedule: Mutex::default(),
        builds: Default::default(),
        pool,
        samplers: Default::default(),
        staging: Default::default(),
        statistics: Default::default(),
        info,
        context,
    })
}

pub fn open(info: DeviceInfo) -> Result<Device> {
    let (mut open, id) = (lock(&OPEN), info.id);
    let known = open.iter().find_map(|entry| {
        entry
            .own
            .as_ref()
            .filter(|own| own.0 == id)
            .map(|own| (entry.shared.upgrade(), own.1.upgrade()))
    });
    let shared = match known {
        Some((_, Some(handle))) => return Ok(Device(handle)),
        Some((Some(shared), None)) => shared,
        _ => {
            let properties = [
                cl3::context::CL_CONTEXT_PLATFORM,
                info.platform.0 as isize,
                0,
            ];
            // SAFETY: the properties end in 0, and the list holds one live device.
            let context = unsafe {
                create!(clCreateContext(
                    properties.as_ptr(),
                    1,
                    &id.0,
                    None,
                    null_mut()
                ))
                .map(|raw| Context::own(raw))
            };
            let context =
                context.map_err(|error| error.during(format_args!("opening {}", info.name)))?;
            new_shared(info, context)
        }
    };
    let device = Device::with_queue(&shared, shared.create_queue(0)?)?;
    open.retain(|entry| {
        entry.shared.strong_count() > 0 && entry.own.as_ref().is_none_or(|own| own.0 != id)
    });
    open.push(Entry {
        shared: Arc::downgrade(&shared),
        own: Some((id, Arc::downgrade(&device.0))),
    });
    Ok(device)
}

/// The shared state of a device in a context that someone else made.
pub fn share(info: DeviceInfo, context: Context) -> Arc<Shared> {
    let mut open = lock(&OPEN);
    open.retain(|entry| entry.shared.strong_count() > 0);
    let known = open
        .iter()
        .filter_map(|entry| entry.shared.upgrade())
        .find(|shared| shared.context.raw() == context.raw() && shared.info.id == info.id);
    known.unwrap_or_else(|| {
        let shared = new_shared(info, context);
        open.push(Entry {
            shared: Arc::downgrade(&shared),
            own: None,
        });
        shared
    })
}

/// Devices in statics are never dropped, so this does at exit what their drop would.
/// This is called after the first build, so that the hook
/// runs before the exit hooks that the driver's compiler has registered by then.
pub fn drain_at_exit() {
    unsafe extern "C" {
        fn atexit(hook: extern "C" fn()) -> std::ffi::c_int;
    }
    extern "C" fn drain() {
        let open: Vec<_> = lock(&OPEN)
            .iter()
            .filter_map(|entry| entry.shared.upgrade())
            .collect();
        for shared in open {
            if finishes_in_time(&shared) {
                shared.builds.save();
            }
        }
    }
    static REGISTERED: Once = Once::new();
    // Windows ends the driver's threads before such hooks run, so waiting there could hang.
    if cfg!(unix) {
        // SAFETY: the hook is a plain function that lives as long as the process.
        REGISTERED.call_once(|| _ = unsafe { atexit(drain) });
    }
}

/// Waits for a device's queues, but not for ever: a lost device or an endless kernel must not prevent an exit.
fn finishes_in_time(shared: &Arc<Shared>) -> bool {
    const PATIENCE: Duration = Duration::from_secs(10);
    let (shared, started) = (shared.clone(), Instant::now());
    let finish = move || {
        let queues = lock(&shared.schedule).queues();
        queues.iter().for_each(|queue| _ = queue.finish());
    };
    let Ok(waiter) = std::thread::Builder::new().spawn(finish) else {
        return false;
    };
    while !waiter.is_finished() && started.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_micros(200));
    }
    waiter.is_finished()
}
