use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use mcp_passport_catalog::drift::{self, Extent, Report};
use mcp_passport_catalog::pinned::{self, PinnedServer, State};
use mcp_passport_catalog::{Catalog, files, source};
use mcp_passport_model::diff::{Change, Severity};
use mcp_passport_model::text::{count, visible};
use mcp_passport_model::{Json, Purl};
use mcp_passport_workstation::redact::Published;
use mcp_passport_workstation::runner::Package;
use mcp_passport_workstation::{Entry, Machine, Search, Shown, show_all};
use serde_json::json;

use crate::catalog::{self, CatalogArgs};
use crate::remote::{self, Offline};
use crate::{changes, output, overwrite};

const SHOWN_CHANGES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A client's configuration, whose pinned packages are compared with their latest releases
    #[arg(required_unless_present = "old", conflicts_with = "old")]
    config: Option<PathBuf>,
    /// The earlier snapshot, folder of passports, JSON file or URL
    #[arg(long, value_name = "PATH|URL", requires = "new")]
    old: Option<PathBuf>,
    /// The later one
    #[arg(long, value_name = "PATH|URL", requires = "old")]
    new: Option<PathBuf>,
    /// Exit 1 if a published version has changed or is gone, or could not be compared
    #[arg(long)]
    fail_on_tamper: bool,
    /// Post the report here if there are incidents [env: DRIFT_WEBHOOK_URL, WEBHOOK_URL]
    #[arg(long, value_name = "URL")]
    webhook_url: Option<String>,
    /// Also write the report, as JSON, to this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

