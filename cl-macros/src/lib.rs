//! The procedural macros of [cl-kernel](https://docs.rs/cl-kernel). Depend on that crate, not on
//! this one.
#![forbid(unsafe_code)]

mod check;
mod derive;
mod diagnostic;
mod emit;
mod expand;
mod family;
mod field_names;
mod input;
mod instances;
mod interface;
mod manifest;
mod neighbours;
mod report;

use proc_macro::TokenStream;

/// What `cl_kernel!` expands to. The first token is the path of the `cl-kernel` crate.
#[doc(hidden)]
#[proc_macro]
pub fn __cl_kernel(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let runtime = tokens.next().into_iter().collect();
    expand::expand(runtime, tokens.collect())
}

/// Lets a `#[repr(C)]` struct of plain data be put on a device.
///
/// Every field must be a `DeviceType` itself, and the struct must be `Copy`. To pass it to a
/// kernel, name it in that kernel's `types(..)` option, which checks its layout against the OpenCL
/// C struct.
///
/// The derive finds `cl-kernel` in `Cargo.toml`, also under another name. Where it is only
/// reachable through another crate, give its path with `#[device_type(crate = path)]`.
#[proc_macro_derive(DeviceType, attributes(device_type))]
pub fn derive_device_type(input: TokenStream) -> TokenStream {
    syn::parse(input)
        .and_then(derive::device_type)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
