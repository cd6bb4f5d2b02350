use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use mcp_passport_catalog::{DEFAULT_THRESHOLD, Match, MatchOptions};
use mcp_passport_model::text::visible;

use crate::catalog::CatalogArgs;
use crate::{changes, input, output};

#[derive(clap::Args)]
pub struct Args {
    /// The hash of a toolset, a tool, a description or an archive; or a file, as with -i
    #[arg(value_name = "HASH|FILE", conflicts_with = "input_file")]
    subject: Option<String>,
    /// A list of tools, or an object with "tools" and perhaps "prompts" and "resources" [default:
    /// standard input]
    #[arg(short, long, value_name = "FILE")]
    input_file: Option<PathBuf>,
    /// Part of a package's name, to choose among equal matches
    #[arg(long, value_name = "NAME")]
    server_hint: Option<String>,
    /// The least confidence that counts as a match
    #[arg(long, default_value_t = DEFAULT_THRESHOLD, value_parser = threshold)]
    threshold: f64,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn threshold(text: &str) -> Result<f64> {
    let number = text.parse()?;
    ensure!((0.0..=1.0).contains(&number), "expected a number from 0 to 1");
    Ok(number)
}

pub fn run(args: Args) -> Result<ExitCode> {
    let catalog = args.catalog.open()?;
    let options =
        MatchOptions { server_hint: args.server_hint.as_deref(), threshold: args.threshold };
    let is_hash =
        |text: &str| !Path::new(text).exists() && !text.contains(['/', '.']) && text != "-";
    let result = match args.subject {
        Some(hash) if is_hash(&hash) => catalog.match_hash(&hash, options)?,
        file => {
            let file = file.map(PathBuf::from).or(args.input_file).unwrap_or_else(|| "-".into());
            catalog.match_listing(&input::listing(&file)?, options)?
        }
    };
    if args.json { output::json(&result) } else { output::text(&page(&result)) }?;
    Ok(ExitCode::SUCCESS)
}

pub fn page(result: &Match) -> String {
    let mut page = match (result.matched, result.matched_by) {
        (false, _) if result.candidates.is_empty() => "No match.\n".into(),
        (false, _) => {
            format!("No match. The nearest, with confidence {:.2}:\n", result.confidence_score)
        }
        (true, Some(key)) => format!("Exact match, by {key}:\n"),
        (true, None) => format!("Near match, with confidence {:.2}:\n", result.confidence_score),
    };
    for candidate in &result.candidates {
        let tool = candidate.tool.as_ref().map(|tool| format!(", tool {tool}")).unwrap_or_default();
        let line = format!(
            "  {} {} ({}){tool}",
            candidate.package_name,
            candidate.versions.join(", "),
            candidate.purl
        );
        page += &format!("{}\n", visible(&line));
    }
    if result.candidates.len() > 1 || result.candidates_truncated {
        let which = if result.candidates_truncated { "These and others" } else { "These" };
        page += &format!("{which} fit equally well; --server-hint chooses among them.\n");
    }
    if result.matched && !result.differences.is_empty() {
        page += "\nHow the list differs:\n";
        page.extend(result.differences.iter().map(changes::change));
    }
    page
}
