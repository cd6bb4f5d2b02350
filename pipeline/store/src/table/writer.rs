//! Writes rows as a Parquet file.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use arrow_array::RecordBatch;
use arrow_array::builder::{ArrayBuilder, StructBuilder};
use arrow_schema::Schema;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};

use super::schema::{arrow_fields, parquet_schema};
use super::{Column, ColumnType, Row};
use crate::durable::{FileDigest, PendingFile};

const ROW_GROUP_ROWS: usize = 50_000;
const ROW_GROUP_BYTES: usize = 16 << 20;

/// Rows of one table, in memory.
pub struct Rows {
    builder: StructBuilder,
    bytes: usize,
}

impl Rows {
    pub fn new(columns: &[Column]) -> Self {
        Self { builder: StructBuilder::from_fields(arrow_fields(columns), 0), bytes: 0 }
    }

    pub fn push(&mut self, row: &impl Row) {
        self.bytes += row.append(&mut self.builder, true);
    }

    /// About how much memory they take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn take(&mut self) -> RecordBatch {
        self.bytes = 0;
        self.builder.finish().into()
    }
}

pub(super) fn properties() -> Result<WriterPropertiesBuilder> {
    Ok(WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(3)?))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_created_by("mcp-passport".into()))
}

pub(super) fn arrow_writer<W: Write + Send>(
    out: W,
    columns: &[Column],
    properties: WriterPropertiesBuilder,
) -> Result<ArrowWriter<W>> {
    let options = ArrowWriterOptions::new()
        .with_properties(properties.build())
        .with_parquet_schema(parquet_schema(columns)?);
    Ok(ArrowWriter::try_new_with_options(out, Schema::new(arrow_fields(columns)).into(), options)?)
}

/// Writes one Parquet file, which appears under its name only when finished. Equal rows give equal
/// bytes.
pub struct TableWriter {
    path: PathBuf,
    file: ArrowWriter<PendingFile>,
    group: Rows,
    rows: u64,
}

impl TableWriter {
    pub fn create(path: &Path, columns: &[Column]) -> Result<Self> {
        let mut properties = properties()?;
        for column in columns.iter().filter(|column| column.kind == ColumnType::Json) {
            properties = properties
                .set_column_dictionary_enabled(column.name.into(), false)
                .set_column_statistics_enabled(column.name.into(), EnabledStatistics::None);
        }
        let file = arrow_writer(PendingFile::create(path)?, columns, properties)?;
        Ok(Self { path: path.into(), file, group: Rows::new(columns), rows: 0 })
    }

    pub fn push(&mut self, row: impl Row) -> Result<()> {
        self.group.push(&row);
        self.rows += 1;
        if self.group.builder.len() >= ROW_GROUP_ROWS || self.group.bytes >= ROW_GROUP_BYTES {
            self.write_group()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<FileDigest> {
        self.write_group()?;
        let file = self.file.into_inner();
        let file = file.with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(FileDigest { rows: Some(self.rows), ..file.commit()? })
    }

    fn write_group(&mut self) -> Result<()> {
        let written = self.file.write(&self.group.take()).and_then(|()| self.file.flush());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
