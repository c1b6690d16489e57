//! Types, interned so that comparing two is comparing two numbers.

mod layout;
mod scalar;
mod spelling;

pub use scalar::{Scalar, parse_lanes, parse_type_name};

use crate::base::text::symbol::Symbol;
use crate::base::text::token::TokenId;
use std::collections::HashMap;

pub const LANES: [u8; 6] = [1, 2, 3, 4, 8, 16];

pub const CONST: u8 = 1;
pub const VOLATILE: u8 = 2;
pub const RESTRICT: u8 = 4;
const QUALIFIERS: u8 = CONST | VOLATILE | RESTRICT;
/// Written as `size_t` or one of its kin, whose size the host does not know.
pub const DEVICE_SIZED: u8 = 8;
/// Written as an enum.
pub const ENUM: u8 = 16;
/// Written with `vector_size`: a cast keeps its bits, and a subscript is the way to a lane.
pub const GNU_VECTOR: u8 = 32;

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// None is written, or the type is that of a value.
    Unspecified,
    /// `private`
    Private,
    /// `global`
    Global,
    /// `local`
    Local,
    /// `constant`
    Constant,
    /// `generic`
    Generic,
}

impl Space {
    /// Its keyword.
    pub fn name(self) -> &'static str {
        ["", "private", "global", "local", "constant", "generic"][self as usize]
    }

    /// Whether a pointer to this space can hold any pointer to `other`.
    pub(crate) fn includes(self, other: Self) -> bool {
        self as u8 == other as u8
            || matches!(
                (self, other),
                (Self::Generic, Self::Private | Self::Global | Self::Local)
            )
    }
}

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the OpenCL C type of that name")]
pub enum ImageKind {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image2dDepth,
    Image2dArrayDepth,
    Image3d,
}

impl ImageKind {
    pub(crate) const ALL: [Self; 8] = [
        Self::Image1d,
        Self::Image1dArray,
        Self::Image1dBuffer,
        Self::Image2d,
        Self::Image2dArray,
        Self::Image2dDepth,
        Self::Image2dArrayDepth,
        Self::Image3d,
    ];

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        [
            "image1d_t",
            "image1d_array_t",
            "image1d_buffer_t",
            "image2d_t",
            "image2d_array_t",
            "image2d_depth_t",
            "image2d_array_depth_t",
            "image3d_t",
        ][self as usize]
    }

    /// The lanes of a coordinate.
    pub(crate) fn coordinate_lanes(self) -> u8 {
        [1, 2, 1, 2, 4, 2, 4, 4][self as usize]
    }
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// `read_only`
    Read,
    /// `write_only`
    Write,
    /// `read_write`
    ReadWrite,
}

impl Access {
    /// Its keyword.
    pub fn name(self) -> &'static str {
        ["read_only", "write_only", "read_write"][self as usize]
    }
}

pub type RecordId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The type of something that already has an error; it fits everywhere.
    Error,
    Void,
    /// A scalar, with one lane, or a vector.
    Number(Scalar, u8),
    Pointer(Type),
    /// Its qualifiers are kept on the array, not on the element.
    Array(Type, Option<u64>),
    Record(RecordId),
    /// An index into the signatures.
    Function(u32),
    Image(ImageKind, Access),
    Sampler,
    Event,
    Atomic(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub id: u32,
    pub flags: u8,
    pub space: Space,
    /// One more than the logarithm of the alignment that a typedef asks for, or 0.
    pub align: u8,
}

/// Scalars and vectors have fixed ids, so that the commonest questions need no table.
const FIRST_NUMBER: u32 = 2;
const FIRST_DERIVED: u32 = FIRST_NUMBER + 12 * 6;

impl Type {
    pub const ERROR: Self = Self::plain(0);
    pub const VOID: Self = Self::plain(1);
    pub const INT: Self = Self::scalar(Scalar::Int);
    pub const UINT: Self = Self::scalar(Scalar::Uint);
    pub const SIZE: Self = Self::scalar(Scalar::Ulong).with(DEVICE_SIZED);

    #[inline(always)]
    const fn plain(id: u32) -> Self {
        Self {
            id,
            flags: 0,
            space: Space::Unspecified,
            align: 0,
        }
    }

