//! Contexts, and the objects that they make.

use super::call::status;
use super::memory::{Memory, SamplerObject};
use super::platform::DeviceId;
use super::program::ProgramObject;
use super::queue::Queue;
use crate::{Error, Result};
use cl3::context::CL_CONTEXT_DEVICES;
use cl3::memory::{CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR};
use cl3::types::{cl_image_desc, cl_image_format};
use std::ffi::c_void;
use std::ptr::null_mut;

handle!(Context, clReleaseContext, clRetainContext);

pub struct ImageLayout<'a> {
    pub object_type: u32,
    /// The width, height and depth; 0 for those that it lacks.
    pub sides: [usize; 3],
    pub layers: usize,
    pub order: u32,
    pub channel: u32,
    /// The memory of a 1-D buffer image.
    pub backing: Option<&'a Memory>,
}

impl Context {
    pub fn new(device: DeviceId) -> Result<Self> {
        let platform = device.platform()?.0.0 as isize;
        let properties = [cl3::context::CL_CONTEXT_PLATFORM, platform, 0];
        // SAFETY: the properties end in 0, the list holds one live device, and the reference is ours.
        unsafe {
            create!(clCreateContext(
                properties.as_ptr(),
                1,
                &device.raw(),
                None,
                null_mut()
            ))
            .map(|raw| Self::own(raw))
        }
    }

    pub fn of(queue: &Queue) -> Result<Self> {
        // SAFETY: the queue keeps its context alive.
        unsafe { Self::retain(queue.raw_context()?) }
    }

    pub fn devices(&self) -> Result<Vec<DeviceId>> {
        // SAFETY: the context is live.
        let ids = unsafe { info!(clGetContextInfo(self.raw(), CL_CONTEXT_DEVICES)) }?;
        // SAFETY: the context keeps its devices alive, and is kept beside their ids.
        let device = |address| unsafe { DeviceId::new(address as *mut c_void) };
        Ok(ids.sizes().into_iter().map(device).collect())
    }

    pub fn queue(&self, device: DeviceId, properties: u64) -> Result<Queue> {
        // SAFETY: the handles are live, and the reference is ours. Unlike its successor, this call
        // works on every version of OpenCL.
        unsafe {
            create!(clCreateCommandQueue(self.raw(), device.raw(), properties))
                .map(|raw| Queue::own(raw))
        }
    }

    pub fn buffer(&self, flags: u64, bytes: usize) -> Result<Memory> {
        // SAFETY: the context is live, no host pointer is given, and the reference is ours.
        let memory = unsafe {
            create!(clCreateBuffer(self.raw(), flags, bytes.max(1), null_mut()))
                .map(|raw| Memory::own(raw))
        };
        memory.map_err(Error::in_allocation)
    }

    /// # Safety
    /// `host` is valid for `bytes` bytes, for as long as the buffer or any command on it lasts.
    pub unsafe fn buffer_at(&self, host: *mut u8, bytes: usize) -> Result<Memory> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
        // SAFETY: the context is live, the caller vouches for `host`, and the reference is ours.
        let memory = unsafe {
            create!(clCreateBuffer(self.raw(), flags, bytes, host.cast()))
                .map(|raw| Memory::own(raw))
        };
        memory.map_err(Error::in_allocation)
    }

    /// A buffer that kernels reach in the host's memory, on a device with `cl_nv_create_buffer`.
    pub fn nvidia_host_buffer(&self, device: DeviceId, bytes: usize) -> Result<Memory> {
        type Create = unsafe extern "system" fn(
            context: *mut c_void,
            flags: u64,
            vendor_flags: u64,
            bytes: usize,
            host: *mut c_void,
            code: *mut i32,
        ) -> *mut c_void;
        const LOCATION_HOST: u64 = 1;

        let address = device.platform()?.extension(c"clCreateBufferNV")?;
        status("clCreateBufferNV", (!address.is_null()).then_some(0))?;
        let mut code = 0;
        // SAFETY: the extension defines this signature, the context is live, and the reference is ours.
        unsafe {
            let create: Create = std::mem::transmute(address);
            let flags = CL_MEM_READ_WRITE;
            let raw = create(
                self.raw(),
                flags,
                LOCATION_HOST,
                bytes,
                null_mut(),
                &mut code,
            );
            status("clCreateBufferNV", Some(code)).map_err(Error::in_allocation)?;
            Ok(Memory::own(raw))
        }
    }

    pub fn image(&self, flags: u64, layout: &ImageLayout) -> Result<Memory> {
        let [image_width, image_height, image_depth] = layout.sides;
        let description = cl_image_desc {
            image_type: layout.object_type,
            image_width,
            image_height,
            image_depth,
            image_array_size: layout.layers,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: layout.backing.map_or(null_mut(), Memory::raw),
        };
        let format = cl_image_format {
            image_channel_order: layout.order,
            image_channel_data_type: layout.channel,
        };
        // SAFETY: the handles are live, no host pointer is given, and the reference is ours.
        let image = unsafe {
            create!(clCreateImage(
                self.raw(),
                flags,
                &format,
                &description,
                null_mut()
            ))
            .map(|raw| Memory::own(raw))
        };
        image.map_err(Error::in_allocation)
    }

    pub fn sampler(&self, normalized: bool, addressing: u32, filter: u32) -> Result<SamplerObject> {
        // SAFETY: the context is live, and the reference is ours.
        unsafe {
            create!(clCreateSampler(
                self.raw(),
                normalized.into(),
                addressing,
                filter
            ))
            .map(|raw| SamplerObject::own(raw))
        }
    }

    pub fn program(&self, text: &str) -> Result<ProgramObject> {
        // Drivers take a length of 0 to mean that a NUL ends the text.
        let text = if text.is_empty() { "\n" } else { text };
        // SAFETY: there is one text, with its length, and the reference is ours.
        unsafe {
            create!(clCreateProgramWithSource(
                self.raw(),
                1,
                &text.as_ptr().cast(),
                &text.len()
            ))
            .map(|raw| ProgramObject::own(raw))
        }
    }

    /// # Safety
    /// `binary` is what this driver gave for this device. Drivers crash on any other.
    pub unsafe fn program_from(&self, device: DeviceId, binary: &[u8]) -> Result<ProgramObject> {
        // SAFETY: there is one device, and one binary that the caller vouches for. The reference is ours.
        unsafe {
            create!(clCreateProgramWithBinary(
                self.raw(),
                1,
                &device.raw(),
                &binary.len(),
                &binary.as_ptr(),
                null_mut()
            ))
            .map(|raw| ProgramObject::own(raw))
        }
    }
}
