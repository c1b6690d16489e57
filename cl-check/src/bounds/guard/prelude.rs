//! The OpenCL C that guarded copies start with.

use super::{FaultLog, Printer};
use crate::base::types::{Scalar, Space};

const SPACES: [Space; 5] = [
    Space::Private,
    Space::Global,
    Space::Local,
    Space::Constant,
    Space::Generic,
];

/// A work-item keeps its first fault in registers, and logs it when it ends. A write to the log inside
/// a loop, even one that never runs, would keep the compiler from hoisting and batching the loop's loads.
const COMMON: &str = "
typedef struct { uint site; uint object; ulong offset; ulong size; } __clk_first;
typedef struct { global uint* log; private __clk_first* first; private char* private_scratch; local char* local_scratch; } __clk_context;
static inline void __clk_fault(__clk_context c, uint site, uint object, ulong offset, ulong size) {
  if (c.first->site != 0) return;
  c.first->site = site + 1; c.first->object = object; c.first->offset = offset; c.first->size = size;
}
static inline void __clk_report(__clk_context c, uint launch) {
  if (c.first->site == 0 || atomic_xchg(c.log + 1, launch) == launch) return;
  uint slot = atomic_inc(c.log);
  if (slot >= $CAPACITY) return;
  global ulong* record = (global ulong*)((global char*)c.log + $RECORDS) + slot * 8;
  record[0] = launch; record[1] = c.first->site - 1; record[2] = c.first->object; record[3] = c.first->offset;
  record[4] = c.first->size; record[5] = get_global_id(0); record[6] = get_global_id(1); record[7] = get_global_id(2);
}
static inline ulong __clk_index(__clk_context c, ulong index, ulong length, uint site) {
  if (index < length) return index;
  __clk_fault(c, site, 0, index, length);
  return 0;
}
static inline bool __clk_inside(__clk_context c, int at, int extent, uint axis, uint site) {
  if ((uint)at < (uint)extent) return true;
  __clk_fault(c, site, axis, (ulong)(long)at, (ulong)extent);
  return false;
}
";

/// The whole group follows its first work-item; any that would not have logs a fault.
const VOTE: &str = "
static inline long __clk_vote(__clk_context c, long mine, uint site) {
  local long* first = (local long*)c.local_scratch + $VOTE;
  barrier(CLK_LOCAL_MEM_FENCE);
  if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) *first = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  long agreed = *first;
  if (agreed != mine) __clk_fault(c, site, 0, 0, 0);
  return agreed;
}
";

const POINTERS: &str = "
typedef struct { $Q char* base; ulong offset; ulong size; uint object; } __clk_$S;
static inline __clk_$S __clk_make_$S($Q char* base, ulong size, uint object) { __clk_$S p = { base, 0, size, object }; return p; }
static inline __clk_$S __clk_move_$S(__clk_$S p, ulong bytes) { p.offset += bytes; return p; }
static inline $Q char* __clk_raw_$S(__clk_$S p) { return p.base + p.offset; }
static inline size_t __clk_address_$S(__clk_$S p) { return (size_t)p.base + (size_t)p.offset; }
static inline $Q char* __clk_check_$S(__clk_context c, __clk_$S p, ulong bytes, ulong align, bool writes, uint site) {
  ulong end = p.size >= bytes ? p.size - bytes + 1 : 0;
  if (p.offset < end && (__clk_address_$S(p) & (align - 1)) == 0) return p.base + p.offset;
  __clk_fault(c, site, p.object, p.offset, p.size);
  return $SCRATCH;
}
static inline ulong __clk_room_$S(__clk_$S p, ulong bytes, ulong most) {
  return p.offset <= p.size ? min((p.size - p.offset) / bytes, most) : 0;
}
static inline bool __clk_spans_$S(__clk_context c, __clk_$S p, ulong count, ulong stride, ulong bytes, ulong align, uint site) {
  if (count == 0) return true;
  ulong room = p.offset <= p.size ? (p.size - p.offset) / bytes : 0;
  bool fits = room > 0 && (stride == 0 || count - 1 <= (room - 1) / stride);
  if (fits && (__clk_address_$S(p) & (align - 1)) == 0) return true;
  __clk_fault(c, site, p.object, p.offset + (fits || room == 0 ? 0 : (count - 1) * stride * bytes), p.size);
  return false;
}
";

const TO_GENERIC: &str = "static inline __clk_generic __clk_widen_$S(__clk_$S p) { __clk_generic q = { p.base, p.offset, p.size, p.object }; return q; }\n";

