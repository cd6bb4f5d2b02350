use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_model::Passport;
use mcp_passport_model::text::{count, visible};

use crate::catalog::CatalogArgs;
use crate::{changes, describe, output};

const SHOWN_RELEASES: usize = 15;

#[derive(clap::Args)]
pub struct Args {
    /// NAME, NAME@VERSION or a purl
    package: String,
    /// Also show each tool's evidence, guard and gaps, and the assumptions and libraries
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print the passport as JSON; with a version, only that release
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let found = args.catalog.open()?.find(&args.package)?;
    if !args.json {
        output::text(
            &(describe::release(&found.passport, found.release(), args.explain)
                + &history(&found.passport)),
        )?;
    } else if found.is_pinned {
        let release = found.release().clone();
        let own = found.passport.advisories_of(&release.version).cloned().collect();
        let advisories = found.passport.advisories.is_some().then_some(own);
        output::json(&Passport { versions: vec![release], advisories, ..found.passport })?;
    } else {
        output::json(&found.passport)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn history(passport: &Passport) -> String {
    let checked = if passport.advisories.is_some() { "" } else { "; advisories were not checked" };
    let mut page = format!("\n{}{checked}\n", count(passport.versions.len(), "release"));
    for (previous, release, diff) in passport.history().into_iter().take(SHOWN_RELEASES) {
        let changed = match diff.severity() {
            Some(severity) => format!("{} (at most {severity})", changes::tally(&diff)),
            None if previous.is_some() && diff.is_empty() => "no changes".into(),
            None if previous.is_some() => "no known changes".into(),
            None => String::new(),
        };
        let withdrawn = if passport.withdrawal(release).is_some() { " (withdrawn)" } else { "" };
        page += format!(
            "  {:<14} {:<13}{changed}{withdrawn}",
            visible(&release.version),
            release.status
        )
        .trim_end();
        page.push('\n');
    }
    page
}
