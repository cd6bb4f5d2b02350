//! Reads a Parquet file as rows.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use arrow_array::StructArray;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::ChunkReader;

use super::Row;

const BATCH_BYTES: i64 = 1 << 20;
const BATCH_ROWS: i64 = 1024;

/// The rows of a Parquet file. Only `R`'s columns are read; one that the file lacks reads as null.
pub fn read<R: Row>(path: &Path) -> Result<impl Iterator<Item = Result<R>> + Send + use<R>> {
    let failure = format!("cannot read {}", path.display());
    let rows = File::open(path).map_err(Into::into).and_then(rows_of).context(failure.clone())?;
    Ok(rows.map(move |row| row.with_context(|| failure.clone())))
}

pub(super) fn rows_of<R: Row, S: ChunkReader + 'static>(
    source: S,
) -> Result<impl Iterator<Item = Result<R>> + Send + use<R, S>> {
    // Parquet's own types decide, so that a file that another tool saved again reads the same.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let file = ParquetRecordBatchReaderBuilder::try_new_with_options(source, options)?;
    let wanted = R::COLUMNS.iter().filter_map(|column| file.schema().index_of(column.name).ok());
    let projection = ProjectionMask::roots(file.parquet_schema(), wanted);
    let batch_rows = batch_rows(file.metadata(), &projection);
    let batches = file.with_projection(projection).with_batch_size(batch_rows).build()?;
    Ok(batches.flat_map(|batch| {
        let structs = batch.map(StructArray::from).map_err(Into::into);
        match structs.and_then(|structs| R::from_array(&structs)) {
            Ok(rows) => rows.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    }))
}

/// Fewer rows at a time where they are large.
fn batch_rows(file: &ParquetMetaData, projection: &ProjectionMask) -> usize {
    let row_bytes = |group: &RowGroupMetaData| {
        let columns = group.columns().iter().enumerate();
        let read = columns.filter(|(leaf, _)| projection.leaf_included(*leaf));
        let bytes = read.map(|(_, column)| column.uncompressed_size());
        bytes.fold(0, i64::saturating_add) / group.num_rows().max(1)
    };
    let largest = file.row_groups().iter().map(row_bytes).max().unwrap_or_default();
    (BATCH_BYTES / largest.max(1)).clamp(1, BATCH_ROWS) as usize
}
