//! The tool definitions that the blocks to be rendered use, fetched from wherever they are.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use mcp_passport_model::hash;
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::Snapshot;
use mcp_passport_store::work::CANONICALIZE;
use mcp_passport_store::{JsonText, Run, ShortDigest, table};
use rustc_hash::FxHashMap;

use crate::batches::{Batches, Position};
use crate::clock::Clock;
use crate::earlier::Earlier;
use crate::plan::Block;

table! {
    struct PublishedTool in "tools" {
        tool_id: String,
        definition: JsonText,
    }

    struct CanonicalTool in "tools" {
        key: String,
        definition: JsonText,
    }
}

pub struct Definitions {
    texts: Mutex<Batches>,
    /// By the digest of the id.
    slots: FxHashMap<ShortDigest, Option<Position>>,
    missing: usize,
}

/// Where definitions may be, the cheapest first.
pub struct Sources<'a> {
    pub imported: &'a HashMap<ShortDigest, String>,
    pub earlier: Earlier<'a>,
    /// Those that are read whole.
    pub snapshots: Vec<&'a Snapshot>,
}

impl Definitions {
    pub fn gather(run: &Run, clock: &Clock, blocks: &[&Block], sources: Sources) -> Result<Self> {
        let packages = blocks.iter().flat_map(|block| block.outlines());
        let wanted = packages.flat_map(|package| &package.tools);
        let slots: FxHashMap<_, _> = wanted.map(|id| (*id, None)).collect();
        let texts = Batches::new(&run.layout.work())?.into();
        let mut found = Self { texts, missing: slots.len(), slots };
        sources.imported.iter().try_for_each(|(id, text)| found.offer(*id, text))?;
        for block in found.first_users(sources.earlier) {
            let rows = sources.earlier.rows(block)?.into_iter();
            found
                .search(clock, rows.map(|row: PublishedTool| Ok((row.tool_id, row.definition))))?;
        }
        for snapshot in sources.snapshots {
            let rows = snapshot.rows::<PublishedTool>()?;
            found.search(clock, rows.map(|row| row.map(|row| (row.tool_id, row.definition))))?;
        }
        let rows = Checkpoint::open(&run.layout, CANONICALIZE)?.recent_rows::<CanonicalTool>();
        let rows = rows.map(|row| row.map(|row| (row.key, row.definition)));
        // These may have been written since `validate` looked.
        let is_sound = |(id, text): &(String, JsonText)| hash::sha256(&text.0) == *id;
        found.search(clock, rows.filter(|row| row.as_ref().map_or(true, is_sound)))?;
        Ok(found)
    }

    pub fn text(&self, id: &str) -> Result<String> {
        let slot = self.slots.get(&ShortDigest::of(id)).copied().flatten();
        let slot = slot.with_context(|| format!("the tool {id} is missing"))?;
        let bytes = self.texts.lock().unwrap_or_else(PoisonError::into_inner).get(slot)?;
        Ok(String::from_utf8(bytes)?)
    }

    /// The blocks whose tables have the wanted definitions.
    fn first_users(&self, earlier: Earlier) -> BTreeSet<usize> {
        let mut blocks = FxHashMap::default();
        for (block, package) in earlier.outlines() {
            for id in package.tools.iter().filter(|id| self.slots.contains_key(id)) {
                blocks.entry(id).or_insert(block);
            }
        }
        blocks.into_values().collect()
    }

    fn search(
        &mut self,
        clock: &Clock,
        mut rows: impl Iterator<Item = Result<(String, JsonText)>>,
    ) -> Result<()> {
        while self.missing > 0
            && let Some((id, definition)) = rows.next().transpose()?
        {
            clock.check()?;
            self.offer(ShortDigest::of(&id), &definition.0)?;
        }
        Ok(())
    }

    fn offer(&mut self, id: ShortDigest, text: &str) -> Result<()> {
        if let Some(slot @ None) = self.slots.get_mut(&id) {
            let texts = self.texts.get_mut().unwrap_or_else(PoisonError::into_inner);
            *slot = Some(texts.put(text.as_bytes())?);
            self.missing -= 1;
        }
        Ok(())
    }
}
