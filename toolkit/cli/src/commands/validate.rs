use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_catalog::{IMPORT_FOLDER, folder};
use mcp_passport_model::text::visible;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of passports
    #[arg(long, value_name = "FOLDER", default_value = IMPORT_FOLDER)]
    dir: PathBuf,
    #[command(flatten)]
    options: folder::Options,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let result = folder::validate(&args.dir, args.options)?;
    if args.json {
        output::json(&result)?;
    } else {
        let valid = result.valid;
        let invalid = result.invalid;
        let cached = result.cached;
        let mut page =
            format!("Valid: {valid} ({cached} cached, {} validated)\n", valid + invalid - cached);
        if invalid > 0 {
            page += &format!("Validation summary: {valid} valid, {invalid} invalid passports.\n");
        }
        page.extend(result.errors.iter().map(|problem| {
            format!("ERROR: {}: {}\n", visible(&problem.file), visible(&problem.error))
        }));
        output::text(&page)?;
    }
    Ok(if result.invalid == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
