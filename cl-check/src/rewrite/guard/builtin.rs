//! Guards on the arguments of builtins.

use super::place::Passage;
use super::test::Test;
use super::{Guards, ULONG};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{ImageKind, Scalar, Type};
use crate::facts::access::{ImageUse, Items, PointerUse, image_use, pointer_uses};
use crate::facts::site::Subject;
use crate::front::builtins::{Group, Memory, Role};
use crate::ir::{
    Bound, Builtin, Expr, ExprKind, Lanes, Operands, Sampler, StatementKind, Support, Variable,
};
use crate::rewrite::fault::Check;
use crate::rewrite::mutation::keeps;

type Passes = Option<Handle<Expr>>;

impl Guards<'_, '_> {
    pub(super) fn builtin(
        &mut self,
        target: Option<Handle<Variable>>,
        builtin: Handle<Builtin>,
        original: Operands,
    ) {
        let function = self.original;
        let Builtin { name, behaviour } = self.draft.module.builtins[builtin].clone();
        let open: Vec<bool> = function.operands[original]
            .iter()
            .map(|&argument| self.is_open(Subject::Argument(argument)))
            .collect();
        let mut arguments = function.operands[original].to_vec();
        if !open.contains(&true) {
            return self.builder.push(StatementKind::Builtin {
                target,
                builtin,
                arguments: original,
            });
        }
        // Drivers want the format of `printf` as a literal.
        for argument in arguments
            .iter_mut()
            .skip(usize::from(behaviour.memory == Memory::Print))
        {
            *argument = self.builder.keep_any(*argument, &self.draft.types);
        }

        let mut passes = None;
        for used in pointer_uses(function, &self.draft.types, behaviour, original) {
            if open[used.position] && keeps("builtin") {
                let passed = self.pointer_use(used, &mut arguments);
                passes = self.both(passes, passed);
            }
        }
        let has_float_pixel = target.is_none_or(|target| function.variables[target].ty.is_float());
        if let Some(used) = image_use(
            function,
            &self.draft.types,
            behaviour,
            original,
            has_float_pixel,
        ) {
            if let Some(sampler) = used.sampler.filter(|_| open[1] && keeps("sampler")) {
                passes = self.sampler(sampler, used.unsuitable, &name);
            }
            if open[used.position] && keeps("pixel") {
                let passed = self.pixel(used, arguments[used.position]);
                passes = self.both(passes, passed);
            }
        }
        for position in (0..arguments.len()).filter(|&position| open[position]) {
            if behaviour.role == Role::Broadcast {
                arguments[position] =
                    self.broadcast_id(arguments[position], position - 1, behaviour.group, &name);
            } else if behaviour.memory == Memory::Print {
                let pointer = arguments[position];
                let passage = Passage {
                    original: function.operand(original, position),
                    pointer,
                    align: 1,
                    bytes: 1,
                    writes: false,
                };
                let passed = self.require_inside(pointer, passage);
                passes = self.both(passes, passed);
            }
        }
        let arguments = self.builder.operands(&arguments);
        self.push_if(
            passes,
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            },
        );
    }

    fn pointer_use(&mut self, used: PointerUse, arguments: &mut [Handle<Expr>]) -> Passes {
        let pointer = arguments[used.position];
        let passage = Passage {
            original: used.pointer,
            pointer,
            align: used.align,
            bytes: used.bytes,
            writes: used.writes,
        };
        match used.items {
            Items::One => self.require_inside(pointer, passage),
            Items::At { offset, stride } => {
                let types = &mut self.draft.types;
                let element = types.pointee(self.builder.function.ty(pointer))?;
                let row = types.array_of(element, Some(stride.into()));
                let rows = self.builder.convert(pointer, types.pointer_to(row));
                let start = self.builder.offset(rows, arguments[offset]);
                self.require_inside(start, passage)
            }
            // The whole group must make the call, so one that does not fit is made with a count of 0.
            Items::Run { count, stride } => {
                let passes = self.run_of_items(
                    passage,
                    arguments[count],
                    stride.map(|stride| arguments[stride]),
                );
                let allowed = self.or_zero(passes, arguments[count]);
                arguments[count] = self.builder.keep(allowed);
                None
            }
        }
    }

    fn run_of_items(
        &mut self,
        passage: Passage,
        count: Handle<Expr>,
        stride: Option<Handle<Expr>>,
    ) -> Passes {
        let room = self.room(passage.pointer, passage.bytes);
        let builder = &mut self.builder;
        let count = builder.convert(count, ULONG);
        let stride = stride.unwrap_or_else(|| builder.ulong(1));
        let last = builder.with_constant(BinaryOp::Sub, count, 1);
        let last_in_room = builder.with_constant(BinaryOp::Sub, room, 1);
        let most = builder.support(Support::Divide, &[last_in_room, stride], ULONG);
        let stays = builder.not(stride);
        let ends_inside = builder.binary(BinaryOp::Le, last, most);
        let ends_inside = builder.binary(BinaryOp::Or, stays, ends_inside);
        let fits = builder.binary(BinaryOp::And, room, ends_inside);
        let is_empty = builder.not(count);
        let fits = builder.binary(BinaryOp::Or, is_empty, fits);
        let fits = builder.keep(fits);

        let first_at = builder.bound(Bound::Offset, passage.pointer);
        let distance = builder.binary(BinaryOp::Mul, last, stride);
        let distance = builder.with_constant(BinaryOp::Mul, distance, passage.bytes as i64);
        let last_at = builder.binary(BinaryOp::Add, first_at, distance);
        let last_at = builder.select(room, last_at, first_at);
        let at = builder.select(fits, first_at, last_at);
        self.require_pointer(fits, at, passage)
    }

    fn sampler(&mut self, sampler: Handle<Expr>, unsuitable: u8, call: &str) -> Passes {
        let traits = self.builder.bound(Bound::Traits, sampler);
        let found = self
            .builder
            .with_constant(BinaryOp::BitAnd, traits, unsuitable.into());
        let passes = self.builder.not(found);
        let at = self.builder.convert(found, ULONG);
        self.require(Test {
            passes,
            check: Check::Sampler {
                call: call.to_owned(),
            },
            writes: false,
            at,
            pointer: None,
            is_in_a_stream: true,
        })
    }

    fn has_trait(&mut self, sampler: Handle<Expr>, wanted: u8) -> Handle<Expr> {
        let traits = self.builder.bound(Bound::Traits, sampler);
        self.builder
            .with_constant(BinaryOp::BitAnd, traits, wanted.into())
    }

    fn pixel(&mut self, used: ImageUse, coordinate: Handle<Expr>) -> Passes {
        let span = self.original.exprs[used.image].span;
        let image = self.draft.assessment.syntax.quote(span.first, span.last);
        let is_array = matches!(
            used.kind,
            ImageKind::Image1dArray | ImageKind::Image2dArray | ImageKind::Image2dArrayDepth
        );
        let mut all = None;
        for axis in 0..used.axes() {
            let is_layer = is_array && axis + 1 == used.axes();
            // A sampler clamps the layer, whatever its mode.
            if is_layer && used.has_float_coordinate {
                continue;
            }
            let extent = if is_layer {
                let layers = self.draft.call(
                    &mut self.builder,
                    "get_image_array_size",
                    &[used.image],
                    ULONG,
                );
                self.builder.convert(layers, Type::INT)
            } else {
                let name =
                    ["get_image_width", "get_image_height", "get_image_depth"][usize::from(axis)];
                self.draft
                    .call(&mut self.builder, name, &[used.image], Type::INT)
            };
            let pixel = self.pixel_index(used, coordinate, axis, extent);
            let [pixel, extent] =
                [pixel, extent].map(|value| self.builder.convert(value, Type::UINT));
            let mut passes = self.builder.binary(BinaryOp::Lt, pixel, extent);
            if let Some(sampler) = used.sampler {
                let is_unclamped = self.has_trait(sampler, Sampler::UNCLAMPED);
                let clamps = self.builder.not(is_unclamped);
                passes = self.builder.binary(BinaryOp::BitOr, passes, clamps);
            }
            let [pixel, extent] = [pixel, extent].map(|value| self.builder.convert(value, ULONG));
            let high = self.builder.with_constant(BinaryOp::Shl, extent, 32);
            let at = self.builder.binary(BinaryOp::BitOr, high, pixel);
            let check = Check::Pixel {
                image: image.clone(),
                axis,
            };
            let passed = self.require(Test {
                passes,
                check,
                writes: used.writes,
                at,
                pointer: None,
                is_in_a_stream: true,
            });
            all = self.both(all, passed);
        }
        all
    }

    /// The `int` index along one axis of the pixel that a coordinate lies in.
    fn pixel_index(
        &mut self,
        used: ImageUse,
        coordinate: Handle<Expr>,
        axis: u8,
        extent: Handle<Expr>,
    ) -> Handle<Expr> {
        let ty = if used.has_float_coordinate {
            Type::scalar(Scalar::Float)
        } else {
            Type::INT
        };
        let lane = match used.axes() {
            1 => coordinate,
            _ => self
                .builder
                .expr(ExprKind::Swizzle(coordinate, Lanes::new(&[axis])), ty),
        };
        let (Some(sampler), true) = (used.sampler, used.has_float_coordinate) else {
            return lane;
        };
        let is_normalized = self.has_trait(sampler, Sampler::NORMALIZED);
        let extent = self.builder.convert(extent, ty);
        let scaled = self.builder.binary(BinaryOp::Mul, lane, extent);
        let position = self.builder.select(is_normalized, scaled, lane);
        let position = self.draft.call(&mut self.builder, "floor", &[position], ty);
        let position = self
            .builder
            .support(Support::Fit(Scalar::Int), &[position], ty);
        let index = self.builder.convert(position, Type::INT);
        self.builder.keep(index)
    }

    fn broadcast_id(
        &mut self,
        id: Handle<Expr>,
        axis: usize,
        group: Group,
        call: &str,
    ) -> Handle<Expr> {
        let at = self.builder.convert(id, ULONG);
        let axis = self.builder.integer(axis as i64, Scalar::Uint);
        let passes = if group == Group::Sub {
            let size = self
                .draft
                .run(&mut self.builder, "get_sub_group_size", &[], Type::UINT);
            let first = self
                .draft
                .run(&mut self.builder, call, &[id, axis], Type::UINT);
            let exists = self.builder.binary(BinaryOp::Lt, id, size);
            let agrees = self.builder.binary(BinaryOp::Eq, id, first);
            let passes = self.builder.binary(BinaryOp::BitAnd, exists, agrees);
            self.draft
                .run(&mut self.builder, "sub_group_all", &[passes], Type::INT)
        } else {
            let size = self
                .draft
                .call(&mut self.builder, "get_local_size", &[axis], ULONG);
            self.builder.binary(BinaryOp::Lt, at, size)
        };
        let passes = self.require(Test {
            passes,
            check: Check::Broadcast {
                call: call.to_owned(),
            },
            writes: false,
            at,
            pointer: None,
            is_in_a_stream: true,
        });
        self.or_zero(passes, id)
    }
}
