//! The log that guards write faults to, and the messages made from it.

use super::Guarded;

/// The layout of the buffer that guarded kernels log faults in. It starts zeroed.
///
/// It begins with two `uint`s: the number of faulted launches, and the last of them. Then come
/// scratch memory to read, scratch memory to write, and one record for each faulted launch.
pub struct FaultLog;

impl FaultLog {
    pub(super) const READ_SCRATCH: usize = 4096;
    pub(super) const WRITE_SCRATCH: usize = 8192;
    /// The byte offset of the first record.
    pub const RECORDS: usize = 12288;
    /// The records that fit; later faults are only counted.
    pub const CAPACITY: usize = 1024;
    /// The `ulong`s in a record: launch, site, object, offset, size and three global ids.
    pub const RECORD_WORDS: usize = 8;
    /// The size of the buffer.
    pub const BYTES: usize = Self::RECORDS + Self::CAPACITY * Self::RECORD_WORDS * 8;
}

#[derive(Clone, Debug)]
pub enum SiteKind {
    /// An access of this many bytes and this alignment through a pointer.
    Pointer(u64, u64),
    /// An index into the array or vector of this name.
    Element(String),
    /// A coordinate of the image of this name.
    Pixel(String),
    Barrier,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub place: String,
    pub kind: SiteKind,
    pub writes: bool,
}

/// Object 0 is what a null pointer points to.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub name: String,
    pub element_bytes: u64,
}

impl Guarded {
    /// The message for a record of the log, from a launch of `dimensions` dimensions.
    pub fn describe(&self, record: &[u64; FaultLog::RECORD_WORDS], dimensions: usize) -> String {
        let [_, site, object, offset, size, ids @ ..] = *record;
        let Some(site) = self.sites.get(site as usize) else {
            return format!("`{}` made an invalid access", self.kernel);
        };
        let (verb, offset) = (if site.writes { "wrote" } else { "read" }, offset as i64);
        let beyond = |name: &str, index: i64, length: u64| {
            format!(
                "{verb} {name}[{index}], but {name} has {}",
                crate::base::words::count(length as usize, "element")
            )
        };
        let what = match (
            &site.kind,
            self.objects.get(object as usize).filter(|_| object != 0),
        ) {
            (SiteKind::Barrier, _) => {
                "has a barrier that only some work-items of a group reach".to_owned()
            }
            (SiteKind::Element(name), _) => beyond(name, offset, size),
            (SiteKind::Pixel(name), _) => {
                let (axis, extent) =
                    [("x", "width"), ("y", "height"), ("z", "depth")][object as usize % 3];
                format!("{verb} image {name} at {axis} = {offset}, but its {extent} is {size}")
            }
            (SiteKind::Pointer(..), None) => {
                format!("{verb} through a null or uninitialised pointer")
            }
            (
                &SiteKind::Pointer(bytes, align),
                Some(Object {
                    name,
                    element_bytes,
                }),
            ) => {
                let (index, length) = (
                    offset.div_euclid(*element_bytes as i64),
                    size / element_bytes,
                );
                match u64::try_from(offset) {
                    Ok(start) if start + bytes <= size => {
                        format!(
                            "{verb} {bytes} bytes at {name}[{index}], which is not aligned to {align} bytes"
                        )
                    }
                    Ok(_) => beyond(name, index.max(length as i64), length),
                    Err(_) => beyond(name, index, length),
                }
            }
        };
        let item = if dimensions == 1 {
            ids[0].to_string()
        } else {
            format!("{:?}", &ids[..dimensions.min(3)])
        };
        format!(
            "`{}` {what}, at {} (work-item {item})",
            self.kernel, site.place
        )
    }
}
