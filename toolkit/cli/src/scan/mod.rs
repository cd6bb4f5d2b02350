//! A scan of the workstation: what is configured, what the catalog knows of it and, with consent,
//! what it lists.

mod checks;
mod combination;
pub mod gate;
mod identify;
mod library;
pub mod passports;
mod places;
mod probe;
pub mod report;
mod review;
mod since;
mod skillroute;
mod upgrades;
pub mod verdicts;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use mcp_passport_model::Release;
use mcp_passport_report_card::Lists;
use mcp_passport_store::Timestamp;
use mcp_passport_workstation::compare::{Comparison, Difference, Drift, Record};
use mcp_passport_workstation::finding::Finding;
use mcp_passport_workstation::installed::Installed;
use mcp_passport_workstation::keys::DigestKey;
use mcp_passport_workstation::lock::{self, Found};
use mcp_passport_workstation::policy::{Outcome, Verdict};
use mcp_passport_workstation::skills::Skills;
use mcp_passport_workstation::{Coverage, Entry, Problem, Shown, TARGET_CLIENT, redact, show_all};
use serde::Serialize;

use identify::Known;
pub use library::Lookup;
use library::{About, Library};
pub use places::Places;
use probe::Probed;
use upgrades::Upgraded;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// What a scan does beyond reading configs.
#[derive(Default)]
pub struct Plan {
    /// Whether a bare scan reads the clients' user files, or the project alone.
    pub user_files: bool,
    pub probes: bool,
    pub lists_installed: bool,
    pub lookup: Lookup,
}

#[derive(Serialize)]
pub struct Server {
    #[serde(skip)]
    pub entry: Entry,
    #[serde(flatten)]
    pub shown: Shown,
    #[serde(flatten)]
    pub known: Known,
    /// When Claude Desktop last tried to start it.
    pub last_start_attempt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live_probe: Option<Probed>,
    /// The policy's, if there is one.
    #[serde(flatten)]
    pub verdict: Option<Verdict>,
}

#[derive(Serialize)]
pub struct Scan {
    pub servers: Vec<Server>,
    /// What could not be read.
    pub problems: Vec<Problem>,
    pub files: Vec<String>,
    /// Servers that have a log in Claude Desktop and no entry: removed ones, or extensions.
    pub logs_without_entry: Vec<String>,
    pub findings: Vec<Finding>,
    /// Against a baseline.
    pub drift: Option<Comparison>,
    /// What each change of version since a baseline or a lock changes.
    pub upgrades: Vec<Upgraded>,
    /// What was asked for and could not be done, apart from files and probes.
    pub not_checked: Vec<String>,
    /// Pins that this scan was not asked to look for.
    pub out_of_scope: Vec<String>,
    pub notes: Vec<String>,
    pub catalog: Option<About>,
    #[serde(skip)]
    pub skills: Option<Skills>,
    #[serde(skip)]
    pub coverage: Coverage,
    /// `drift` is against a Git revision.
    #[serde(skip)]
    is_since_a_revision: bool,
    #[serde(skip)]
    library: Library,
}

/// The entries, each with what is known of it.
fn servers(library: &mut Library, entries: Vec<Entry>) -> Result<Vec<Server>> {
    let shown = show_all(entries, &library.machine, &|url| library.published(url));
    let server = |(entry, shown)| {
        let known = identify::server(library, &entry, &shown)?;
        Ok(Server {
            entry,
            shown,
            known,
            last_start_attempt: None,
            live_probe: None,
            verdict: None,
        })
    };
    shown.into_iter().map(server).collect()
}

fn timestamp(time: SystemTime) -> String {
    Timestamp(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64)
        .to_seconds_text()
}

impl Scan {
    pub fn run(places: &Places, plan: &Plan) -> Result<Self> {
        let machine = places.machine()?;
        let mut search = places.search(plan.user_files)?;
        let mut notes = Vec::new();
        if places.use_skillroute {
            match skillroute::detect() {
                Ok(found) => found.into_iter().for_each(|(client, path)| {
                    search.custom_clients.entry(client).or_default().push(path)
                }),
                Err(why) => notes
                    .push(format!("skillroute {why}, so only the built-in clients were scanned")),
            }
        }
        let mut found = search.run(&machine)?;
        let skills = places.skills(&machine, plan.user_files)?;
        let coverage = Coverage::new(&search, &found, plan.lists_installed);
        let mut library = Library::open(&plan.lookup, &machine, &mut notes)?;
        found.entries.extend(places.target_entry()?);
        if plan.lists_installed {
            found.entries.extend(
                library
                    .installed()
                    .iter()
                    .filter(|copy| library.may_be_a_server(copy))
                    .map(Installed::entry),
            );
        }
        let mut servers = servers(&mut library, found.entries)?;
        for server in servers.iter_mut().filter(|server| server.entry.client == "claude-desktop") {
            server.last_start_attempt = found.launches.remove(&server.entry.name).map(timestamp);
        }
        let is_unchecked = |it: &&Server| it.known.advisories.is_none();
        let packages =
            servers.iter().filter(is_unchecked).filter_map(|it| it.shown.package.as_ref());
        let unchecked =
            BTreeSet::from_iter(packages.filter(|it| it.public).map(|it| &*it.ecosystem));
        if !unchecked.is_empty() && (library.catalog.is_some() || plan.lookup.fetch) {
            let ecosystems = Vec::from_iter(unchecked).join(", ");
            notes.push(format!(
                "advisories were not checked for {ecosystems}: the catalog has none"
            ));
        }
        if library.catalog.is_none()
            && !plan.lookup.fetch
            && servers.iter().any(|server| server.shown.package.is_some())
        {
            notes.push(
                "there is no catalog, so packages were not looked up; name one with --catalog, \
                 or run `update`"
                    .into(),
            );
        }
        let is_shared = |server: &&Server| {
            server.shown.scope == "project" && !search.wants(&server.shown.client)
        };
        if let Some(Server { shown, .. }) = servers.iter().find(is_shared) {
            notes.push(format!(
                "several clients read {}; its servers go by {}",
                shown.config_source, shown.client
            ));
        }
        let chosen =
            servers.iter_mut().filter(|server| plan.probes || server.entry.client == TARGET_CLIENT);
        probe::all(
            chosen.collect(),
            &machine,
            library.catalog.as_ref(),
            places.timeout.unwrap_or(DEFAULT_TIMEOUT),
        )?;

        found.problems.extend(skills.iter().flat_map(|skills| skills.problems.clone()));
        let in_skills = skills.iter().flat_map(|skills| skills.findings.clone());
        let findings =
            servers.iter().flat_map(checks::findings).chain(combination::findings(&servers));
        Ok(Self {
            findings: findings.chain(in_skills).collect(),
            servers,
            problems: found.problems,
            files: found.files,
            logs_without_entry: found
                .launches
                .keys()
                .map(|name| redact::name(name).to_owned())
                .collect(),
            drift: None,
            upgrades: Vec::new(),
            not_checked: std::mem::take(&mut library.failures),
            out_of_scope: Vec::new(),
            notes,
            catalog: library.about.take(),
            skills,
            coverage,
            is_since_a_revision: false,
            library,
        })
    }

