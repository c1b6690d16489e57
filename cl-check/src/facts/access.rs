//! What a builtin's call touches, by its row. The analyses and the guards both go by this.

use crate::base::handle::Handle;
use crate::base::types::{ImageKind, Kind, Space, Types};
use crate::front::builtins::{Behaviour, Group, Memory};
use crate::ir::{Content, Expr, ExprKind, Function, Module, Operands, PlaceKind, Sampler};

/// The memory behind one pointer argument.
#[derive(Clone, Copy)]
pub struct PointerUse {
    pub position: usize,
    pub pointer: Handle<Expr>,
    /// Of each item that is touched.
    pub bytes: u64,
    pub align: u64,
    pub writes: bool,
    pub items: Items,
}

/// Arguments are named by their positions.
#[derive(Clone, Copy)]
pub enum Items {
    One,
    /// One item, at `stride` elements times an argument.
    At {
        offset: usize,
        stride: u8,
    },
    /// As many as an argument says, perhaps with another's elements from each to the next.
    Run {
        count: usize,
        stride: Option<usize>,
    },
}

pub fn pointer_uses(
    function: &Function,
    types: &Types,
    behaviour: Behaviour,
    arguments: Operands,
) -> Vec<PointerUse> {
    let mut uses = Vec::new();
    for (position, &pointer) in function.operands[arguments].iter().enumerate() {
        let Some(target) = types.pointee(function.ty(pointer)) else {
            continue;
        };
        let mut bytes = types.stride(target);
        let mut align = types.align(target);
        let items = match behaviour.memory {
            Memory::Element { .. } => Items::One,
            Memory::Vector {
                lanes,
                stride,
                is_aligned,
                ..
            } => {
                bytes *= u64::from(lanes);
                align *= if is_aligned { stride.into() } else { 1 };
                Items::At {
                    offset: position - 1,
                    stride,
                }
            }
            Memory::Copy => {
                let is_strided = arguments.len() == 5 && target.space == Space::Global;
                Items::Run {
                    count: 2,
                    stride: is_strided.then_some(3),
                }
            }
            Memory::Events => {
                align = 1;
                Items::Run {
                    count: 0,
                    stride: None,
                }
            }
            _ => continue,
        };
        uses.push(PointerUse {
            position,
            pointer,
            bytes,
            align,
            writes: behaviour.writes_through(position),
            items,
        });
    }
    uses
}

/// A read or a write of a pixel.
#[derive(Clone, Copy)]
pub struct ImageUse {
    pub image: Handle<Expr>,
    pub kind: ImageKind,
    pub sampler: Option<Handle<Expr>>,
    /// The position of `coordinate` among the arguments.
    pub position: usize,
    pub coordinate: Handle<Expr>,
    pub has_float_coordinate: bool,
    pub writes: bool,
    /// The traits that the sampler must not have.
    pub unsuitable: u8,
}

pub fn image_use(
    function: &Function,
    types: &Types,
    behaviour: Behaviour,
    arguments: Operands,
    has_float_pixel: bool,
) -> Option<ImageUse> {
    let (position, sampler) = match (behaviour.memory, &function.operands[arguments]) {
        (Memory::ReadImage, &[_, sampler, _]) => (2, Some(sampler)),
        (Memory::ReadImage | Memory::WriteImage, _) => (1, None),
        _ => return None,
    };
    let image = function.operand(arguments, 0);
    let Kind::Image(kind, _) = types.kind(function.ty(image)) else {
        return None;
    };
    let coordinate = function.operand(arguments, position);
    let has_float_coordinate = function.ty(coordinate).is_float();
    let unsuitable = match (has_float_coordinate, has_float_pixel) {
        (false, _) => Sampler::MALFORMED | Sampler::LINEAR | Sampler::NORMALIZED,
        (true, false) => Sampler::MALFORMED | Sampler::LINEAR,
        (true, true) => Sampler::MALFORMED,
    };
    let writes = behaviour.memory == Memory::WriteImage;
    Some(ImageUse {
        image,
        kind,
        sampler,
        position,
        coordinate,
        has_float_coordinate,
        writes,
        unsuitable,
    })
}

impl ImageUse {
    /// The coordinates that are tested against the image's extents.
    pub fn axes(self) -> u8 {
        self.kind.coordinate_lanes().min(3)
    }
}

/// The arguments that must be the same for the whole group. A private pointer is each work-item's own.
pub fn agreed_arguments(
    function: &Function,
    types: &Types,
    behaviour: Behaviour,
    arguments: Operands,
) -> Vec<Handle<Expr>> {
    let Group::Together { first_agreed } = behaviour.group else {
        return Vec::new();
    };
    let mut agreed = Vec::new();
    for &argument in function.operands[arguments]
        .iter()
        .skip(first_agreed.into())
    {
        let ty = function.ty(argument);
        let is_shared = types
            .pointee(ty)
            .is_some_and(|target| matches!(target.space, Space::Global | Space::Local));
        if ty.is_integer() || is_shared {
            agreed.push(argument);
        }
    }
    agreed
}

/// The text of a pointer that is plainly a string literal.
pub fn literal<'a>(
    module: &'a Module,
    function: &Function,
    pointer: Handle<Expr>,
) -> Option<&'a [u8]> {
    let place = match function.exprs[pointer].kind {
        ExprKind::Convert { operand, .. } => return literal(module, function, operand),
        ExprKind::Address(place) => place,
        _ => return None,
    };
    let PlaceKind::Global(global) = function.places[place].kind else {
        return None;
    };
    match &module.globals[global].content {
        Content::Text(bytes) => Some(bytes),
        _ => None,
    }
}

/// Whether an argument of `printf` may be a string, but is no plain literal. NVIDIA's driver crashes on one.
pub fn is_chosen_string(
    module: &Module,
    types: &Types,
    function: &Function,
    argument: Handle<Expr>,
) -> bool {
    let target = types.pointee(function.ty(argument));
    target.is_some_and(|target| target.space == Space::Constant)
        && literal(module, function, argument).is_none()
}
