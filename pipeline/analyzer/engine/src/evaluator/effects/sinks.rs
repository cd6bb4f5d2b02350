//! What the functions of libraries do to the world, as data.
//!
//! A front end's `summaries.toml` has `[[sink]]` tables, and a `[[group]]` may have a `sink` for all
//! its names. A call into a library that has neither cannot be followed.

use serde::Deserialize;

use super::super::{Language, Machine, Str, Summary};
use crate::EffectKind;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sink {
    pub(in super::super) names: Vec<String>,
    /// Empty for what does nothing outside the program.
    pub does: Vec<EffectKind>,
    /// The position of the argument that is the URL, command, path, query or code of the first kind.
    pub subject: Option<usize>,
    /// The position of the argument that says whether a file is read or written.
    pub mode: Option<usize>,
    pub operation: Option<String>,
    /// The host or program, where the library has one of its own.
    pub target: Option<String>,
    /// It is a method of a command, and its arguments are further words of that.
    pub continues: bool,
    /// Its result is data, whose methods do nothing more.
    pub answers: bool,
    /// It only makes an object, whose methods are judged as the rest of the library.
    pub makes: bool,
    /// Its objects keep what they are given.
    pub keeps: bool,
    /// It may do more than `does` says.
    pub partial: bool,
}

/// What a call of a path into a library comes to.
#[derive(Clone, Copy)]
pub(super) enum Found {
    Harmless,
    /// It does nothing yet, and its result stands for a client of what it was given.
    Maker,
    Sink(&'static Sink),
    NotKnown,
}

/// The last name in a path.
pub(super) fn last_name(path: &str) -> &str {
    path.rsplit(['.', '/', ':']).next().unwrap_or_default()
}

/// What the tables say of a path. Looking it up takes a search, so a run keeps the answer.
#[derive(Clone, Copy)]
pub(in super::super) struct Rows {
    pub summary: &'static Summary,
    pub(super) sink: Found,
    /// Whether it gives an object that keeps what it is given.
    pub(super) is_container: bool,
}

impl<L: Language> Machine<L> {
    pub(in super::super) fn rows_of(&self, path: &Str) -> Rows {
        *self.tracing.rows.borrow_mut().entry(path.clone()).or_insert_with(|| Rows {
            summary: L::summaries().and_then(|it| it.find(path)).unwrap_or(Summary::anything()),
            sink: find::<L>(path),
            is_container: path.ends_with("()") && row::<L>(path).is_some_and(|(it, _)| it.keeps),
        })
    }
}

fn row<L: Language>(path: &str) -> Option<(&'static Sink, bool)> {
    L::summaries()?.find_sink(path)
}

fn find<L: Language>(path: &str) -> Found {
    let mut earlier_calls = path.match_indices("()").map(|(at, _)| &path[..at]);
    let is_answer = |call: &str| matches!(judge::<L>(call), Found::Sink(sink) if sink.answers);
    let is_scope = ["__enter__", "__exit__", "__aenter__", "__aexit__"].contains(&last_name(path));
    if is_scope || earlier_calls.any(is_answer) { Found::Harmless } else { judge::<L>(path) }
}

fn judge<L: Language>(path: &str) -> Found {
    let Some((sink, is_exact)) = row::<L>(path) else { return Found::NotKnown };
    // Where a whole library has one row, making a client is not yet a use of it.
    let is_constructor = L::is_constructor(path) && (!is_exact || sink.subject.is_none());
    match sink {
        _ if sink.makes || sink.keeps => Found::Maker,
        _ if sink.does.is_empty() && sink.partial => Found::NotKnown,
        _ if sink.does.is_empty() => Found::Harmless,
        _ if is_constructor && sink.operation.is_none() => Found::Maker,
        _ => Found::Sink(sink),
    }
}
