use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mcp_passport_catalog::config::{Client, Setup};
use mcp_passport_model::precedence::Authority;
use mcp_passport_model::text::{is_invisible, visible};
use mcp_passport_model::{FreshInstall, Object, Passport, Release, launch};
use mcp_passport_store::say;
use mcp_passport_workstation::Machine;
use mcp_passport_workstation::edit::{ConfigFile, Wanted};
use serde_json::json;

use crate::catalog::CatalogArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// NAME, NAME@VERSION or a purl
    #[arg(required_unless_present = "server")]
    package: Option<String>,
    /// The client whose format to write [default: claude; with --config, the file's own]
    #[arg(long, visible_alias = "target", ignore_case = true, overrides_with = "client")]
    client: Option<Client>,
    /// Print the configuration of every client, by client
    #[arg(long, conflicts_with = "config")]
    all_clients: bool,
    /// Add the entry to this file, or move its pin there; nothing else in the file changes
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The entry's name; without PACKAGE, the package
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// Of a package with several servers, the command or file of the one to start
    #[arg(long, value_name = "NAME")]
    entry_point: Option<String>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print JSON, also for Codex
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let found = args
        .catalog
        .open()?
        .find(args.package.as_ref().or(args.server.as_ref()).context("name a package")?)?;
    let release = found.release();
    let labels = Vec::from_iter(release.servers().map(Release::server_label)).join(", ");
    let server = match &args.entry_point {
        Some(label) => &release.with_server(label).with_context(|| {
            format!("it has no server {}; it has {}", visible(label), visible(&labels))
        })?,
        None => release,
    };
    let mut setup = Setup::new(&found.passport, server)?;
    setup.key = args.chosen_name().cloned().unwrap_or(setup.key);
    let others = (args.entry_point.is_none() && !release.other_servers.is_empty()).then(|| {
        format!("the package has several servers ({labels}); --entry-point picks another")
    });
    for note in notes(&found.passport, server, &setup).into_iter().chain(others) {
        say!("note: {}", visible(&note));
    }
    for warning in mcp_passport_catalog::warnings(&found.passport, release) {
        say!("warning: {}", visible(&warning));
    }
    let client = args.client.unwrap_or(Client::Claude);
    if let Some(file) = &args.config {
        edit(file, &setup, &args)?;
    } else if args.all_clients {
        output::json(
            &Client::all().map(|client| (client.id(), setup.document(client))).collect::<Object>(),
        )?;
    } else if client == Client::Codex && !args.json {
        output::text(&setup.text(client)?.replace(is_invisible, "\u{fffd}"))?;
    } else {
        output::json(&setup.document(client))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// What the user should know before starting the entry.
fn notes(passport: &Passport, release: &Release, setup: &Setup) -> Vec<String> {
    let mut notes = Vec::new();
    notes.extend(setup.awkward_transport().map(|transport| {
        format!("by default this server speaks {transport}, not stdio; see its own manual for the switch")
    }));
    notes.extend(passport.withdrawal(release).map(|it| format!("this release is {it}")));
    if release.info.authority() == Authority::LocalArchive && launch::may_be_published(release) {
        notes.push(format!(
            "this release was read from a local archive; the entry fetches {} from the registry, \
             so check that the archive came from there",
            passport.package_name
        ));
    }
    notes.extend(release.server.fresh_install.as_ref().and_then(FreshInstall::warning));
    let files = release.server.launch.iter().flat_map(|launch| &launch.files);
    notes.extend(
        files.map(|file| format!("the server needs the file {file}, which you must write")),
    );
    let optional = setup.variables().filter(|(_, variable)| !variable.is_required);
    let optional = Vec::from_iter(optional.map(|(name, variable)| match &variable.stated_in {
        Some(file) => format!("{name} (named only in {file})"),
        None => name.to_owned(),
    }));
    if !optional.is_empty() {
        let names = optional.join(", ");
        notes
            .push(format!("start-up was not seen to need {names}; delete any that you do not use"));
    }
    notes
}

impl Args {
    fn chosen_name(&self) -> Option<&String> {
        self.package.as_ref().and(self.server.as_ref())
    }
}

fn edit(path: &Path, setup: &Setup, args: &Args) -> Result<()> {
    ensure!(
        args.client != Some(Client::Docker),
        "docker has no configuration file; leave out --config"
    );
    let file = ConfigFile::open(path, &Machine::current_or_bare())?;
    let asked = args.client.map(Client::id);
    let client = file.client(asked.as_deref()).and_then(Client::named).unwrap_or(Client::Claude);
    let edited = file.put(&Wanted {
        name: &setup.key,
        is_name_chosen: args.chosen_name().is_some(),
        section: client.section(),
        entry: setup.entry(client),
        inputs: setup.inputs(client),
        toml: (client == Client::Codex).then(|| setup.text(client)).transpose()?,
    })?;
    let mut missing = edited.missing_variables;
    missing.retain(|name| !setup.variables().any(|(own, it)| own == name && !it.is_required));
    if !missing.is_empty() {
        let names = missing.join(", ");
        say!("note: the release needs {}, which the entry does not set", visible(&names));
    }
    if args.json {
        return output::json(&json!({ "server": edited.name, "changed": edited.is_changed }));
    }
    let state = if edited.is_changed { "is now" } else { "was already" };
    output::text(&format!(
        "{} {state} in {}. Fill in anything in <angle brackets>.",
        visible(&edited.name),
        path.display()
    ))
}
