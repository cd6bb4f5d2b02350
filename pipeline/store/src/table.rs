//! Typed rows in Parquet files, written and read a row group at a time.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, Int64Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::Type;

use crate::durable::{FileDigest, PendingFile};
use crate::{Cell, ColumnType};

const ROW_GROUP_ROWS: usize = 50_000;
const ROW_GROUP_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub struct Column {
    pub name: &'static str,
    pub kind: ColumnType,
    pub nullable: bool,
    pub doc: &'static str,
}

/// A row of a table. Declare one with [`table!`](crate::table!).
pub trait Row: Sized + Send {
    const TABLE: &'static str;
    const DOC: &'static str;
    const COLUMNS: &'static [Column];

    fn into_cells(self) -> Vec<Cell>;
    fn from_cells(cells: Vec<Cell>) -> Result<Self>;
}

/// Declares a struct as the row of a table. Its doc comments become the data dictionary.
#[macro_export]
macro_rules! table {
    ($(
        $(#[doc = $doc:literal])*
        $visibility:vis struct $name:ident in $table:literal {
            $($(#[doc = $column_doc:literal])* $column:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        $visibility struct $name {
            $($(#[doc = $column_doc])* pub $column: $type,)*
        }

        impl $crate::table::Row for $name {
            const TABLE: &'static str = $table;
            const DOC: &'static str = concat!($($doc),*);
            const COLUMNS: &'static [$crate::table::Column] = &[$($crate::table::Column {
                name: stringify!($column),
                kind: <$type as $crate::CellValue>::TYPE,
                nullable: <$type as $crate::CellValue>::NULLABLE,
                doc: concat!($($column_doc),*),
            }),*];

            fn into_cells(self) -> Vec<$crate::Cell> {
                vec![$($crate::CellValue::into_cell(self.$column)),*]
            }

            fn from_cells(cells: Vec<$crate::Cell>) -> anyhow::Result<Self> {
                let mut cells = cells.into_iter();
                Ok(Self {$(
                    $column: anyhow::Context::context(
                        $crate::CellValue::from_cell(cells.next().unwrap_or_default()),
                        concat!("column ", stringify!($column)),
                    )?
                ),*})
            }
        }
    )*};
}

/// Writes one Parquet file, which appears under its name only when finished. Equal rows give equal
/// bytes.
pub struct TableWriter {
    path: PathBuf,
    columns: &'static [Column],
    file: SerializedFileWriter<PendingFile>,
    group: Vec<Vec<Cell>>,
    group_bytes: usize,
    rows: u64,
}

impl TableWriter {
    pub fn create(path: &Path, columns: &'static [Column]) -> Result<Self> {
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::try_new(3)?))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_created_by("mcp-passport".into());
        for column in columns.iter().filter(|column| column.kind == ColumnType::Json) {
            properties = properties
                .set_column_dictionary_enabled(column.name.into(), false)
                .set_column_statistics_enabled(column.name.into(), EnabledStatistics::None);
        }
        let fields: String = columns.iter().map(declaration).collect();
        let schema = parse_message_type(&format!("message schema {{ {fields} }}"))?;
        let file = SerializedFileWriter::new(
            PendingFile::create(path)?,
            schema.into(),
            properties.build().into(),
        )?;
        Ok(Self {
            path: path.into(),
            columns,
            file,
            group: vec![Vec::new(); columns.len()],
            group_bytes: 0,
            rows: 0,
        })
    }

    pub fn push(&mut self, row: impl Row) -> Result<()> {
        self.push_cells(row.into_cells())
    }

    pub(crate) fn push_cells(&mut self, cells: Vec<Cell>) -> Result<()> {
        assert_eq!(cells.len(), self.columns.len(), "a row of another table");
        for (column, cell) in self.group.iter_mut().zip(cells) {
            self.group_bytes +=
                size_of::<Cell>() + if let Cell::Text(text) = &cell { text.len() } else { 0 };
            column.push(cell);
        }
        self.rows += 1;
        if self.group[0].len() >= ROW_GROUP_ROWS || self.group_bytes >= ROW_GROUP_BYTES {
            self.write_group().with_context(|| format!("cannot write {}", self.path.display()))?;
        }
        Ok(())
    }

    pub(crate) fn columns(&self) -> &'static [Column] {
        self.columns
    }

    pub fn finish(mut self) -> Result<FileDigest> {
        let written = self.write_group().and_then(|()| Ok(self.file.into_inner()?));
        let digest =
            written.with_context(|| format!("cannot write {}", self.path.display()))?.commit()?;
        Ok(FileDigest { rows: Some(self.rows), ..digest })
    }

    fn write_group(&mut self) -> Result<()> {
        if self.group[0].is_empty() {
            return Ok(());
        }
        let mut group = self.file.next_row_group()?;
        for (column, cells) in self.columns.iter().zip(&mut self.group) {
            let mut writer = group.next_column()?.context("the schema lacks a column")?;
            write_column(&mut writer, column, std::mem::take(cells))?;
            writer.close()?;
        }
        group.close()?;
        self.group_bytes = 0;
        Ok(())
    }
}

