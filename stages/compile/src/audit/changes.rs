//! Counts a package's updates, and keeps the worst of their changes.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use mcp_passport_model::diff::{Change, Class, Diff, History, Severity};
use mcp_passport_model::{Passport, Release};
use mcp_passport_store::Timestamp;
use serde::{Deserialize, Serialize};

use super::blocks::{Block, Span, spaced};
use super::tally::Base;
use super::{Audit, MOST_ROWS, Tally};
use crate::site::address;

pub const BREAKING: &str = "a breaking change";
pub const OUTCOMES: [&str; 6] = [
    BREAKING,
    "additive changes at most",
    "textual changes at most",
    "internal changes only",
    "no change",
    "no known change, but not fully compared",
];

/// The most severe first, of those the breaking ones, and of those the newest.
type Row = (Reverse<(Severity, bool, Option<Timestamp>)>, Vec<Span>);

/// Breaking changes have rows of their own, which flagged ones cannot crowd out.
#[derive(Default, Serialize, Deserialize)]
pub struct Worst {
    breaking: BTreeSet<Row>,
    others: BTreeSet<Row>,
}

impl Worst {
    fn add(&mut self, row: Row) {
        let (Reverse((_, is_breaking, _)), _) = row;
        let rows = if is_breaking { &mut self.breaking } else { &mut self.others };
        rows.insert(row);
        if rows.len() > MOST_ROWS {
            rows.pop_last();
        }
    }

    pub fn join(&mut self, Self { breaking, others }: Self) {
        breaking.into_iter().chain(others).for_each(|row| self.add(row));
    }

    pub fn table(&self) -> Block {
        Block::Table {
            title: "The most severe changes",
            note: "An update gives at most two rows: its worst breaking change, and its worst other \
                   change above low severity.",
            columns: vec!["Package", "Change", "Severity", "Class", "Update", "Date", "Flags"],
            rows: self.breaking.union(&self.others).map(|(_, cells)| cells.clone()).collect(),
        }
    }
}

impl Audit {
    pub(super) fn add_history(&mut self, passport: &Passport, history: &History) {
        // A first release has changes if its archive was replaced.
        let updates = history.iter().filter(|it| it.0.is_some() || !it.2.changes.is_empty());
        for (previous, release, diff) in updates {
            self.note(Tally::Total, Base::Updates.label());
            self.note(Tally::Drift, outcome(diff));
            let flags = BTreeSet::from_iter(diff.changes.iter().flat_map(|change| &change.flags));
            flags.into_iter().for_each(|flag| self.note(Tally::Flag, &spaced(flag)));
            let (breaking, others): (Vec<_>, Vec<_>) =
                diff.changes.iter().partition(|change| change.class == Class::Breaking);
            let other = others.first().filter(|change| change.severity > Severity::Low);
            for change in breaking.first().into_iter().chain(other) {
                self.worst.add(row(passport, *previous, release, change));
            }
        }
    }
}

fn outcome(diff: &Diff) -> &'static str {
    let [breaking, additive, textual, internal, none, unknown] = OUTCOMES;
    match diff.changes.iter().map(|change| change.class).max() {
        Some(Class::Breaking) => breaking,
        Some(Class::Additive) => additive,
        Some(Class::Textual) => textual,
        Some(Class::Internal) => internal,
        None if diff.is_empty() => none,
        None => unknown,
    }
}

fn row(passport: &Passport, previous: Option<&Release>, release: &Release, change: &Change) -> Row {
    let Passport { package_name, purl, .. } = passport;
    let date = release.info.release_date.as_deref().and_then(Timestamp::parse);
    let versions = Vec::from_iter(previous.into_iter().chain([release]).map(|it| &*it.version));
    let cells = vec![
        Span::cut(package_name).to(address::server(purl)),
        Span::cut(&change.headline()).to(address::change(purl, &release.version, change)),
        change.severity.to_string().into(),
        change.class.to_string().into(),
        Span::cut(&versions.join(" → ")),
        date.map(|date| date.date()).unwrap_or_default().into(),
        Vec::from_iter(change.flags.iter().map(spaced)).join(", ").into(),
    ];
    (Reverse((change.severity, change.class == Class::Breaking, date)), cells)
}
