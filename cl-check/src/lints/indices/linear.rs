//! Integers as a constant plus multiples of counters.

/// Larger numbers could wrap in 32 bits, and are not followed.
const LARGEST: i64 = 1 << 30;

/// The number of a loop's round or a work-item's id, by its position among those known.
pub type Counter = usize;

#[derive(Clone, Default, PartialEq)]
pub struct Linear {
    pub constant: i64,
    /// Each counter once, with a factor that is not 0.
    pub terms: Vec<(Counter, i64)>,
}

fn small(value: i64) -> Option<i64> {
    (-LARGEST..LARGEST).contains(&value).then_some(value)
}

impl Linear {
    pub fn constant(value: i64) -> Option<Self> {
        Some(Self {
            constant: small(value)?,
            terms: Vec::new(),
        })
    }

    pub fn counter(counter: Counter) -> Self {
        Self {
            constant: 0,
            terms: vec![(counter, 1)],
        }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// This plus `factor` times `other`.
    pub fn plus(mut self, factor: i64, other: &Self) -> Option<Self> {
        self.constant = small(self.constant + factor * other.constant)?;
        for &(counter, own) in &other.terms {
            match self.terms.iter_mut().find(|(known, _)| *known == counter) {
                Some((_, known)) => *known = small(*known + factor * own)?,
                None => self.terms.push((counter, small(factor * own)?)),
            }
        }
        self.terms.retain(|&(_, factor)| factor != 0);
        Some(self)
    }

    /// The least and the greatest value, if each counter runs from 0 to what `last` gives.
    pub fn extremes(&self, last: impl Fn(Counter) -> Option<i64>) -> Option<(i64, i64)> {
        let mut least = self.constant;
        let mut greatest = self.constant;
        for &(counter, factor) in &self.terms {
            let reach = small(factor * last(counter)?)?;
            least += reach.min(0);
            greatest += reach.max(0);
        }
        Some((least, greatest))
    }
}
