use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_catalog::{Catalog, DEFAULT_THRESHOLD, Match, MatchOptions};
use mcp_passport_model::hash::ToolsetHashes;
use mcp_passport_model::launch::{self, Connection};
use mcp_passport_model::text::{count, visible};
use mcp_passport_model::{Json, version};
use mcp_passport_probe::{Kind, Server, Target};
use mcp_passport_report_card::Lists;
use serde::Serialize;

use super::matching;
use crate::catalog::CatalogArgs;
use crate::live::show::{self, BAD, DIM, plain};
use crate::live::{self, Source, TargetArgs};
use crate::output;
use crate::table::Columns;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Short,
    Long,
    Table,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Part of a package's name, to choose among equal matches
    #[arg(long, value_name = "NAME")]
    server_hint: Option<String>,
    /// The least confidence that counts as a match
    #[arg(long, default_value_t = DEFAULT_THRESHOLD, value_parser = matching::threshold)]
    threshold: f64,
    #[arg(short, long, default_value = "long", group = "style")]
    format: Format,
    /// Short for --format short
    #[arg(short, long, group = "style")]
    short: bool,
    /// Short for --format long
    #[arg(short, long, group = "style")]
    long: bool,
    /// Short for --format json
    #[arg(long, group = "style")]
    json: bool,
}

/// mcp-fingerprints' report, with the handshake and the hashes added. A count is null if its list
/// was not read.
#[derive(Default, Serialize)]
pub struct Report {
    pub server_command: Vec<String>,
    pub connection_successful: bool,
    pub tools_count: Option<usize>,
    pub prompts_count: Option<usize>,
    pub resources_count: Option<usize>,
    #[serde(rename = "match")]
    pub matched: Option<Match>,
    pub error: Option<String>,
    pub repository_url: Option<String>,
    pub homepage_url: Option<String>,
    pub install_command: Option<String>,
    pub author: Option<String>,
    pub latest_version: Option<String>,
    /// Null unless an exact match tells the release.
    pub is_outdated: Option<bool>,
    #[serde(flatten)]
    pub server: Option<Server>,
    #[serde(flatten)]
    pub hashes: Option<ToolsetHashes>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let source = args.target.source()?;
    let catalog = args.catalog.open_if_any()?;
    let mut report = Report::default();
    if let Some((lists, catalog)) = read(&source, &mut report)?.zip(catalog.as_ref()) {
        report.identify(
            &lists,
            catalog,
            MatchOptions { server_hint: args.server_hint.as_deref(), threshold: args.threshold },
        )?;
    }
    let shown = source.masked(&report)?;
    match (args.format, args.short, args.json) {
        (Format::Json, ..) | (_, _, true) => output::json(&shown)?,
        (Format::Short, ..) | (_, true, _) => show::print(&verdict(&shown))?,
        (Format::Table, ..) => show::print(&table(&facts(&shown)))?,
        (Format::Long, ..) => show::print(&page(&shown))?,
    }
    Ok(ExitCode::from(u8::from(report.error.is_some())))
}

/// The lists, unless the tools could not be read. Another list's failure is an error, and leaves
/// that list empty.
fn read(source: &Source, report: &mut Report) -> Result<Option<Lists>> {
    let live = match source {
        Source::Live(live) => live,
        Source::Saved(_) => {
            let lists = source.lists()?;
            *report = Report { server_command: vec![source.name()], ..Report::of(&lists) };
            return Ok(Some(lists));
        }
    };
    let server_command = match &live.target {
        Target::Stdio(command) => command.shown_words(),
        remote => vec![remote.to_string()],
    };
    let inventory = match live.session(async |client| Ok(client.inventory().await)) {
        Ok(inventory) => inventory,
        Err(error) => {
            *report =
                Report { server_command, error: Some(error.to_string()), ..Report::default() };
            return Ok(None);
        }
    };
    live::note_noise(inventory.stray_lines);
    let [tools, prompts, resources, templates] =
        Kind::ALL.map(|kind| live.list(&inventory, kind).ok().map(<[Json]>::to_vec));
    *report = Report {
        server_command,
        connection_successful: tools.is_some(),
        tools_count: tools.as_ref().map(Vec::len),
        prompts_count: prompts.as_ref().map(Vec::len),
        resources_count: resources.as_ref().map(Vec::len),
        error: Kind::ALL
            .into_iter()
            .find_map(|kind| live.list(&inventory, kind).err())
            .map(|error| error.to_string()),
        hashes: tools.as_deref().map(ToolsetHashes::of),
        server: Some(inventory.server.clone()),
        ..Report::default()
    };
    let unknown = Vec::from_iter(report.error.clone());
    let [prompts, resources, resource_templates] =
        [prompts, resources, templates].map(Option::unwrap_or_default);
    Ok(tools.map(|tools| Lists {
        tools,
        prompts,
        resources,
        resource_templates,
        instructions: inventory.server.instructions,
        unknown,
    }))
}

impl Report {
    pub fn of(lists: &Lists) -> Self {
        Self {
            connection_successful: true,
            tools_count: Some(lists.tools.len()),
            prompts_count: Some(lists.prompts.len()),
            resources_count: Some(lists.resources.len()),
            hashes: Some(ToolsetHashes::of(&lists.tools)),
            ..Self::default()
        }
    }

