//! What servers are looked up in: the catalog, its index of the official registry, installed
//! packages and, only if asked, the registries.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mcp_passport_catalog::look_alike::Names;
use mcp_passport_catalog::{Catalog, default_location};
use mcp_passport_model::advisory::Advisory;
use mcp_passport_model::text::count;
use mcp_passport_model::{Passport, Purl, Release, Status};
use mcp_passport_store::Timestamp;
use mcp_passport_store::advisories::Advisories;
use mcp_passport_store::snapshot::{OfficialRow, Snapshot, file_name};
use mcp_passport_unpack::Unpacked;
use mcp_passport_workstation::Machine;
use mcp_passport_workstation::installed::{self, Installed};
use mcp_passport_workstation::redact::{self, Published};
use serde::Serialize;

use super::verdicts::DAY_IN_MILLISECONDS;
use crate::{packages, published, remote};

const STALE_AFTER_DAYS: i64 = 60;

const MOST_INSTALLED_BYTES: u64 = 256 << 20;

/// Which catalog a scan used.
#[derive(Serialize)]
pub struct About {
    pub location: String,
    pub dataset_version: Option<String>,
    pub date: Option<String>,
    /// Null if it has no date.
    pub is_stale: Option<bool>,
    pub has_registry_index: bool,
}

/// Where servers are looked up.
#[derive(Clone, Default, clap::Args)]
pub struct Lookup {
    /// A snapshot folder, a passports.json.gz or a folder of passports; a scan works without one
    #[arg(long, value_name = "PATH", env = "MCP_PASSPORT_CATALOG", hide_env_values = true)]
    pub catalog: Option<PathBuf>,
    /// Download and analyse the releases that the catalog lacks; nothing of them is run
    #[arg(long)]
    pub fetch: bool,
}

pub struct Library {
    pub catalog: Option<Catalog>,
    pub about: Option<About>,
    /// The names of the official registry's entries, by [`registry_key`]. Empty if it was not
    /// crawled.
    official: HashMap<String, BTreeSet<String>>,
    pub machine: Machine,
    /// Why releases could not be downloaded.
    pub failures: Vec<String>,
    /// By purl. `None` if nothing is to be downloaded.
    fetched: Option<HashMap<Purl, Option<Passport>>>,
    names: OnceCell<Names>,
    advisories: OnceCell<Advisories>,
    installed: OnceCell<Vec<Installed>>,
    analysed: HashMap<PathBuf, Option<Passport>>,
}

/// A purl in lower case, or a URL without its query, fragment and last slash.
fn registry_key(target: &str) -> String {
    let address = target.split(['?', '#']).next().unwrap_or(target).trim_end_matches('/');
    if target.starts_with("pkg:") { target.to_lowercase() } else { address.to_owned() }
}

impl Library {
    /// A catalog that was named must open. One that was only found is passed over, with a note.
    pub fn open(lookup: &Lookup, machine: &Machine, notes: &mut Vec<String>) -> Result<Self> {
        let mut library = Self {
            catalog: None,
            about: None,
            official: HashMap::new(),
            machine: machine.clone(),
            failures: Vec::new(),
            fetched: lookup.fetch.then(HashMap::new),
            names: OnceCell::new(),
            advisories: OnceCell::new(),
            installed: OnceCell::new(),
            analysed: HashMap::new(),
        };
        match (lookup.catalog.clone(), default_location()) {
            (Some(location), _) => library.load(&location, notes)?,
            (None, Some(location)) if library.load(&location, notes).is_err() => {
                notes.push(format!(
                    "{} cannot be read as a catalog; --catalog with it says why",
                    machine.shown(&location)
                ));
            }
            _ => {}
        }
        Ok(library)
    }

    fn load(&mut self, location: &Path, notes: &mut Vec<String>) -> Result<()> {
        let (path, location) = match remote::is_url(location).then(|| location.to_string_lossy()) {
            Some(url) => (
                remote::catalog(&url, remote::Offline::UseEarlierCopy)?,
                redact::url(&url, Published::Nothing),
            ),
            None => (location.to_owned(), self.machine.shown(location)),
        };
        let catalog = Catalog::open(&path)?;
        let folders = [path.clone(), path.join("latest"), path.join("snapshots/latest")];
        let indexed =
            folders.iter().find(|folder| folder.join(file_name::<OfficialRow>()).exists());
        let mut official: HashMap<_, BTreeSet<_>> = HashMap::new();
        if let Some(snapshot) = indexed.map(|folder| Snapshot::open(folder)).transpose()?.flatten()
        {
            for row in snapshot.rows::<OfficialRow>()? {
                let OfficialRow { name, target, status, .. } = row?;
                official
                    .entry(registry_key(&target))
                    .or_default()
                    .extend((status != "deleted").then_some(name));
            }
        }
        // A dataset with no dates in it is dated at the epoch.
        let date = catalog
            .dataset_version
            .as_deref()
            .and_then(|version| Timestamp::parse(version.get(..10)?))
            .filter(|date| date.0 > 0);
        let is_stale =
            date.map(|date| (Timestamp::now().0 - date.0) / DAY_IN_MILLISECONDS > STALE_AFTER_DAYS);
        let date = date.map(Timestamp::date);
        if let Some(date) = date.as_ref().filter(|_| is_stale == Some(true)) {
            notes.push(format!(
                "the catalog is from {date}, over {STALE_AFTER_DAYS} days ago; `update` gets a \
                 newer one"
            ));
        }
        if !catalog.skipped().is_empty() {
            notes.push(format!(
                "the catalog leaves out {}; `validate` lists them",
                count(catalog.skipped().len(), "file")
            ));
        }
        let dataset_version = catalog.dataset_version.clone();
        self.about = Some(About {
            location,
            dataset_version,
            date,
            is_stale,
            has_registry_index: !official.is_empty(),
        });
        self.catalog = Some(catalog);
        self.official = official;
        Ok(())
    }