    /// Takes a comparison with an earlier state, and adds the findings that follow from it.
    pub fn set_drift(&mut self, mut comparison: Comparison) -> Result<()> {
        let is_widening = |it: &&Drift| matches!(it.difference, Difference::FolderWidened { .. });
        for finding in comparison.changes.iter().filter(is_widening).map(lock::finding) {
            if !self.findings.contains(&finding) {
                self.findings.push(finding);
            }
        }
        self.review_upgrades(std::mem::take(&mut comparison.upgrades))?;
        self.drift = Some(comparison);
        Ok(())
    }

    /// The files that could not be read and the probes that failed, in words.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        let failed_probe = |server: &Server| {
            let probed = server.live_probe.as_ref().filter(|probed| probed.has_failed)?;
            Some(format!("{}: {}", server.shown.id, probed.report.error.as_ref()?))
        };
        self.problems
            .iter()
            .map(ToString::to_string)
            .chain(self.servers.iter().filter_map(failed_probe))
    }

    /// What was asked for and not done, apart from verdicts.
    pub fn unchecked(&self) -> Vec<String> {
        let not_compared = self.drift.iter().flat_map(|drift| &drift.not_compared);
        let mut unchecked = Vec::from_iter(self.failures());
        unchecked.extend(self.not_checked.iter().chain(not_compared).cloned());
        // Under a policy, the verdict says so, and an exception can lift it.
        let upgrades = self.upgrades.iter().filter(|_| self.worst_verdict().is_none());
        for hole in upgrades.flat_map(Upgraded::holes) {
            if !unchecked.contains(&hole) {
                unchecked.push(hole);
            }
        }
        unchecked
    }

    /// Everything that was asked for and not done. With any, the scan is incomplete.
    pub fn holes(&self) -> Vec<String> {
        let open = self.verdicts().filter(|(_, verdict)| verdict.verdict == Outcome::NotKnown);
        let open = open.map(|(server, _)| format!("{}: its verdict is not known", server.shown.id));
        self.unchecked().into_iter().chain(open).collect()
    }

    pub fn records(&self, key: Option<&DigestKey>) -> Vec<Record> {
        self.servers.iter().map(|server| server.record(key)).collect()
    }

    /// `lock` is the lock's file, or `None` if the user chose it for whatever is scanned.
    pub fn for_lock<'a>(&'a self, records: &'a [Record], lock: Option<&Path>) -> Found<'a> {
        let coverage = match lock.and_then(Path::parent) {
            Some(folder) => self.coverage.clone().for_lock_in(folder),
            None => self.coverage.clone(),
        };
        Found {
            records,
            entries: self.servers.iter().map(|server| &server.entry).collect(),
            coverage,
            skills: self.skills.as_ref(),
        }
    }
}

impl Server {
    fn record(&self, key: Option<&DigestKey>) -> Record {
        Record {
            shown: self.shown.clone(),
            digests: key.map(|key| key.digests(&self.entry)).unwrap_or_default(),
            live_version: self.live_version().map(str::to_owned),
            live: self.lists().cloned(),
            release: self.known.release.clone(),
            secrets: self.live_probe.as_ref().map(|it| it.secrets.clone()).unwrap_or_default(),
        }
    }

    /// Whether it is in use, and all that is known of its tools is a list with a gap.
    fn may_hide_tools(&self) -> bool {
        let has_gap = |it: &Release| it.status.has_lists() && it.may_hide_tools();
        self.shown.enabled
            && self.live_probe.is_none()
            && self.known.release.as_ref().is_some_and(has_gap)
    }
    fn lists(&self) -> Option<&Lists> {
        self.live_probe.as_ref()?.lists.as_ref()
    }

    fn live_version(&self) -> Option<&str> {
        self.live_probe.as_ref()?.report.server.as_ref()?.server_info["version"].as_str()
    }
}
