//! The arguments that a kernel's other texts take after its own.

/// One hidden argument. Each names a parameter of the kernel by its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hidden {
    /// A `ulong`: the bytes from the start of the buffer to the start of the slice.
    Offset(usize),
    /// A `ulong`: the bytes in the slice, or in the local argument.
    Size(usize),
    /// A `uint`: 1 if the sampler has normalised coordinates, plus 2 if it filters linearly.
    Sampler(usize),
    /// The buffer of the [`FaultLog`](super::FaultLog).
    Log,
    /// A `uint` other than 0 that tells this launch from those before it.
    Launch,
}
