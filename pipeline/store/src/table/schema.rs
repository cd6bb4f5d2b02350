//! The columns of a table, and their schemas in Arrow and Parquet.

use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use arrow_schema::{DataType, Field, Fields, Schema, TimeUnit};
use parquet::arrow::ArrowSchemaConverter;
use parquet::basic::{LogicalType, Type as PhysicalType};
use parquet::schema::types::{SchemaDescriptor, Type};

#[derive(Debug, PartialEq, Eq)]
pub struct Column {
    pub name: &'static str,
    pub kind: ColumnType,
    pub nullable: bool,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    Text,
    Json,
    Integer,
    Float,
    Boolean,
    Timestamp,
    List(&'static ColumnType),
    Struct(&'static [Column]),
}

impl ColumnType {
    /// The fields of a struct, or of the structs in a list.
    pub fn fields(self) -> &'static [Column] {
        match self {
            Self::Struct(fields) => fields,
            Self::List(item) => item.fields(),
            _ => &[],
        }
    }

    fn in_arrow(self) -> DataType {
        match self {
            Self::Text | Self::Json => DataType::Utf8,
            Self::Integer => DataType::Int64,
            Self::Float => DataType::Float64,
            Self::Boolean => DataType::Boolean,
            Self::Timestamp => DataType::Timestamp(TimeUnit::Millisecond, Some("UTC".into())),
            Self::List(item) => {
                DataType::List(Field::new("element", item.in_arrow(), false).into())
            }
            Self::Struct(columns) => DataType::Struct(arrow_fields(columns)),
        }
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(item) => write!(f, "{item}List"),
            Self::Struct(_) => f.write_str("Struct"),
            plain => write!(f, "{plain:?}"),
        }
    }
}

pub(super) fn arrow_fields(columns: &[Column]) -> Fields {
    let field = |column: &Column| Field::new(column.name, column.kind.in_arrow(), column.nullable);
    columns.iter().map(field).collect()
}

/// Parquet's schema marks JSON, which DuckDB then queries as such. Arrow's, stored beside it, calls
/// the same columns text, without which Polars reads them as bytes.
pub(super) fn parquet_schema(columns: &[Column]) -> Result<SchemaDescriptor> {
    let plain = ArrowSchemaConverter::new().convert(&Schema::new(arrow_fields(columns)))?;
    let mut fields = plain.root_schema().get_fields().to_vec();
    for (field, column) in fields.iter_mut().zip(columns) {
        if column.kind == ColumnType::Json {
            let json = Type::primitive_type_builder(column.name, PhysicalType::BYTE_ARRAY)
                .with_repetition(field.get_basic_info().repetition())
                .with_logical_type(Some(LogicalType::Json));
            *field = json.build()?.into();
        }
    }
    let root = Type::group_type_builder("schema").with_fields(fields).build()?;
    Ok(SchemaDescriptor::new(Arc::new(root)))
}