    #[inline(always)]
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::plain(FIRST_NUMBER + scalar as u32)
    }

    #[inline(always)]
    pub const fn number(scalar: Scalar, lanes: u8) -> Self {
        let width = match lanes {
            8 => 4,
            16 => 5,
            _ => lanes as u32 - 1,
        };
        Self::plain(FIRST_NUMBER + width * 12 + scalar as u32)
    }

    #[inline(always)]
    pub const fn with(self, flags: u8) -> Self {
        Self {
            flags: self.flags | flags,
            ..self
        }
    }

    #[inline(always)]
    pub const fn in_space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// The type of the value that an object of this type holds.
    #[inline(always)]
    pub const fn value(self) -> Self {
        Self {
            flags: self.flags & !QUALIFIERS,
            space: Space::Unspecified,
            ..self
        }
    }

    /// This type as that of a part of an object of type `whole`.
    #[inline(always)]
    pub const fn within(self, whole: Self) -> Self {
        Self {
            flags: self.flags | whole.flags & (CONST | VOLATILE),
            space: whole.space,
            ..self
        }
    }

    #[inline(always)]
    pub fn is_error(self) -> bool {
        self.id == 0
    }

    #[inline(always)]
    pub fn is_void(self) -> bool {
        self.id == 1
    }

    #[inline(always)]
    pub fn is_const(self) -> bool {
        self.flags & CONST != 0
    }

    #[inline(always)]
    pub fn as_scalar(self) -> Option<Scalar> {
        if self.id >= FIRST_NUMBER && self.id < FIRST_NUMBER + 12 {
            Some(Scalar::ALL[(self.id - FIRST_NUMBER) as usize])
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn as_integer(self) -> Option<Scalar> {
        if self.is_integer() {
            Some(Scalar::ALL[(self.id - FIRST_NUMBER) as usize])
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn is_integer(self) -> bool {
        self.id >= FIRST_NUMBER && self.id < FIRST_NUMBER + Scalar::Half as u32
    }

    #[inline(always)]
    pub fn is_scalar_number(self) -> bool {
        self.id >= FIRST_NUMBER && self.id < FIRST_NUMBER + 12
    }

    #[inline(always)]
    pub fn is_vector(self) -> bool {
        self.id >= FIRST_NUMBER + 12 && self.id < FIRST_DERIVED
    }

    /// Whether it is a scalar or a vector.
    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.id >= FIRST_NUMBER && self.id < FIRST_DERIVED
    }

    /// Whether it is a floating-point scalar or vector.
    #[inline(always)]
    pub fn is_float(self) -> bool {
        self.is_number() && (self.id - FIRST_NUMBER) % 12 >= Scalar::Half as u32
    }

    /// The scalar and the lanes of a scalar or vector type.
    #[inline(always)]
    pub fn as_number(self) -> Option<(Scalar, u8)> {
        if self.id < FIRST_NUMBER || self.id >= FIRST_DERIVED {
            return None;
        }
        let index = (self.id - FIRST_NUMBER) as usize;
        Some((Scalar::ALL[index % 12], LANES[index / 12]))
    }
}

#[derive(Clone)]
pub struct Field {
    /// None for an anonymous struct or union, whose fields belong to the outer one.
    pub name: Symbol,
    pub ty: Type,
    pub token: TokenId,
    /// Its place, once the record is complete.
    pub offset: u64,
    pub align: u64,
    /// The alignment that its attributes ask for, or 0.
    pub aligned: u64,
    pub packed: bool,
}

#[derive(Clone, Default)]
pub struct Record {
    pub tag: Symbol,
    /// The first typedef that names it.
    pub alias: Symbol,
    pub token: TokenId,
    /// The tokens of its fields.
    pub tokens: std::ops::Range<TokenId>,
    pub is_union: bool,
    /// It is defined outside any function, so the end of the text can name it.
    pub is_at_program_scope: bool,
    pub is_complete: bool,
    pub packed: bool,
    /// The alignment that its attributes ask for, or 0.
    pub aligned: u64,
    /// The `#pragma pack` in force, or 0.
    pub pack_limit: u64,
    pub fields: Vec<Field>,
    /// The name and index of each field, in ascending order; the anonymous ones come first.
    pub by_name: Vec<(Symbol, u32)>,
    pub size: u64,
    pub align: u64,
    pub depth: u32,
    pub holds_pointer: bool,
    pub holds_const: bool,
    /// A value of it leaves some of its bytes undefined.
    pub has_holes: bool,
    /// A part that a host cannot pass to a kernel, with advice.
    pub unpassable: Option<(Type, &'static str)>,
    /// Some of its fields could not be read, so a missing one is no news.
    pub has_errors: bool,
}

#[derive(Clone, PartialEq)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub variadic: bool,
}

#[derive(Clone)]
pub struct Types {
    kinds: Vec<Kind>,
    ids: HashMap<Kind, u32>,
    pub records: Vec<Record>,
    pub signatures: Vec<Signature>,
}

impl Types {
    pub fn new() -> Self {
        let numbers = LANES
            .iter()
            .flat_map(|&lanes| Scalar::ALL.map(|scalar| Kind::Number(scalar, lanes)));
        Self {
            kinds: [Kind::Error, Kind::Void]
                .into_iter()
                .chain(numbers)
                .collect(),
            ids: HashMap::new(),
            records: Vec::new(),
            signatures: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn kind(&self, ty: Type) -> Kind {
        self.kinds.as_slice()[ty.id as usize]
    }

    /// The type of any kind but a scalar or vector.
    pub fn intern(&mut self, kind: Kind) -> Type {
        let next = self.kinds.len() as u32;
        let id = *self.ids.entry(kind).or_insert(next);
        if id == next {
            self.kinds.push(kind);
        }
        Type::plain(id)
    }

    pub fn pointer_to(&mut self, target: Type) -> Type {
        if target.is_error() {
            target
        } else {
            self.intern(Kind::Pointer(target))
        }
    }

    pub fn array_of(&mut self, element: Type, length: Option<u64>) -> Type {
        if element.is_error() {
            element
        } else {
            self.intern(Kind::Array(element.value(), length))
                .within(element)
        }
    }

    /// An array whose id no other has, though it is compatible with those of its length.
    pub fn distinct_array(&mut self, element: Type, length: u64) -> Type {
        self.kinds.push(Kind::Array(element.value(), Some(length)));
        Type::plain(self.kinds.len() as u32 - 1).within(element)
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        self.signatures.push(signature);
        self.kinds
            .push(Kind::Function(self.signatures.len() as u32 - 1));
        Type::plain(self.kinds.len() as u32 - 1)
    }

    #[inline(always)]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if ty.id < FIRST_DERIVED {
            return None;
        }
        if let Kind::Pointer(target) = self.kind(ty) {
            Some(target)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn is_pointer(&self, ty: Type) -> bool {
        ty.id >= FIRST_DERIVED && matches!(self.kind(ty), Kind::Pointer(_))
    }

    #[inline(always)]
    pub fn element(&self, ty: Type) -> Option<Type> {
        if ty.id < FIRST_DERIVED {
            return None;
        }
        if let Kind::Array(element, _) = self.kind(ty) {
            Some(element.within(ty))
        } else {
            None
        }
    }

    /// The elements of an array or the lanes of a vector; 0 for any other type.
    pub fn length(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            Kind::Array(_, length) => length.unwrap_or(0),
            Kind::Number(_, lanes @ 2..) => lanes.into(),
            _ => 0,
        }
    }

    /// The element of an array of any rank, or the type itself.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some(element) = self.element(ty) {
            ty = element;
        }
        ty
    }

    pub fn record(&self, ty: Type) -> Option<&Record> {
        if let Kind::Record(id) = self.kind(ty) {
            Some(&self.records[id as usize])
        } else {
            None
        }
    }

    pub fn holds_pointer(&self, ty: Type) -> bool {
        let ty = self.innermost(ty);
        self.is_pointer(ty) || self.record(ty).is_some_and(|record| record.holds_pointer)
    }

    /// How many pointers, arrays and structs lie inside one another in `ty`.
    pub fn depth(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            Kind::Pointer(inner) if self.record(inner).is_some() => 1,
            Kind::Pointer(inner) | Kind::Array(inner, _) => 1 + self.depth(inner),
            Kind::Record(id) => self.records[id as usize].depth,
            _ => 0,
        }
    }

    /// Whether C counts the two as the same type, their outermost qualifiers aside.
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        a.id == b.id
            || match (self.kind(a), self.kind(b)) {
                (Kind::Error, _) | (_, Kind::Error) => true,
                (Kind::Pointer(a), Kind::Pointer(b)) => {
                    a.flags & QUALIFIERS == b.flags & QUALIFIERS
                        && a.space == b.space
                        && self.compatible(a, b)
                }
                (Kind::Array(a, n), Kind::Array(b, m)) => {
                    (n == m || n.is_none() || m.is_none()) && self.compatible(a, b)
                }
                _ => false,
            }
    }

    pub fn same_parameters(&self, a: &Signature, b: &Signature) -> bool {
        a.parameters.len() == b.parameters.len()
            && a.parameters
                .iter()
                .zip(&b.parameters)
                .all(|(&a, &b)| self.compatible(a, b))
    }
}
