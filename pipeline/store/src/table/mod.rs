//! Typed rows in Parquet files, written and read through Arrow, a batch at a time.

mod cell;
mod piece;
mod reader;
mod schema;
mod writer;

#[doc(hidden)]
pub use arrow_array::{Array, builder::ArrayBuilder};

pub use cell::{Cell, append_struct, field_values};
pub use piece::{Piece, PieceWriter};
pub use reader::read;
pub use schema::{Column, ColumnType};
pub use writer::{Rows, TableWriter};

/// A row of a table. Declare one with [`table!`](crate::table!).
pub trait Row: Cell + Send + 'static {
    const TABLE: &'static str;
    const DOC: &'static str;
    const COLUMNS: &'static [Column];
}

/// Declares a struct as the row of a table, or, without `in "table"`, as a value for a column of
/// one. Its doc comments become the data dictionary.
#[macro_export]
macro_rules! table {
    ($(
        $(#[doc = $doc:literal])*
        $visibility:vis struct $name:ident $(in $table:literal)? {
            $($(#[doc = $column_doc:literal])* $column:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        $visibility struct $name {
            $($(#[doc = $column_doc])* pub $column: $type,)*
        }

        impl $crate::table::Row for $name {
            const TABLE: &'static str = concat!($($table)?);
            const DOC: &'static str = concat!($($doc),*);
            const COLUMNS: &'static [$crate::table::Column] = &[$($crate::table::Column {
                name: stringify!($column),
                kind: <$type as $crate::table::Cell>::TYPE,
                nullable: <$type as $crate::table::Cell>::NULLABLE,
                doc: concat!($($column_doc),*),
            }),*];
        }

        impl $crate::table::Cell for $name {
            const TYPE: $crate::table::ColumnType =
                $crate::table::ColumnType::Struct(<Self as $crate::table::Row>::COLUMNS);

            fn append(&self, to: &mut dyn $crate::table::ArrayBuilder, is_valid: bool) -> usize {
                $crate::table::append_struct(to, is_valid, &[
                    $(&|field| $crate::table::Cell::append(&self.$column, field, true)),*
                ])
            }

            fn from_array(structs: &dyn $crate::table::Array) -> anyhow::Result<Vec<Self>> {
                $(let mut $column = $crate::table::field_values(structs, stringify!($column))?;)*
                let row = |_| Self { $($column: $column.next().unwrap_or_default()),* };
                Ok((0..structs.len()).map(row).collect())
            }
        }
    )*};
}
