//! The findings of one server.

use mcp_passport_catalog::look_alike::LookAlike;
use mcp_passport_model::Json;
use mcp_passport_workstation::Scope;
use mcp_passport_workstation::finding::{self, Finding, Severity};
use mcp_passport_workstation::runner::Package;

use super::Server;

struct Notes<'a> {
    server: &'a Server,
    findings: Vec<Finding>,
}

/// What a server said live counts before what its source says.
pub fn findings(server: &Server) -> Vec<Finding> {
    let id = &server.shown.id;
    let findings = match (server.lists(), &server.known.card) {
        (Some(lists), _) => finding::poisoning(id, &lists.subject(id)),
        (None, Some(card)) => finding::from_poisoning(id, &card.poisoning),
        (None, None) => Vec::new(),
    };
    let mut notes = Notes { server, findings };
    notes.findings.extend(server.entry.hazards(&server.shown));
    notes.pinning();
    notes.leads();
    if let Some(package) = &server.shown.package {
        notes.identity(package);
        notes.advisories(package);
    }
    notes.findings
}

impl Notes<'_> {
    fn note(&mut self, check: &'static str, severity: Severity, message: String) {
        let id = &self.server.shown.id;
        self.findings.push(Finding::new(check, severity, id, message, &Json::Null));
    }

    fn pinning(&mut self) {
        let Server { shown, entry, known, .. } = self.server;
        let configured = shown.package.as_ref().filter(|_| entry.scope != Scope::Installed);
        if let Some(package) = configured.filter(|package| !package.pinned) {
            let message = format!("{package} is not pinned to one release");
            self.note("unpinned-version", Severity::Low, message);
        } else if entry.fetches_unpinned_code() {
            let message =
                "it fetches code from an address that is not pinned to a commit or digest";
            self.note("unpinned-version", Severity::Low, message.into());
        }
        if let Some((package, withdrawal)) = configured.zip(known.withdrawal.as_ref()) {
            let severity = if withdrawal.is_gone() { Severity::Medium } else { Severity::Low };
            self.note("withdrawn-package", severity, format!("{package} is {withdrawal}"));
        }
    }

    /// One finding for each rule, so that a server of a hundred like tools stays readable.
    fn leads(&mut self) {
        let Some(release) = &self.server.known.release else { return };
        let mut leads = release.leads();
        leads.retain(|(_, lead)| Severity::from(lead.gravity()) == Severity::High);
        leads.sort_by_key(|(_, lead)| &lead.rule);
        for same in leads.chunk_by(|a, b| a.1.rule == b.1.rule) {
            let (actor, lead) = same[0];
            let others = match same.len() - 1 {
                0 => String::new(),
                more => format!(" (and {more} more)"),
            };
            let message = format!("{}: {}: {}{others}", actor.label(), lead.rule, lead.message);
            self.note("code-finding", Severity::High, message);
        }
    }

    fn identity(&mut self, package: &Package) {
        let known = &self.server.known;
        if known.is_unknown && self.server.entry.scope != Scope::Installed {
            let namesake = known.namesake.as_ref().map(|it| format!(", though {it} is"));
            let name = format!("{}:{}", package.ecosystem, package.name);
            let message = format!("{name} is not in the catalog{}", namesake.unwrap_or_default());
            self.note("unknown-package", Severity::Low, message);
        }
        let name = &package.name;
        match &known.look_alike {
            Some(LookAlike::Name { original }) => {
                let message = format!("{name} is a near miss of the better-known {original}");
                self.note("look-alike", Severity::High, message);
            }
            Some(LookAlike::Tools { original, shared, of }) => {
                let message = format!(
                    "{name} has {shared} of the {of} tools of the better-known {original}, under \
                     another owner"
                );
                self.note("look-alike", Severity::Medium, message);
            }
            None => {}
        }
    }

    fn advisories(&mut self, package: &Package) {
        let known = &self.server.known;
        let version = known.version(package);
        for advisory in known.advisories.iter().flatten() {
            let holder = match version {
                Some(version) if package.pinned => format!("{} {version}", package.name),
                Some(version) => format!("{}, probably {version},", package.name),
                None => format!("a release of {}", package.name),
            };
            let headline = advisory.headline(&package.ecosystem, version.unwrap_or_default());
            self.note("advisory", advisory.gravity().into(), format!("{holder} has {headline}"));
        }
    }
}
