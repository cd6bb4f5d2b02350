//! Parquet files put together from pieces that were encoded apart, and perhaps long ago.
//!
//! Without a dictionary, a column is just a run of pages. So pieces are joined by copying their
//! pages, and a file costs little more than its new rows.

use std::io::Write;

use anyhow::{Context, Result};
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Encoding;
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::{ColumnChunkMetaData, KeyValue};
use parquet::file::properties::EnabledStatistics;
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::file::writer::SerializedFileWriter;
use serde::{Deserialize, Serialize};

use super::reader::rows_of;
use super::schema::parquet_schema;
use super::writer::{arrow_writer, properties};
use super::{Column, Row, Rows};

const ROW_GROUP_ROWS: u64 = 200_000;
const ROW_GROUP_BYTES: usize = 6 << 20;
/// The one column with statistics, by which a reader skips row groups.
const SORTED_COLUMN: &str = "purl";

/// Some rows of a table, encoded and compressed.
#[derive(Default, Serialize, Deserialize)]
pub struct Piece {
    rows: u64,
    /// For each leaf column. None if there are no rows.
    leaves: Vec<Pages>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Pages {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    values: i64,
    uncompressed_bytes: i64,
    /// The least and the greatest value are within these.
    bounds: Option<(Vec<u8>, Vec<u8>)>,
}

impl Pages {
    fn extend(&mut self, later: &Self) {
        self.bytes.extend_from_slice(&later.bytes);
        self.values += later.values;
        self.uncompressed_bytes += later.uncompressed_bytes;
        if let Some((least, greatest)) = later.bounds.clone() {
            self.bounds = Some(match self.bounds.take() {
                Some(bounds) => (bounds.0.min(least), bounds.1.max(greatest)),
                None => (least, greatest),
            });
        }
    }
}

impl Piece {
    /// `columns` are those that the pieces were encoded with, and `R` may have fewer.
    pub fn rows<R: Row>(pieces: &[Self], columns: &[Column]) -> Result<Vec<R>> {
        let mut file = PieceWriter::new(Vec::new(), columns)?;
        pieces.iter().try_for_each(|piece| file.append(piece))?;
        rows_of(Bytes::from(file.finish(&[])?))?.collect()
    }

    pub fn encode(columns: &[Column], mut rows: Rows) -> Result<Self> {
        let properties = properties()?
            .set_dictionary_enabled(false)
            .set_max_row_group_row_count(None)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_column_statistics_enabled(SORTED_COLUMN.into(), EnabledStatistics::Chunk);
        let batch = rows.take();
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_parquet_schema(parquet_schema(columns)?)
            .with_skip_arrow_metadata(true);
        let mut file = ArrowWriter::try_new_with_options(Vec::new(), batch.schema(), options)?;
        file.write(&batch)?;
        file.flush()?;
        file.sync()?;
        let pages = |column: &ColumnChunkMetaData| {
            let (start, length) = column.byte_range();
            let bounds = column.statistics().and_then(|statistics| {
                Some((statistics.min_bytes_opt()?.to_vec(), statistics.max_bytes_opt()?.to_vec()))
            });
            Pages {
                bytes: file.inner()[start as usize..][..length as usize].to_vec(),
                values: column.num_values(),
                uncompressed_bytes: column.uncompressed_size(),
                bounds,
            }
        };
        let columns = file.flushed_row_groups().iter().flat_map(|group| group.columns());
        Ok(Self { rows: batch.num_rows() as u64, leaves: columns.map(pages).collect() })
    }
}

/// Joins pieces into one Parquet file. Equal pieces give equal bytes.
pub struct PieceWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    group: Piece,
    rows: u64,
}

impl<W: Write + Send> PieceWriter<W> {
    pub fn new(out: W, columns: &[Column]) -> Result<Self> {
        let (file, _) = arrow_writer(out, columns, properties()?)?.into_serialized_writer()?;
        Ok(Self { file, group: Piece::default(), rows: 0 })
    }

    pub fn append(&mut self, piece: &Piece) -> Result<()> {
        let Piece { rows, leaves } = &mut self.group;
        leaves.resize(self.file.schema_descr().num_columns(), Pages::default());
        leaves.iter_mut().zip(&piece.leaves).for_each(|(leaf, pages)| leaf.extend(pages));
        *rows += piece.rows;
        self.rows += piece.rows;
        let bytes: usize = leaves.iter().map(|leaf| leaf.bytes.len()).sum();
        if *rows >= ROW_GROUP_ROWS || bytes >= ROW_GROUP_BYTES {
            self.write_group()?;
        }
        Ok(())
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Writes out all that was appended, and shows where it went.
    pub fn flushed(&mut self) -> Result<&W> {
        self.write_group()?;
        self.file.flush()?;
        Ok(self.file.inner())
    }

    /// `about` becomes the file's key-value metadata.
    pub fn finish(mut self, about: &[(&str, &str)]) -> Result<W> {
        self.write_group()?;
        for (key, value) in about {
            self.file.append_key_value_metadata(KeyValue::new(key.to_string(), value.to_string()));
        }
        Ok(self.file.into_inner()?)
    }

    fn write_group(&mut self) -> Result<()> {
        let Piece { rows, leaves } = std::mem::take(&mut self.group);
        if rows == 0 {
            return Ok(());
        }
        let columns = self.file.schema_descr().columns().to_vec();
        let properties = self.file.properties().clone();
        let mut group = self.file.next_row_group()?;
        for (column, pages) in columns.into_iter().zip(leaves) {
            let mut metadata = ColumnChunkMetaData::builder(column.clone())
                .set_encodings(vec![Encoding::PLAIN, Encoding::RLE])
                .set_compression(properties.compression(column.path()))
                .set_num_values(pages.values)
                .set_total_compressed_size(pages.bytes.len() as i64)
                .set_total_uncompressed_size(pages.uncompressed_bytes);
            if let Some((least, greatest)) = pages.bounds {
                let (least, greatest) = (Some(least.into()), Some(greatest.into()));
                let bounds = ValueStatistics::new(least, greatest, None, None, false);
                let bounds = bounds.with_min_is_exact(false).with_max_is_exact(false);
                metadata = metadata.set_statistics(Statistics::ByteArray(bounds));
            }
            let written = ColumnCloseResult {
                bytes_written: pages.bytes.len() as u64,
                rows_written: rows,
                metadata: metadata.build()?,
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            group.append_column(&Bytes::from(pages.bytes), written)?;
        }
        group.close().map(drop).context("cannot end a row group")
    }
}
