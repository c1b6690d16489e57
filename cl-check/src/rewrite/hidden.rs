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
    /// The board of the [`FaultLog`](super::FaultLog).
    Board,
    /// Its records.
    Records,
    /// A `ulong`: the launch's number.
    Launch,
    /// One for the sanitizer.
    Shadow(ShadowArgument),
}

/// A part of a launch's [`ShadowLayout`](super::sanitize::ShadowLayout).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShadowArgument {
    /// A buffer of its bytes, all zero.
    Memory,
    /// A `local` argument of its local bytes.
    LocalMemory,
    /// A `ulong`: the one of its numbers at this index.
    Number(usize),
}

impl Hidden {
    /// Its size on a 64-bit device.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Sampler(_) => 4,
            _ => 8,
        }
    }
}
