//! The accesses in a kernel. The interpreter and the guard writer agree on them through this module.

use crate::base::types::{ImageKind, Kind, Type};
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind, Tree};

/// An expression, and which of its accesses is meant: a builtin's argument, or 0.
pub type SiteKey = (ExprId, u8);

/// What a builtin does with the memory behind one of its arguments.
#[derive(Clone, Copy)]
pub struct PointerUse {
    pub bytes: u64,
    pub align: u64,
    pub writes: bool,
}

/// The mask and the value of `CLK_ADDRESS_NONE` in a sampler.
pub const ADDRESS_MODE: i64 = 0xe;

impl Tree {
    /// The length of the array that `pointer` decays from, where an index must stay below it. A last
    /// field of length 0 or 1 is C's idiom for data that runs on to the end of the buffer.
    pub fn indexed_array(&self, pointer: ExprId) -> Option<(ExprId, u64)> {
        let ExprKind::Decay(array) = self.expr(pointer).kind else {
            return None;
        };
        let Kind::Array(_, Some(length)) = self.types.kind(self.ty(array)) else {
            return None;
        };
        (length > 1 || length == 1 && !matches!(self.expr(array).kind, ExprKind::Member(..)))
            .then_some((array, length))
    }

    /// For builtins that touch one element, or one vector's worth at an offset.
    pub fn pointer_use(&self, role: Role, target: Type) -> Option<PointerUse> {
        let (bytes, align) = (self.types.stride(target), self.types.align(target));
        match role {
            Role::SecondResult | Role::Atomic => Some(PointerUse {
                bytes,
                align,
                writes: true,
            }),
            Role::AtomicLoad => Some(PointerUse {
                bytes,
                align,
                writes: false,
            }),
            Role::Transfer {
                loads,
                lanes,
                stride,
                aligned,
            } => Some(PointerUse {
                bytes: bytes * u64::from(lanes),
                align: align * u64::from(if aligned { stride } else { 1 }),
                writes: !loads,
            }),
            _ => None,
        }
    }

    /// The image's kind and the index of the coordinate, for an image access that nothing clamps.
    /// `unclamped_samplers` says whether the program has a sampler with `CLK_ADDRESS_NONE`.
    pub fn unclamped_image_access(
        &self,
        role: Role,
        arguments: &[ExprId],
        unclamped_samplers: bool,
    ) -> Option<(ImageKind, usize)> {
        let Kind::Image(kind, _) = self.types.kind(self.ty(*arguments.first()?)) else {
            return None;
        };
        match (role, arguments) {
            (Role::WriteImage, _) | (Role::ReadImage, [_, _]) => Some((kind, 1)),
            (Role::ReadImage, &[_, sampler, _])
                if unclamped_samplers
                    && self
                        .sampler_bits(sampler)
                        .is_none_or(|bits| bits & ADDRESS_MODE == 0) =>
            {
                Some((kind, 2))
            }
            _ => None,
        }
    }

    /// PoCL places a struct argument on a 16-byte boundary at best, and crashes if it needs more.
    /// The guarded copy takes such a one as bytes.
    pub fn is_overaligned_argument(&self, ty: Type) -> bool {
        self.types.record(ty).is_some() && self.types.align(ty) > 16
    }

    /// The value of a sampler that is known at compile time.
    pub fn sampler_bits(&self, id: ExprId) -> Option<i64> {
        match self.expr(id).kind {
            ExprKind::Convert(inner) | ExprKind::Cast(inner) => {
                self.integer(inner).or_else(|| self.sampler_bits(inner))
            }
            ExprKind::Variable(variable) => self
                .variable(variable)
                .init
                .filter(|&init| init < id && self.expr(init).last < self.expr(id).first)
                .and_then(|init| self.sampler_bits(init)),
            _ => None,
        }
    }
}

/// The coordinates of an image that are tested against its extents.
pub fn image_axes(kind: ImageKind) -> u8 {
    kind.coordinate_lanes().min(3)
}
