//! How a policy names packages, versions, hosts, variables and licences.

use std::cmp::Ordering;
use std::fmt;

use mcp_passport_model::purl::ECOSYSTEMS;
use mcp_passport_model::{Purl, advisory, version};
use serde::Deserialize;

use crate::runner::Package;

/// Text in any case, where `*` stands for any characters.
#[derive(Deserialize)]
pub struct Wildcard(String);

impl Wildcard {
    pub fn matches(&self, text: &str) -> bool {
        let [pattern, text] = [self.0.trim(), text].map(str::to_lowercase);
        let mut pieces = pattern.split('*');
        let rest = text.strip_prefix(pieces.next().unwrap_or_default());
        let Some(last) = pieces.next_back() else { return rest == Some("") };
        let after = |rest| pieces.try_fold(rest, |rest: &str, it| Some(rest.split_once(it)?.1));
        rest.and_then(after).is_some_and(|rest| rest.ends_with(last))
    }

    pub fn is_exactly(&self, text: &str) -> bool {
        self.0.trim().eq_ignore_ascii_case(text)
    }
}

/// `ECOSYSTEM:NAME`, or a purl, and after `@` the versions that it is limited to.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct PackagePattern {
    text: String,
    ecosystem: String,
    name: Wildcard,
    /// All must hold.
    clauses: Vec<Clause>,
}

enum Clause {
    Compared(&'static [Ordering], String),
    /// npm's `^` and `~`.
    Compatible(String),
    Named(Wildcard),
}

const COMPARISONS: [(&str, &[Ordering]); 7] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("==", &[Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
    ("=", &[Ordering::Equal]),
];

impl Clause {
    fn parse(text: &str) -> Option<Self> {
        let is_version = |text: &str| {
            text.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+_!".contains(c))
        };
        let compared =
            COMPARISONS.iter().find_map(|(sign, it)| Some((text.strip_prefix(sign)?, it)));
        if let Some((bound, orders)) = compared {
            return is_version(bound.trim()).then(|| Self::Compared(orders, bound.trim().into()));
        }
        if let Some(bound) = text.strip_prefix(['^', '~']) {
            return is_version(bound).then(|| Self::Compatible(text.into()));
        }
        let is_name = text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+_!:*".contains(c));
        (is_name && !text.is_empty()).then(|| Self::Named(Wildcard(text.replace(".x", ".*"))))
    }

    fn holds(&self, ecosystem: &str, own: &str) -> bool {
        match self {
            Self::Compared(orders, it) => orders.contains(&advisory::compare(ecosystem, own, it)),
            Self::Compatible(range) => version::satisfies("npm", own, range),
            Self::Named(name) => name.matches(own) || version::are_equal(ecosystem, &name.0, own),
        }
    }
}

impl TryFrom<String> for PackagePattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let spelled = match text.trim().strip_prefix("pkg:") {
            Some(purl) => purl.replacen('/', ":", 1).replace("%40", "@"),
            None => text.trim().to_owned(),
        };
        let form =
            || format!("write a package as TYPE:NAME, with one of {}", ECOSYSTEMS.join(", "));
        let (ecosystem, rest) = spelled.split_once(':').ok_or_else(form)?;
        let (name, versions) = match rest.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
            Some((name, versions)) => (name, Some(versions)),
            None => (rest, None),
        };
        let purl = Purl::new(ecosystem, name);
        let is_name = !name.is_empty() && !name.contains(['<', '>', '=', ' ', '^', '%']);
        if !ECOSYSTEMS.contains(&purl.ecosystem.as_str()) || !is_name {
            return Err(form() + ", and its versions after @");
        }
        let clauses =
            versions.iter().flat_map(|it| it.split(',')).map(|it| Clause::parse(it.trim()));
        let clauses = clauses.collect::<Option<_>>();
        let clauses = clauses.ok_or("write versions as 1.2.3, 1.2.*, ^1.2 or >=1.2,<2")?;
        Ok(Self { text, ecosystem: purl.ecosystem, name: Wildcard(purl.name), clauses })
    }
}

impl PackagePattern {
    /// `None` if that depends on the version, and `version` does not tell it.
    pub fn matches(&self, package: &Package, version: Option<&str>) -> Option<bool> {
        if self.ecosystem != package.ecosystem || !self.name.matches(&package.name) {
            return Some(false);
        }
        let holds = |version| self.clauses.iter().all(|it| it.holds(&self.ecosystem, version));
        let is_its_tag = matches!(
            (&self.clauses[..], &package.version),
            ([Clause::Named(name)], Some(written)) if name.is_exactly(written)
        );
        if self.clauses.is_empty() || is_its_tag { Some(true) } else { version.map(holds) }
    }
}

impl fmt::Display for PackagePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
