//! A MinHash sketch: a few bytes of a set, from which its overlap with another can be estimated.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

const HASHES: usize = 64;
const HASHES_PER_BAND: usize = 4;
pub const BANDS: usize = HASHES / HASHES_PER_BAND;

/// Odd, so that multiplying by one reorders the 32-bit numbers.
const MULTIPLIERS: [u32; HASHES] = {
    let mut multipliers = [0; HASHES];
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut at = 0;
    while at < HASHES {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        multipliers[at] = (state >> 32) as u32 | 1;
        at += 1;
    }
    multipliers
};

/// The low bits of the least member under each of the orders. Stored ones must stay comparable, so
/// the recipe never changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sketch([[u16; HASHES_PER_BAND]; BANDS]);

#[derive(Default)]
pub struct Sketcher(Option<[u32; HASHES]>);

impl Sketcher {
    pub fn add(&mut self, member: &[u8]) {
        let hash = XxHash64::oneshot(0, member);
        let (low, high) = (hash as u32, (hash >> 32) as u32);
        for (least, multiplier) in
            self.0.get_or_insert([u32::MAX; HASHES]).iter_mut().zip(MULTIPLIERS)
        {
            *least = low.wrapping_mul(multiplier).wrapping_add(high).min(*least);
        }
    }

    /// An empty set has none.
    pub fn finish(self) -> Option<Sketch> {
        let least = self.0?;
        let band = |band| std::array::from_fn(|at| least[band * HASHES_PER_BAND + at] as u16);
        Some(Sketch(std::array::from_fn(band)))
    }
}

impl Sketch {
    /// An estimate of the members that both sets have, as a share of those that either has.
    pub fn similarity(&self, other: &Self) -> f64 {
        let pairs = self.0.as_flattened().iter().zip(other.0.as_flattened());
        pairs.filter(|(own, other)| own == other).count() as f64 / HASHES as f64
    }

    /// Similar sets are likely to agree in one of these, and others are not.
    pub fn band(&self, band: usize) -> u64 {
        self.0[band].iter().fold(0, |key, part| key << 16 | u64::from(*part))
    }

    pub fn to_text(&self) -> String {
        let bytes = self.0.as_flattened().iter().flat_map(|part| part.to_le_bytes());
        STANDARD_NO_PAD.encode(Vec::from_iter(bytes))
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let bytes = STANDARD_NO_PAD.decode(text).ok()?;
        let parts = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes));
        parts.as_chunks().0.try_into().ok().map(Self)
    }
}
