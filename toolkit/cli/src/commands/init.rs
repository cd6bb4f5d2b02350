use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_model::text::visible;
use mcp_passport_registries::{Overrides, Service, Settings};
use mcp_passport_store::durable;
use serde::Serialize;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write mcp-passport.toml in
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    network: Overrides,
    /// Print what was found as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    name: String,
    purpose: &'static str,
    url: Option<String>,
    found_in: Option<String>,
    /// A credential was found with it. It is neither shown nor written.
    has_credential: bool,
    /// Writing it down would change nothing, or would hide a credential or a companion that its
    /// client supplies.
    #[serde(skip)]
    is_left_to_find: bool,
}

#[derive(Serialize)]
struct Found {
    endpoints: Vec<Row>,
    config: PathBuf,
    /// A config file that exists is never replaced.
    written: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let config = args.network.config.clone().unwrap_or_else(|| Settings::config_path(&args.root));
    let written = config.symlink_metadata().is_err();
    let overrides =
        Overrides { config: args.network.config.clone().filter(|_| !written), ..args.network };
    let settings = Settings::load(&args.root, &overrides)?;
    let row = |name: &str, purpose| {
        let endpoint = settings.endpoint(name).ok();
        Row {
            name: name.to_owned(),
            purpose,
            url: endpoint.as_ref().map(|endpoint| endpoint.base().to_owned()),
            found_in: endpoint.as_ref().map(|endpoint| endpoint.found_in.clone()),
            has_credential: endpoint.as_ref().is_some_and(|endpoint| endpoint.has_credential()),
            is_left_to_find: !settings.is_given(name),
        }
    };
    let further = settings
        .given_names()
        .filter(|name| name.contains(':'))
        .map(|name| row(name, "a further registry"));
    let endpoints =
        Service::all().map(|service| row(service.name, service.purpose)).chain(further).collect();
    let found = Found { endpoints, config, written };
    if written {
        durable::write(
            &found.config,
            config_text(&found.endpoints, settings.only_endpoints)?.as_bytes(),
        )?;
    }
    if args.json { output::json(&found) } else { output::text(&page(&found)?) }?;
    Ok(ExitCode::SUCCESS)
}

fn config_text(rows: &[Row], only_endpoints: bool) -> Result<String> {
    let mut text = String::from(
        "# Addresses for mcp-passport. A commented line shows what is found without it.\n\
         # Tokens go in MCP_PASSPORT_TOKEN_<NAME>, not here.\n\n",
    );
    writeln!(text, "only_endpoints = {only_endpoints}\n\n[endpoints]")?;
    for Row { name, purpose, url, is_left_to_find, .. } in rows {
        let (mark, absent) = if *is_left_to_find { ("# ", "") } else { ("", "off") };
        let key = if name.contains(':') { format!("{name:?}") } else { name.clone() };
        writeln!(text, "{mark}{key} = {:?}  # {purpose}", url.as_deref().unwrap_or(absent))?;
    }
    Ok(text)
}

fn page(found: &Found) -> Result<String> {
    let mut text = String::new();
    for row in &found.endpoints {
        let credential = if row.has_credential { ", with a credential" } else { "" };
        match row.url.as_ref().zip(row.found_in.as_ref()) {
            Some((url, found_in)) => {
                writeln!(text, "{:<14} {url} ({}{credential})", row.name, visible(found_in))?
            }
            None => writeln!(text, "{:<14} no address ({})", row.name, row.purpose)?,
        }
    }
    let verb = if found.written { "Wrote" } else { "Kept the existing" };
    writeln!(text, "\n{verb} {}", found.config.display())?;
    Ok(text)
}