/// Division by zero, and of the least value by -1, is undefined to the optimiser.
const DIVISION: &str = "static inline $T __clk_divisor_$T($T a, $T b) { return b == 0 || ($SIGNED && b == ($T)-1 && a == $LEAST) ? 1 : b; }
static inline $T __clk_div_$T($T a, $T b) { return a / __clk_divisor_$T(a, b); }
static inline $T __clk_rem_$T($T a, $T b) { return a % __clk_divisor_$T(a, b); }
";

/// A space's keyword; generic pointers have none that every driver takes.
pub fn qualifier(space: Space) -> &'static str {
    if space == Space::Generic {
        ""
    } else {
        space.name()
    }
}

impl Printer<'_> {
    /// The extensions that the source enables anywhere.
    pub(super) fn extensions(&self) -> String {
        let enabled = self
            .program
            .preprocessed
            .pragmas
            .iter()
            .filter(|pragma| pragma.extension().is_some_and(|extension| extension.1));
        enabled
            .map(|pragma| format!("#pragma {}\n", pragma.text))
            .collect()
    }

    /// The `long`s of scratch memory that guarded accesses in `space` need.
    fn scratch_words(&self, space: Space) -> u64 {
        let generic =
            self.scratch_bytes[Space::Generic as usize].filter(|_| space == Space::Private);
        self.scratch_bytes[space as usize]
            .max(generic)
            .unwrap_or(0)
            .div_ceil(8)
    }

    pub(super) fn local_bytes(&self) -> u64 {
        (self.scratch_words(Space::Local) + u64::from(self.has_votes)) * 8
    }

    fn scratch(&self, space: Space, name: &str, words: u64) -> String {
        let zeroed = if space == Space::Local { "" } else { " = {0}" };
        format!(
            "{} long {name}[{words}] __attribute__((aligned({}))){zeroed};",
            space.name(),
            (words * 8).next_power_of_two().min(128)
        )
    }

    /// The declarations that the kernel starts with.
    pub(super) fn context(&self) -> String {
        let mut text = String::from(
            "__clk_first __clk_kept = { 0, 0, 0, 0 }; __clk_context __clk = { __clk_log, &__clk_kept, 0, 0 };",
        );
        for (space, words) in [
            (Space::Private, self.scratch_words(Space::Private)),
            (Space::Local, self.local_bytes() / 8),
        ] {
            if words > 0 {
                let (space_name, scratch) =
                    (space.name(), format!("__clk_{}_scratch", space.name()));
                text += &format!(
                    " {} __clk.{space_name}_scratch = ({space_name} char*){scratch};",
                    self.scratch(space, &scratch, words)
                );
            }
        }
        text
    }

    pub(super) fn prelude(&self) -> String {
        let mut text = COMMON
            .replace("$CAPACITY", &FaultLog::CAPACITY.to_string())
            .replace("$RECORDS", &FaultLog::RECORDS.to_string());
        if self.has_votes {
            text += &VOTE.replace("$VOTE", &self.scratch_words(Space::Local).to_string());
        }
        let used = || {
            SPACES
                .into_iter()
                .filter(|&space| self.scratch_bytes[space as usize].is_some())
        };
        for space in used() {
            let scratch = match space {
                Space::Global => {
                    format!(
                        "(global char*)c.log + (writes ? {} : {})",
                        FaultLog::WRITE_SCRATCH,
                        FaultLog::READ_SCRATCH
                    )
                }
                Space::Local => "c.local_scratch".to_owned(),
                Space::Constant if self.scratch_words(space) == 0 => "p.base".to_owned(),
                Space::Constant => {
                    text += &self.scratch(space, "__clk_zeros", self.scratch_words(space));
                    "(constant char*)__clk_zeros".to_owned()
                }
                _ => "c.private_scratch".to_owned(),
            };
            text += &POINTERS
                .replace("$SCRATCH", &scratch)
                .replace("$S", space.name())
                .replace("$Q", qualifier(space));
        }
        if self.scratch_bytes[Space::Generic as usize].is_some() {
            text.extend(
                used()
                    .filter(|space| !matches!(space, Space::Constant | Space::Generic))
                    .map(|space| TO_GENERIC.replace("$S", space.name())),
            );
        }
        for (scalar, least) in [
            (Scalar::Int, "INT_MIN"),
            (Scalar::Uint, "0"),
            (Scalar::Long, "LONG_MIN"),
            (Scalar::Ulong, "0"),
        ] {
            text += &DIVISION
                .replace("$T", scalar.name())
                .replace("$SIGNED", if scalar.is_signed() { "true" } else { "false" })
                .replace("$LEAST", least);
        }
        text
    }
}
