//! The names of a struct's fields as numbers, which a constant expression can compare.

/// FNV-1a of its letters and digits, so that `posX` in OpenCL C and `pos_x` in Rust have the same.
pub fn number(name: &str) -> u64 {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for byte in name.trim_start_matches("r#").bytes() {
        if byte != b'_' {
            hash = (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3);
        }
    }
    hash
}
