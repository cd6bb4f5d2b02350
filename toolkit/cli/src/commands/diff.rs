use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use mcp_passport_model::diff::{self, Diff, Severity};
use mcp_passport_model::text::visible;
use mcp_passport_model::{Json, Passport, Release};
use mcp_passport_unpack::local::Kind;
use serde::Serialize;

use crate::catalog::CatalogArgs;
use crate::{changes, input, output, packages};

#[derive(clap::Args)]
pub struct Args {
    /// NAME@VERSION or a purl in the catalog; an archive, script or source tree; a saved tool list;
    /// or a passport
    old: String,
    /// As OLD
    new: String,
    /// The source of a dependency that holds or shapes the tools; repeat for several
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Exit 2 on a change at least this severe (low, medium, high, critical), or else 1 if anything
    /// was not compared
    #[arg(long, value_name = "SEVERITY", value_parser = severity)]
    fail_on: Option<Severity>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

fn severity(text: &str) -> serde_json::Result<Severity> {
    serde_json::from_value(text.into())
}

#[derive(Serialize)]
struct Shown<'a> {
    old: &'a str,
    new: &'a str,
    severity: Option<Severity>,
    #[serde(flatten)]
    diff: &'a Diff,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (old_name, old) = side(&args.old, &args)?;
    let (new_name, mut new) = side(&args.new, &args)?;
    let label =
        |name: &str, release: &Release| format!("{name} {}", release.version).trim().to_owned();
    let labels = (label(&old_name, &old), label(&new_name, &new));
    if old_name != new_name {
        // Version numbers promise nothing across packages.
        new.version.clear();
    }
    let diff = diff::releases(&old, &new);
    if args.json {
        output::json(&Shown {
            old: &labels.0,
            new: &labels.1,
            severity: diff.severity(),
            diff: &diff,
        })?;
    } else {
        output::text(&format!(
            "{} -> {}\n\n{}",
            visible(&labels.0),
            visible(&labels.1),
            changes::report(&diff)
        ))?;
    }
    Ok(match args.fail_on {
        Some(bar) if diff.severity() >= Some(bar) => ExitCode::from(2),
        Some(_) if !diff.not_compared.is_empty() => ExitCode::FAILURE,
        _ if !diff::are_comparable(&old, &new) => ExitCode::FAILURE,
        _ => ExitCode::SUCCESS,
    })
}

fn side(reference: &str, args: &Args) -> Result<(String, Release)> {
    let path = Path::new(reference);
    let latest =
        |passport: Passport| Some((passport.package_name.clone(), passport.latest()?.clone()));
    if reference != "-" && !path.exists() {
        let found = args.catalog.open().and_then(|catalog| catalog.find(reference));
        let found = found
            .with_context(|| format!("{reference} is no file, so it was taken as a release"))?;
        return Ok((found.passport.package_name.clone(), found.release().clone()));
    }
    if Kind::of(path) == Kind::Other {
        let is_passport = path.is_file()
            && serde_json::from_str::<Json>(&input::read_text(path)?)
                .is_ok_and(|json| json["versions"].is_array());
        if !is_passport {
            return Ok((input::name(path), input::listing(path)?));
        }
        return latest(mcp_passport_catalog::source::read_passport(path)?)
            .context("the passport has no release");
    }
    latest(packages::only_server(path, &args.with)?)
        .with_context(|| format!("{reference} holds no package"))
}
