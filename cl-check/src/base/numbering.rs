//! Gives equal keys equal numbers. `HashMap` is too slow for this in an unoptimised proc macro.

#[derive(Clone, Copy)]
struct Slot {
    key: [u64; 2],
    /// One more than the key's number, or 0 in a free slot.
    number: u32,
}

const FREE: Slot = Slot {
    key: [0; 2],
    number: 0,
};

pub struct Numbering {
    slots: Box<[Slot]>,
    len: usize,
}

impl Default for Numbering {
    fn default() -> Self {
        Self {
            slots: Box::new([FREE; 128]),
            len: 0,
        }
    }
}

impl Numbering {
    /// The slot that holds the key, or else the free one for it.
    #[inline(always)]
    fn probe(&self, key: [u64; 2]) -> usize {
        let mixed = (key[0] ^ key[0] >> 31) as u128 * 0x2545_f491_4f6c_dd1d
            + (key[1] ^ key[1] >> 29) as u128 * 0x1b87_3593_cc9e_2d51;
        let mask = self.slots.len() - 1;
        let mut position = (mixed >> 32) as usize & mask;
        loop {
            let slot = &self.slots[position];
            if slot.number == 0 || slot.key[0] == key[0] && slot.key[1] == key[1] {
                return position;
            }
            position = (position + 1) & mask;
        }
    }

    pub fn get(&self, key: [u64; 2]) -> Option<usize> {
        (self.slots[self.probe(key)].number as usize).checked_sub(1)
    }

    /// The number that `key` has, after giving it `next` if it had none.
    pub fn number(&mut self, key: [u64; 2], next: usize) -> usize {
        let position = self.probe(key);
        if self.slots[position].number != 0 {
            return self.slots[position].number as usize - 1;
        }
        self.slots[position] = Slot {
            key,
            number: next as u32 + 1,
        };
        self.len += 1;
        if self.len * 2 > self.slots.len() {
            self.grow();
        }
        next
    }

    fn grow(&mut self) {
        let larger = vec![FREE; self.slots.len() * 4].into();
        let old = std::mem::replace(&mut self.slots, larger);
        for slot in &old {
            if slot.number != 0 {
                self.slots[self.probe(slot.key)] = *slot;
            }
        }
    }
}

/// Packs two indices into one word of a key.
#[inline(always)]
pub fn pair(high: usize, low: usize) -> u64 {
    (high as u64) << 32 | low as u64
}