fn declaration(column: &Column) -> String {
    let name = column.name;
    let repetition = if column.nullable { "optional" } else { "required" };
    match column.kind {
        ColumnType::Text => format!("{repetition} binary {name} (STRING);"),
        ColumnType::Json => format!("{repetition} binary {name} (JSON);"),
        ColumnType::Integer => format!("{repetition} int64 {name};"),
        ColumnType::Boolean => format!("{repetition} boolean {name};"),
        ColumnType::Timestamp => format!("{repetition} int64 {name} (TIMESTAMP(MILLIS,true));"),
        ColumnType::TextList => {
            format!(
                "required group {name} (LIST) {{ repeated group list {{ required binary element (STRING); }} }}"
            )
        }
    }
}

fn write_column(
    writer: &mut SerializedColumnWriter,
    column: &Column,
    cells: Vec<Cell>,
) -> Result<()> {
    let mut texts = Vec::new();
    let mut integers = Vec::new();
    let mut booleans = Vec::new();
    let mut definition_levels = Vec::with_capacity(cells.len());
    let mut repetition_levels = Vec::new();
    let bytes = |text: String| ByteArray::from(text.into_bytes());
    for cell in cells {
        let (levels, is_defined) = match &cell {
            Cell::TextList(items) => (items.len().max(1), !items.is_empty()),
            cell => (1, *cell != Cell::Null),
        };
        definition_levels.extend(std::iter::repeat_n(i16::from(is_defined), levels));
        repetition_levels.extend((0..levels).map(|index| i16::from(index > 0)));
        match cell {
            Cell::Null => {}
            Cell::Text(text) => texts.push(bytes(text)),
            Cell::TextList(items) => texts.extend(items.into_iter().map(bytes)),
            Cell::Integer(number) => integers.push(number),
            Cell::Boolean(flag) => booleans.push(flag),
        }
    }
    let is_list = column.kind == ColumnType::TextList;
    let defined = (column.nullable || is_list).then_some(&definition_levels[..]);
    match column.kind {
        ColumnType::Integer | ColumnType::Timestamp => {
            writer.typed::<Int64Type>().write_batch(&integers, defined, None)
        }
        ColumnType::Boolean => writer.typed::<BoolType>().write_batch(&booleans, defined, None),
        _ => writer.typed::<ByteArrayType>().write_batch(
            &texts,
            defined,
            is_list.then_some(&repetition_levels),
        ),
    }?;
    Ok(())
}

/// The rows of a Parquet file. Only `R`'s columns are read; one that the file lacks reads as null.
pub fn read<R: Row>(path: &Path) -> Result<impl Iterator<Item = Result<R>> + Send + use<R>> {
    Ok(read_cells(path, R::COLUMNS)?.map(|cells| R::from_cells(cells?)))
}

pub(crate) fn read_cells(
    path: &Path,
    columns: &'static [Column],
) -> Result<impl Iterator<Item = Result<Vec<Cell>>> + Send + use<>> {
    let failure = format!("cannot read {}", path.display());
    let open = || -> Result<_> {
        let file = SerializedFileReader::new(File::open(path)?)?;
        let schema = file.metadata().file_metadata().schema();
        let position =
            |field: &Arc<Type>| columns.iter().position(|column| column.name == field.name());
        let (fields, positions): (Vec<_>, Vec<_>) = schema
            .get_fields()
            .iter()
            .filter_map(|field| Some((field.clone(), position(field)?)))
            .unzip();
        let projection = Type::group_type_builder(schema.name()).with_fields(fields).build()?;
        Ok((RowIter::from_file_into(Box::new(file)).project(Some(projection))?, positions))
    };
    let (rows, positions) = open().context(failure.clone())?;
    Ok(rows.map(move |row| {
        let mut cells = vec![Cell::Null; columns.len()];
        for (position, (_, field)) in
            positions.iter().zip(row.with_context(|| failure.clone())?.into_columns())
        {
            cells[*position] = cell_of(field).with_context(|| failure.clone())?;
        }
        Ok(cells)
    }))
}

fn cell_of(field: Field) -> Result<Cell> {
    Ok(match field {
        Field::Null => Cell::Null,
        Field::Str(text) => Cell::Text(text),
        Field::Bool(flag) => Cell::Boolean(flag),
        Field::Int(number) => Cell::Integer(number.into()),
        Field::Long(number) | Field::TimestampMillis(number) => Cell::Integer(number),
        Field::ListInternal(list) => {
            let text =
                |item: &Field| if let Field::Str(text) = item { Some(text.clone()) } else { None };
            Cell::TextList(
                list.elements()
                    .iter()
                    .map(text)
                    .collect::<Option<_>>()
                    .context("a list holds no text")?,
            )
        }
        other => bail!("a column of an unexpected type holds {other}"),
    })
}
