//! Conversions to and from other crates' types, each behind the feature of that crate's name.

#[cfg(feature = "ndarray")]
mod arrays;
#[cfg(feature = "image")]
mod pictures;
#[cfg(any(feature = "glam", feature = "mint"))]
mod vectors;
