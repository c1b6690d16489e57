//! Keys and values as bytes, and what the kernels are told about them.

use crate::element::{Format, Kind};
use cl_runtime::{Kernel, Launch, Result, Slice, Uint4, Ulong2};

/// Values of up to so many bytes move in every pass.
pub const LARGEST_MOVED_VALUE: usize = 16;
pub const DIGITS: usize = 256;

pub struct Items<'a> {
    pub keys: &'a mut Slice<u8>,
    /// Empty in a sort of keys alone.
    pub values: &'a mut Slice<u8>,
}

/// A value as the widest words that its size and its address allow.
#[derive(Clone, Copy)]
pub struct Words {
    pub width: usize,
    pub count: usize,
}

impl Words {
    pub const INDEX: Self = Self { width: 4, count: 1 };

    pub fn of(values: &Slice<u8>, value_bytes: usize) -> Self {
        let first = values.slice(..value_bytes);
        let width = if value_bytes == 0 {
            1
        } else if first.cast::<Uint4>().is_ok() {
            16
        } else if first.cast::<u64>().is_ok() {
            8
        } else if first.cast::<u32>().is_ok() {
            4
        } else if first.cast::<u16>().is_ok() {
            2
        } else {
            1
        };
        Self {
            width,
            count: value_bytes / width,
        }
    }

    pub fn bytes(self) -> usize {
        self.width * self.count
    }

    pub fn define<K: Kernel>(self, launch: Launch<'_, K>) -> Launch<'_, K> {
        launch
            .define("WORD", unsigned_type(self.width))
            .define("WORDS", self.count)
    }
}

fn unsigned_type(bytes: usize) -> &'static str {
    match bytes {
        1 => "uchar",
        2 => "ushort",
        4 => "uint",
        8 => "ulong",
        _ => "uint4",
    }
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub len: u32,
    pub key: Format,
    pub value: Words,
}

impl Layout {
    /// As `encode` in `items.h` takes them.
    pub fn flips(self) -> Ulong2 {
        let sign = self.key.sign_bit();
        match self.key.kind {
            Kind::Unsigned => [0, 0].into(),
            Kind::Signed => [sign, sign].into(),
            Kind::Float => [sign, self.key.mask()].into(),
        }
    }

    pub fn define<K: Kernel>(self, launch: Launch<'_, K>) -> Launch<'_, K> {
        self.value.define(self.define_key(launch))
    }

    pub fn define_key<K: Kernel>(self, launch: Launch<'_, K>) -> Launch<'_, K> {
        launch.define("KEY", unsigned_type(self.key.bytes))
    }

    /// Sorts by each digit in turn. `pass` takes its shift, and the items to read and to write.
    pub fn for_each_digit<'a>(
        self,
        mut from: Items<'a>,
        mut to: Items<'a>,
        mut pass: impl FnMut(u32, &Items, &mut Items) -> Result<()>,
    ) -> Result<()> {
        for byte in 0..self.key.bytes as u32 {
            pass(8 * byte, &from, &mut to)?;
            std::mem::swap(&mut from, &mut to);
        }
        if self.key.bytes % 2 == 1 {
            to.keys.copy_from(from.keys)?;
            to.values.copy_from(from.values)?;
        }
        Ok(())
    }
}
