//! A kernel object, and the arguments that it holds.

use super::plan::KernelPlan;
use crate::driver::{KernelObject, ProgramObject};
use crate::{Device, Error, Result};
use cl_check::{Faults, Hidden, KernelText};
use cl3::kernel::{CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE};
use std::ffi::{CString, c_void};
use std::sync::{Arc, Mutex};

pub struct Instance {
    /// Setting arguments and enqueueing must be one step: drivers crash or mix up launches otherwise.
    pub kernel: Mutex<Bound>,
    /// The arguments that it takes after the kernel's own.
    pub hidden: Vec<Hidden>,
    /// What its faults mean, if it has guards.
    pub faults: Option<Arc<Faults>>,
    pub max_group_items: usize,
    /// The local memory that it needs before any argument's.
    pub local_bytes: u64,
    _program: Arc<ProgramObject>,
}

pub struct Bound {
    pub object: KernelObject,
    /// What each argument was last set to, so that an unchanged one costs no call.
    held: Vec<Option<u64>>,
}

impl Instance {
    pub fn new(
        device: &Device,
        program: Arc<ProgramObject>,
        plan: &KernelPlan,
        text: Option<KernelText>,
    ) -> Result<Self> {
        let name = CString::new(plan.driver_name.as_str())
            .map_err(|error| Error::Source(error.to_string()))?;
        // SAFETY: the program is live and built, and the name ends in NUL.
        let object = unsafe {
            create!(clCreateKernel(program.raw(), name.as_ptr())).map(|raw| KernelObject::own(raw))
        }
        .map_err(|error| error.during(format_args!("making the kernel `{}`", plan.name)))?;
        let limit = |name| {
            // SAFETY: the kernel and the device are live.
            unsafe {
                info!(clGetKernelWorkGroupInfo(
                    object.raw(),
                    device.info().id.0,
                    name
                ))
            }
            .map(|value| value.number())
        };
        let (hidden, added_local_bytes, faults) = match text {
            Some(text) => (text.hidden, text.local_bytes, text.faults),
            None => (Vec::new(), 0, None),
        };
        let counted = plan
            .requirements
            .local_bytes
            .saturating_add(added_local_bytes);
        // NVIDIA reports one byte even for a kernel without local memory.
        let local_bytes = counted.max(limit(CL_KERNEL_LOCAL_MEM_SIZE)? & !3);
        let max_group_items = limit(CL_KERNEL_WORK_GROUP_SIZE)?.max(1) as usize;
        let kernel = Mutex::new(Bound {
            object,
            held: vec![None; plan.parameters.len() + hidden.len()],
        });
        Ok(Self {
            kernel,
            hidden,
            faults: faults.map(Arc::new),
            max_group_items,
            local_bytes,
            _program: program,
        })
    }
}

impl Bound {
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
    /// The parameter takes this kind of value, and `value` is null or points to `size` bytes.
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
            // SAFETY: the kernel is live, `&mut self` keeps other threads out, and the caller vouches for the value.
            unsafe { call!(clSetKernelArg(self.object.raw(), index as u32, size, value)) }?;
            self.held[index] = identity;
        }
        Ok(())
    }
}
