//! The last snapshot as its blocks have it, so that a run reads only the packages that it changes.

use anyhow::Result;
use mcp_passport_store::ShortDigest;
use mcp_passport_store::table::Row;

use crate::blocks::Blocks;
use crate::package::Outline;
use crate::tables;

/// It has no blocks when the snapshot has to be read whole.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub store: &'a Blocks,
    /// In purl order.
    pub blocks: &'a [(ShortDigest, Vec<Outline>)],
}

impl<'a> Earlier<'a> {
    pub fn is_empty(self) -> bool {
        self.blocks.is_empty()
    }

    /// Each package, with the position of its block.
    pub fn outlines(self) -> impl Iterator<Item = (usize, &'a Outline)> {
        let blocks = self.blocks.iter().enumerate();
        blocks.flat_map(|(block, (_, packages))| packages.iter().map(move |it| (block, it)))
    }

    pub fn block_of(self, purl: &str) -> Option<usize> {
        let later = self.blocks.partition_point(|(_, packages)| *packages[0].purl <= *purl);
        let block = later.checked_sub(1)?;
        self.blocks[block].1.iter().any(|package| package.purl == purl).then_some(block)
    }

    pub fn rows<R: Row>(self, block: usize) -> Result<Vec<R>> {
        tables::rows_of(&self.store.body(self.blocks[block].0)?.tables)
    }
}
