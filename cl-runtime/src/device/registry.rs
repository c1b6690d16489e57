//! The devices that are open, so that two handles to one share it.

use super::shared::Shared;
use super::stream::Stream;
use crate::driver::{Context, DeviceId};
use crate::target::info::DeviceInfo;
use crate::{Result, lock};
use std::sync::{Arc, Mutex, Weak};

struct Entry {
    device: DeviceId,
    /// The address of its context.
    context: usize,
    shared: Weak<Shared>,
    /// For a context of our own, the queue that `Device::best` and `Device::all` give.
    default: Option<Weak<Stream>>,
}

static OPEN: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

fn add(open: &mut Vec<Entry>, info: DeviceInfo, context: Context) -> Arc<Shared> {
    let shared = Arc::new(Shared::new(info, context));
    open.retain(|entry| entry.shared.strong_count() > 0);
    open.push(Entry {
        device: shared.target.info.id,
        context: shared.target.context.raw().addr(),
        shared: Arc::downgrade(&shared),
        default: None,
    });
    shared
}

/// The default queue of a device, in a context of our own.
pub fn open(info: DeviceInfo) -> Result<Arc<Stream>> {
    let mut open = lock(&OPEN);
    let mut known = None;
    for entry in open.iter().filter(|entry| entry.device == info.id) {
        let Some(default) = &entry.default else {
            continue;
        };
        if let Some(stream) = default.upgrade() {
            return Ok(stream);
        }
        known = known.or_else(|| entry.shared.upgrade());
    }
    let shared = match known {
        Some(shared) => shared,
        None => {
            let context = Context::new(info.id)
                .map_err(|error| error.during(format_args!("opening {}", info.name)))?;
            add(&mut open, info, context)
        }
    };

    let stream = Arc::new(Stream::new(&shared, shared.target.queue(0)?)?);
    for entry in open.iter_mut() {
        if entry.shared.as_ptr() == Arc::as_ptr(&shared) {
            entry.default = Some(Arc::downgrade(&stream));
        }
    }
    Ok(stream)
}

/// A device in a context that someone else has.
pub fn adopt(info: DeviceInfo, context: Context) -> Arc<Shared> {
    let mut open = lock(&OPEN);
    let address = context.raw().addr();
    let known = open
        .iter()
        .filter(|entry| entry.device == info.id && entry.context == address)
        .find_map(|entry| entry.shared.upgrade());
    known.unwrap_or_else(|| add(&mut open, info, context))
}
