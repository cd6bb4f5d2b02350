use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mcp_passport_catalog::config::{Client, Setup};
use mcp_passport_model::Object;
use mcp_passport_model::launch;
use mcp_passport_model::precedence::Authority;
use mcp_passport_model::text::{is_invisible, visible};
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
    let mut setup = Setup::new(&found.passport, found.release())?;
    setup.key = args.chosen_name().cloned().unwrap_or(setup.key);
    if let Some(transport) = setup.awkward_transport() {
        say!(
            "note: by default this server speaks {}, not stdio; see its own manual for the switch",
            visible(transport)
        );
    }
    if let Some(withdrawal) = found.passport.withdrawal(found.release()) {
        say!("note: this release is {}", visible(&withdrawal.to_string()));
    }
    let release = found.release();
    for warning in mcp_passport_catalog::warnings(&found.passport, release) {
        say!("warning: {}", visible(&warning));
    }
    if release.info.authority() == Authority::LocalArchive && launch::may_be_published(release) {
        say!(
            "note: this release was read from a local archive; the entry fetches {} from the \
             registry, so check that the archive came from there",
            visible(&found.passport.package_name)
        );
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
        toml: (client == Client::Codex).then(|| setup.text(client)).transpose()?,
    })?;
    if !edited.missing_variables.is_empty() {
        let names = edited.missing_variables.join(", ");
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
