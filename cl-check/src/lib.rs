//! An OpenCL C front end and the cl-check command.
