//! Column values that Rust has no type for.

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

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

    pub fn as_str(&self) -> &str {
        &self.0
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
