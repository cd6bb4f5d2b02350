//! Candidates that come from no listing of this run: another run's queues, and the manifests of
//! repositories.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use mcp_passport_registries::{Candidate, Page, Signal, Source, Target};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::work::FETCH;
use mcp_passport_store::{Layout, table};

use super::Crawler;
use super::queues::{self, Finding, Runs};

/// These have no listing that works without a setting.
const FOUND_BY_MANIFESTS: [Source; 2] = [Source::Go, Source::Maven];

table! {
    struct Member in "releases" {
        key: String,
        known_as: Option<String>,
        dependency_only: bool,
    }

    struct PublishedMember in "releases" {
        manifest_purl: Option<String>,
    }
}

/// The purls that the manifests in downloaded repositories give their packages.
pub fn named_in_trees(layout: &Layout, sources: &BTreeSet<Source>) -> Result<BTreeSet<String>> {
    let mut purls = BTreeSet::new();
    for member in Checkpoint::open(layout, FETCH)?.rows::<Member>()?.1 {
        let Member { known_as, dependency_only, .. } = member?;
        purls
            .extend(known_as.filter(|purl| !dependency_only && candidate(purl, sources).is_some()));
    }
    Ok(purls)
}

/// A manifest's name is only a claim, so it is the registry that says what has that name.
fn candidate(purl: &str, sources: &BTreeSet<Source>) -> Option<Candidate> {
    let Target { id, .. } = purl.parse().ok()?;
    let is_wanted = FOUND_BY_MANIFESTS.contains(&id.source) && sources.contains(&id.source);
    Candidate::new(id.source, &id.name, Signal::Inside).filter(|_| is_wanted)
}

impl Crawler<'_> {
    pub(super) fn take_manifests(&self, sources: &BTreeSet<Source>) -> Result<()> {
        let mut purls = named_in_trees(&self.run.layout, sources)?;
        self.session.manifests.store(purls.len(), Relaxed);
        // With queues, the run that filled them has read the snapshot.
        if let Some(snapshot) = self
            .run
            .previous
            .snapshot
            .as_ref()
            .filter(|_| self.queues.is_none() && !self.session.has_begun())
        {
            for row in snapshot.rows::<PublishedMember>()? {
                purls.extend(row?.manifest_purl.filter(|purl| candidate(purl, sources).is_some()));
            }
        }
        let mut candidates = purls.iter().filter_map(|purl| candidate(purl, sources));
        candidates.try_for_each(|candidate| self.take_candidate(candidate))
    }

    /// Takes what is new in the queues, in place of reading the listings.
    pub(super) fn take_queues(
        &self,
        queues: &Checkpoint,
        sources: &BTreeSet<Source>,
    ) -> Result<()> {
        let runs = Runs::of(queues)?;
        let positions =
            sources.iter().map(|source| Ok((*source, self.starting_position(*source)?)));
        let positions = positions.collect::<Result<Vec<_>>>()?;
        let taken = positions.iter().map(|(_, position)| position.taken).min().unwrap_or_default();
        let mut entries = Vec::new();
        for finding in queues::findings(queues, taken)? {
            match finding? {
                Finding::Candidate(found) if sources.contains(&found.id.source) => {
                    self.take_candidate(found)?;
                }
                Finding::Candidate(_) => {}
                Finding::Entry(entry) => entries.push(entry),
            }
            if entries.len() == 1000 {
                self.take_page(&Page { entries: std::mem::take(&mut entries), ..Page::default() })?;
            }
        }
        self.take_page(&Page { entries, ..Page::default() })?;
        for (source, mut position) in positions {
            let rounds = runs.rounds.get(&source).copied().unwrap_or_default();
            position.distrusts_feeds |= rounds.distrusted.max(runs.forgotten) > position.taken;
            if rounds.ended > position.taken {
                position.covers_changes = rounds.uncovered <= position.taken;
                self.end_round(source, &mut position)?;
            }
            position.taken = runs.last();
            self.save(source, &position)?;
            self.report(source, |report| report.answers += 1);
        }
        Ok(())
    }
}
