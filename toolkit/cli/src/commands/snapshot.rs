use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use mcp_passport_catalog::{IMPORT_FOLDER, folder, source};
use mcp_passport_model::text::{count, visible};
use mcp_passport_store::durable::Replacement;
use mcp_passport_store::say;

use crate::{output, overwrite};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of passports
    #[arg(long, visible_alias = "dir", value_name = "FOLDER", default_value = IMPORT_FOLDER)]
    data_dir: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "passports.json.gz")]
    output_gz: PathBuf,
    /// Also write it uncompressed
    #[arg(long, value_name = "FILE")]
    output_json: Option<PathBuf>,
    #[command(flatten)]
    options: folder::Options,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let passports = || source::files(&args.data_dir).into_iter().flatten().map(|it| it.0).collect();
    overwrite::guard([&args.output_gz].into_iter().chain(&args.output_json), passports)?;
    let result = folder::snapshot(&args.data_dir, &args.output_gz, args.options)?;
    if let Some(path) = &args.output_json {
        let mut text = flate2::read::GzDecoder::new(File::open(&args.output_gz)?);
        let mut file = Replacement::create(path)?;
        std::io::copy(&mut text, &mut file)
            .with_context(|| format!("cannot write {}", path.display()))?;
        file.commit()?;
    }
    result.unreadable.iter().for_each(|problem| {
        say!("left out {}: {}", visible(&problem.file), visible(&problem.error))
    });
    result
        .duplicates
        .iter()
        .for_each(|file| say!("left out {}: another file has the same package", visible(file)));
    if args.json {
        output::json(&result)?;
    } else {
        let passports = count(result.total_passports, "passport");
        let kilobytes = result.bytes as f64 / 1024.0;
        output::text(&format!(
            "Compiled {passports} ({kilobytes:.2} KB) -> {}",
            args.output_gz.display()
        ))?;
    }
    Ok(if result.unreadable.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
