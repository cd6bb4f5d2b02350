//! What is known of a configured server without starting it or using the network.

use anyhow::Result;
use mcp_passport_model::diff::{self, Severity as Gravity};
use mcp_passport_model::{Json, Passport, Purl, Release, Status, Withdrawal, version};
use mcp_passport_report_card::{Card, grade_release};
use mcp_passport_workstation::finding::{self, Finding, Severity};
use mcp_passport_workstation::runner::Package;
use mcp_passport_workstation::{Entry, Scope, Shown, installed};
use serde::Serialize;

use super::Server;
use super::library::Library;

#[derive(Default, Serialize)]
pub struct Known {
    /// `listed`, `shared` (by several entries) or `not_found`; null without an index, or with
    /// nothing to look up.
    pub registry: Option<&'static str>,
    pub registry_entries: Vec<String>,
    pub passport: Option<Summary>,
    /// What the catalog knows against the release.
    pub withdrawal: Option<Withdrawal>,
    /// Why there is no passport.
    pub unidentified: Option<&'static str>,
    #[serde(skip)]
    pub release: Option<Release>,
    #[serde(skip)]
    card: Option<Card>,
}

#[derive(Serialize)]
pub struct Summary {
    /// `catalog` or `disk`.
    pub origin: &'static str,
    pub purl: String,
    pub version: String,
    /// False when the config leaves the version open, and this is the release that it would most
    /// likely get.
    pub is_certain: bool,
    pub status: Status,
    pub tools: Vec<String>,
    /// False when there may be more tools than these.
    pub has_every_tool: bool,
    pub grade: Option<char>,
    pub score: Option<u8>,
    pub latest_version: Option<String>,
    /// From this release to the latest.
    pub newer_changes: Vec<diff::Change>,
    pub newer_severity: Option<Gravity>,
    pub newer_not_compared: Vec<String>,
}

pub fn server(library: &mut Library, entry: &Entry, shown: &Shown) -> Result<Known> {
    let package = shown.package.as_ref();
    let purl = package
        .filter(|package| package.public)
        .map(|package| Purl::new(&package.ecosystem, &package.name));
    let mut known = Known::default();
    if let Some(entries) = purl
        .as_ref()
        .map(Purl::package)
        .or(entry.url())
        .and_then(|it| library.registry_entries(&it))
    {
        known.registry = Some(["not_found", "listed", "shared"][entries.len().min(2)]);
        known.registry_entries = entries;
    }
    if shown.url.is_some() {
        return Ok(Known { unidentified: Some("a remote server's tools need a probe"), ..known });
    }
    let listed = purl.as_ref().map(|purl| listed(library, purl)).transpose()?.flatten();
    let from_catalog = listed
        .as_ref()
        .zip(package)
        .and_then(|(passport, package)| Some((passport, release_for(passport, package)?)));
    // A Go command may be any program of its module.
    let is_certain = package.is_some_and(|package| package.pinned && package.public)
        && listed.as_ref().zip(purl).is_none_or(|(passport, purl)| {
            passport.purl.parse().is_ok_and(|own: Purl| own.name.eq_ignore_ascii_case(&purl.name))
        });
    if let Some((passport, release)) = from_catalog {
        known.describe("catalog", passport, release, is_certain);
        known.withdrawal = passport.withdrawal(release);
    } else if let Some(passport) = listed.as_ref().filter(|passport| passport.is_gone()) {
        known.withdrawal = passport.latest().and_then(|latest| passport.withdrawal(latest));
    }
    if known.release.as_ref().is_some_and(|release| release.status.has_lists()) {
        return Ok(known);
    }
    let copy = installed::started_by(entry, package, library.installed());
    match copy.map(|copy| library.analyse(&copy)) {
        Some(Some(passport)) => known.describe("disk", passport, &passport.versions[0], is_certain),
        _ if known.passport.is_some() => {}
        Some(None) => known.unidentified = Some("its installed copy could not be read"),
        None => {
            known.unidentified = Some(match package {
                None => "its command names no package; `analyze` reads a local script",
                Some(package) if !package.public => {
                    "it comes from an index of its own, and is not installed"
                }
                Some(_) if listed.is_some() => "the catalog has the package, but not this release",
                Some(_) => "it is neither in a catalog nor installed",
            });
        }
    }
    Ok(known)
}

