//! What `scan` and `pin` share at their end: excuses, the report and the exit status.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mcp_passport_model::Json;
use mcp_passport_store::Timestamp;
use mcp_passport_workstation::compare::MAY_HIDE_TOOLS;
use mcp_passport_workstation::finding::{self, Severity};
use mcp_passport_workstation::policy::{Outcome, Policy};
use serde_json::json;

use super::{Lookup, Places, Scan, report, review, verdicts};
use crate::catalog::CatalogArgs;
use crate::{output, overwrite};

pub const IGNORE_FILES: [&str; 2] = ["mcp-passport.ignore.json", "toolprint.ignore.json"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Detailed,
    Summary,
    Markdown,
    /// Markdown for a pull request: what was added or upgraded
    Review,
    Json,
    Sarif,
}

#[derive(clap::Args)]
pub struct Common {
    #[command(flatten)]
    pub places: Places,
    #[command(flatten)]
    pub lookup: Lookup,
    /// The lock [default: scan reads the nearest mcp-passport.lock or toolprint.lock; pin writes
    /// the project's]
    #[arg(long, value_name = "FILE")]
    pub lockfile: Option<PathBuf>,
    /// Exit 2 on a finding at least this severe, and 1 if a passport may hide tools [default: high,
    /// and such a passport is only marked]
    #[arg(long, value_name = "SEVERITY", value_parser = severity())]
    fail_on: Option<Severity>,
    /// Excused findings [default: mcp-passport.ignore.json or toolprint.ignore.json]
    #[arg(long, value_name = "FILE")]
    ignore_file: Option<PathBuf>,
    /// [default: table; with --output, json]
    #[arg(short, long, group = "style")]
    format: Option<Format>,
    /// Short for --format json
    #[arg(long, group = "style")]
    json: bool,
    /// Short for --format sarif
    #[arg(long, group = "style")]
    sarif: bool,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write the report as SARIF to this file
    #[arg(long, value_name = "FILE")]
    sarif_out: Option<PathBuf>,
    /// With --fail-on-new: an earlier report of --json
    #[arg(long = "baseline", value_name = "REPORT", requires = "fail_on_new")]
    earlier_report: Option<PathBuf>,
    /// Let only the findings count that are not in that report
    #[arg(long, requires = "earlier_report")]
    fail_on_new: bool,
    #[arg(long, hide = true)]
    no_color: bool,
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    let named = |name: String| {
        Severity::ALL.into_iter().find(|severity| severity.name() == name).unwrap_or(Severity::High)
    };
    PossibleValuesParser::new(Severity::ALL.map(Severity::name)).map(named)
}

pub fn usual_ignore_file(project: &Path) -> Option<PathBuf> {
    IGNORE_FILES.map(|name| project.join(name)).into_iter().find(|file| file.exists())
}

pub fn excuse(scan: &mut Scan, ignore_file: Option<PathBuf>) -> Result<()> {
    if let Some(file) = ignore_file {
        scan.notes.extend(finding::suppress(&mut scan.findings, &file, &Timestamp::now().date())?);
    }
    Ok(())
}

impl Common {
    /// Refuses outputs that would replace what the scan reads. `outputs` and `inputs` are the
    /// command's own.
    pub fn guard(&self, outputs: &[&PathBuf], inputs: &[&PathBuf]) -> Result<()> {
        overwrite::guard(outputs.iter().copied().chain(&self.output).chain(&self.sarif_out), || {
            let catalog = CatalogArgs { catalog: self.lookup.catalog.clone(), dir: None };
            let own = inputs.iter().copied().chain(&self.earlier_report).cloned();
            own.chain(self.ignore_file())
                .chain(catalog.files())
                .chain(self.places.paths())
                .collect()
        })
    }

    fn ignore_file(&self) -> Option<PathBuf> {
        self.ignore_file.clone().or_else(|| usual_ignore_file(&self.places.project()))
    }

