//! How the releases that a client's configuration pins differ from the latest ones.

use anyhow::Result;
use mcp_passport_model::diff::{self, Diff};
use mcp_passport_model::{Purl, Withdrawal};
use serde::Serialize;

use crate::Catalog;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Current,
    Outdated,
    /// There is no telling which release it runs.
    Unpinned,
    UnknownRelease,
    UnknownPackage,
    #[default]
    NotAPackage,
}

/// Apart from `server`, every text is the catalog's: a word of a command line may be a secret.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PinnedServer {
    pub server: String,
    pub state: State,
    pub package_name: Option<String>,
    pub pinned_version: Option<String>,
    pub latest_version: Option<String>,
    /// What became of the pinned release.
    pub withdrawal: Option<Withdrawal>,
    /// The tools of one of the two releases are not all known, or the two cannot be compared.
    pub may_hide_tools: bool,
    #[serde(flatten)]
    pub diff: Diff,
}

/// `package` has a version only if the entry names exactly one.
pub fn check(catalog: &Catalog, server: String, package: Option<Purl>) -> Result<PinnedServer> {
    let mut result = PinnedServer { server, ..PinnedServer::default() };
    let Some(purl) = package else { return Ok(result) };
    let Some(passport) = catalog.by_purl(&purl)? else {
        return Ok(PinnedServer { state: State::UnknownPackage, ..result });
    };
    let position = purl.version.as_ref().and_then(|version| passport.position(version));
    let pinned = position.map(|at| &passport.versions[at]);
    result.withdrawal = pinned.and_then(|release| passport.withdrawal(release));
    let latest = passport.latest();
    result.state = match pinned.zip(latest) {
        None if purl.version.is_none() => State::Unpinned,
        None => State::UnknownRelease,
        Some((pinned, latest)) => {
            result.diff = diff::history_entry(None, pinned);
            if pinned.version == latest.version {
                State::Current
            } else {
                let Diff { changes, not_compared, caveats } = diff::releases(pinned, latest);
                result.diff.changes.extend(changes);
                result.diff.not_compared = not_compared;
                result.diff.caveats = caveats;
                result.may_hide_tools = !diff::are_comparable(pinned, latest)
                    || [pinned, latest].iter().any(|release| release.may_hide_tools());
                State::Outdated
            }
        }
    };
    [result.pinned_version, result.latest_version] =
        [pinned, latest].map(|release| Some(release?.version.clone()));
    Ok(PinnedServer { package_name: Some(passport.package_name), ..result })
}
