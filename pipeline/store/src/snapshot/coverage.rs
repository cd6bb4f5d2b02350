//! How much of each source a snapshot holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use mcp_passport_model::text::count;
use serde::{Deserialize, Serialize};

/// By the source's name.
pub type Coverage = BTreeMap<String, SourceCoverage>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceCoverage {
    pub packages: u64,
    pub releases: u64,
    /// Of those releases, the ones that are not analysed yet.
    pub pending: u64,
    /// Absent if no crawl of it is on record, as for local inputs and packages asked for by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
}

/// What a crawl has not reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    /// Candidates that were found, and not yet asked about.
    pub waiting: u64,
    /// Candidates about which the registry refuses to answer.
    pub refused: u64,
    /// The endpoints that have no address.
    pub no_address: BTreeSet<String>,
    /// The listings that have not yet been read to their end.
    pub unread: BTreeSet<String>,
    /// The listings that ran into a cap.
    pub cut_short: BTreeSet<String>,
}

impl Search {
    /// Takes in another shard's part of the same search.
    pub fn join(&mut self, other: Self) {
        self.waiting += other.waiting;
        self.refused += other.refused;
        self.no_address.extend(other.no_address);
        self.unread.extend(other.unread);
        self.cut_short.extend(other.cut_short);
    }
}

impl SourceCoverage {
    /// What is missing, in words.
    pub fn shortfalls(&self) -> Vec<String> {
        let Search { waiting, refused, no_address, unread, cut_short } =
            self.search.clone().unwrap_or_default();
        let counted = [
            (self.pending, "release", "not analysed yet"),
            (waiting, "candidate", "not looked at yet"),
            (refused, "candidate", "refused by the registry"),
            (unread.len() as u64, "listing", "not read to the end"),
            (cut_short.len() as u64, "listing", "cut short by a cap"),
        ];
        let counted = counted.into_iter().filter(|(number, ..)| *number > 0);
        let counted =
            counted.map(|(number, noun, state)| format!("{} {state}", count(number, noun)));
        let unset = Vec::from_iter(no_address).join(", ");
        counted.chain((!unset.is_empty()).then(|| format!("no address for {unset}"))).collect()
    }
}

/// As a table in Markdown.
pub struct CoverageTable<'a>(pub &'a Coverage);

impl fmt::Display for CoverageTable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Source | Packages | Releases | Missing |\n|---|---:|---:|---|")?;
        // Imported passports and other builds' manifests choose their own names.
        let plain =
            |text: &str| text.replace(|c: char| !c.is_alphanumeric() && !" ,;-".contains(c), " ");
        for (source, coverage) in self.0 {
            let mut missing = coverage.shortfalls();
            missing.extend(coverage.search.is_none().then(|| "it was not searched".into()));
            missing.extend(missing.is_empty().then(|| "nothing that its listings name".into()));
            let SourceCoverage { packages, releases, .. } = coverage;
            let (source, missing) = (plain(source), plain(&missing.join("; ")));
            writeln!(f, "| {source} | {packages} | {releases} | {missing} |")?;
        }
        Ok(())
    }
}
