//! What a builtin does, as its row in the table states it. No later pass goes by a builtin's name.

use crate::base::feature::Feature;

/// The result, where the analyses follow it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Other,
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
    LinearId,
    Abs,
    Min,
    Max,
    Clamp,
    /// `mul24` or `mad24`.
    Mul24,
    /// `select(no, yes, condition)`
    Select,
    /// Whether floats have some property: 1 for a scalar, and -1 in a lane.
    Test,
    /// `any` or `all`.
    TopBits,
    Convert {
        saturates: bool,
    },
    /// `as_type`
    Reinterpret,
    /// An image's size along one axis.
    ImageExtent(u8),
    /// `get_image_dim`
    ImageExtents,
    /// The value of the work-item that the other arguments name.
    Broadcast,
    /// Intel's block reads and writes. Through a pointer, the type checker spells them out.
    Block,
    /// An atomic whose new value does not depend on the old one.
    Replace,
    /// An atomic whose second argument is the value that it expects, or points to that.
    CompareExchange,
    /// It has none. It orders the memory that its first argument names, within a sub-group.
    SubGroupBarrier,
}

/// What it does through its pointer and image arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    /// A call withholds the safe launch.
    Unstated,
    /// Nothing. A call with a pointer argument withholds the safe launch.
    Untouched,
    /// Nothing that a program can observe, so a call may be left out.
    Hint,
    /// Touches the one element behind each pointer.
    Element {
        writes: bool,
        is_atomic: bool,
    },
    /// Moves `lanes` elements at `stride` times the offset, which comes before the pointer.
    Vector {
        writes: bool,
        lanes: u8,
        stride: u8,
        is_aligned: bool,
    },
    /// Copies from the second argument to the first: a count, perhaps a stride, then an event.
    Copy,
    /// Reads as many events as the first argument says.
    Events,
    ReadImage,
    WriteImage,
    /// Reads a format, and the strings that it names.
    Print,
}

/// How it ties work-items together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Alone,
    /// It orders memory or output, so calls keep their place.
    Ordered,
    /// The whole group must reach it, and it only waits.
    Barrier,
    /// The whole group must reach it, with the same integers and pointers from this argument on.
    Together {
        first_agreed: u8,
    },
    /// The whole sub-group must reach it.
    Sub,
}

/// How its result differs between the work-items of a group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Varies {
    WithArguments,
    WithId,
    /// Each work-item gets a value of its own, as from an atomic counter.
    Always,
    Never,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Behaviour {
    pub role: Role,
    pub memory: Memory,
    pub group: Group,
    pub varies: Varies,
    /// For some arguments, a compiler may take the result as undefined.
    pub is_partial: bool,
    /// What a device must have for it, other than by its types and its group behaviour.
    pub needs: Option<Feature>,
}

/// Where a row starts from. It promises nothing.
pub const UNSTATED: Behaviour = Behaviour {
    role: Role::Other,
    memory: Memory::Unstated,
    group: Group::Ordered,
    varies: Varies::Unknown,
    is_partial: true,
    needs: None,
};

/// Its result depends on its arguments only.
pub const PURE: Behaviour = Behaviour {
    role: Role::Other,
    memory: Memory::Untouched,
    group: Group::Alone,
    varies: Varies::WithArguments,
    is_partial: false,
    needs: None,
};

impl Behaviour {
    pub const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub const fn memory(self, memory: Memory) -> Self {
        Self { memory, ..self }
    }

    pub const fn group(self, group: Group) -> Self {
        Self { group, ..self }
    }

    pub const fn varies(self, varies: Varies) -> Self {
        Self { varies, ..self }
    }

    pub const fn needs(self, feature: Feature) -> Self {
        Self {
            needs: Some(feature),
            ..self
        }
    }

    pub const fn partial(self) -> Self {
        Self {
            is_partial: true,
            ..self
        }
    }

    /// Whether a call can stand inside an expression.
    #[inline(always)]
    pub fn is_pure(self) -> bool {
        matches!((self.memory, self.group), (Memory::Untouched, Group::Alone))
    }

    /// Whether every work-item of the group must reach the call.
    #[inline(always)]
    pub fn is_collective(self) -> bool {
        matches!(self.group, Group::Barrier | Group::Together { .. })
    }

    /// Whether it writes through the pointer at this position.
    pub fn writes_through(self, position: usize) -> bool {
        match self.memory {
            Memory::Element { writes, .. } | Memory::Vector { writes, .. } => writes,
            Memory::Copy => position == 0,
            _ => false,
        }
    }
}
