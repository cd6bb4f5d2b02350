//! Counts the servers that are like another package, once all packages are known.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::blocks::{Block, Span};
use super::tally::Base;
use super::{Audit, MOST_ROWS, Tally};
use crate::similar::{Basis, Similar};

pub const WITH_CLONE: &str = "with a clone";
pub const KINDS: [&str; 3] = ["the same tools", "nearly the same tools", "nearly the same code"];
const MOST_NAMES: usize = 6;

/// Each set of servers, and the ways in which they are alike.
type Families = BTreeMap<BTreeSet<usize>, Vec<&'static str>>;

impl Audit {
    /// Gives the table of the largest families.
    pub(super) fn add_clones(&mut self, similar: &Similar) -> Block {
        let families = self.families(similar);
        let members = families.iter().flat_map(|(packages, kinds)| {
            packages.iter().flat_map(|package| kinds.iter().map(|kind| (*package, *kind)))
        });
        let members = BTreeSet::from_iter(members);
        let [same_tools, like_tools, _] = KINDS;
        for &(package, kind) in &members {
            self.note_in(package, Tally::Headline, WITH_CLONE);
            if !(kind == like_tools && members.contains(&(package, same_tools))) {
                self.note_in(package, Tally::Clone, kind);
            }
        }
        let mut largest = Vec::from_iter(&families);
        largest.sort_by_key(|(packages, _)| Reverse(packages.len()));
        let row = |(packages, kinds): (&BTreeSet<usize>, &Vec<&str>)| {
            let names = packages.iter().take(MOST_NAMES).map(|it| &*similar.package(*it).name);
            let more = (packages.len() > MOST_NAMES).then_some("…");
            let names = Vec::from_iter(names.chain(more)).join(", ");
            let kinds = kinds.join(", ");
            let first = packages.first().map_or("", |first| &similar.package(*first).purl);
            let label = format!("{kinds} as {first}");
            packages.iter().for_each(|package| self.note_in(*package, Tally::Family, &label));
            let names = self.linked(Tally::Family, &label, Span::cut(&names).text);
            vec![packages.len().to_string().into(), names, kinds.into()]
        };
        Block::Table {
            title: "The largest families",
            note: "Each member of a family is a clone of another member.",
            columns: vec!["Servers", "Names", "They have"],
            rows: largest.into_iter().take(MOST_ROWS).map(row).collect(),
        }
    }

    fn families(&self, similar: &Similar) -> Families {
        let [same_tools, like_tools, like_code] = KINDS;
        let servers = self.count(Tally::Total, Base::Servers.label());
        let mut alike = BTreeMap::<_, BTreeSet<_>>::new();
        for pair in similar.pairs.iter().filter(|it| servers.is_some_and(|all| all.has(it.own))) {
            let kind = if pair.basis == Basis::Code { like_code } else { like_tools };
            alike.entry((kind, pair.family)).or_default().insert(pair.own);
        }
        let equal = self.toolsets.values().map(|it| (same_tools, it.iter().copied().collect()));
        let alike = alike.into_iter().map(|((kind, _), packages)| (kind, packages));
        let mut families = Families::new();
        for (kind, packages) in equal.chain(alike).filter(|(_, it)| BTreeSet::len(it) > 1) {
            let kinds = families.entry(packages).or_default();
            let is_implied = kind == like_tools && kinds.contains(&same_tools);
            kinds.extend((!is_implied).then_some(kind));
        }
        families
    }
}
