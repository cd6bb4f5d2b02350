//! How each source fared in one run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use mcp_passport_model::text::{count, visible};
use mcp_passport_registries::{Error, Source};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct SourceReport {
    pub source: Source,
    /// Its main endpoint has an address.
    pub is_covered: bool,
    /// How many of its packages are known, from this run or earlier ones.
    pub packages: usize,
    /// Packages still to be asked for.
    pub waiting: usize,
    /// Pages and packages that it answered for.
    pub answers: u64,
    /// Pages and packages that are left for a later run because it failed.
    pub failures: u64,
    pub first_error: Option<String>,
    /// Each service that has no address, with its setting.
    pub not_covered: BTreeSet<String>,
    /// The cap that each listing or package ran into.
    pub cut_short: BTreeMap<String, String>,
    /// Packages that were asked for by name and not had, each with the reason.
    pub not_found: BTreeMap<String, String>,
    /// The budget, a spent quota or `--limit` ended its work early.
    pub was_stopped: bool,
    #[serde(skip)]
    pub(crate) has_other_shards: bool,
}

impl SourceReport {
    pub(super) fn new(source: Source) -> Self {
        let (packages, waiting, answers, failures, first_error) = Default::default();
        let (not_covered, cut_short, not_found, was_stopped, has_other_shards) = Default::default();
        Self {
            source,
            is_covered: true,
            packages,
            waiting,
            answers,
            failures,
            first_error,
            not_covered,
            cut_short,
            not_found,
            was_stopped,
            has_other_shards,
        }
    }

    pub(super) fn note(&mut self, error: &Error) {
        if let Error::NotCovered(why) = error {
            self.not_covered.insert(why.clone());
        } else if let Error::Paused(_) = error {
            self.was_stopped = true;
        } else {
            self.failures += 1;
            self.first_error.get_or_insert_with(|| error.to_string());
        }
    }

    /// Takes in what an earlier turn of the same run met.
    pub(crate) fn follow(&mut self, earlier: Self) {
        self.answers += earlier.answers;
        self.failures += earlier.failures;
        self.first_error = earlier.first_error.or(self.first_error.take());
        self.not_covered.extend(earlier.not_covered);
        self.not_found.extend(earlier.not_found);
        self.cut_short.extend(earlier.cut_short);
        self.has_other_shards |= earlier.has_other_shards;
    }

    /// Why it gave nothing, if it had the time and did not.
    pub fn gave_nothing(&self) -> Option<String> {
        let is_empty = self.answers == 0 || (self.packages == 0 && !self.has_other_shards);
        let why =
            self.first_error.as_ref().or(self.not_covered.first().filter(|_| self.answers == 0));
        (is_empty && !self.was_stopped)
            .then(|| why.cloned().unwrap_or_else(|| "it lists no MCP server".into()))
    }
}

impl fmt::Display for SourceReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![match (self.is_covered, self.waiting) {
            (false, _) => "not covered".to_owned(),
            (true, 0) => count(self.packages, "package"),
            (true, waiting) => {
                format!("{}, {waiting} still to ask for", count(self.packages, "package"))
            }
        }];
        lines.extend(
            self.first_error
                .iter()
                .map(|error| format!("{}, first: {error}", count(self.failures, "failure"))),
        );
        lines.extend(self.not_covered.iter().cloned());
        lines.extend(
            self.cut_short.iter().map(|(listing, cap)| format!("cut short, {listing}: {cap}")),
        );
        let lines: Vec<_> = lines.iter().map(|line| visible(line).to_string()).collect();
        write!(f, "{:<11}{}", format!("{}:", self.source), lines.join("\n           "))
    }
}
