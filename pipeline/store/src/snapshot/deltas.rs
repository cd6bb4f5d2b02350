//! The names of the deltas, and the list of those that are published beside a snapshot.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::folder::{DELTAS, is_version};
use crate::durable::FileDigest;

/// The published deltas' file names, each with its digest.
pub const LIST: &str = "deltas.json";
pub type List = BTreeMap<String, FileDigest>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// For `passports.json.gz`.
    Passports,
    /// For `catalog.idx`.
    Index,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Passports, Self::Index];

    fn ending(self) -> &'static str {
        match self {
            Self::Passports => ".json.gz",
            Self::Index => ".idx",
        }
    }
}

/// From a snapshot to one that was built on it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub from: String,
    pub to: String,
}

impl Step {
    pub fn file_name(&self, kind: Kind) -> String {
        format!("{}_{}{}", self.from, self.to, kind.ending())
    }

    pub fn parse(file_name: &str, kind: Kind) -> Option<Self> {
        let (from, to) = file_name.strip_suffix(kind.ending())?.split_once('_')?;
        (is_version(from) && is_version(to)).then(|| Self { from: from.into(), to: to.into() })
    }

    /// Those that have a delta of this kind below `snapshots`, in order.
    pub fn stored(snapshots: &Path, kind: Kind) -> Vec<Self> {
        let entries = fs::read_dir(snapshots.join(DELTAS)).into_iter().flatten().flatten();
        let steps = entries.filter_map(|entry| Self::parse(entry.file_name().to_str()?, kind));
        let mut steps = Vec::from_iter(steps);
        steps.sort();
        steps
    }

    /// The steps that lead to a version, the last first. Each version is met once.
    pub fn leading_to<'a>(steps: &'a [Self], version: &'a str) -> Vec<&'a Self> {
        let mut way: Vec<&Self> = Vec::new();
        loop {
            let reached = way.last().map_or(version, |step| &step.from);
            let is_new =
                |step: &Self| step.from != version && way.iter().all(|it| it.from != step.from);
            match steps.iter().rfind(|step| step.to == reached && is_new(step)) {
                Some(step) => way.push(step),
                None => return way,
            }
        }
    }
}
