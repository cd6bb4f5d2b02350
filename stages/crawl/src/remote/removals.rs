//! When to believe that a known package is gone. A mirror that is down, or a wrong address, says
//! the same of every package.

use anyhow::Result;
use mcp_passport_model::Json;
use mcp_passport_model::text::count;
use mcp_passport_registries::{Error, Hints, Listing, Lookup, PackageId, Source};

use super::state::Task;
use super::{Crawler, lock};

/// This many may go at once however small the dataset is, and as many others are asked for.
const FEW: usize = 3;

/// What a source has said of its packages in this run.
#[derive(Default)]
pub(super) struct Testimony {
    /// It has shown a package that is there.
    pub has_shown_one: bool,
    /// The known packages that it says have no release left.
    pub gone: Vec<(Task, Lookup)>,
}

impl Testimony {
    fn names(&self, id: &PackageId) -> bool {
        self.gone.iter().any(|(task, _)| task.id == *id)
    }
}

impl Crawler<'_> {
    /// Records the removals of each source that proves to be working. The others' are asked for
    /// again by the next run.
    pub(super) fn settle_removals(&self) -> Result<()> {
        let testimonies = std::mem::take(&mut *lock(&self.testimonies));
        for (source, testimony) in testimonies.into_iter().filter(|(_, it)| !it.gone.is_empty()) {
            if self.is_credible(source, &testimony)? {
                for (task, lookup) in testimony.gone {
                    self.record(&task, lookup, |_| {})?;
                    self.state().finish(&task)?;
                }
                continue;
            }
            let gone = testimony.gone.len();
            let why = format!(
                "it denies {}, and shows too little else to be believed; \
                 nothing is marked as removed",
                count(gone, "known package")
            );
            self.report(source, |report| {
                // None of its answers counts, so a run that named it fails.
                report.answers = 0;
                report.note(&Error::Unavailable(why));
            });
        }
        Ok(())
    }

    fn is_credible(&self, source: Source, testimony: &Testimony) -> Result<bool> {
        let gone = testimony.gone.len();
        if gone > FEW && 2 * gone > self.state().known_ids(source).count() {
            return Ok(false);
        }
        if testimony.has_shown_one {
            return Ok(true);
        }
        let patience = || self.run.budget.patience();
        for id in self.witnesses(source, testimony)? {
            let hints = Hints::default();
            let answer = self.network.wait(self.network.describe(&id, None, &hints), patience());
            if matches!(answer, Some(Ok(lookup)) if !says_gone(&lookup)) {
                return Ok(true);
            }
        }
        Ok(gone <= FEW && self.is_confirmed_by_listing(source, testimony))
    }

    /// Whether a listing answers, and does not name the packages. A search is the first choice, as
    /// a feed or a list of names may be another service's.
    fn is_confirmed_by_listing(&self, source: Source, testimony: &Testimony) -> bool {
        let listings = self.network.listings(source);
        let last_choices = [Listing::Names, Listing::Changes, Listing::Backlog];
        let rank = |listing: &&Listing| last_choices.iter().position(|last| last == *listing);
        let Some(listing) = listings.iter().min_by_key(rank) else { return false };
        let start = Json::Null;
        let page = self.network.page(source, listing, &start);
        let Some(Ok(page)) = self.network.wait(page, self.run.budget.patience()) else {
            return false;
        };
        !page.candidates.iter().any(|found| !found.changed && testimony.names(&found.id))
    }

    /// A few known packages that should still be there.
    fn witnesses(&self, source: Source, testimony: &Testimony) -> Result<Vec<PackageId>> {
        let mut state = self.state();
        let mut ids: Vec<_> = state.known_ids(source).cloned().collect();
        ids.sort();
        let mut witnesses = Vec::new();
        for id in ids.into_iter().filter(|id| !testimony.names(id)) {
            if witnesses.len() == FEW {
                break;
            }
            witnesses.extend(state.known(&id)?.filter(|known| known.is_listed()).map(|_| id));
        }
        Ok(witnesses)
    }
}

/// A page that is no answer at all may read as a package without releases.
pub(super) fn says_gone(lookup: &Lookup) -> bool {
    match lookup {
        Lookup::Gone(_) => true,
        Lookup::Found(package) => package.releases.is_empty(),
        Lookup::Unchanged => false,
    }
}
