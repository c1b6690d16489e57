//! Programs and kernels.

use super::platform::DeviceId;
use crate::Result;
use cl3::kernel::{
    CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
    CL_KERNEL_PRIVATE_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE,
};
use cl3::program::{
    CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_LOG, CL_PROGRAM_KERNEL_NAMES,
};
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

handle!(ProgramObject, clReleaseProgram);
handle!(KernelObject, clReleaseKernel);

impl ProgramObject {
    /// It takes `&mut`, since drivers fail when two threads build one program.
    pub fn build(&mut self, device: DeviceId, options: &CStr) -> Result<()> {
        // SAFETY: the program is live, the list holds one live device, and the options end in NUL.
        unsafe {
            call!(clBuildProgram(
                self.raw(),
                1,
                &device.raw(),
                options.as_ptr(),
                None,
                null_mut()
            ))
        }
    }

    pub fn log(&self, device: DeviceId) -> Result<String> {
        // SAFETY: the program and the device are live.
        let log = unsafe {
            info!(clGetProgramBuildInfo(
                self.raw(),
                device.raw(),
                CL_PROGRAM_BUILD_LOG
            ))
        }?;
        Ok(log.text())
    }

    /// Separated by `;`.
    pub fn kernel_names(&self) -> Result<String> {
        // SAFETY: the program is live.
        let names = unsafe { info!(clGetProgramInfo(self.raw(), CL_PROGRAM_KERNEL_NAMES)) }?;
        Ok(names.text())
    }

    /// A program in a context with several devices has no binary that is plainly ours.
    pub fn binary(&self) -> Result<Option<Vec<u8>>> {
        // SAFETY: the program is live.
        let sizes = unsafe { info!(clGetProgramInfo(self.raw(), CL_PROGRAM_BINARY_SIZES)) }?;
        let [size @ (1..)] = sizes.sizes()[..] else {
            return Ok(None);
        };
        let mut binary = vec![0u8; size];
        let mut destination = binary.as_mut_ptr();
        // SAFETY: the list holds one pointer, to as many bytes as the driver asked for.
        unsafe {
            call!(clGetProgramInfo(
                self.raw(),
                CL_PROGRAM_BINARIES,
                size_of_val(&destination),
                (&raw mut destination).cast(),
                null_mut()
            ))
        }?;
        Ok(Some(binary))
    }

    pub fn kernel(&self, name: &CStr) -> Result<KernelObject> {
        // SAFETY: the program is live, the name ends in NUL, and the new reference is ours.
        unsafe {
            create!(clCreateKernel(self.raw(), name.as_ptr())).map(|raw| KernelObject::own(raw))
        }
    }
}

impl KernelObject {
    fn get(&self, device: DeviceId, name: u32) -> Result<u64> {
        // SAFETY: the kernel and the device are live.
        let value = unsafe { info!(clGetKernelWorkGroupInfo(self.raw(), device.raw(), name)) }?;
        Ok(value.number())
    }

    pub fn max_group_items(&self, device: DeviceId) -> Result<usize> {
        Ok(self.get(device, CL_KERNEL_WORK_GROUP_SIZE)?.max(1) as usize)
    }

    pub fn group_multiple(&self, device: DeviceId) -> Result<usize> {
        let multiple = self.get(device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?;
        Ok(multiple.max(1) as usize)
    }

    pub fn private_bytes(&self, device: DeviceId) -> Result<u64> {
        self.get(device, CL_KERNEL_PRIVATE_MEM_SIZE)
    }

    pub fn local_bytes(&self, device: DeviceId) -> Result<u64> {
        // NVIDIA reports one byte even for a kernel without local memory.
        Ok(self.get(device, CL_KERNEL_LOCAL_MEM_SIZE)? & !3)
    }

    /// # Safety
    /// The parameter takes this kind of value, `value` is null or points to `size` bytes, and a handle
    /// among them is live.
    #[inline]
    pub unsafe fn set(&mut self, index: usize, size: usize, value: *const c_void) -> Result<()> {
        // SAFETY: the kernel is live, `&mut` keeps other threads out, and the caller vouches for the value.
        unsafe { call!(clSetKernelArg(self.raw(), index as u32, size, value)) }
    }
}
