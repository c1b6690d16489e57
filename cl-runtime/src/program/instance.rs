//! A kernel object, and the arguments that it holds.

use super::compile::Built;
use super::overlap::{Held, Runs};
use crate::driver::{EventObject, KernelObject, Piece, Queue};
use crate::faults::findings::Meanings;
use crate::target::Target;
use crate::{Error, Result};
use cl_check::{Faults, Hidden, KernelText};
use std::ffi::{CString, c_void};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// What all variants of a kernel have in common.
pub struct Outline<'a> {
    pub driver_name: &'a str,
    pub parameters: usize,
    pub local_bytes: u64,
    pub has_required_group: bool,
}

pub struct Instance {
    /// Never given to another, unlike its address.
    pub id: u64,
    /// Setting arguments and enqueueing must be one step: drivers crash or mix up launches otherwise.
    pub kernel: Mutex<Bound>,
    /// The arguments that it takes after the kernel's own.
    pub hidden: Vec<Hidden>,
    /// What its faults mean, if it has guards.
    pub faults: Option<Arc<Faults>>,
    /// What its findings mean, if it is sanitized.
    pub meanings: Option<Arc<Meanings>>,
    pub max_group_items: usize,
    /// The local memory that it needs before any argument's.
    pub local_bytes: u64,
    /// Why it is a copy, once a profile has asked.
    pub reason: OnceLock<String>,
    pub built: Arc<Built>,
}

pub struct Bound {
    object: KernelObject,
    /// Only for a driver that needs some launches kept apart.
    runs: Option<Runs>,
    /// What each argument was last set to, so that an unchanged one costs no call.
    held: Vec<Option<u64>>,
}

impl Instance {
    pub fn new(
        target: &Target,
        built: Arc<Built>,
        outline: Outline,
        text: Option<KernelText>,
    ) -> Result<Self> {
        let name = CString::new(outline.driver_name);
        let name = name.map_err(|error| Error::Source(error.to_string()))?;
        let object = crate::exit::compiling(|| built.program.kernel(&name))?;
        let max_group_items = if outline.has_required_group && target.info.understates_groups {
            target.info.description.max_group_items
        } else {
            object.max_group_items(target.info.id)?
        };
        let reported_bytes = object.local_bytes(target.info.id)?;

        let mut hidden = Vec::new();
        let mut faults = None;
        let mut meanings = None;
        let mut counted_bytes = outline.local_bytes;
        if let Some(text) = text {
            hidden = text.hidden;
            faults = text.faults.map(Arc::new);
            meanings = text.findings.map(Meanings::new).map(Arc::new);
            counted_bytes = counted_bytes.saturating_add(text.local_bytes);
        }
        let held = vec![None; outline.parameters + hidden.len()];
        let runs = target.info.confuses_grids.then(Runs::default);
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            kernel: Mutex::new(Bound { object, runs, held }),
            hidden,
            faults,
            meanings,
            max_group_items,
            local_bytes: counted_bytes.max(reported_bytes),
            reason: OnceLock::new(),
            built,
        })
    }

    /// Whether its launches have a place in the log.
    #[inline]
    pub fn can_fault(&self) -> bool {
        self.faults.is_some() || self.meanings.is_some()
    }
}

impl Bound {
    pub fn object(&self) -> &KernelObject {
        &self.object
    }

    /// Enqueues one piece of a launch, and returns its event if that is wanted.
    ///
    /// # Safety
    /// As for [`Queue::run`].
    #[inline]
    pub unsafe fn run(
        &mut self,
        queue: &Queue,
        piece: &Piece,
        wants_event: bool,
    ) -> Result<Option<Arc<EventObject>>> {
        if let Some(runs) = &mut self.runs {
            runs.make_way(queue, piece)?;
        }
        let needs_event = wants_event || self.runs.is_some();
        // SAFETY: the caller vouches for the launch.
        let Some(event) = unsafe { queue.run(&self.object, piece, needs_event) }? else {
            return Ok(None);
        };
        let (held, wanted) = if wants_event {
            let event = Arc::new(event);
            (Held::Shared(event.clone()), Some(event))
        } else {
            (Held::Own(event), None)
        };
        if let Some(runs) = &mut self.runs {
            runs.add(queue, piece, held);
        }
        Ok(wanted)
    }

    /// # Safety
    /// The parameter takes a `T`, and a handle is live.
    #[inline]
    pub unsafe fn set<T>(&mut self, index: usize, identity: Option<u64>, value: T) -> Result<()> {
        // SAFETY: the pointer is to a `T`, and the caller vouches for the rest.
        unsafe { self.set_bytes(index, identity, size_of::<T>(), (&raw const value).cast()) }
    }

    /// # Safety
    /// The parameter takes a `T`.
    #[inline]
    pub unsafe fn set_number<T: Copy + Into<u64>>(&mut self, index: usize, value: T) -> Result<()> {
        // SAFETY: the caller vouches for the type.
        unsafe { self.set(index, Some(value.into()), value) }
    }

    /// Sets an argument, unless `identity` shows that it has this value already.
    ///
    /// # Safety
    /// As for [`KernelObject::set`].
    #[inline]
    pub unsafe fn set_bytes(
        &mut self,
        index: usize,
        identity: Option<u64>,
        size: usize,
        value: *const c_void,
    ) -> Result<()> {
        if identity.is_none() || self.held[index] != identity {
            self.held[index] = None;
            // SAFETY: the caller vouches for the value.
            unsafe { self.object.set(index, size, value) }?;
            self.held[index] = identity;
        }
        Ok(())
    }
}
