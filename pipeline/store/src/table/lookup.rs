//! Finds a package's rows without reading the rest of a table.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use arrow_array::cast::AsArray;
use arrow_array::{BooleanArray, RecordBatch, StructArray};
use arrow_schema::ArrowError;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowPredicateFn, ArrowReaderOptions, ParquetRecordBatchReaderBuilder, RowFilter,
};
use parquet::file::metadata::ColumnChunkMetaData;

use super::Row;
use super::piece::SORTED_COLUMN;

/// Which values of the column `purl` are wanted.
#[derive(Clone)]
pub enum Purls {
    Exactly(String),
    /// One row is enough.
    AnyStartingWith(String),
}

pub fn look_up<R: Row>(path: &Path, purls: Purls) -> Result<Vec<R>> {
    rows(path, purls).with_context(|| format!("cannot read {}", path.display()))
}

fn rows<R: Row>(path: &Path, purls: Purls) -> Result<Vec<R>> {
    let (start, is_whole, most) = match purls {
        Purls::Exactly(purl) => (purl, true, usize::MAX),
        Purls::AnyStartingWith(start) => (start, false, 1),
    };
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let file = ParquetRecordBatchReaderBuilder::try_new_with_options(File::open(path)?, options)?;
    let leaf = file.parquet_schema().columns().iter().position(|it| it.name() == SORTED_COLUMN);
    let leaf = leaf.context("it has no purls")?;
    let groups = file.metadata().row_groups().iter().enumerate();
    let groups = groups.filter(|(_, group)| may_hold(group.column(leaf), start.as_bytes()));
    let groups = groups.map(|(at, _)| at).collect();
    let wanted = move |batch: RecordBatch| {
        let purls = batch.column(0).as_string_opt::<i32>();
        let purls = purls.ok_or_else(|| ArrowError::CastError("its purls are no text".into()))?;
        let is_wanted = |rest: &str| rest.is_empty() || !is_whole;
        Ok(BooleanArray::from_unary(purls, |it| it.strip_prefix(&start).is_some_and(is_wanted)))
    };
    let wanted =
        ArrowPredicateFn::new(ProjectionMask::leaves(file.parquet_schema(), [leaf]), wanted);
    let file = file.with_row_groups(groups).with_row_filter(RowFilter::new(vec![Box::new(wanted)]));
    let mut rows = Vec::new();
    for batch in file.with_limit(most).build()? {
        rows.extend(R::from_array(&StructArray::from(batch?))?);
    }
    Ok(rows)
}

/// Whether a value that starts so may lie within the column's bounds.
fn may_hold(column: &ColumnChunkMetaData, start: &[u8]) -> bool {
    let bounds = column.statistics().and_then(|it| it.min_bytes_opt().zip(it.max_bytes_opt()));
    bounds.is_none_or(|(least, greatest)| {
        (least <= start || least.starts_with(start)) && start <= greatest
    })
}