    /// Writes the report, and gives the exit status: 2 for a finding or a denial, else 1 for
    /// anything that was not checked.
    pub fn finish(&self, mut scan: Scan, policy: Option<&Policy>) -> Result<u8> {
        if self.fail_on.is_some() {
            let open = scan.servers.iter().filter(|server| server.may_hide_tools());
            let mut holes =
                Vec::from_iter(open.map(|it| format!("{}: {MAY_HIDE_TOOLS}", it.shown.id)));
            holes.retain(|hole| !scan.holes().contains(hole));
            scan.not_checked.extend(holes);
        }
        excuse(&mut scan, self.ignore_file())?;
        if let Some(report) = &self.earlier_report {
            finding::suppress_earlier(&mut scan.findings, report)?;
        }
        scan.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        policy.into_iter().for_each(|policy| scan.judge(policy));
        let status = self.status(&scan, policy);
        let render = |format| render(&scan, format, status);
        let chosen = self
            .json
            .then_some(Format::Json)
            .or(self.sarif.then_some(Format::Sarif))
            .or(self.format);
        if let Some(file) = &self.output {
            output::write(Some(file), &render(chosen.unwrap_or(Format::Json))?)?;
        }
        if self.output.is_none() || chosen.is_none() {
            output::text(&render(chosen.unwrap_or(Format::Table))?)?;
        }
        if let Some(file) = &self.sarif_out {
            output::write(Some(file), &render(Format::Sarif)?)?;
        }
        Ok(status)
    }

    fn status(&self, scan: &Scan, policy: Option<&Policy>) -> u8 {
        let is_judged = |id: &str| scan.verdicts().any(|(server, _)| server.shown.id == id);
        let fails = scan.findings.iter().any(|finding| {
            // Where the policy has a severity, its verdicts take the place of the default one.
            let has_other_bar =
                policy.and_then(Policy::severity).is_some() && is_judged(&finding.server);
            let bar = self.fail_on.or((!has_other_bar).then_some(Severity::High));
            finding.suppressed.is_none() && bar.is_some_and(|bar| finding.severity >= bar)
        });
        let is_denied = scan.worst_verdict() == Some(Outcome::Deny);
        if fails || is_denied { 2 } else { u8::from(!scan.holes().is_empty()) }
    }
}

fn render(scan: &Scan, format: Format, status: u8) -> Result<String> {
    Ok(match format {
        Format::Table => report::table(scan) + &report::outcome(scan),
        Format::Detailed => {
            String::from_iter(scan.servers.iter().map(|server| report::detailed(server) + "\n"))
                + &report::outcome(scan)
        }
        Format::Summary => report::outcome(scan),
        Format::Markdown => report::markdown(scan),
        Format::Review => review::markdown(scan, status),
        Format::Json => output::json_text(&to_json(scan))?,
        Format::Sarif => output::json_text(&to_sarif(scan))?,
    })
}

fn to_json(scan: &Scan) -> Json {
    let mut report = json!(scan);
    report["errors"] = scan.failures().collect();
    report["skills"] =
        json!(scan.skills.as_ref().map(|skills| Vec::from_iter(skills.bundles.keys())));
    report["complete"] = scan.holes().is_empty().into();
    report
}

fn to_sarif(scan: &Scan) -> Json {
    let file_of = |id: &str| {
        let server = scan.servers.iter().find(|server| server.shown.id == id);
        let config = server
            .filter(|server| server.entry.source.is_file())
            .map(|server| server.shown.config_source.as_str());
        config.or(id.strip_prefix("skills:")).map(str::to_owned)
    };
    // To differ from a revision is what a change is for.
    let drift = scan.drift.iter().filter(|_| !scan.is_since_a_revision);
    let drift = drift.flat_map(|drift| &drift.changes).map(finding::Finding::of_drift);
    let verdicts =
        scan.verdicts().flat_map(|(it, verdict)| verdicts::as_findings(&it.shown.id, verdict));
    finding::sarif(
        &Vec::from_iter(scan.findings.iter().cloned().chain(verdicts).chain(drift)),
        &scan.holes(),
        file_of,
    )
}
