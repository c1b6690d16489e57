//! Expands the signature patterns that `table` describes.

use super::{Overload, constants};
use crate::base::options::Standard;
use crate::base::types::{CONST, Kind, LANES, Scalar, Space, Type, Types, VOLATILE};

#[derive(Clone, Copy)]
enum Shape {
    Fixed(Type),
    /// One of the letters that depend on the scalar.
    Derived(u8),
    AtWidth(Scalar),
}

struct Slot {
    shape: Shape,
    /// For a pointer, the spaces of its target.
    spaces: Vec<Space>,
    flags: u8,
    is_constant: bool,
}

pub struct Expander<'a> {
    pub types: &'a mut Types,
    pub has_generic_space: bool,
    /// Only overloads of this width are wanted, where the caller knows it.
    pub only_width: Option<u8>,
    pub overloads: Vec<Overload>,
}

impl Expander<'_> {
    pub fn expand(&mut self, pattern: &str) {
        let mut parts = pattern.split(' ');
        let slots: Vec<Slot> = parts
            .next()
            .unwrap_or_default()
            .split(['(', ',', ')'])
            .filter(|slot| !slot.is_empty())
            .map(|slot| self.slot(slot))
            .collect();
        let (scalars, widths): (&str, &[u8]) = match (parts.next(), parts.next()) {
            (None, _) => ("i", &[1]),
            (Some(scalars), Some("1")) => (scalars, &LANES[..1]),
            (Some(scalars), Some("v")) => (scalars, &LANES[1..]),
            (Some(scalars), Some("g")) => (scalars, &LANES[..4]),
            (Some(scalars), Some("b")) => (scalars, &LANES[..5]),
            (Some(scalars), Some("x")) => (scalars, &LANES[2..4]),
            (Some(scalars), _) => (scalars, &LANES),
        };
        for letter in scalars.bytes() {
            for &scalar in scalars_of(letter) {
                for &lanes in widths {
                    if self.only_width.is_none_or(|wanted| wanted == lanes) {
                        self.add(&slots, scalar, lanes, Overload::default());
                    }
                }
            }
        }
    }

    fn slot(&mut self, text: &str) -> Slot {
        let is_constant = text.starts_with('#');
        let text = &text[usize::from(is_constant)..];
        let (marks, name) = text.split_once('*').unwrap_or(("", text));
        let (mut spaces, mut flags) = (Vec::new(), 0);
        for mark in marks.bytes() {
            match mark {
                b'g' => spaces.push(Space::Global),
                b'l' => spaces.push(Space::Local),
                b'c' => spaces.push(Space::Constant),
                b'p' | b'w' if self.has_generic_space => spaces.push(Space::Generic),
                b'p' => spaces.push(Space::Private),
                b'w' => spaces.extend([Space::Global, Space::Local, Space::Private]),
                b'k' => flags |= CONST,
                _ => flags |= VOLATILE,
            }
        }
        let shape = match name.as_bytes() {
            [letter] => Shape::Derived(*letter),
            b"void" => Shape::Fixed(Type::VOID),
            b"bool" => Shape::Fixed(Type::scalar(Scalar::Bool)),
            [.., b'N'] => {
                Shape::AtWidth(Scalar::from_name(&name[..name.len() - 1]).unwrap_or(Scalar::Int))
            }
            _ => Shape::Fixed(
                constants::find_type(name, Standard::Cl30, self.types).unwrap_or(Type::ERROR),
            ),
        };
        Slot {
            shape,
            spaces,
            flags,
            is_constant,
        }
    }

    /// Adds the overloads that continue `overload` with `slots`, one for each choice of address spaces.
    fn add(&mut self, mut slots: &[Slot], scalar: Scalar, lanes: u8, mut overload: Overload) {
        while let [slot, rest @ ..] = slots {
            slots = rest;
            let ty = match slot.shape {
                Shape::Fixed(ty) => ty,
                Shape::AtWidth(scalar) => Type::number(scalar, lanes),
                Shape::Derived(b'T') => Type::number(scalar, lanes),
                Shape::Derived(b'S') => Type::scalar(scalar),
                Shape::Derived(b'U') => Type::number(scalar.unsigned(), lanes),
                Shape::Derived(b'R') if lanes == 1 => Type::INT,
                Shape::Derived(b'I' | b'R') => Type::number(scalar.signed(), lanes),
                Shape::Derived(b'W') => Type::number(Scalar::ALL[scalar as usize + 2], lanes),
                Shape::Derived(_) => self.types.intern(Kind::Atomic(scalar)),
            };
            if slot.spaces.is_empty() {
                overload.constants |= (slot.is_constant as u8) << overload.len;
                overload.push(ty);
                continue;
            }
            for &space in &slot.spaces {
                let mut longer = overload;
                longer.push(self.types.pointer_to(ty.with(slot.flags).in_space(space)));
                self.add(slots, scalar, lanes, longer);
            }
            return;
        }
        self.overloads.push(overload);
    }
}

fn scalars_of(letter: u8) -> &'static [Scalar] {
    match (
        letter,
        b" cCsSiIlLhfd".iter().position(|&known| known == letter),
    ) {
        (_, Some(index)) => &Scalar::ALL[index..=index],
        (b'Z', _) => &Scalar::ALL[1..9],
        (b'F', _) => &Scalar::ALL[9..],
        _ => &Scalar::ALL[1..],
    }
}
