//! The log that guarded copies write faults to, and the messages made from it.

use crate::base::words::count;
use crate::ir::Sampler;

/// The layout of the two buffers that guarded kernels log faults in.
///
/// The *board* is in the device's memory. It begins with two `uint`s, each the low half of a launch's
/// number: the last whose record was claimed, and the last whose work-items must stop waiting. Then
/// come zeros, for loads that fail their guards.
///
/// The *records* may be in the host's memory, so only the work-item that claims one touches it. A launch
/// has the one at its number, modulo their count.
pub struct FaultLog;

impl FaultLog {
    pub(crate) const STOP_WORD: i64 = 1;
    pub(super) const ZEROS: usize = 128;
    /// The function that logs a fault and ends the work-item, in the style that has one.
    pub(crate) const EXIT: &str = "__clk_exit";
    /// The size of the board.
    pub const BOARD_BYTES: usize = 1024;
    /// The count of the records.
    pub const RECORDS: usize = 1024;
    /// The `ulong`s in a record: the launch, the code, the offset, the size and three global ids.
    pub const RECORD_WORDS: usize = 7;
}

/// What a guard tests, and so what it leaves in the record's offset.
#[derive(Clone, Debug)]
pub enum Check {
    /// The byte offset of an access through a pointer.
    Pointer {
        bytes: u64,
        align: u64,
    },
    /// An index.
    Element {
        array: String,
        length: u64,
    },
    /// A coordinate in the low half, and the extent in the high.
    Pixel {
        image: String,
        axis: u8,
    },
    /// The traits that do not suit the call.
    Sampler {
        call: String,
    },
    /// A work-item's id.
    Broadcast {
        call: String,
    },
    Barrier,
    Arguments {
        call: String,
    },
}

#[derive(Clone, Debug)]
pub struct Guard {
    /// Its `file:line`.
    pub place: String,
    pub check: Check,
    pub writes: bool,
}

#[derive(Clone, Debug)]
pub struct NamedObject {
    pub name: String,
    pub element_bytes: u64,
    /// In bytes. That of an argument is in the record.
    pub size: Option<u64>,
    pub is_read_only: bool,
}

/// The guards and objects of one copy. A fault's code holds a guard's number above an object's; both count from 1.
#[derive(Clone, Debug)]
pub struct Faults {
    kernel: String,
    guards: Vec<Guard>,
    objects: Vec<NamedObject>,
}

impl Faults {
    /// The code of a work-item that stops for another's fault.
    pub(super) const FOLLOWING: i64 = u32::MAX as i64;

    pub(super) fn new(kernel: &str) -> Self {
        Self {
            kernel: kernel.to_owned(),
            guards: Vec::new(),
            objects: Vec::new(),
        }
    }

    /// All objects come before the first guard.
    pub(super) fn add_object(&mut self, object: NamedObject) -> usize {
        self.objects.push(object);
        self.objects.len()
    }

    /// Returns the guard's code, without an object.
    pub(super) fn add_guard(&mut self, guard: Guard) -> i64 {
        self.guards.push(guard);
        (self.guards.len() as i64) << self.object_bits()
    }

    pub(super) fn object_bits(&self) -> u32 {
        usize::BITS - self.objects.len().leading_zeros()
    }

    pub(super) fn fits_in_a_code(&self) -> bool {
        (self.guards.len() as i64 + 1) << self.object_bits() < Self::FOLLOWING
    }

    /// The message for a record, unless it is empty. The launch had `dimensions` dimensions.
    pub fn describe(
        &self,
        record: &[u64; FaultLog::RECORD_WORDS],
        dimensions: usize,
    ) -> Option<String> {
        let [_, code, ..] = *record;
        (code != 0).then(|| self.message(record, dimensions))
    }

    fn message(&self, record: &[u64; FaultLog::RECORD_WORDS], dimensions: usize) -> String {
        let [_, code, at, size, ids @ ..] = *record;
        let Some(guard) = self
            .guards
            .get(((code >> self.object_bits()) as usize).wrapping_sub(1))
        else {
            return format!("`{}` made an invalid access", self.kernel);
        };
        let object = self
            .objects
            .get((code as usize % (1 << self.object_bits())).wrapping_sub(1));
        let verb = if guard.writes { "wrote" } else { "read" };
        let what = match (&guard.check, object) {
            (Check::Pointer { .. }, None) => {
                format!("{verb} through a null or uninitialised pointer")
            }
            (Check::Pointer { .. }, Some(object)) if guard.writes && object.is_read_only => {
                format!("wrote to {}, which is read-only", object.name)
            }
            (&Check::Pointer { bytes, align }, Some(object)) => {
                format!(
                    "{verb} {}",
                    object.misuse(at as i64, object.size.unwrap_or(size), bytes, align)
                )
            }
            (Check::Element { array, length }, _) => {
                format!("{verb} {}", beyond(array, at as i64, *length))
            }
            (Check::Pixel { image, axis }, _) => {
                let (axis, extent) =
                    [("x", "width"), ("y", "height"), ("z", "depth")][usize::from(*axis)];
                format!(
                    "{verb} image {image} at {axis} = {}, but its {extent} is {}",
                    at as i32,
                    at >> 32
                )
            }
            (Check::Sampler { call }, _) => {
                format!("gave `{call}` a sampler that {}", unsuitability(at as u8))
            }
            (Check::Broadcast { call }, _) => {
                format!(
                    "gave `{call}` the id {at}, but its arguments must name one work-item of the group"
                )
            }
            (Check::Barrier, _) => {
                "has a barrier that only some work-items of a group reach".to_owned()
            }
            (Check::Arguments { call }, _) => {
                format!("gave `{call}` arguments that differ between the work-items of a group")
            }
        };
        let item = work_item(ids, dimensions);
        format!(
            "`{}` {what}, at {} (work-item {item})",
            self.kernel, guard.place
        )
    }
}

impl NamedObject {
    fn misuse(&self, offset: i64, size: u64, bytes: u64, align: u64) -> String {
        let name = &self.name;
        let index = offset.div_euclid(self.element_bytes as i64);
        let length = size / self.element_bytes;
        match u64::try_from(offset) {
            Err(_) => beyond(name, index, length),
            Ok(start) if start + bytes > size => beyond(name, index.max(length as i64), length),
            Ok(_) if align > 1 => {
                format!("{bytes} bytes at {name}[{index}], which is not aligned to {align} bytes")
            }
            Ok(_) => format!(
                "{name} at an index so large that the address wraps, but {name} has {}",
                count(length as usize, "element")
            ),
        }
    }
}

/// A global id, as messages give it.
pub(super) fn work_item(id: [u64; 3], dimensions: usize) -> String {
    if dimensions == 1 {
        id[0].to_string()
    } else {
        format!("{:?}", &id[..dimensions.min(3)])
    }
}

fn beyond(name: &str, index: i64, length: u64) -> String {
    format!(
        "{name}[{index}], but {name} has {}",
        count(length as usize, "element")
    )
}

fn unsuitability(traits: u8) -> &'static str {
    if traits & Sampler::MALFORMED != 0 {
        "repeats without normalised coordinates"
    } else if traits & Sampler::NORMALIZED != 0 {
        "has normalised coordinates, which integer coordinates do not allow"
    } else {
        "filters linearly, which integer coordinates and integer pixels do not allow"
    }
}
