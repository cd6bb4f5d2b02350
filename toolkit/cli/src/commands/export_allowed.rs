use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use mcp_passport_model::text::{count, visible};
use mcp_passport_store::say;
use mcp_passport_workstation::policy::{self, Outcome};

use crate::allowed::{self, Export};
use crate::scan::verdicts::PolicyArgs;
use crate::scan::{Lookup, Places, Plan, Scan, gate};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The official registry's read API as static files, which VS Code can be pointed at
    Registry,
    /// Claude Code's managed-settings.json
    ClaudeCode,
    /// A ToolHive permission profile for each server
    Toolhive,
    /// A catalog for Docker's MCP gateway
    Docker,
}

#[derive(clap::Args)]
pub struct Args {
    /// What to write
    #[arg(short, long)]
    format: Format,
    /// The folder to write to. An earlier export there is replaced, and nothing else
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    #[command(flatten)]
    places: Places,
    #[command(flatten)]
    lookup: Lookup,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let project = args.places.project();
    let policy = args.policy.read(&project)?;
    let policy = policy
        .with_context(|| format!("there is no {}; `init-policy` writes one", policy::FILE_NAME))?;
    let mut scan = Scan::run(&args.places, &Plan { lookup: args.lookup, ..Plan::default() })?;
    gate::excuse(&mut scan, gate::usual_ignore_file(&project))?;
    scan.judge(&policy);
    let mut servers = Vec::new();
    for (server, verdict) in scan.verdicts() {
        match verdict.verdict {
            Outcome::Allow => servers.push(server),
            other => say!("{}: its verdict is {other}", visible(&server.shown.id)),
        }
    }
    let (name, export): (_, Export) = match args.format {
        Format::Registry => ("registry", allowed::registry::export(&servers, &policy)),
        Format::ClaudeCode => ("claude-code", allowed::claude_code::export(&servers, &policy)),
        Format::Toolhive => ("toolhive", allowed::profiles::toolhive(&servers)),
        Format::Docker => ("docker", allowed::profiles::docker(&servers)),
    };
    export.write(&args.output, name)?;
    let holes = scan.unchecked();
    let left_out = export.left_out.iter().map(|(id, why)| format!("{id} is left out: {why}"));
    let unchecked = holes.iter().map(|hole| format!("Not checked: {hole}"));
    left_out.chain(export.notes.clone()).chain(unchecked).for_each(|it| say!("{}", visible(&it)));
    let written = count(servers.len() - export.left_out.len(), "server");
    crate::output::text(&format!("Wrote {written} to {}.", args.output.display()))?;
    Ok(u8::from(!(export.left_out.is_empty() && holes.is_empty())).into())
}
