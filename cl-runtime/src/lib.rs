//! Devices, buffers and launches for cl-kernel.
