//! The better-known package that another imitates, by its name or by its tools.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use mcp_passport_model::{Passport, Purl, Release};

use crate::Catalog;
use crate::index::Space;

/// How many times the downloads or stars make a package better known.
const LEAD: u64 = 10;
/// Shorter words differ by a letter honestly, as `jira` and `jina` do.
const SHORTEST_MISSPELT_WORD: usize = 5;
const SHORTEST_TWICE_MISSPELT_WORD: usize = 14;
const FEWEST_CLONED_TOOLS: usize = 3;
const MOST_CANDIDATES: usize = 24;
const CONFUSABLE: [(&str, &str); 6] =
    [("rn", "m"), ("vv", "w"), ("0", "o"), ("1", "l"), ("i", "l"), ("5", "s")];

pub enum LookAlike {
    Name { original: String },
    Tools { original: String, shared: usize, of: usize },
}

/// A catalog's names, read once for any number of questions.
#[derive(Default)]
pub struct Names(Vec<String>);

impl Catalog {
    pub fn names(&self) -> Result<Names> {
        Ok(Names((0..self.len()).map(|package| self.name(package)).collect::<Result<_>>()?))
    }

    /// `own` is the package's passport in this catalog, and `release` the one that is in use.
    pub fn look_alike(
        &self,
        names: &Names,
        purl: &Purl,
        own: Option<&Passport>,
        release: Option<&Release>,
    ) -> Result<Option<LookAlike>> {
        let is_original = |other: &Passport| {
            other
                .purl
                .parse()
                .is_ok_and(|it: Purl| it.ecosystem == purl.ecosystem && it.name != purl.name)
                && !has_same_owner(purl, own, other)
                && own.is_none_or(|own| is_better_known(other, own))
        };
        let name = purl.name.to_lowercase();
        let near = names.0.iter().enumerate().filter(|(_, known)| is_near_miss(&name, known));
        for (package, _) in near.take(MOST_CANDIDATES) {
            let other = self.passport(package)?;
            if is_original(&other) {
                return Ok(Some(LookAlike::Name { original: other.package_name }));
            }
        }
        let Some(release) = release else { return Ok(None) };
        let tools = tool_hashes(release);
        for package in self.holders_of_most(&tools)? {
            let other = self.passport(package)?;
            let overlap = |release| {
                let theirs = tool_hashes(release);
                Some((theirs.intersection(&tools).count(), theirs.len()))
                    .filter(|(shared, all)| is_most(*shared, tools.len().max(*all)))
            };
            // A wrapper serves the original's own tools.
            let wraps_it = release.info.dependencies.contains_key(&other.package_name);
            let closest = other.versions.iter().filter_map(overlap).max();
            if let Some((shared, of)) = closest.filter(|_| !wraps_it && is_original(&other)) {
                return Ok(Some(LookAlike::Tools { original: other.package_name, shared, of }));
            }
        }
        Ok(None)
    }

    /// The packages that have most of these tools in some release, the most prominent first.
    fn holders_of_most(&self, tools: &BTreeSet<&str>) -> Result<Vec<usize>> {
        let mut shared = HashMap::<usize, usize>::new();
        for hash in tools {
            for posting in self.postings(Space::Hash, hash)? {
                *shared.entry(posting.package()).or_default() += 1;
            }
        }
        shared.retain(|_, shared| is_most(*shared, tools.len()));
        let mut packages = Vec::from_iter(shared.into_keys());
        packages.sort_by_key(|it| (std::cmp::Reverse(self.slots[*it].prominence), *it));
        packages.truncate(MOST_CANDIDATES);
        Ok(packages)
    }
}

fn tool_hashes(release: &Release) -> BTreeSet<&str> {
    let defaults = release.tool_summaries().filter(|(.., finding)| finding.conditional.is_none());
    defaults.map(|(_, canonical, ..)| canonical).collect()
}

