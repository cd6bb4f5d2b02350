use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use mcp_passport_catalog::config::{Client, Edited, Setup, edit_file};
use mcp_passport_model::Object;
use mcp_passport_model::text::{is_invisible, visible};
use serde_json::json;

use crate::catalog::CatalogArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// NAME, NAME@VERSION or a purl
    #[arg(required_unless_present = "server")]
    package: Option<String>,
    /// The client whose format to write
    #[arg(
        long,
        visible_alias = "target",
        default_value = "claude",
        ignore_case = true,
        overrides_with = "client"
    )]
    client: Client,
    /// Print the configuration of every client, by client
    #[arg(long, conflicts_with = "config")]
    all_clients: bool,
    /// Add or update the entry in this file, keeping its comments and all else in it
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
    setup.key = args.package.and(args.server).unwrap_or(setup.key);
    if let Some(transport) = setup.awkward_transport() {
        eprintln!(
            "note: by default this server speaks {}, not stdio; see its own manual for the switch",
            visible(transport)
        );
    }
    if found.release().info.withdrawn.is_some() {
        eprintln!("note: this release is yanked or deprecated");
    }
    if let Some(file) = &args.config {
        let is_changed = edit_file(file, args.client, &setup)? == Edited::Changed;
        let key = visible(&setup.key);
        let state = if is_changed { "is now" } else { "was already" };
        let summary =
            format!("{key} {state} in {}. Fill in anything in <angle brackets>.", file.display());
        if args.json {
            output::json(&json!({ "server": setup.key, "changed": is_changed }))
        } else {
            output::text(&summary)
        }?;
    } else if args.all_clients {
        output::json(
            &Client::all().map(|client| (client.id(), setup.document(client))).collect::<Object>(),
        )?;
    } else if args.client == Client::Codex && !args.json {
        output::text(&setup.text(args.client)?.replace(is_invisible, "\u{fffd}"))?;
    } else {
        output::json(&setup.document(args.client))?;
    }
    Ok(ExitCode::SUCCESS)
}
