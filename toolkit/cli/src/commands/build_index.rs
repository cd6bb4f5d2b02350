use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_catalog::{Catalog, IMPORT_FOLDER};
use mcp_passport_model::text::{count, visible};
use mcp_passport_store::say;
use serde_json::json;

use crate::{output, overwrite};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of passports, or a passports.json.gz
    #[arg(long, visible_aliases = ["dir", "catalog"], value_name = "PATH", default_value = IMPORT_FOLDER)]
    passports_dir: PathBuf,
    /// Write the index here, for use with --catalog [default: the cache, where look-ups find it]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    overwrite::guard(&args.output, || mcp_passport_catalog::files(&args.passports_dir))?;
    let catalog = Catalog::build(&args.passports_dir, args.output.as_deref())?;
    catalog.skipped().iter().for_each(|reason| say!("left out {}", visible(reason)));
    if args.json {
        output::json(&json!({ "passports": catalog.len(), "skipped": catalog.skipped() }))?;
    } else {
        output::text(&format!("Indexed {}.", count(catalog.len(), "passport")))?;
    }
    Ok(if catalog.skipped().is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