    /// The official registry's entries for a purl or URL, or `None` without an index of it.
    pub fn registry_entries(&self, target: &str) -> Option<Vec<String>> {
        let names = self.official.get(&registry_key(target)).into_iter().flatten();
        (!self.official.is_empty()).then(|| names.cloned().collect())
    }

    pub fn published(&self, url: &str) -> Published {
        fn authority(url: &str) -> Option<&str> {
            url.split_once("://")?.1.split(['/', '?', '#']).next()
        }
        let is_its_host = |listed: &String| {
            authority(listed).zip(authority(url)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        match self.official.contains_key(&registry_key(url)) {
            true => Published::Url,
            false if self.official.keys().any(is_its_host) => Published::Host,
            false => Published::Nothing,
        }
    }

    pub fn passport(&self, purl: &Purl) -> Result<Option<Passport>> {
        let Some(catalog) = &self.catalog else { return Ok(None) };
        match catalog.by_purl(purl)? {
            None if purl.ecosystem == "nuget" => Ok(catalog
                .named(&purl.name)?
                .into_iter()
                .find(|passport| passport.purl.eq_ignore_ascii_case(&purl.package()))),
            found => Ok(found),
        }
    }

    /// The release that a purl names, from the catalog or else from its registry.
    pub fn release(&mut self, purl: &Purl) -> Result<Option<Release>> {
        let version = purl.version.as_deref().unwrap_or_default();
        let listed = self.passport(purl)?.and_then(|mut passport| {
            let release = passport.versions.swap_remove(passport.position(version)?);
            (release.status != Status::Pending).then_some(release)
        });
        Ok(listed.or_else(|| Some(self.fetch(purl)?.versions[0].clone())))
    }

    /// A passport with the one release, if downloads were asked for.
    pub fn fetch(&mut self, purl: &Purl) -> Option<&Passport> {
        let download = || {
            let found = published::analyze(&purl.to_string(), &[], &Default::default());
            let passport =
                found.and_then(|found| packages::server_among(purl.name.as_ref(), found));
            passport.map_err(|error| self.failures.push(format!("{purl}: {error:#}"))).ok()
        };
        self.fetched.as_mut()?.entry(purl.clone()).or_insert_with(download).as_ref()
    }

    /// A package's advisories; `None` if they were not checked. `listed` is its passport here.
    pub fn advisories(
        &self,
        purl: &Purl,
        listed: Option<&Passport>,
    ) -> Result<Option<Vec<Advisory>>> {
        match (listed, &self.catalog) {
            (Some(passport), _) => Ok(passport.advisories.clone()),
            (None, Some(catalog)) => {
                once(&self.advisories, || catalog.advisories())?.of_package(purl)
            }
            (None, None) => Ok(None),
        }
    }

    pub fn names(&self) -> Result<&Names> {
        once(&self.names, || self.catalog.as_ref().map_or(Ok(Names::default()), Catalog::names))
    }

    pub fn installed(&self) -> &[Installed] {
        self.installed.get_or_init(|| installed::find(&self.machine))
    }

    pub fn may_be_a_server(&self, copy: &Installed) -> bool {
        let has_tools = |passport: Passport| passport.latest_with_tools().is_some();
        copy.mentions_mcp
            || self
                .passport(&Purl::new(copy.ecosystem, &copy.name))
                .ok()
                .flatten()
                .is_some_and(has_tools)
    }

    /// A copy that cannot be read costs its server the tools, not the scan.
    pub fn analyse(&mut self, copy: &Installed) -> Option<&Passport> {
        self.analysed.entry(copy.folder.clone()).or_insert_with(|| analyse(copy).ok()).as_ref()
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

fn analyse(copy: &Installed) -> Result<Passport> {
    if copy.ecosystem == "npm" {
        return packages::only_server(&copy.folder, &[]);
    }
    let mut package = Unpacked {
        ecosystem: copy.ecosystem.into(),
        name: copy.name.clone(),
        version: copy.version.clone(),
        ..Unpacked::default()
    };
    let mut bytes = 0;
    for (name, path) in copy.python_files() {
        let size = path
            .metadata()
            .ok()
            .filter(|about| about.is_file() && mcp_passport_analyzer::needs_content(&name))
            .map(|about| about.len());
        bytes += size.unwrap_or(0);
        ensure!(bytes <= MOST_INSTALLED_BYTES, "too large");
        package
            .files
            .insert(name, if size.is_some() { std::fs::read(path)? } else { Vec::new() }.into());
    }
    Ok(packages::analyze(vec![package], &[])?.remove(0).passport)
}
