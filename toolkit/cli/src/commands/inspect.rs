//! `inspect`, and `tools`, `resources` and `prompts`, which each show a part of it.

use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_model::Json;
use mcp_passport_model::text::visible;
use mcp_passport_probe::Kind;
use mcp_passport_store::say;
use serde_json::json;

use crate::live::{Live, Source, TargetArgs, show};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Print JSON, with every definition as it was sent
    #[arg(long)]
    json: bool,
}

pub fn everything(args: Args) -> Result<ExitCode> {
    run(&args, &Kind::ALL)
}

pub fn tools(args: Args) -> Result<ExitCode> {
    run(&args, &[Kind::Tools])
}

pub fn resources(args: Args) -> Result<ExitCode> {
    run(&args, &[Kind::Resources, Kind::ResourceTemplates])
}

pub fn prompts(args: Args) -> Result<ExitCode> {
    run(&args, &[Kind::Prompts])
}

fn run(args: &Args, kinds: &[Kind]) -> Result<ExitCode> {
    let source = args.target.source()?;
    let (found, failures) = match &source {
        Source::Live(live) => read(live, kinds)?,
        Source::Saved(_) => {
            let saved = json!(source.lists()?);
            (kinds.iter().map(|kind| (kind.key(), saved[kind.key()].clone())).collect(), Vec::new())
        }
    };
    if args.json {
        output::json(&found)?;
    } else {
        show::print(&for_people(&found, kinds))?;
    }
    failures.iter().for_each(|failure| say!("error: {}", visible(failure)));
    Ok(ExitCode::from(u8::from(!failures.is_empty())))
}

/// A list that failed is null, and the others are still given.
fn read(live: &Live, kinds: &[Kind]) -> Result<(Json, Vec<String>)> {
    let mut failures = Vec::new();
    let found = live.session(async |client| {
        let mut found = if kinds == Kind::ALL { json!(client.server()) } else { json!({}) };
        for &kind in kinds {
            let list = client.list(kind).await;
            let items =
                list.complete().map_err(|error| failures.push(live.list_failure(kind, &error)));
            found[kind.key()] = json!(items.ok());
        }
        crate::live::note_noise(client.stray_lines());
        Ok(found)
    })?;
    Ok((live.masked(&found)?, failures))
}

fn for_people(found: &Json, kinds: &[Kind]) -> String {
    let mut sections = Vec::new();
    if found.get("transport").is_some() {
        let capabilities: Vec<_> = found["capabilities"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| visible(name))
            .collect();
        sections.push(format!(
            "{}Capabilities: {}\n",
            show::identity(found),
            capabilities.join(", ")
        ));
    }
    if found["instructions"].is_string() {
        sections.push(format!(
            "{0}Instructions{0:#}\n{1}",
            show::BOLD,
            show::paragraph(&found["instructions"], "  ")
        ));
    }
    sections.extend(
        kinds.iter().filter_map(|&kind| Some(show::list(kind, found[kind.key()].as_array()?))),
    );
    sections.join("\n")
}
