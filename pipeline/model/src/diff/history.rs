//! Which release each one is compared with.

use super::{History, history_entry};
use crate::version::{self, SortKey};
use crate::{Passport, Release};

struct Step<'a> {
    key: SortKey,
    release: &'a Release,
}

impl Step<'_> {
    /// RFC 3339, which sorts as text.
    fn date(&self) -> Option<&str> {
        self.release.info.release_date.as_deref()
    }

    fn has_readable_tools(&self) -> bool {
        let release = self.release;
        release.status.has_lists()
            && (release.knows("/tools") || release.tool_summaries().next().is_some())
    }

    /// The major version, or below 1.0 the minor one with it.
    fn line(&self) -> Vec<&str> {
        let numbers = self.release.version.trim_start_matches('v').split('.');
        let length = if numbers.clone().next() == Some("0") { 2 } else { 1 };
        numbers.take(length).collect()
    }
}

/// The nearest lower version that did not come later. A release that opens a line of versions below
/// the release before it in time, as when a project gives up dates for versions, follows that one.
fn predecessor<'a>(steps: &[Step<'a>], at: usize, stable_only: bool) -> Option<&'a Release> {
    let own = &steps[at];
    let counts = |it: &&Step| it.has_readable_tools() && !(stable_only && it.key.is_prerelease());
    let is_not_later = |it: &&Step| it.date().zip(own.date()).is_none_or(|(its, own)| its <= own);
    let lower = steps[..at].iter().rev().filter(counts).find(is_not_later);
    if lower.is_some_and(|lower| lower.line() == own.line()) {
        return lower.map(|step| step.release);
    }
    let earlier = steps.iter().filter(|it| it.date().is_some() && it.date() < own.date());
    let last = earlier.filter(counts).max_by_key(|step| step.date());
    last.filter(|last| last.key > own.key).or(lower).map(|step| step.release)
}

impl Passport {
    /// Each release with what it changed, the highest version first. A stable release is compared
    /// with a stable one, and releases whose tools could not be read are stepped over.
    pub fn history(&self) -> History<'_> {
        let step = |release| Step { release, key: self.order_of(release) };
        let mut steps = Vec::from_iter(self.versions.iter().map(step));
        steps.sort_by(|a, b| a.key.cmp(&b.key));
        let entry = |at: usize| {
            let Step { key, release } = &steps[at];
            let stable = (!key.is_prerelease()).then(|| predecessor(&steps, at, true)).flatten();
            let previous = stable.or_else(|| predecessor(&steps, at, false));
            (previous, *release, history_entry(previous, release))
        };
        (0..steps.len()).rev().map(entry).collect()
    }

    fn order_of(&self, release: &Release) -> SortKey {
        version::sort_key(&self.ecosystem, &release.version)
    }
}
