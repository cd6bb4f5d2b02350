//! Which of two records of one release counts. `docs/pipeline.md` gives the order in words.

use std::collections::BTreeSet;

use crate::{Purl, Release, ReleaseInfo, Status};

/// Who vouches that a content is the release that it names, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authority {
    /// Another tool's passport.
    Imported,
    /// A local tree, script or private archive. Its name is only a claim.
    WorkingCopy,
    /// A local archive in a registry's format.
    LocalArchive,
    Registry,
}

impl ReleaseInfo {
    pub fn authority(&self) -> Authority {
        if self.imported {
            Authority::Imported
        } else if self.artifact_file.is_some() || self.artifact_kind.is_none() {
            Authority::Registry
        } else if self.private || self.is_source_tree() {
            Authority::WorkingCopy
        } else {
            Authority::LocalArchive
        }
    }

    /// Whether it was read from a tree, an archive of one, or a script.
    pub fn is_source_tree(&self) -> bool {
        matches!(self.artifact_kind.as_deref(), Some("tree" | "archive" | "script"))
    }

    /// Whether two readable contents under one version should have been the same bytes. A local
    /// tree may be edited, and a registry may offer a better file.
    pub fn should_equal(&self, other: &Self) -> bool {
        let is_editable = |info: &Self| {
            info.artifact_file.is_none()
                && matches!(info.artifact_kind.as_deref(), Some("tree" | "script"))
        };
        let files = self.artifact_file.as_ref().zip(other.artifact_file.as_ref());
        self.artifact_kind == other.artifact_kind
            && files.is_none_or(|(own, other)| own == other)
            && !is_editable(self)
            && !is_editable(other)
    }
}

/// A record's rank, whenever it came: the greater, field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    pub was_read: bool,
    pub authority: Authority,
    was_tried: bool,
    was_had: bool,
}

impl Standing {
    /// `problem` is the status of a release that has no source to analyse.
    pub fn new(problem: Option<Status>, info: &ReleaseInfo) -> Self {
        let was_tried = problem != Some(Status::Pending);
        let was_had = was_tried && problem != Some(Status::Unavailable);
        Self {
            was_read: was_had && !matches!(problem, Some(Status::Refused | Status::Failed)),
            authority: info.authority(),
            was_tried,
            was_had,
        }
    }

    pub fn of(release: &Release) -> Self {
        let problem = release.server.analyzer_version.is_none().then_some(release.status);
        Self::new(problem, &release.info)
    }
}

/// What is known of the order in which two records were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The later one was made after the earlier.
    Known,
    /// It was only named later, and may be stale.
    Unknown,
}

/// Whether the later record takes the earlier one's place.
pub fn replaces(later: &Release, earlier: &Release, order: Order) -> bool {
    let standing = Standing::of(later);
    if standing != Standing::of(earlier) || !standing.was_read {
        return standing >= Standing::of(earlier);
    }
    let knows_as_much = knowledge(later.status) >= knowledge(earlier.status);
    if later.info.artifact_digest == earlier.info.artifact_digest {
        let knows_more = knowledge(later.status) > knowledge(earlier.status);
        // Only an analysis that went through can correct what an earlier one claimed.
        let is_correction = order == Order::Known
            && later.status != Status::Failed
            && later.server.analyzer_version.is_some();
        knows_more || (knows_as_much || is_correction) && !lacks_a_dependency(later, earlier)
    } else if later.info.should_equal(&earlier.info) {
        order == Order::Known || !has_replaced(earlier, later) || has_replaced(later, earlier)
    } else {
        knows_as_much || standing.authority == Authority::WorkingCopy
    }
}

/// The digests of the other readable archives that were seen under the winner's version.
pub fn other_digests(winner: &Release, loser: &Release) -> Vec<String> {
    let read = [winner, loser].into_iter().filter(|release| Standing::of(release).was_read);
    let mut digests: BTreeSet<_> =
        read.clone().flat_map(|release| &release.info.other_digests).collect();
    if read.count() == 2 && winner.info.should_equal(&loser.info) {
        digests.extend(&loser.info.artifact_digest);
    }
    let own = winner.info.artifact_digest.as_ref();
    digests.into_iter().filter(|digest| Some(*digest) != own).cloned().collect()
}

/// The record whose word on withdrawal holds. Only a registry lifts one, and only afterwards.
pub fn on_withdrawal<'a>(later: &'a Release, earlier: &'a Release, order: Order) -> &'a Release {
    let authority = later.info.authority();
    let may_lift = order == Order::Known && authority == Authority::Registry;
    let withdraws = later.info.withdrawn.is_some() && authority != Authority::Imported;
    if may_lift || withdraws || earlier.info.imported { later } else { earlier }
}

/// How much a status says of a release's tools.
pub fn knowledge(status: Status) -> u8 {
    match status {
        Status::Complete | Status::NoTools => 3,
        Status::Partial => 2,
        Status::NotAServer | Status::RemoteOnly | Status::BinaryOnly => 1,
        Status::Unavailable | Status::Refused | Status::Failed | Status::Pending => 0,
    }
}

fn has_replaced(release: &Release, other: &Release) -> bool {
    other.info.artifact_digest.as_ref().is_some_and(|it| release.info.other_digests.contains(it))
}

/// Whether one analysis asked in vain for something that the other read.
fn lacks_a_dependency(release: &Release, other: &Release) -> bool {
    let read = other.server.analyzed_with.iter().filter_map(|purl| purl.parse::<Purl>().ok());
    let mut unmet = release.server.unmet_needs.iter();
    unmet.any(|need| {
        read.clone().any(|purl| {
            Purl::new(&purl.ecosystem, need).package() == Purl::published_with(&purl.package())
        })
    })
}
