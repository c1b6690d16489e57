//! Gives equal values equal numbers. `HashMap` is too slow for this in an unoptimised proc macro.

pub struct Numbering {
    /// A key and its number plus one; 0 marks a free slot.
    slots: Box<[([u64; 3], u32)]>,
    len: usize,
}

impl Numbering {
    pub fn new() -> Self {
        Self {
            slots: vec![([0; 3], 0); 128].into(),
            len: 0,
        }
    }

    /// The number that `key` has, after giving it `next` if it had none.
    pub fn number(&mut self, key: [u64; 3], next: u32) -> u32 {
        let hash = (key[0] as u128 * 0x1f12_3bb5
            + key[1] as u128 * 0x2545_f491_4f6c_dd1d
            + key[2] as u128 * 0x1b87_3593_cc9e_2d51) as u64;
        let mask = self.slots.len() - 1;
        let mut slot = (hash ^ hash >> 29 ^ hash >> 47) as usize & mask;
        while self.slots[slot].1 != 0 {
            let (known, number) = &self.slots[slot];
            if known[0] == key[0] && known[1] == key[1] && known[2] == key[2] {
                return number - 1;
            }
            slot = (slot + 1) & mask;
        }
        self.slots[slot] = (key, next + 1);
        self.len += 1;
        if self.len * 2 > mask {
            let old = std::mem::replace(&mut self.slots, vec![([0; 3], 0); (mask + 1) * 4].into());
            self.len = 0;
            old.iter()
                .filter(|slot| slot.1 != 0)
                .for_each(|&(key, number)| _ = self.number(key, number - 1));
        }
        next
    }
}

/// Packs two ids into one word of a key.
#[inline(always)]
pub fn pair(a: u32, b: u32) -> u64 {
    (a as u64) << 32 | b as u64
}
