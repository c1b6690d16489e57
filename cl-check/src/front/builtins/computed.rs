//! Builtins whose overloads follow from their names: conversions, vector loads and stores, shuffles and images.

use super::pattern::Expander;
use super::{Behaviour, Memory, Overload, PURE, Role};
use crate::base::options::Standard;
use crate::base::types::{Access, ImageKind, Kind, Scalar, Type, parse_lanes, parse_type_name};

fn strip_rounding(name: &str) -> &str {
    ["_rte", "_rtz", "_rtp", "_rtn"]
        .iter()
        .find_map(|mode| name.strip_suffix(mode))
        .unwrap_or(name)
}

impl Expander<'_> {
    /// Adds the overloads of `name` if it is one of these builtins.
    pub fn computed(&mut self, name: &str, standard: Standard) -> Option<Behaviour> {
        if let Some(target) = name.strip_prefix("convert_") {
            let target = strip_rounding(target);
            let plain = target.strip_suffix("_sat");
            let (scalar, lanes) = parse_type_name(plain.unwrap_or(target))
                .filter(|(scalar, _)| plain.is_none() || !scalar.is_float())?;
            for &source in &Scalar::ALL[1..] {
                self.overloads.push(Overload::new(&[
                    Type::number(scalar, lanes),
                    Type::number(source, lanes),
                ]));
            }
            let saturates = plain.is_some();
            return Some(PURE.role(Role::Convert { saturates }));
        }
        if name.starts_with("vload") || name.starts_with("vstore") {
            return self.vector_transfer(name);
        }
        if let "shuffle" | "shuffle2" = name {
            for &scalar in &Scalar::ALL[1..] {
                for (from, to) in [2, 4, 8, 16]
                    .into_iter()
                    .flat_map(|from| [2, 4, 8, 16].map(|to| (from, to)))
                {
                    let (source, mask) = (
                        Type::number(scalar, from),
                        Type::number(scalar.unsigned(), to),
                    );
                    let result = Type::number(scalar, to);
                    self.overloads.push(if name == "shuffle" {
                        Overload::new(&[result, source, mask])
                    } else {
                        Overload::new(&[result, source, source, mask])
                    });
                }
            }
            return Some(PURE);
        }
        name.contains("_image")
            .then(|| self.image_function(name, standard))?
    }

    fn vector_transfer(&mut self, name: &str) -> Option<Behaviour> {
        let loads = name.starts_with("vload");
        let rest = if loads { &name[5..] } else { &name[6..] };
        let Some(width) = rest.strip_prefix("_half").or(rest.strip_prefix("a_half")) else {
            let lanes = parse_lanes(rest).filter(|&lanes| lanes > 1)?;
            self.only_width = Some(lanes);
            self.expand(if loads {
                "T(size_t,wck*S) *"
            } else {
                "void(T,size_t,w*S) *"
            });
            return Some(PURE.memory(Memory::Vector {
                writes: !loads,
                lanes,
                stride: lanes,
                is_aligned: false,
            }));
        };
        let aligned = rest.starts_with('a');
        let lanes = parse_lanes(if loads { width } else { strip_rounding(width) })
            .filter(|&lanes| lanes > 1 || !aligned)?;
        self.only_width = Some(lanes);
        self.expand(if loads {
            "T(size_t,wck*half) f"
        } else {
            "void(T,size_t,w*half) fd"
        });
        Some(PURE.memory(Memory::Vector {
            writes: !loads,
            lanes,
            stride: if aligned && lanes == 3 { 4 } else { lanes },
            is_aligned: aligned,
        }))
    }

    fn image_function(&mut self, name: &str, standard: Standard) -> Option<Behaviour> {
        let (verb, suffix) = name.split_once("_image")?;
        let channel = [
            ("f", Scalar::Float),
            ("i", Scalar::Int),
            ("ui", Scalar::Uint),
            ("h", Scalar::Half),
        ]
        .iter()
        .find(|entry| entry.0 == suffix)
        .map(|entry| entry.1);
        let sampler = self.types.intern(Kind::Sampler);
        let accesses = [Access::Read, Access::Write, Access::ReadWrite];
        for kind in ImageKind::ALL {
            use ImageKind::*;
            let is_depth = matches!(kind, Image2dDepth | Image2dArrayDepth);
            let is_flat = matches!(kind, Image1d | Image1dArray | Image1dBuffer);
            let pixel = channel
                .filter(|&channel| !is_depth || channel == Scalar::Float)
                .map(|channel| Type::number(channel, if is_depth { 1 } else { 4 }));
            let [at, at_float] = [Scalar::Int, Scalar::Float]
                .map(|scalar| Type::number(scalar, kind.coordinate_lanes()));
            for &access in &accesses[..if standard == Standard::Cl12 { 2 } else { 3 }] {
                let image = self.types.intern(Kind::Image(kind, access));
                let mut add = |types: &[Type]| self.overloads.push(Overload::new(types));
                match (verb, suffix, pixel) {
                    ("read", _, Some(pixel)) if access != Access::Write => {
                        add(&[pixel, image, at]);
                        if access == Access::Read && kind != Image1dBuffer {
                            add(&[pixel, image, sampler, at]);
                            add(&[pixel, image, sampler, at_float]);
                        }
                    }
                    ("write", _, Some(pixel)) if access != Access::Read => {
                        add(&[Type::VOID, image, at, pixel])
                    }
                    ("get", "_width" | "_channel_data_type" | "_channel_order", _) => {
                        add(&[Type::INT, image])
                    }
                    ("get", "_height", _) if !is_flat => add(&[Type::INT, image]),
                    ("get", "_depth", _) if kind == Image3d => add(&[Type::INT, image]),
                    ("get", "_dim", _) if !is_flat => add(&[
                        Type::number(Scalar::Int, if kind == Image3d { 4 } else { 2 }),
                        image,
                    ]),
                    ("get", "_array_size", _)
                        if matches!(kind, Image1dArray | Image2dArray | Image2dArrayDepth) =>
                    {
                        add(&[Type::SIZE, image])
                    }
                    _ => {}
                }
            }
        }
        (!self.overloads.is_empty()).then_some(match (verb, suffix) {
            ("read", _) => PURE.memory(Memory::ReadImage),
            ("write", _) => PURE.memory(Memory::WriteImage),
            (_, "_width") => PURE.role(Role::ImageExtent(0)),
            (_, "_height") => PURE.role(Role::ImageExtent(1)),
            (_, "_depth") => PURE.role(Role::ImageExtent(2)),
            (_, "_dim") => PURE.role(Role::ImageExtents),
            _ => PURE,
        })
    }
}
