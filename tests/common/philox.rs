//! Philox 4x32-10 on the host, written from its paper.

const MULTIPLIERS: [u64; 2] = [0xD251_1F53, 0xCD9E_8D57];
const KEY_STEPS: [u32; 2] = [0x9E37_79B9, 0xBB67_AE85];

pub fn philox(mut words: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    for round in 0..10 {
        let key = [0, 1].map(|i| key[i].wrapping_add(KEY_STEPS[i].wrapping_mul(round)));
        let left = halves(MULTIPLIERS[0] * u64::from(words[0]));
        let right = halves(MULTIPLIERS[1] * u64::from(words[2]));
        words = [
            right[1] ^ words[1] ^ key[0],
            right[0],
            left[1] ^ words[3] ^ key[1],
            left[0],
        ];
    }
    words
}

/// The low half comes first.
fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

/// The four words of a stream from word `4 * block` on.
pub fn block(seed: u64, index: u64, block: u64) -> [u32; 4] {
    let [a, b] = halves(block);
    let [c, d] = halves(index);
    philox([a, b, c, d], halves(seed))
}

/// Asserts that the values have the distribution, by the test of Kolmogorov and Smirnov at one in a
/// million. `step` is the most by which rounding moves the distribution.
#[track_caller]
pub fn assert_distributed(values: &[f64], cumulative: fn(f64) -> f64, step: f64) {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let count = sorted.len() as f64;
    let limit = 2.7 / count.sqrt() + step;
    for (rank, &value) in sorted.iter().enumerate() {
        let distance = (cumulative(value) - rank as f64 / count).abs();
        assert!(distance < limit, "{distance} at {value}");
    }
}

/// The standard normal distribution, by its power series.
pub fn normal_cumulative(x: f64) -> f64 {
    let mut term = x;
    let mut sum = x;
    let mut odd = 1.0;
    while term.abs() > 1e-9 {
        odd += 2.0;
        term *= x * x / odd;
        sum += term;
    }
    0.5 + sum * (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt()
}
