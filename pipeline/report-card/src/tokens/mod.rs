//! Exact o200k_base token counts from a table built at compile time.

mod layout;
mod pieces;

use std::{cmp::Reverse, collections::BinaryHeap};

use serde_json::{Map, Value};

static SPELLINGS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/spellings"));
static OFFSETS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/offsets"));
static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/slots"));

/// The encoding that counts are given in.
pub const TOKEN_METHOD: &str = "o200k_base";

/// How many o200k_base tokens `text` takes. Special tokens count as ordinary text.
pub fn count_tokens(text: &str) -> usize {
    pieces::split(text)
        .map(str::as_bytes)
        .map(|piece| if rank(piece).is_some() { 1 } else { merge(piece) })
        .sum()
}

/// The tokens in the compact JSON of a tool's name, description and input schema.
pub fn tool_tokens(tool: &Value) -> usize {
    let shown: Map<String, Value> = ["name", "description", "inputSchema"]
        .into_iter()
        .filter_map(|key| Some((key.to_owned(), tool.get(key)?.clone())))
        .collect();
    count_tokens(&Value::Object(shown).to_string())
}

fn word(table: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(table.as_chunks().0[index])
}

fn rank(token: &[u8]) -> Option<u32> {
    let (mut slot, tag) = layout::slot_and_tag(token);
    loop {
        let entry = word(SLOTS, slot);
        if entry == layout::EMPTY {
            return None;
        }
        let rank = entry & ((1 << layout::RANK_BITS) - 1);
        let offset = |rank: u32| word(OFFSETS, rank as usize) as usize;
        if entry >> layout::RANK_BITS == tag && &SPELLINGS[offset(rank)..offset(rank + 1)] == token
        {
            return Some(rank);
        }
        slot = (slot + 1) % layout::SLOTS;
    }
}

/// Byte-pair merging, lowest rank first. The heap keeps a megabyte-long word from taking quadratic
/// time.
fn merge(piece: &[u8]) -> usize {
    const MERGED: usize = usize::MAX;
    let mut ends: Vec<usize> = (1..=piece.len()).collect();
    let mut previous: Vec<Option<usize>> =
        (0..piece.len()).map(|start| start.checked_sub(1)).collect();
    let pair_at = |ends: &[usize], start: usize| {
        let end = *ends.get(ends[start])?;
        Some(Reverse((rank(&piece[start..end])?, start, end)))
    };
    let mut pairs: BinaryHeap<_> =
        (0..piece.len()).filter_map(|start| pair_at(&ends, start)).collect();
    let mut parts = piece.len();
    while let Some(Reverse((_, start, end))) = pairs.pop() {
        let second = ends[start];
        if ends.get(second) != Some(&end) {
            continue;
        }
        ends[start] = end;
        ends[second] = MERGED;
        if let Some(before_next) = previous.get_mut(end) {
            *before_next = Some(start);
        }
        parts -= 1;
        pairs.extend(pair_at(&ends, start));
        pairs.extend(previous[start].and_then(|before| pair_at(&ends, before)));
    }
    parts
}
