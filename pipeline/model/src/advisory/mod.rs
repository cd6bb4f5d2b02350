//! Published advisories, and which versions they apply to by the rules of the OSV schema.

mod order;

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::diff::Severity;
use crate::{Passport, Purl};

pub use order::compare;

/// One flaw of one package. The records that are aliases of each other make one advisory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Advisory {
    pub id: String,
    pub aliases: Vec<String>,
    pub summary: String,
    /// Absent if no record rates it.
    pub severity: Option<Severity>,
    /// The package itself is reported as malware.
    pub malicious: bool,
    /// RFC 3339.
    pub published: Option<String>,
    /// Each range's events. Ranges of commits are left out.
    pub ranges: Vec<Vec<Event>>,
    /// Affected versions that no range covers.
    pub versions: Vec<String>,
    /// The releases of the passport that it applies to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Introduced(String),
    Fixed(String),
    LastAffected(String),
    Limit(String),
}

impl Event {
    /// `None` comes before every version.
    fn version(&self) -> Option<&str> {
        match self {
            Self::Introduced(version) if version == "0" => None,
            Self::Introduced(it) | Self::Fixed(it) | Self::LastAffected(it) | Self::Limit(it) => {
                Some(it)
            }
        }
    }

    /// At one version, a fix ends the span before it, and `last_affected` ends the span after.
    fn rank(&self) -> u8 {
        match self {
            Self::Fixed(_) => 0,
            Self::Introduced(_) => 1,
            Self::LastAffected(_) | Self::Limit(_) => 2,
        }
    }
}

fn is_in_range(ecosystem: &str, version: &str, events: &[Event]) -> bool {
    let against = |event: &Event| {
        event.version().map_or(Ordering::Greater, |other| compare(ecosystem, version, other))
    };
    let mut limits = events.iter().filter(|event| matches!(event, Event::Limit(_))).peekable();
    let is_below = |limit: &Event| {
        limit.version().is_some_and(|it| it.contains('*')) || against(limit).is_lt()
    };
    if limits.peek().is_some() && !limits.any(is_below) {
        return false;
    }
    let has_passed = |event: &&Event| match event {
        Event::Introduced(_) | Event::Fixed(_) => against(event).is_ge(),
        Event::LastAffected(_) => against(event).is_gt(),
        Event::Limit(_) => false,
    };
    let in_order = |one: &&Event, other: &&Event| {
        let by_version = match (one.version(), other.version()) {
            (Some(one), Some(other)) => compare(ecosystem, one, other),
            (one, other) => one.cmp(&other),
        };
        by_version.then(one.rank().cmp(&other.rank()))
    };
    matches!(events.iter().filter(has_passed).max_by(in_order), Some(Event::Introduced(_)))
}

impl Advisory {
    pub fn affects(&self, ecosystem: &str, version: &str) -> bool {
        self.versions.iter().any(|listed| compare(ecosystem, listed, version).is_eq())
            || self.ranges.iter().any(|events| is_in_range(ecosystem, version, events))
    }

    /// Whether a range starts before every version and never ends.
    pub fn affects_every_version(&self) -> bool {
        self.ranges.iter().any(|events| matches!(&events[..], [only] if only.version().is_none()))
    }

    /// The first version after this one that a record names as fixed, and that is not affected.
    pub fn fixed_after(&self, ecosystem: &str, version: &str) -> Option<&str> {
        let events = self.ranges.iter().flatten();
        let fixes = events.filter(|it| matches!(it, Event::Fixed(_))).filter_map(Event::version);
        let later = fixes.filter(|fixed| compare(ecosystem, fixed, version).is_gt());
        later.filter(|it| !self.affects(ecosystem, it)).min_by(|a, b| compare(ecosystem, a, b))
    }

    /// One that no record rates counts as high: nothing says that it is less.
    pub fn gravity(&self) -> Severity {
        if self.malicious { Severity::Critical } else { self.severity.unwrap_or(Severity::High) }
    }

    /// `GHSA-… (CVE-…): the summary; fixed in 1.2.3`.
    pub fn headline(&self, ecosystem: &str, version: &str) -> String {
        let mut text = self.id.clone();
        text.extend((!self.aliases.is_empty()).then(|| format!(" ({})", self.aliases.join(", "))));
        text.extend(self.malicious.then_some(", a report of malware"));
        text.extend((!self.summary.is_empty()).then(|| format!(": {}", self.summary)));
        text.extend(self.fixed_after(ecosystem, version).map(|it| format!("; fixed in {it}")));
        text
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.id].into_iter().chain(&self.aliases)
    }

    fn absorb(&mut self, other: Self) {
        self.aliases.extend(other.names().cloned());
        self.severity = self.severity.max(other.severity);
        self.malicious |= other.malicious;
        self.published = self.published.take().into_iter().chain(other.published).min();
        if self.summary.is_empty() {
            self.summary = other.summary;
        }
        for range in other.ranges {
            if !self.ranges.contains(&range) {
                self.ranges.push(range);
            }
        }
        self.versions.extend(other.versions);
    }

    /// Joins those of one package's records that name each other, or share an alias. The gravest
    /// come first.
    pub fn joined(mut records: Vec<Self>) -> Vec<Self> {
        records.sort_by(|a, b| (b.severity.is_some(), &a.id).cmp(&(a.severity.is_some(), &b.id)));
        let mut advisories: Vec<Self> = Vec::new();
        for record in records {
            let is_same = |it: &mut Self| it.names().any(|name| record.names().any(|n| n == name));
            let same = Vec::from_iter(advisories.extract_if(.., is_same));
            let joined = same.into_iter().chain([record]).reduce(|mut first, other| {
                first.absorb(other);
                first
            });
            advisories.extend(joined);
        }
        for Self { id, aliases, versions, .. } in &mut advisories {
            aliases.retain(|alias| alias != id);
            for names in [aliases, versions] {
                names.sort();
                names.dedup();
            }
        }
        advisories.sort_by(|a, b| (b.gravity(), &a.id).cmp(&(a.gravity(), &b.id)));
        advisories
    }
}

/// What a package's records are filed under. NuGet and Cargo take a name in any case.
pub fn package_key(purl: &Purl) -> String {
    match purl.ecosystem.as_str() {
        "nuget" => purl.package().to_lowercase(),
        "cargo" => purl.package().to_lowercase().replace('_', "-"),
        _ => purl.package(),
    }
}

impl Passport {
    /// Takes the package's advisories, and notes the releases that each applies to.
    pub fn set_advisories(&mut self, mut advisories: Option<Vec<Advisory>>) {
        for advisory in advisories.iter_mut().flatten() {
            let versions = self.versions.iter().map(|release| &release.version);
            let affected = versions.filter(|version| advisory.affects(&self.ecosystem, version));
            advisory.releases = affected.cloned().collect();
        }
        self.advisories = advisories;
    }

    /// Those that apply to a version, whether or not the passport has that release.
    pub fn advisories_of<'a>(&'a self, version: &'a str) -> impl Iterator<Item = &'a Advisory> {
        self.advisories.iter().flatten().filter(move |it| it.affects(&self.ecosystem, version))
    }
}
