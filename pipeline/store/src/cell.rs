//! The Rust types that a table's columns can hold.

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    Text,
    Json,
    TextList,
    Integer,
    Boolean,
    Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Null,
    Text(String),
    TextList(Vec<String>),
    Integer(i64),
    Boolean(bool),
}

/// A null reads as the type's default, so that a file from before a column was added still opens.
pub trait CellValue: Sized {
    const TYPE: ColumnType;
    const NULLABLE: bool = false;

    fn into_cell(self) -> Cell;
    fn from_cell(cell: Cell) -> Result<Self>;
}

/// JSON that is parsed only when it is needed.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct JsonText(pub String);

impl Default for JsonText {
    fn default() -> Self {
        Self("{}".into())
    }
}

impl JsonText {
    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::to_string(value).expect("records have string keys"))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.0)
    }
}

/// Milliseconds since 1970, in UTC.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize,
)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// Reads RFC 3339. A date or time without an offset is taken as UTC.
    pub fn parse(text: &str) -> Option<Self> {
        let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
        text.parse::<jiff::Timestamp>().ok().or_else(in_utc).map(|time| Self(time.as_millisecond()))
    }

    pub fn now() -> Self {
        Self(jiff::Timestamp::now().as_millisecond())
    }

    /// `SOURCE_DATE_EPOCH`, if it is set.
    pub fn source_date() -> Result<Option<Self>> {
        let Some(text) = std::env::var("SOURCE_DATE_EPOCH").ok().filter(|text| !text.is_empty())
        else {
            return Ok(None);
        };
        let seconds: i64 =
            text.trim().parse().context("SOURCE_DATE_EPOCH is not a whole number of seconds")?;
        Ok(Some(Self(seconds.saturating_mul(1000))))
    }

    /// RFC 3339, in whole seconds.
    pub fn to_seconds_text(self) -> String {
        jiff::Timestamp::from_second(self.0 / 1000).unwrap_or_default().to_string()
    }

    /// `YYYY-MM-DD`.
    pub fn date(self) -> String {
        jiff::Timestamp::from_millisecond(self.0)
            .unwrap_or_default()
            .strftime("%Y-%m-%d")
            .to_string()
    }
}

macro_rules! cell_value {
    ($type:ty, $column:ident, $variant:ident, $unwrap:expr, $wrap:expr) => {
        impl CellValue for $type {
            const TYPE: ColumnType = ColumnType::$column;

            fn into_cell(self) -> Cell {
                Cell::$variant($unwrap(self))
            }

            fn from_cell(cell: Cell) -> Result<Self> {
                match cell {
                    Cell::$variant(value) => Ok($wrap(value)),
                    Cell::Null => Ok(Self::default()),
                    _ => bail!("expected a value of type {:?}", Self::TYPE),
                }
            }
        }
    };
}

cell_value!(String, Text, Text, std::convert::identity, std::convert::identity);
cell_value!(Vec<String>, TextList, TextList, std::convert::identity, std::convert::identity);
cell_value!(i64, Integer, Integer, std::convert::identity, std::convert::identity);
cell_value!(bool, Boolean, Boolean, std::convert::identity, std::convert::identity);
cell_value!(JsonText, Json, Text, |json: JsonText| json.0, JsonText);
cell_value!(Timestamp, Timestamp, Integer, |time: Timestamp| time.0, Timestamp);

impl<T: CellValue> CellValue for Option<T> {
    const TYPE: ColumnType = T::TYPE;
    const NULLABLE: bool = true;

    fn into_cell(self) -> Cell {
        self.map_or(Cell::Null, T::into_cell)
    }

    fn from_cell(cell: Cell) -> Result<Self> {
        if cell == Cell::Null { Ok(None) } else { T::from_cell(cell).map(Some) }
    }
}
