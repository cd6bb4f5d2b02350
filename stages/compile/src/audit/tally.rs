//! What the audit counts, and what each share is a share of.

use std::cmp::Reverse;

use mcp_passport_model::text::count;
use serde::{Deserialize, Serialize};

use super::blocks::{Bar, Block, Link, Span, percent};
use super::{Audit, MOST_ROWS};

macro_rules! tallies {
    ($($name:ident $base:ident $title:literal)*) => {
        /// One chart's counts, by label.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Tally { $($name),* }

        impl Tally {
            fn base(self) -> Base {
                match self { $(Self::$name => Base::$base),* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Self::$name => $title),* }
            }
        }
    };
}

tallies! {
    Total Packages "Packages"
    Outcome Packages "Packages by outcome"
    Blocker Packages "Packages by what blocks the rest"
    Source Packages "Packages by source"
    Headline Servers "Servers"
    Registry Servers "Servers by registry"
    Language Servers "Servers by programming language"
    Sdk Servers "Servers by SDK"
    Script Servers "Servers by human language"
    Transport Servers "Servers by transport offered"
    Start Servers "Servers by whether a fresh install starts"
    Size Servers "Servers by number of tools"
    Tokens Servers "Servers by token cost"
    Effect Servers "Servers by kind of effect"
    Startup Servers "Servers by effect at start-up"
    Host Servers "Servers by host reached"
    Secret Servers "Servers by credential read"
    Finding Servers "Servers by finding in the source"
    Advisory Servers "Servers by gravest advisory"
    Grade Servers "Servers by grade"
    Poisoning Servers "Servers by poisoning finding"
    Clone Servers "Servers by kind of clone"
    Family Servers "A family of clones"
    Definition Tools "Tools by how well their definition is known"
    Hint Tools "Tools by what their hints say"
    Knowledge Tools "Tools by how well their effects are known"
    ToolEffect Tools "Tools by kind of effect"
    Drift Updates "Updates by what they changed"
    Flag Updates "Updates by flag for review"
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Packages,
    Servers,
    Tools,
    Updates,
}

impl Base {
    /// Its label under [`Tally::Total`].
    pub fn label(self) -> &'static str {
        match self {
            Self::Packages => "all",
            Self::Servers => "servers",
            Self::Tools => "with tools",
            Self::Updates => "with updates",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Packages => "package",
            Self::Servers => "server",
            Self::Tools => "tool",
            Self::Updates => "update",
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Count {
    number: u64,
    /// Those in which it was counted, in order.
    packages: Vec<u32>,
}

impl Count {
    pub fn packages(&self) -> impl Iterator<Item = usize> {
        self.packages.iter().map(|package| *package as usize)
    }

    pub fn has(&self, package: usize) -> bool {
        self.packages.binary_search(&(package as u32)).is_ok()
    }

    /// The packages of `later` are numbered from `first`.
    pub fn join(&mut self, later: Self, first: usize) {
        self.number += later.number;
        self.packages.extend(later.packages.iter().map(|package| first as u32 + package));
    }
}

impl Tally {
    /// Its name in an address.
    pub fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Audit {
    /// Counts one in the package at hand.
    pub(super) fn note(&mut self, tally: Tally, label: &str) {
        self.note_in(self.packages, tally, label);
    }

    /// A package counts once as a package or a server, however often it is noted. Packages must
    /// come in order.
    pub(super) fn note_in(&mut self, package: usize, tally: Tally, label: &str) {
        let count = self.tallies.entry(tally).or_default().entry(label.into()).or_default();
        let is_new = count.packages.last() != Some(&(package as u32));
        count.packages.extend(is_new.then_some(package as u32));
        let is_a_part =
            tally == Tally::Total || matches!(tally.base(), Base::Tools | Base::Updates);
        count.number += u64::from(is_new || is_a_part);
    }

    pub(super) fn count(&self, tally: Tally, label: &str) -> Option<&Count> {
        self.tallies.get(&tally)?.get(label)
    }

    pub(super) fn number(&self, tally: Tally, label: &str) -> u64 {
        self.count(tally, label).map_or(0, |count| count.number)
    }

    /// The text as a link to the figure's packages, if it has any.
    pub(super) fn linked(&self, tally: Tally, label: &str, text: impl ToString) -> Span {
        let link = self.count(tally, label).map(|_| Link::Figure(tally, label.into()));
        Span { text: text.to_string(), link }
    }

    /// `72 servers`.
    pub(super) fn total(&self, base: Base) -> Span {
        let text = count(self.number(Tally::Total, base.label()), base.noun());
        self.linked(Tally::Total, base.label(), text)
    }

    /// `7 servers (9.7%)`.
    pub(super) fn share(&self, tally: Tally, label: &str) -> Span {
        let (number, base) = (self.number(tally, label), tally.base());
        let share = percent(number, self.number(Tally::Total, base.label()));
        self.linked(tally, label, format!("{} ({share})", count(number, base.noun())))
    }

    /// A chart of the largest counts.
    pub(super) fn ranked(&self, tally: Tally, note: &'static str) -> Block {
        let mut counts = Vec::from_iter(self.tallies.get(&tally).into_iter().flatten());
        counts.sort_by_key(|(_, count)| Reverse(count.number));
        let labels = counts.iter().take(MOST_ROWS).map(|(label, _)| label);
        self.ordered(tally, labels, note)
    }

    /// A chart of these labels, in this order.
    pub(super) fn ordered(
        &self,
        tally: Tally,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
        note: &'static str,
    ) -> Block {
        let bar = |label: &str| Bar {
            label: self.linked(tally, label, label),
            number: self.number(tally, label),
        };
        let bars = Vec::from_iter(labels.into_iter().map(|label| bar(label.as_ref())));
        let shown = bars.iter().filter(|bar| bar.number > 0).count();
        Block::Chart {
            title: tally.title(),
            note,
            bars,
            total: self.number(Tally::Total, tally.base().label()),
            noun: tally.base().noun(),
            omitted: self.tallies.get(&tally).map_or(0, |counts| counts.len()) - shown,
        }
    }
}
