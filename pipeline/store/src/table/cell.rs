//! The Rust types that a table's columns can hold, to and from Arrow.

use std::convert::identity;

use anyhow::{Context, Result};
use arrow_array::builder::{
    ArrayBuilder, BooleanBuilder, Float64Builder, Int64Builder, ListBuilder, StringBuilder,
    StructBuilder, TimestampMillisecondBuilder,
};
use arrow_array::{
    Array, BooleanArray, Float64Array, Int64Array, ListArray, StringArray, StructArray,
    TimestampMillisecondArray,
};

use super::ColumnType;
use crate::{JsonText, Timestamp};

/// A null reads as the type's default, and so does a column that an older file lacks.
pub trait Cell: Default {
    const TYPE: ColumnType;
    const NULLABLE: bool = false;

    /// Appends the value, or a null in its place, and tells about how many bytes that took.
    fn append(&self, builder: &mut dyn ArrayBuilder, is_valid: bool) -> usize;
    fn from_array(array: &dyn Array) -> Result<Vec<Self>>;
}

fn typed_builder<B: ArrayBuilder>(builder: &mut dyn ArrayBuilder) -> &mut B {
    builder.as_any_mut().downcast_mut().expect("a builder is made from its column's type")
}

fn typed_array<A: Array + 'static>(array: &dyn Array) -> Result<&A> {
    let typed = array.as_any().downcast_ref();
    typed.with_context(|| format!("it has the unexpected type {}", array.data_type()))
}

macro_rules! text_cell {
    ($type:ty, $kind:ident, $text:expr, $wrap:expr) => {
        impl Cell for $type {
            const TYPE: ColumnType = ColumnType::$kind;

            fn append(&self, builder: &mut dyn ArrayBuilder, is_valid: bool) -> usize {
                let text: &str = $text(self);
                typed_builder::<StringBuilder>(builder).append_option(is_valid.then_some(text));
                size_of::<i32>() + text.len()
            }

            fn from_array(array: &dyn Array) -> Result<Vec<Self>> {
                let texts = typed_array::<StringArray>(array)?.iter();
                Ok(texts
                    .map(|text| text.map(String::from).map($wrap).unwrap_or_default())
                    .collect())
            }
        }
    };
}

macro_rules! fixed_cell {
    ($type:ty, $kind:ident, $builder:ty, $array:ty, $unwrap:expr, $wrap:expr) => {
        impl Cell for $type {
            const TYPE: ColumnType = ColumnType::$kind;

            fn append(&self, builder: &mut dyn ArrayBuilder, is_valid: bool) -> usize {
                typed_builder::<$builder>(builder)
                    .append_option(is_valid.then_some($unwrap(*self)));
                size_of::<Self>()
            }

            fn from_array(array: &dyn Array) -> Result<Vec<Self>> {
                let values = typed_array::<$array>(array)?.iter();
                Ok(values.map(|value| value.map($wrap).unwrap_or_default()).collect())
            }
        }
    };
}

text_cell!(String, Text, String::as_str, identity);
text_cell!(JsonText, Json, JsonText::as_str, JsonText);
fixed_cell!(i64, Integer, Int64Builder, Int64Array, identity, identity);
fixed_cell!(f64, Float, Float64Builder, Float64Array, identity, identity);
fixed_cell!(bool, Boolean, BooleanBuilder, BooleanArray, identity, identity);
fixed_cell!(
    Timestamp,
    Timestamp,
    TimestampMillisecondBuilder,
    TimestampMillisecondArray,
    |time: Timestamp| time.0,
    Timestamp
);

impl<T: Cell> Cell for Option<T> {
    const TYPE: ColumnType = T::TYPE;
    const NULLABLE: bool = true;

    fn append(&self, builder: &mut dyn ArrayBuilder, is_valid: bool) -> usize {
        match self {
            Some(value) => value.append(builder, is_valid),
            None => T::default().append(builder, false),
        }
    }

    fn from_array(array: &dyn Array) -> Result<Vec<Self>> {
        let values = T::from_array(array)?.into_iter().enumerate();
        Ok(values.map(|(row, value)| array.is_valid(row).then_some(value)).collect())
    }
}

impl<T: Cell> Cell for Vec<T> {
    const TYPE: ColumnType = ColumnType::List(&T::TYPE);

    fn append(&self, builder: &mut dyn ArrayBuilder, is_valid: bool) -> usize {
        let list = typed_builder::<ListBuilder<Box<dyn ArrayBuilder>>>(builder);
        let bytes: usize = self.iter().map(|item| item.append(list.values().as_mut(), true)).sum();
        list.append(is_valid);
        size_of::<i32>() + bytes
    }

    fn from_array(array: &dyn Array) -> Result<Vec<Self>> {
        let list = typed_array::<ListArray>(array)?;
        let first = list.value_offsets()[0] as usize;
        let mut items = T::from_array(list.values())?.into_iter().skip(first);
        Ok(list.offsets().lengths().map(|length| items.by_ref().take(length).collect()).collect())
    }
}

/// A field of a struct that [`table!`](crate::table!) declares, as it appends itself.
pub type Appender<'a> = &'a dyn Fn(&mut dyn ArrayBuilder) -> usize;

#[doc(hidden)]
pub fn append_struct(builder: &mut dyn ArrayBuilder, is_valid: bool, fields: &[Appender]) -> usize {
    let builder = typed_builder::<StructBuilder>(builder);
    let pairs = fields.iter().zip(builder.field_builders_mut());
    let bytes = pairs.map(|(append, field)| append(field.as_mut())).sum();
    builder.append(is_valid);
    bytes
}

/// The values of one field of some structs. There are none if the structs lack it.
#[doc(hidden)]
pub fn field_values<T: Cell>(structs: &dyn Array, name: &str) -> Result<std::vec::IntoIter<T>> {
    let field = typed_array::<StructArray>(structs)?.column_by_name(name);
    let values = field.map(|field| T::from_array(field)).transpose();
    Ok(values.with_context(|| format!("column {name}"))?.unwrap_or_default().into_iter())
}
