//! Joins the rendered blocks into a snapshot's files, and adds what is about the whole dataset.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use mcp_passport_catalog::index::{self, IndexWriter};
use mcp_passport_store::Layout;
use mcp_passport_store::durable::{FileDigest, PendingFile};
use mcp_passport_store::snapshot::{Manifest, PASSPORTS, TABLES};
use mcp_passport_store::table::PieceWriter;

use crate::passports::PassportFile;
use crate::render::Body;
use crate::tables::Pieces;

/// The snapshot's data files, while they are being written.
pub struct Files {
    tables: BTreeMap<&'static str, PieceWriter<PendingFile>>,
    passports: PassportFile,
    index: IndexWriter<PendingFile>,
}

fn file_name(table: &str) -> String {
    format!("{table}.parquet")
}

fn failure(table: &str) -> String {
    format!("cannot write {}", file_name(table))
}

impl Files {
    pub fn create(layout: &Layout, folder: &Path, packages: usize) -> Result<Self> {
        let mut tables = BTreeMap::new();
        for (table, _, columns) in TABLES {
            let file = PendingFile::create(&folder.join(file_name(table)))?;
            tables.insert(*table, PieceWriter::new(file, columns)?);
        }
        let index = PendingFile::create(&folder.join(index::FILE_NAME))?;
        Ok(Self {
            tables,
            passports: PassportFile::create(folder, packages)?,
            index: IndexWriter::new(index, &layout.work())?,
        })
    }

    pub fn add_block(&mut self, block: &Body) -> Result<()> {
        self.add_rows(&block.tables)?;
        self.passports.add(&block.members)?;
        block.packages.iter().try_for_each(|package| self.index.add(&package.entry))
    }

    pub fn add_rows(&mut self, pieces: &Pieces) -> Result<()> {
        for (table, pieces) in pieces {
            let writer = self.tables.get_mut(&**table).context("TABLES lists every table")?;
            let appended = pieces.iter().try_for_each(|piece| writer.append(piece));
            appended.with_context(|| failure(table))?;
        }
        Ok(())
    }

    pub fn row_counts(&self) -> BTreeMap<String, u64> {
        self.tables.iter().map(|(table, writer)| (table.to_string(), writer.rows())).collect()
    }

    /// Of each file, up to the ending in which it will name its dataset version.
    pub fn digests(&mut self) -> Result<Vec<FileDigest>> {
        let mut digests = vec![self.passports.digest(), self.index.write_postings()?.digest()];
        for (table, writer) in &mut self.tables {
            digests.push(writer.flushed().with_context(|| failure(table))?.digest());
        }
        Ok(digests)
    }

    /// Ends each file with the manifest's version, and lists it there.
    pub fn finish(self, manifest: &mut Manifest) -> Result<()> {
        let Manifest { dataset_version: version, files, .. } = manifest;
        for (table, writer) in self.tables {
            let rows = Some(writer.rows());
            let file = writer.finish(&[("dataset_version", version)]);
            let digest = file.with_context(|| failure(table))?.commit()?;
            files.insert(file_name(table), FileDigest { rows, ..digest });
        }
        files.insert(PASSPORTS.into(), self.passports.finish(version)?);
        files.insert(index::FILE_NAME.into(), self.index.finish_as(version)?.commit()?);
        Ok(())
    }
}
