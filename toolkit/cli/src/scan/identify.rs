//! What is known of a configured server without starting it or using the network.

use anyhow::Result;
use mcp_passport_catalog::look_alike::LookAlike;
use mcp_passport_model::advisory::Advisory;
use mcp_passport_model::diff::{self, Severity as Gravity};
use mcp_passport_model::{Passport, Purl, Release, Status, Withdrawal, version};
use mcp_passport_report_card::{Card, Effects, grade_release};

use mcp_passport_workstation::runner::Package;
use mcp_passport_workstation::{Entry, Shown, installed};
use serde::Serialize;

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
    /// Those that apply to its release; null if they were not checked.
    pub advisories: Option<Vec<Advisory>>,
    /// A catalog was asked, and has no release of the package.
    #[serde(skip)]
    pub is_unknown: bool,
    /// For an unknown package, another ecosystem's of the same name.
    #[serde(skip)]
    pub namesake: Option<String>,
    #[serde(skip)]
    pub look_alike: Option<LookAlike>,
    #[serde(skip)]
    pub release: Option<Release>,
    #[serde(skip)]
    pub card: Option<Card>,
}

#[derive(Serialize)]
pub struct Summary {
    /// `catalog`, `registry` or `disk`.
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
    pub effects: Vec<Effects>,
    pub description: Option<String>,
    pub license: Option<String>,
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
    known.find_release(library, entry, package, listed.as_ref());
    if let Some((purl, package)) = purl.zip(package) {
        known.find_standing(library, &purl, package, listed.as_ref())?;
    }
    Ok(known)
}

impl Known {
    /// The release that runs, or that most likely does.
    pub fn version<'a>(&'a self, package: &'a Package) -> Option<&'a str> {
        let pin = package.version.as_deref().filter(|_| package.pinned);
        let pin = pin.map(|version| version.trim_start_matches('='));
        self.release.as_ref().map(|release| release.version.as_str()).or(pin)
    }

    /// In the catalog, or else in the registry, or else on disk.
    fn find_release(
        &mut self,
        library: &mut Library,
        entry: &Entry,
        package: Option<&Package>,
        listed: Option<&Passport>,
    ) {
        // A Go command may be any program of its module.
        let is_certain = package.is_some_and(|package| {
            let is_it = |own: Purl| own.name.eq_ignore_ascii_case(&package.name);
            package.pinned
                && package.public
                && listed.is_none_or(|it| it.purl.parse().is_ok_and(is_it))
        });
        let from_catalog = listed
            .zip(package)
            .and_then(|(passport, package)| Some((passport, release_for(passport, package)?)));
        if let Some((passport, release)) = from_catalog {
            self.describe("catalog", passport, release, is_certain);
            self.withdrawal = passport.withdrawal(release);
        } else if let Some(passport) = listed.filter(|passport| passport.is_gone()) {
            self.withdrawal = passport.latest().and_then(|latest| passport.withdrawal(latest));
        } else if let Some(passport) = package.and_then(fetchable).and_then(|it| library.fetch(&it))
        {
            self.describe("registry", passport, &passport.versions[0], is_certain);
            self.withdrawal = passport.withdrawal(&passport.versions[0]);
        }
        if self.release.as_ref().is_some_and(|release| release.status.has_lists()) {
            return;
        }
        let copy = installed::started_by(entry, package, library.installed());
        match copy.map(|copy| library.analyse(&copy)) {
            Some(Some(passport)) => {
                self.describe("disk", passport, &passport.versions[0], is_certain)
            }
            _ if self.passport.is_some() => {}
            Some(None) => self.unidentified = Some("its installed copy could not be read"),
            None => {
                self.unidentified = Some(match package {
                    None => "its command names no package; `analyze` reads a local script",
                    Some(package) if !package.public => {
                        "it comes from an index of its own, and is not installed"
                    }
                    Some(_) if listed.is_some() => {
                        "the catalog has the package, but not this release"
                    }
                    Some(_) => "it is neither in a catalog nor installed",
                });
            }
        }
    }

    /// What the catalog knows for or against a public package.
    fn find_standing(
        &mut self,
        library: &Library,
        purl: &Purl,
        package: &Package,
        listed: Option<&Passport>,
    ) -> Result<()> {
        let mut advisories = library.advisories(purl, listed)?;
        let version = self.version(package);
        for found in advisories.iter_mut() {
            found.retain(|advisory| match version {
                Some(version) => advisory.affects(&purl.ecosystem, version),
                None => advisory.malicious || advisory.affects_every_version(),
            });
        }
        self.advisories = advisories;
        let Some(catalog) = library.catalog.as_ref().filter(|it| !it.is_empty()) else {
            return Ok(());
        };
        self.is_unknown = listed.is_none() && self.registry_entries.is_empty();
        self.namesake = catalog.named(&purl.name)?.pop().map(|other| other.purl);
        self.look_alike =
            catalog.look_alike(library.names()?, purl, listed, self.release.as_ref())?;
        Ok(())
    }
}

/// The release to ask a registry for: the pinned one, or the latest.
fn fetchable(package: &Package) -> Option<Purl> {
    let purl = Some(Purl::new(&package.ecosystem, &package.name)).filter(|_| package.public)?;
    match package.version.as_deref() {
        None | Some("latest") => Some(purl),
        Some(version) => package.pinned.then(|| purl.at(version.trim_start_matches('='))),
    }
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
            effects: card.effects.clone(),
            description: passport.info.description.clone(),
            license: passport.info.license.clone(),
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
