//! Takes the line breaks and indentation out of valid JSON, where no string can hold a bare break.
//!
//! Lines are short and indentation is half of a passport's file, so it is read in blocks, with one
//! bit for each byte.

use wide::u8x16;

const BLOCK: usize = u64::BITS as usize;
const BREAKS: [u8; 2] = *b"\n\r";
const SPACES: [u8; 2] = *b" \t";

pub fn on_one_line(text: &str) -> Vec<u8> {
    let mut rest = text.as_bytes();
    let mut joined = Vec::with_capacity(rest.len());
    let mut is_dropping = true;
    while let Some(window) = rest.first_chunk::<{ 2 * BLOCK }>() {
        let dropped = dropped_in(&window[..BLOCK], is_dropping);
        is_dropping = dropped >> (BLOCK - 1) == 1;
        let mut kept = !dropped;
        while kept != 0 {
            let start = kept.trailing_zeros() as usize;
            let later = kept.wrapping_add(1 << start);
            let length = joined.len() + later.trailing_zeros() as usize - start;
            // A copy of a fixed length needs no call.
            joined.extend_from_slice(&window[start..][..BLOCK]);
            joined.truncate(length);
            kept &= later;
        }
        rest = &rest[BLOCK..];
    }
    for byte in rest {
        is_dropping = BREAKS.contains(byte) || is_dropping && SPACES.contains(byte);
        joined.extend((!is_dropping).then_some(byte));
    }
    joined
}

#[inline(always)]
fn dropped_in(block: &[u8], is_dropping: bool) -> u64 {
    let breaks = positions(block, BREAKS);
    let blanks = breaks | positions(block, SPACES);
    let starts = breaks | u64::from(is_dropping) & blanks;
    // Adding a bit to a row of set bits clears the row from there on.
    breaks | blanks & !blanks.wrapping_add(starts)
}

#[inline(always)]
fn positions(block: &[u8], wanted: [u8; 2]) -> u64 {
    let [one, other] = wanted.map(u8x16::splat);
    let parts = block.as_chunks().0.iter().map(|part| u8x16::from_array(*part));
    let found = parts.map(|part| (part.simd_eq(one) | part.simd_eq(other)).to_bitmask());
    found.rfold(0, |all, part| all << 16 | u64::from(part))
}
