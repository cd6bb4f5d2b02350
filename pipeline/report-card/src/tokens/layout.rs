//! The vocabulary table's layout, shared with the build script: open addressing, each slot a tag
//! above a rank.

pub const RANK_BITS: u32 = 18;
pub const SLOTS: usize = 1 << 19;
pub const EMPTY: u32 = u32::MAX;

/// Where probing for `token` starts, and the bits that rule out most other tokens without reading
/// them.
pub fn slot_and_tag(token: &[u8]) -> (usize, u32) {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for &byte in token {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    ((hash >> 45) as usize % SLOTS, (hash >> 31) as u32 & (u32::MAX >> RANK_BITS))
}
