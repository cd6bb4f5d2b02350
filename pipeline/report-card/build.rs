//! Lays the o200k_base vocabulary out as a ready hash table, so that counting needs no start-up
//! work.

use std::{env, error::Error, fs, path::PathBuf};

#[path = "src/tokens/layout.rs"]
mod layout;

const ORDINARY_TOKENS: u32 = 199_998;

fn main() -> Result<(), Box<dyn Error>> {
    let encoding = tiktoken_rs::o200k_base()?;
    let mut spellings = Vec::new();
    let mut offsets = vec![0];
    let mut slots = vec![layout::EMPTY; layout::SLOTS];
    for rank in 0..ORDINARY_TOKENS {
        let token = encoding.decode_bytes(&[rank])?;
        let (mut slot, tag) = layout::slot_and_tag(&token);
        while slots[slot] != layout::EMPTY {
            slot = (slot + 1) % layout::SLOTS;
        }
        slots[slot] = tag << layout::RANK_BITS | rank;
        spellings.extend(token);
        offsets.push(u32::try_from(spellings.len())?);
    }
    let little_endian =
        |words: Vec<u32>| words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("spellings"), spellings)?;
    fs::write(out.join("offsets"), little_endian(offsets))?;
    fs::write(out.join("slots"), little_endian(slots))?;
    println!("cargo::rerun-if-changed=src/tokens/layout.rs");
    Ok(())
}