    pub fn identify(
        &mut self,
        lists: &Lists,
        catalog: &Catalog,
        options: MatchOptions,
    ) -> Result<()> {
        let found = self.matched.insert(catalog.match_listing(&lists.to_release(), options)?);
        let ([candidate], true) = (&found.candidates[..], found.matched) else { return Ok(()) };
        let Some(passport) = catalog.named(&candidate.purl)?.pop() else { return Ok(()) };
        if let Some(latest) = passport.latest() {
            let order = |version: &str| version::sort_key(&passport.ecosystem, version);
            let are_older: Vec<_> = candidate
                .versions
                .iter()
                .map(|version| order(version) < order(&latest.version))
                .collect();
            // A tie between the latest release and an older one leaves the question open.
            let is_told = found.layer1_exact_match
                && are_older.iter().all(|&is_older| is_older == are_older[0]);
            self.is_outdated = are_older.first().copied().filter(|_| is_told);
            self.latest_version = Some(latest.version.clone());
            self.install_command =
                launch::connections(&passport.ecosystem, &passport.package_name, latest)
                    .into_iter()
                    .filter(|_| !passport.withdrawal(latest).is_some_and(|it| it.is_gone()))
                    .find_map(|way| {
                        let Connection::Command { command, args, .. } = way else { return None };
                        Some(shell_words::join([command].into_iter().chain(args)))
                    });
        }
        self.repository_url = passport.info.repository_url;
        self.homepage_url = passport.info.homepage_url;
        self.author = passport.info.author;
        Ok(())
    }
}

fn names(list: &Json) -> String {
    Vec::from_iter(list.as_array().into_iter().flatten().map(plain)).join(", ")
}

fn verdict(report: &Json) -> String {
    let found = &report["match"];
    let candidate = |candidate: &Json| {
        format!("{} {}", plain(&candidate["package_name"]), names(&candidate["versions"]))
    };
    let candidates =
        Vec::from_iter(found["candidates"].as_array().into_iter().flatten().map(candidate))
            .join(" or ");
    let tools = count(report["tools_count"].as_u64().unwrap_or_default(), "tool");
    match (&report["error"], &found["matched"]) {
        (Json::String(error), _) => format!("{BAD}Failed:{BAD:#} {}", visible(error)),
        (_, Json::Null) => format!("Not identified, as there is no catalog; {tools}"),
        (_, Json::Bool(false)) => format!("Not in the catalog; {tools}"),
        _ if found["layer1_exact_match"] == false => {
            format!(
                "Near {candidates} (confidence {:.2}); {tools}",
                found["confidence_score"].as_f64().unwrap_or_default()
            )
        }
        _ if report["is_outdated"] == true => {
            format!(
                "{candidates}, outdated (the latest is {}); {tools}",
                plain(&report["latest_version"])
            )
        }
        _ => format!("{candidates}; {tools}"),
    }
}

fn facts(report: &Json) -> Vec<(&'static str, String)> {
    let found = &report["match"];
    let info = &report["server_info"];
    let tools: Json =
        report["tools"].as_array().into_iter().flatten().map(|tool| tool["name"].clone()).collect();
    let differences = found["differences"]
        .as_array()
        .filter(|changes| !changes.is_empty() && found["matched"] == true);
    let mut facts = vec![
        ("Result", verdict(report)),
        ("Target", names(&report["server_command"]).replace(", ", " ")),
        ("Calls itself", format!("{} {}", plain(&info["name"]), plain(&info["version"]))),
        ("Transport", plain(&report["transport"])),
        ("Revision", plain(&report["protocol_version"])),
        ("Tools", names(&tools)),
        ("Prompts", plain(&report["prompts_count"])),
        ("Resources", plain(&report["resources_count"])),
        ("Contract hash", plain(&report["toolset_contract_hash"])),
        ("Canonical hash", plain(&report["toolset_canonical_hash"])),
        ("Package", plain(&found["purl"])),
        ("Latest", plain(&report["latest_version"])),
        ("Author", plain(&report["author"])),
        ("Repository", plain(&report["repository_url"])),
        ("Install", plain(&report["install_command"])),
        (
            "Differences",
            differences
                .map(|changes| format!("{}; `verify` shows them", count(changes.len(), "field")))
                .unwrap_or_default(),
        ),
    ];
    facts.retain(|(_, value)| !value.trim().is_empty());
    facts
}

fn page(report: &Json) -> String {
    let facts = facts(report);
    facts[1..].iter().fold(format!("{}\n\n", facts[0].1), |page, (label, value)| {
        page + &format!("  {DIM}{label:<15}{DIM:#}{value}\n")
    })
}

fn table(facts: &[(&str, String)]) -> String {
    let row = |(label, value): &(&str, String)| {
        let value = anstream::adapter::strip_str(value).to_string();
        let cells = [label.to_string(), mcp_passport_model::text::markdown_cell(&value)];
        Columns([14, 0]).markdown_line(&cells)
    };
    "| Field          | Value |\n|----------------|-------|\n".to_owned()
        + &facts.iter().map(row).collect::<String>()
}