/// A Go command's path may lie below its module's.
fn listed(library: &Library, purl: &Purl) -> Result<Option<Passport>> {
    let above = purl
        .name
        .rmatch_indices('/')
        .filter(|_| purl.ecosystem == "golang")
        .map(|(at, _)| &purl.name[..at]);
    let mut found = [purl.name.as_str()]
        .into_iter()
        .chain(above)
        .map(|name| library.passport(&Purl::new(&purl.ecosystem, name)));
    found.find_map(Result::transpose).transpose()
}

/// The release that the runner would get, as far as the catalog knows.
fn release_for<'p>(passport: &'p Passport, package: &Package) -> Option<&'p Release> {
    let has_digest = |release: &&Release, digest: &str| {
        release
            .info
            .registry_digests
            .iter()
            .chain(&release.info.artifact_digest)
            .any(|known| known == digest)
    };
    let order = |release: &&Release| version::sort_key(&passport.ecosystem, &release.version);
    let release = match package.version.as_deref() {
        Some(digest) if digest.starts_with("sha256:") => {
            passport.versions.iter().find(|release| has_digest(release, digest))
        }
        Some(tag) if passport.info.dist_tags.contains_key(tag) => {
            passport.release(&passport.info.dist_tags[tag])
        }
        None | Some("latest") => passport.latest(),
        Some(_) => passport
            .versions
            .iter()
            .filter(|release| package.allows(&release.version))
            .max_by_key(order),
    };
    release.filter(|release| release.status != Status::Pending)
}

impl Known {
    fn describe(
        &mut self,
        origin: &'static str,
        passport: &Passport,
        release: &Release,
        is_certain: bool,
    ) {
        let card = grade_release(&passport.package_name, release);
        let order = |release: &Release| version::sort_key(&passport.ecosystem, &release.version);
        let latest = passport.latest().filter(|_| origin == "catalog");
        let newer = latest
            .filter(|latest| order(latest) > order(release))
            .map(|latest| diff::releases(release, latest))
            .unwrap_or_default();
        self.passport = Some(Summary {
            origin,
            purl: passport.purl.clone(),
            version: release.version.clone(),
            is_certain,
            status: release.status,
            tools: release
                .tool_summaries()
                .filter(|(.., finding)| finding.conditional.is_none())
                .map(|(name, ..)| name.to_owned())
                .collect(),
            has_every_tool: release.knows("/tools"),
            grade: card.grade,
            score: card.score,
            latest_version: latest.map(|latest| latest.version.clone()),
            newer_severity: newer.severity(),
            newer_changes: newer.changes,
            newer_not_compared: newer.not_compared,
        });
        self.release = Some(release.clone());
        self.card = Some(card);
    }
}

/// What a server said live counts before what its source says.
pub fn findings(server: &Server) -> Vec<Finding> {
    let shown = &server.shown;
    let id = &server.shown.id;
    let mut findings = match (server.lists(), &server.known.card) {
        (Some(lists), _) => finding::poisoning(id, &lists.subject(id)),
        (None, Some(card)) => finding::from_poisoning(id, &card.poisoning),
        (None, None) => Vec::new(),
    };
    let mut note = |check, severity, message| {
        findings.push(Finding::new(check, severity, id, message, &Json::Null));
    };
    let configured = shown.package.as_ref().filter(|_| server.entry.scope != Scope::Installed);
    if let Some(package) = configured.filter(|package| !package.pinned) {
        note("unpinned-version", Severity::Low, format!("{package} is not pinned to one release"));
    } else if server.entry.fetches_unpinned_code() {
        let message = "it fetches code from an address that is not pinned to a commit or digest";
        note("unpinned-version", Severity::Low, message.into());
    }
    if let Some((package, withdrawal)) = configured.zip(server.known.withdrawal.as_ref()) {
        let severity = if withdrawal.is_gone() { Severity::Medium } else { Severity::Low };
        note("withdrawn-package", severity, format!("{package} is {withdrawal}"));
    }
    findings
}
