//! The memory that one statement reads and writes, down to the byte.

use super::access::{Items, PointerUse, pointer_uses};
use super::origins::{Object, Origins};
use super::reach::{Member, Reach};
use crate::base::handle::Handle;
use crate::base::types::{Kind, Type, Types};
use crate::front::builtins::Memory;
use crate::ir::{Function, Lanes, Place, PlaceKind, StatementKind};

/// A value whose padding cuts it into more pieces than this counts as one piece.
const MOST_PIECES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    Atomic,
    AtomicRead,
}

impl Action {
    pub fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic)
    }
}

/// How a statement names the memory.
#[derive(Clone, Copy)]
pub enum Route {
    Place(Handle<Place>),
    Builtin(PointerUse),
}

/// One access by a statement.
pub struct Touch {
    pub action: Action,
    pub route: Route,
    /// All that it may be in.
    pub objects: Vec<Object>,
}

/// Some bytes of an access that lie side by side.
#[derive(Clone, Copy)]
pub struct Piece {
    /// From the start of the place, or of the vector that the place is some lanes of.
    pub offset: u64,
    pub offset_in_value: u64,
    pub bytes: u64,
}

impl Piece {
    pub fn whole(bytes: u64) -> Self {
        Self {
            offset: 0,
            offset_in_value: 0,
            bytes,
        }
    }
}

pub fn touches(
    reach: &Reach,
    origins: &Origins,
    member: Handle<Member>,
    kind: StatementKind,
) -> Vec<Touch> {
    let of_place = |action, place| Touch {
        action,
        route: Route::Place(place),
        objects: objects_of_place(reach, origins, member, place),
    };
    let (builtin, arguments) = match kind {
        StatementKind::Load { place, .. } => return vec![of_place(Action::Read, place)],
        StatementKind::Store { place, .. } => return vec![of_place(Action::Write, place)],
        StatementKind::Builtin {
            builtin, arguments, ..
        } => (builtin, arguments),
        _ => return Vec::new(),
    };

    let behaviour = reach.module.builtins[builtin].behaviour;
    let is_atomic = matches!(behaviour.memory, Memory::Element { is_atomic, .. } if is_atomic);
    let mut found = Vec::new();
    for used in pointer_uses(reach.function(member), reach.types, behaviour, arguments) {
        let action = match behaviour.memory {
            Memory::Events => continue,
            // The value that a compare-and-exchange expects.
            _ if is_atomic && used.position > 0 => Action::Read,
            _ if is_atomic && used.writes => Action::Atomic,
            _ if is_atomic => Action::AtomicRead,
            _ if used.writes => Action::Write,
            _ => Action::Read,
        };
        found.push(Touch {
            action,
            route: Route::Builtin(used),
            objects: origins.of(member, used.pointer).objects.clone(),
        });
    }
    found
}

pub fn objects_of_place(
    reach: &Reach,
    origins: &Origins,
    member: Handle<Member>,
    place: Handle<Place>,
) -> Vec<Object> {
    let function = reach.function(member);
    match function.places[function.root(place)].kind {
        PlaceKind::Variable(variable) => vec![Object::Variable(reach.slot(member, variable))],
        PlaceKind::Deref(pointer) => origins.of(member, pointer).objects.clone(),
        _ => Vec::new(),
    }
}

impl Touch {
    pub fn is_async_copy(&self) -> bool {
        matches!(self.route, Route::Builtin(used) if matches!(used.items, Items::Run { .. }))
    }

    /// The other lanes of a vector, if it writes only some.
    pub fn lanes_left_alone(&self, function: &Function) -> Vec<Piece> {
        let (Action::Write, Route::Place(place)) = (self.action, self.route) else {
            return Vec::new();
        };
        let PlaceKind::Lanes(vector, written) = function.places[place].kind else {
            return Vec::new();
        };
        let vector = function.places[vector].ty;
        let mut others = Lanes::NONE;
        for lane in 0..vector.as_number().map_or(0, |(_, lanes)| lanes) {
            if (0..written.len()).all(|position| written.at(position) != lane) {
                others.push(lane);
            }
        }
        pieces_of_lanes(vector, others)
    }

