//! What the audit is made of, before it is Markdown or HTML.

use mcp_passport_model::text::excerpt;
use serde::{Deserialize, Serialize};

use super::Tally;
use crate::site::address;

const LONGEST_CELL: usize = 120;

pub enum Block {
    Heading(&'static str),
    Text(Vec<Span>),
    List(Vec<Vec<Span>>),
    /// `note` explains its terms. Every share is of `total`, which counts `noun`s.
    Chart {
        title: &'static str,
        note: &'static str,
        bars: Vec<Bar>,
        total: u64,
        noun: &'static str,
        omitted: usize,
    },
    Table {
        title: &'static str,
        note: &'static str,
        columns: Vec<&'static str>,
        rows: Vec<Vec<Span>>,
    },
}

pub struct Bar {
    pub label: Span,
    pub number: u64,
}

/// A run of text, or a table's cell.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub link: Option<Link>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Link {
    Address(String),
    /// The packages behind one label's count.
    Figure(Tally, String),
}

/// A sentence of texts and spans.
macro_rules! sentence {
    ($($part:expr),* $(,)?) => { vec![$($crate::audit::blocks::Span::from($part)),*] };
}
pub(super) use sentence;

impl<T: Into<String>> From<T> for Span {
    fn from(text: T) -> Self {
        Self { text: text.into(), link: None }
    }
}

impl Span {
    /// The start of a text from a package.
    pub fn cut(text: &str) -> Self {
        excerpt(text, LONGEST_CELL).into()
    }

    pub fn to(self, address: String) -> Self {
        Self { link: Some(Link::Address(address)), ..self }
    }

    pub fn address(&self) -> Option<String> {
        self.link.as_ref().map(|link| match link {
            Link::Address(address) => address.clone(),
            Link::Figure(tally, label) => address::figure(&tally.key(), label),
        })
    }
}

impl Block {
    pub fn text(text: impl Into<Span>) -> Self {
        Self::Text(vec![text.into()])
    }

    pub fn spans(&self) -> Vec<&Span> {
        match self {
            Self::Heading(_) => Vec::new(),
            Self::Text(spans) => spans.iter().collect(),
            Self::List(rows) | Self::Table { rows, .. } => rows.iter().flatten().collect(),
            Self::Chart { bars, .. } => bars.iter().map(|bar| &bar.label).collect(),
        }
    }
}

pub fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// A name as records spell it, for a reader.
pub fn spaced(name: impl ToString) -> String {
    name.to_string().replace('_', " ")
}