struct Detected {
    report: Json,
    page: String,
    /// The webhook's message, if there is cause to call it.
    alert: Option<String>,
    may_be_tampered: bool,
    was_all_read: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    overwrite::guard(&args.output, || {
        let compared = args.old.iter().chain(&args.new).flat_map(|side| files(side));
        compared.chain(args.config.clone()).chain(args.catalog.files()).collect()
    })?;
    let detected = match (&args.config, args.old.clone().zip(args.new.clone())) {
        (_, Some((old, new))) => between_catalogs(old, new)?,
        (config, None) => of_config(
            config.as_deref().context("name a configuration, or --old and --new")?,
            &args.catalog,
        )?,
    };
    // A reader that stops early must not cost the file or the alert.
    let printed =
        if args.json { output::json(&detected.report) } else { output::text(&detected.page) };
    if let Some(file) = &args.output {
        output::write(Some(file), &output::json_text(&detected.report)?)?;
    }
    let from_environment = || {
        ["DRIFT_WEBHOOK_URL", "WEBHOOK_URL"]
            .into_iter()
            .find_map(|name| std::env::var(name).ok().filter(|url| !url.is_empty()))
    };
    if let Some((url, text)) = args.webhook_url.or_else(from_environment).zip(detected.alert) {
        remote::post_json(&url, &json!({ "text": text, "report": detected.report }))
            .context("the webhook was not delivered")?;
    }
    printed?;
    let passes = detected.was_all_read && !(args.fail_on_tamper && detected.may_be_tampered);
    Ok(if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn between_catalogs(old: PathBuf, new: PathBuf) -> Result<Detected> {
    let is_one_passport = new.is_file() && source::read_passport(&new).is_ok();
    let extent = if is_one_passport { Extent::OnePackage } else { Extent::Everything };
    let old = catalog::open(old, Offline::UseEarlierCopy)?;
    let new = catalog::open(new, Offline::Fail)?;
    let report = drift::compare(&old, &new, extent)?;
    let incidents = count(report.incident_count, "incident");
    let packages = count(report.packages_compared, "package");
    Ok(Detected {
        page: catalogs_page(&report),
        alert: (!report.is_clean).then(|| format!("MCP drift: {incidents} among {packages}.")),
        may_be_tampered: !report.rules_out_tampering(),
        was_all_read: old.skipped().is_empty() && new.skipped().is_empty(),
        report: serde_json::to_value(report)?,
    })
}

fn section(heading: String, changes: &[Change], notes: &[String]) -> String {
    let mut page = format!("\n{}\n", visible(&heading));
    page.extend(changes.iter().take(SHOWN_CHANGES).map(changes::change));
    page.extend(
        (changes.len() > SHOWN_CHANGES)
            .then(|| format!("and {} more; --json lists them\n", changes.len() - SHOWN_CHANGES)),
    );
    page.extend(
        notes.iter().take(SHOWN_CHANGES).map(|note| format!("Not compared: {}\n", visible(note))),
    );
    page
}

fn catalogs_page(report: &Report) -> String {
    let mut page = format!(
        "Packages compared:   {}\nUnaltered packages:  {}\nVersion bumps:       \
         {}\nIncidents:           {}\n",
        report.packages_compared,
        report.unaltered_packages,
        report.version_bumps,
        report.incident_count
    );
    for incident in &report.incidents {
        let heading = format!(
            "[{}] {} {}: {}",
            incident.severity, incident.package_name, incident.version, incident.details
        );
        page += &section(heading, &incident.changes, &[]);
    }
    for change in &report.content_changes {
        let heading = format!(
            "{} {} has other bytes, and no known change in what it serves.",
            change.package_name, change.version
        );
        page += &section(heading, &change.changes, &change.not_compared);
    }
    for release in
        report.new_releases.iter().filter(|release| release.severity >= Some(Severity::High))
    {
        page += &section(
            format!("The new release {} {} needs a look.", release.package_name, release.version),
            &release.changes,
            &[],
        );
    }
    let releases = report.removed_releases.iter();
    let releases = releases.map(|release| format!("{} {}", release.package_name, release.version));
    let gone = report.removed_packages.iter().cloned().chain(releases);
    page.extend(gone.map(|what| format!("Gone: {}\n", visible(&what))));
    page.extend(
        report.not_compared.iter().map(|note| format!("Not compared: {}\n", visible(note))),
    );
    if report.reanalyzed_releases > 0 {
        let releases = count(report.reanalyzed_releases, "release");
        page += &format!("Analysed anew, from the same bytes: {releases}\n");
    }
    page
}

fn pinned_servers(config: &Path, catalog: &Catalog) -> Result<Vec<PinnedServer>> {
    let machine = Machine::current_or_bare();
    let found = Search { files: vec![config.into()], ..Search::default() }.run(&machine)?;
    if let Some(problem) = found.problems.first() {
        bail!("cannot read {problem}");
    }
    let purl = |package: Package| Purl {
        version: package.version.filter(|_| package.pinned),
        ..Purl::new(&package.ecosystem, &package.name)
    };
    let check = |(entry, shown): (Entry, Shown)| {
        let package = shown.package.filter(|package| package.public).map(purl);
        let checked = pinned::check(catalog, shown.name, package)?;
        let state = if entry.fetches_unpinned_code() { State::Unpinned } else { checked.state };
        Ok(PinnedServer { state, ..checked })
    };
    show_all(found.entries, &machine, &|_| Published::Nothing).into_iter().map(check).collect()
}

fn of_config(config: &Path, catalog: &CatalogArgs) -> Result<Detected> {
    let servers = pinned_servers(config, &catalog.open()?)?;
    let mut page = format!("{} in {}\n", count(servers.len(), "server"), config.display());
    for server in &servers {
        let [package, pinned, latest] =
            [&server.package_name, &server.pinned_version, &server.latest_version]
                .map(|text| text.as_deref().unwrap_or_default());
        let state = match server.state {
            State::Current => format!("{package} {pinned} is the latest release"),
            State::Outdated => {
                format!("{package} {pinned} -> {latest}, {}", changes::tally(&server.diff))
            }
            State::Unpinned if server.pinned_version.is_some() || package.is_empty() => {
                "not checked: it fetches code from an address that is not pinned".into()
            }
            State::Unpinned => {
                format!("not checked: {package} is not pinned; its latest release is {latest}")
            }
            State::UnknownRelease => {
                format!("not checked: the catalog lacks the pinned release of {package}")
            }
            State::UnknownPackage => "not checked: its package is not in the catalog".into(),
            State::NotAPackage => "passed over: it names no package of a public registry".into(),
        };
        let withdrawn = server.withdrawal.as_ref().map(|it| format!("; the pinned one is {it}"));
        page += &section(
            format!("{}: {state}{}", server.server, withdrawn.unwrap_or_default()),
            &server.diff.changes,
            &server.diff.not_compared,
        );
    }
    let is_gone = |server: &PinnedServer| server.withdrawal.as_ref().is_some_and(|it| it.is_gone());
    let has = |states: &[State]| servers.iter().any(|server| states.contains(&server.state));
    let tampered =
        servers.iter().filter(|server| server.diff.severity() == Some(Severity::Critical)).count();
    let drifted = servers.iter().filter(|server| !server.diff.changes.is_empty()).count();
    Ok(Detected {
        page,
        alert: (drifted > 0).then(|| {
            format!("MCP drift: {} changed since being pinned.", count(drifted, "server"))
        }),
        may_be_tampered: tampered > 0 || servers.iter().any(|server| server.may_hide_tools),
        was_all_read: !servers.iter().any(is_gone)
            && has(&[State::Current, State::Outdated])
            && !has(&[State::Unpinned, State::UnknownRelease, State::UnknownPackage]),
        report: json!({ "is_clean": drifted == 0, "has_tamper_incidents": tampered > 0, "servers": servers }),
    })
}
