//! The hash of the code that each tool's call has reached.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest as _, Sha256};

use crate::evaluator::{Digest, Outline, Resumable, Sources, Trace};

/// A tool has none if it reached no code, or code without source text.
pub(super) fn of_each(
    tools: &BTreeMap<String, Trace>,
    sources: &Sources,
    outliner: &dyn Resumable,
) -> BTreeMap<String, String> {
    let mut reached: BTreeMap<u32, BTreeSet<u32>> = BTreeMap::new();
    for place in tools.values().flat_map(|trace| &trace.reached) {
        reached.entry(place.file).or_default().insert(place.offset);
    }
    let mut outlines = BTreeMap::new();
    for (file, offsets) in reached {
        if let Some((_, contents)) = sources.file(file)
            && let Ok(text) = std::str::from_utf8(&contents)
        {
            let mut outline = Outline::new(offsets);
            outliner.outline(file, text, &mut outline);
            outlines.insert(file, outline);
        }
    }
    let hash = |trace: &Trace| {
        let mut digests: BTreeSet<Digest> = BTreeSet::new();
        for place in &trace.reached {
            digests.extend(outlines.get(&place.file)?.digests_at(place.offset));
        }
        let all: Vec<u8> = digests.into_iter().flatten().collect();
        (!all.is_empty()).then(|| hex::encode(Sha256::digest(all)))
    };
    tools.iter().filter_map(|(name, trace)| Some((name.clone(), hash(trace)?))).collect()
}
