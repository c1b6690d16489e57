//! Both ways with other OpenCL code, so that a program can move over one kernel at a time.

mod opencl3;
mod raw;
