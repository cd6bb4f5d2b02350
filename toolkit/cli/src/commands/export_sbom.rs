use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use mcp_passport_catalog::sbom::{Format, Sbom};
use mcp_passport_catalog::source;
use mcp_passport_model::Status;
use mcp_passport_store::Timestamp;

use crate::catalog::CatalogArgs;
use crate::{output, overwrite};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Args {
    /// NAME, NAME@VERSION or a purl
    #[arg(group = "subject")]
    package: Option<String>,
    /// A passport file, or a package as above
    #[arg(long, group = "subject")]
    passport: Option<String>,
    /// The latest release of every server in the catalog
    #[arg(long, group = "subject")]
    all: bool,
    /// CycloneDX 1.6 or SPDX 2.3
    #[arg(long, default_value = "cyclonedx", ignore_case = true)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Accepted for uniformity: the output is always JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let subject = args.passport.or(args.package);
    overwrite::guard(&args.output, || {
        [args.catalog.files(), overwrite::named_in(&subject)].concat()
    })?;
    let mut sbom = Sbom::new(args.format);
    match subject {
        Some(file) if Path::new(&file).is_file() => {
            let passport = source::read_passport(Path::new(&file))
                .with_context(|| format!("cannot read {file}"))?;
            sbom.add(&passport, passport.latest().context("the passport has no release")?);
        }
        Some(reference) => {
            let found = args.catalog.open()?.find(&reference)?;
            sbom.add(&found.passport, found.release());
        }
        None => {
            for passport in args.catalog.open()?.passports() {
                let passport = passport?;
                if let Some(latest) =
                    passport.latest().filter(|latest| latest.status != Status::NotAServer)
                {
                    sbom.add(&passport, latest);
                }
            }
        }
    }
    let document =
        sbom.finish(&Timestamp::source_date()?.unwrap_or_else(Timestamp::now).to_seconds_text());
    output::write(args.output.as_deref(), &output::json_text(&document)?)?;
    Ok(ExitCode::SUCCESS)
}
