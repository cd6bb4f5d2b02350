//! Which of the contents that `fetch` has seen go on to analysis.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use mcp_passport_model::precedence::{Authority, Standing};
use mcp_passport_model::{PackageInfo, Purl, ReleaseInfo, Status};

use crate::checkpoint::Checkpoint;
use crate::work::{Fetched, local_path};
use crate::{JsonText, ShortDigest, stamp, table};

table! {
    struct Identity in "releases" {
        purl: String,
        version: String,
    }

    struct LastVisit in "visits" {
        key: String,
        generation: i64,
    }
}

/// One content of a release.
pub struct Current {
    /// The purl with its version. A working copy's has a qualifier, as several may claim one name.
    pub key: String,
    /// With the digests and aliases of the rows that lost to it.
    pub row: Fetched,
    pub authority: Authority,
    /// The digests of the inputs that came in the same crawl with other content, and lost.
    pub displaced: BTreeSet<String>,
}

/// For each release, the row that counts, and one for each distinct working copy.
pub fn releases(fetch: &Checkpoint) -> Result<impl Iterator<Item = Result<Current>> + use<>> {
    let mut counts = HashMap::<_, u32>::new();
    for row in fetch.rows::<Identity>()?.1 {
        let row = row?;
        *counts.entry(ShortDigest::of(&Purl::release_id(&row.purl, &row.version))).or_default() +=
            1;
    }
    let mut local_visits = HashMap::new();
    for visit in fetch.rows::<LastVisit>()?.1 {
        let LastVisit { key, generation } = visit?;
        local_visits.extend(local_path(&key).map(|_| (ShortDigest::of(&key), generation)));
    }
    let mut waiting = HashMap::<_, Vec<Fetched>>::new();
    let mut settle_when_all_are_there = move |row: Result<Fetched>| {
        let row = row?;
        let id = ShortDigest::of(&row.id());
        let mut rows = waiting.remove(&id).unwrap_or_default();
        rows.push(row);
        if rows.len() < counts[&id] as usize {
            waiting.insert(id, rows);
            return Ok(Vec::new());
        }
        // That an input could not be read holds only until it is read again.
        rows.retain(|row| {
            let last = local_visits.get(&ShortDigest::of(&row.origin));
            row.bundle.is_some() || last.is_none_or(|last| *last <= row.generation)
        });
        settle(rows)
    };
    Ok(fetch.rows::<Fetched>()?.1.flat_map(move |row| match settle_when_all_are_there(row) {
        Ok(settled) => settled.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    }))
}

struct Content {
    row: Fetched,
    info: ReleaseInfo,
    package: PackageInfo,
    standing: Standing,
}

impl Content {
    fn new(row: Fetched) -> Result<Self> {
        let mut info: ReleaseInfo = row.release.parse()?;
        let package: PackageInfo = row.package.parse()?;
        let problem = row.status.as_deref().map(|it| serde_json::from_value::<Status>(it.into()));
        let standing = Standing::new(problem.transpose()?, &info);
        if standing.authority == Authority::WorkingCopy || !standing.was_read {
            // A script's own name says little, so the folder that the run found it in is added.
            let is_in_a_folder =
                info.artifact_kind.as_deref() == Some("script") && !package.aliases.is_empty();
            info.local_input = last_parts(&row.origin, if is_in_a_folder { 2 } else { 1 });
        }
        Ok(Self { row, info, package, standing })
    }

    /// The greatest wins. Nothing in it depends on the order of fetching.
    fn rank(&self) -> impl Ord + use<'_> {
        let Fetched { generation, preference, artifact_digest, reason, .. } = &self.row;
        (self.standing, generation, preference, artifact_digest, reason, &self.info.local_input)
    }

    fn is_gone(&self) -> bool {
        local_path(&self.row.origin).is_some_and(|path| !path.exists())
    }
}

fn last_parts(origin: &str, count: usize) -> Option<String> {
    let path = local_path(origin)?;
    let mut parts: Vec<_> = path.iter().skip(1).map(|part| part.to_string_lossy()).collect();
    Some(parts.split_off(parts.len().saturating_sub(count)).join("/"))
}

/// Takes all the rows of one release.
fn settle(rows: Vec<Fetched>) -> Result<Vec<Current>> {
    let contents = rows.into_iter().map(Content::new).collect::<Result<Vec<_>>>()?;
    let (copies, others) = contents
        .into_iter()
        .partition(|content: &Content| content.standing.authority == Authority::WorkingCopy);
    let mut copies: Vec<_> = distinct_copies(copies).into_iter().filter_map(winner).collect();
    tell_apart(&mut copies);
    Ok(winner(others).into_iter().chain(copies).map(current).collect())
}

/// Groups the rows by input. Inputs that now hold the same are one.
fn distinct_copies(mut copies: Vec<Content>) -> Vec<Vec<Content>> {
    // An input that is gone may have become a later one. If not, the last snapshot has it.
    let newest = copies.iter().map(|copy| copy.row.generation).max();
    copies.retain(|copy| Some(copy.row.generation) == newest || !copy.is_gone());
    let mut inputs = BTreeMap::<_, Vec<_>>::new();
    for copy in copies {
        inputs.entry(copy.row.origin.clone()).or_default().push(copy);
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for rows in inputs.into_values() {
        let best = rows.iter().max_by_key(|content| content.rank());
        groups
            .entry(best.and_then(|best| best.row.artifact_digest.clone()))
            .or_default()
            .extend(rows);
    }
    groups.into_values().collect()
}

type Winner = (Content, BTreeSet<String>);

/// Lengthens the names of inputs that have the same, a folder at a time.
fn tell_apart(copies: &mut [Winner]) {
    let depth = |(copy, _): &Winner| copy.row.origin.matches(['/', '\\']).count();
    for count in 2..=copies.iter().map(depth).max().unwrap_or(0) {
        let mut uses = HashMap::<_, u32>::new();
        for (copy, _) in &*copies {
            *uses.entry(copy.info.local_input.clone()).or_default() += 1;
        }
        for (copy, _) in copies.iter_mut() {
            if uses[&copy.info.local_input] > 1 {
                copy.info.local_input = last_parts(&copy.row.origin, count);
            }
        }
    }
}

fn winner(mut contents: Vec<Content>) -> Option<Winner> {
    contents.sort_by(|a, b| a.rank().cmp(&b.rank()));
    let mut best = contents.pop()?;
    let mut others = BTreeSet::new();
    let mut displaced = BTreeSet::new();
    for other in contents {
        let is_rival = other.standing.was_read
            && best.row.variant.is_some()
            && other.row.variant == best.row.variant
            && other.row.artifact_digest != best.row.artifact_digest;
        let digest = other.row.artifact_digest.filter(|_| is_rival);
        displaced.extend(digest.clone().filter(|_| other.row.generation == best.row.generation));
        others.extend(digest);
        best.package.aliases.extend(other.package.aliases);
        best.package.sources_merged.extend(other.package.sources_merged);
        best.row.dependency_only &= other.row.dependency_only;
    }
    best.info.other_digests = Vec::from_iter(others);
    Some((best, displaced))
}

fn current((Content { row, info, package, standing }, displaced): Winner) -> Current {
    let key = match standing.authority {
        Authority::WorkingCopy => format!("{}?input={}", row.id(), stamp(&info.local_input)),
        _ => row.id(),
    };
    let row = Fetched { package: JsonText::of(&package), release: JsonText::of(&info), ..row };
    Current { key, row, authority: standing.authority, displaced }
}
