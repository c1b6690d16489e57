//! Buffers, images and samplers.

use crate::Result;
use cl3::memory::{
    CL_MEM_ASSOCIATED_MEMOBJECT, CL_MEM_CONTEXT, CL_MEM_HOST_PTR, CL_MEM_OBJECT_BUFFER,
    CL_MEM_SIZE, CL_MEM_TYPE,
};

handle!(Memory, clReleaseMemObject, clRetainMemObject);
handle!(SamplerObject, clReleaseSampler);

impl Memory {
    fn get(&self, name: u32) -> Result<usize> {
        // SAFETY: the object is live.
        let value = unsafe { info!(clGetMemObjectInfo(self.raw(), name)) }?;
        Ok(value.number() as usize)
    }

    pub fn bytes(&self) -> Result<usize> {
        self.get(CL_MEM_SIZE)
    }

    pub fn is_buffer(&self) -> Result<bool> {
        Ok(self.get(CL_MEM_TYPE)? == CL_MEM_OBJECT_BUFFER as usize)
    }

    /// The address of the host's memory that it was made to use, or else 0.
    pub fn host_address(&self) -> Result<usize> {
        self.get(CL_MEM_HOST_PTR)
    }

    pub fn context_address(&self) -> Result<usize> {
        self.get(CL_MEM_CONTEXT)
    }

    /// The address of the buffer that this is a part of, or else its own.
    pub fn root_address(&self) -> Result<usize> {
        Ok(match self.get(CL_MEM_ASSOCIATED_MEMOBJECT)? {
            0 => self.raw().addr(),
            parent => parent,
        })
    }
}