    /// The bytes that hold its value; for an asynchronous copy, those of one item.
    pub fn pieces(&self, function: &Function, types: &Types) -> Vec<Piece> {
        match self.route {
            Route::Place(place) => pieces_of_place(function, types, place),
            Route::Builtin(used) => vec![Piece::whole(used.bytes)],
        }
    }

    /// The greatest power of two that divides the offset and the length of all that it touches,
    /// in an object that is aligned to it.
    pub fn grain(&self, function: &Function, types: &Types) -> u64 {
        let mut multiples = match self.route {
            Route::Place(place) => offset_multiples(function, types, place),
            Route::Builtin(used) => used.align,
        };
        for piece in self.pieces(function, types) {
            multiples |= piece.offset | piece.bytes;
        }
        1 << multiples.trailing_zeros().min(16)
    }
}

/// The union of the bits of numbers whose multiples add up to the place's offset.
fn offset_multiples(function: &Function, types: &Types, place: Handle<Place>) -> u64 {
    let Place { kind, ty, .. } = function.places[place];
    let own = match kind {
        PlaceKind::Variable(_) | PlaceKind::Global(_) | PlaceKind::Lanes(..) => 0,
        PlaceKind::Deref(_) => types.align(ty),
        PlaceKind::Element(..) => types.stride(ty),
        PlaceKind::Field(whole, index) => field_offset(types, function.places[whole].ty, index),
    };
    own | kind
        .whole()
        .map_or(0, |whole| offset_multiples(function, types, whole))
}

pub fn field_offset(types: &Types, record: Type, index: u32) -> u64 {
    let record = types.record(record);
    record.map_or(0, |record| record.fields[index as usize].offset)
}

fn pieces_of_place(function: &Function, types: &Types, place: Handle<Place>) -> Vec<Piece> {
    let Place { kind, ty, .. } = function.places[place];
    if let PlaceKind::Lanes(_, lanes) = kind {
        return pieces_of_lanes(ty, lanes);
    }
    let mut pieces = Vec::new();
    match add_pieces(types, ty, 0, &mut pieces) {
        Some(()) => pieces,
        None => vec![Piece::whole(types.stride(ty))],
    }
}

/// `ty` is that of the vector, or of the swizzle.
pub fn pieces_of_lanes(ty: Type, lanes: Lanes) -> Vec<Piece> {
    let bytes = ty.as_number().map_or(0, |(scalar, _)| scalar.size());
    let mut pieces = Vec::new();
    for position in 0..lanes.len() {
        let piece = Piece {
            offset: u64::from(lanes.at(position)) * bytes,
            offset_in_value: position as u64 * bytes,
            bytes,
        };
        append(&mut pieces, piece);
    }
    pieces
}

/// Adds all of a value but its padding, unless that makes too many pieces.
fn add_pieces(types: &Types, ty: Type, offset: u64, pieces: &mut Vec<Piece>) -> Option<()> {
    let mut bytes = types.stride(ty);
    match types.kind(ty) {
        _ if !types.has_holes(ty) => {}
        Kind::Number(scalar, lanes) => bytes = scalar.size() * u64::from(lanes),
        Kind::Array(element, length) => {
            for index in 0..length.unwrap_or(0) {
                add_pieces(
                    types,
                    element,
                    offset + index * types.stride(element),
                    pieces,
                )?;
            }
            return Some(());
        }
        _ => {
            if let Some(record) = types.record(ty).filter(|record| !record.is_union) {
                for field in &record.fields {
                    add_pieces(types, field.ty, offset + field.offset, pieces)?;
                }
                return Some(());
            }
        }
    }
    let piece = Piece {
        offset,
        offset_in_value: offset,
        bytes,
    };
    append(pieces, piece);
    (pieces.len() <= MOST_PIECES).then_some(())
}

fn append(pieces: &mut Vec<Piece>, next: Piece) {
    match pieces.last_mut() {
        Some(last) if last.offset + last.bytes == next.offset => last.bytes += next.bytes,
        _ if next.bytes == 0 => {}
        _ => pieces.push(next),
    }
}
