//! Conversions to and from other crates' types, each behind the feature of that crate's name.

#[cfg(feature = "ndarray")]
mod arrays;
#[cfg(feature = "num-complex")]
mod complex;
#[cfg(any(feature = "glam", feature = "num-complex"))]
mod layouts;
#[cfg(feature = "image")]
mod pictures;
#[cfg(any(feature = "glam", feature = "mint"))]
mod vectors;
