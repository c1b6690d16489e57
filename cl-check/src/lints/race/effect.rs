//! Builtins that touch memory or involve other work-items.

use super::memory::Touch;
use super::run::Run;
use super::value::{COMPUTED, DATA, GROUP, ITEM, OPAQUE, SIGNAL, Value, mix};
use crate::base::handle::Handle;
use crate::base::types::Space;
use crate::facts::access::{Items, pointer_uses};
use crate::front::builtins::{Behaviour, Group, Memory, Role, Varies};
use crate::ir::{Builtin, Operands, Span};

const LOCAL_FENCE: i64 = 1;
const GLOBAL_FENCE: i64 = 2;

impl Run<'_> {
    /// Returns the result, or nothing if what the builtin does is not stated.
    pub fn effect(
        &mut self,
        handle: Handle<Builtin>,
        arguments: Operands,
        span: Span,
    ) -> Option<Value> {
        let behaviour = self.reach.module.builtins[handle].behaviour;
        let values = self.arguments(arguments);
        let mut result = Value::unknown(mix(handle.index() as u64, 3), 0);
        for value in &values {
            result = result.combined(&self.whole(value));
        }
        Some(match (behaviour.memory, behaviour.group) {
            (Memory::Unstated, _) => return None,
            (Memory::Copy, _) => self.start_copy(behaviour, arguments, &values, span),
            (Memory::Events, _) => {
                self.await_copies(&values[0], &values[1], span);
                Value::ZERO
            }
            (Memory::Element { .. } | Memory::Vector { .. }, _) => {
                self.through_pointers(behaviour, arguments, &values, result, span)
            }
            (Memory::ReadImage, _) if result.taint & (ITEM | OPAQUE) != 0 => {
                Value::unknown(result.symbol, result.taint & GROUP | DATA)
            }
            (Memory::ReadImage, _) => result,
            (Memory::WriteImage, _) => {
                self.trace.work = mix(self.trace.work, result.symbol);
                Value::ZERO
            }
            (_, Group::Barrier) => {
                self.barrier(&values[0], span);
                Value::ZERO
            }
            (_, Group::Together { .. }) => {
                // Drivers build these on barriers, and code relies on it.
                self.pass_barrier(&[Space::Local, Space::Global], span);
                let call = mix(self.clock.all.into(), self.group_number());
                match behaviour.varies {
                    Varies::Never => Value::unknown(call, GROUP | COMPUTED),
                    _ => Value::unknown(mix(call, self.own_number()), OPAQUE),
                }
            }
            (_, Group::Sub) if behaviour.role == Role::SubGroupBarrier => {
                self.clock.sub_group += 1;
                Value::ZERO
            }
            _ => Value::unknown(mix(span.token.into(), 4), OPAQUE),
        })
    }

    #[inline(always)]
    pub fn group_number(&self) -> u64 {
        let [x, y, z] = self.trace.item.group;
        (x + 2 * y + 4 * z) as u64
    }

    /// Different for each work-item.
    fn own_number(&self) -> u64 {
        let item = &self.trace.item;
        let mut number = 0;
        for dimension in 0..3 {
            number = mix(number, self.launch.global_id(item, dimension) as u64);
        }
        number
    }

    fn barrier(&mut self, flags: &Value, span: Span) {
        // A barrier without any fence has a lint of its own.
        let spaces: &[Space] = match flags.known & (LOCAL_FENCE | GLOBAL_FENCE) {
            LOCAL_FENCE if flags.is_known() => &[Space::Local],
            GLOBAL_FENCE if flags.is_known() => &[Space::Global],
            _ => &[Space::Local, Space::Global],
        };
        self.pass_barrier(spaces, span);
    }

    pub fn pass_barrier(&mut self, spaces: &[Space], span: Span) {
        for space in spaces {
            match space {
                Space::Local => self.clock.local += 1,
                _ => self.clock.global += 1,
            }
        }
        self.clock.all += 1;
        self.clock.sub_group = 0;
        self.may_hold_local_lock = false;
        self.trace.barriers.push(self.site(span));
    }

    fn through_pointers(
        &mut self,
        behaviour: Behaviour,
        arguments: Operands,
        values: &[Value],
        mut result: Value,
        span: Span,
    ) -> Value {
        let types = self.reach.types;
        let is_atomic = matches!(
            behaviour.memory,
            Memory::Element {
                is_atomic: true,
                ..
            }
        );
        for used in pointer_uses(self.function, types, behaviour, arguments) {
            let mut address = values[used.position];
            if let Items::At { offset, stride } = used.items
                && let Some(element) = types.pointee(self.function.ty(used.pointer))
            {
                address = address.moved(&values[offset], self.bytes(element) * i64::from(stride));
            }
            let touch = Touch {
                is_atomic: is_atomic && used.position == 0,
                ..Touch::plain(used.bytes as i64, span)
            };
            if is_atomic {
                let turn = mix(self.own_number(), self.trace.work);
                result = Value::unknown(turn, SIGNAL | OPAQUE);
            }
            match (used.writes, behaviour.memory) {
                (true, Memory::Vector { .. }) => {
                    self.store(&address, touch, self.whole(&values[0]))
                }
                (true, _) if is_atomic => self.store(&address, touch, result),
                (true, _) => self.store(&address, touch, values[0].derived(5)),
                (false, _) if is_atomic => self.record(&address, touch, &result, false),
                (false, _) => result = self.load(&address, touch),
            }
        }
        result
    }
}