fn is_most(shared: usize, all: usize) -> bool {
    shared >= FEWEST_CLONED_TOOLS && 4 * shared >= 3 * all
}

/// What the registry itself vouches for: npm's scope, an image's namespace, Maven's group.
fn namespace(name: &str) -> Option<&str> {
    name.rsplit_once(['/', ':']).map(|(namespace, _)| namespace)
}

fn has_same_owner(purl: &Purl, own: Option<&Passport>, other: &Passport) -> bool {
    if let Some((own, other)) = namespace(&purl.name).zip(namespace(&other.package_name)) {
        return own.eq_ignore_ascii_case(other);
    }
    let claims = |passport: &Passport| {
        let repository = passport.info.repository_url.as_deref().and_then(namespace);
        [repository, passport.info.author.as_deref()].map(|claim| claim.map(str::to_lowercase))
    };
    // Anyone can copy these, so they only excuse a package whose name is its own.
    let has_own_name = !is_near_miss(&purl.name.to_lowercase(), &other.package_name);
    let stated = own.into_iter().flat_map(|own| claims(own).into_iter().zip(claims(other)));
    let mut stated = stated.filter_map(|(own, other)| own.zip(other)).peekable();
    has_own_name && stated.peek().is_some() && stated.all(|(own, other)| own == other)
}

/// By the first measure that the two have in common.
fn is_better_known(other: &Passport, own: &Passport) -> bool {
    let leads = |(other, own): (u64, u64)| other >= LEAD * own.max(1);
    let first_date = |passport: &Passport| {
        passport.versions.iter().filter_map(|it| it.info.release_date.clone()).min()
    };
    let is_listed = |passport: &Passport| !passport.info.official_names.is_empty();
    let by_downloads = other.info.downloads.zip(own.info.downloads).map(leads);
    by_downloads
        .or(other.info.stars.zip(own.info.stars).map(leads))
        .or(other.info.downloads.map(|downloads| leads((downloads, LEAD * LEAD))))
        .or((is_listed(other) != is_listed(own)).then(|| is_listed(other)))
        .or_else(|| first_date(other).zip(first_date(own)).map(|(other, own)| other < own))
        .unwrap_or(other.versions.len() > 2 * own.versions.len())
}

fn words(name: &str) -> Vec<&str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// `name` is in lower case.
fn is_near_miss(name: &str, known: &str) -> bool {
    if name.len().abs_diff(known.len()) > 3 || name.eq_ignore_ascii_case(known) {
        return false;
    }
    let known = known.to_lowercase();
    let [own, theirs] = [name, &known].map(words);
    let [own_letters, their_letters] = [&own, &theirs].map(|words| words.concat());
    if own_letters == their_letters {
        // `@acme/mcp` and `acme-mcp` are usually one owner's old and new name.
        return namespace(name).is_some() == namespace(&known).is_some() || theirs.len() > 2;
    }
    if own.len() != theirs.len() {
        return false;
    }
    let mut differing = own.iter().zip(&theirs).filter(|(own, theirs)| own != theirs);
    matches!((differing.next(), differing.next()), (Some((a, b)), None) if is_misspelling(a, b))
}

fn is_misspelling(word: &str, known: &str) -> bool {
    let as_it_looks = |word: &str| {
        CONFUSABLE.iter().fold(word.to_owned(), |word, (one, other)| word.replace(one, other))
    };
    let letters = |word: &str| BTreeSet::from_iter(word.chars());
    let stem = |word: &'_ str| word.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    match strsim::osa_distance(word, known) {
        _ if as_it_looks(word) == as_it_looks(known) => true,
        // `v2` and `v3` are releases.
        _ if stem(word) == stem(known) && stem(word).len() < SHORTEST_MISSPELT_WORD => false,
        1 => {
            known.len() >= SHORTEST_MISSPELT_WORD
                || known == "mcp"
                || letters(word) == letters(known)
        }
        2 => known.len() >= SHORTEST_TWICE_MISSPELT_WORD,
        _ => false,
    }
}
