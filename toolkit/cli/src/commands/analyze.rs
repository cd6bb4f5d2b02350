use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_analyzer::Need;
use mcp_passport_model::text::visible;
use mcp_passport_model::{Passport, Status};
use mcp_passport_registries::Overrides;
use serde::Serialize;

use crate::packages::Analysed;
use crate::{describe, output, published};

#[derive(clap::Args)]
pub struct Args {
    /// An archive, a script, a source tree, or a package URL (without a version, the latest
    /// release)
    #[arg(value_name = "PATH|PURL")]
    target: PathBuf,
    /// The source of a dependency that holds or shapes the tools; repeat for several
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Also show each tool's evidence, guard and gaps, and the assumptions and libraries
    #[arg(long)]
    explain: bool,
    /// Print the passport as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    network: Overrides,
}

/// The passport of the package with the most tools, so that the shape is the same for one package
/// or many.
#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    passport: &'a Passport,
    needs: &'a [Need],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_packages: Vec<Shown<'a>>,
}

impl<'a> From<&'a Analysed> for Shown<'a> {
    fn from(analysed: &'a Analysed) -> Self {
        Self { passport: &analysed.passport, needs: &analysed.needs, other_packages: Vec::new() }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut found = published::analyze_any(&args.target, &args.with, &args.network)?;
    found.sort_by_key(|analysed| {
        let tools = &analysed.passport.versions[0].tools;
        std::cmp::Reverse((
            tools.iter().filter(|tool| tool.contract_hash.is_some()).count(),
            tools.len(),
        ))
    });
    if args.json {
        output::json(&Shown {
            other_packages: found[1..].iter().map(Into::into).collect(),
            ..(&found[0]).into()
        })?;
    } else {
        let pages: Vec<_> = found.iter().map(|analysed| page(analysed, args.explain)).collect();
        output::text(&pages.join("\n"))?;
    }
    let is_unchecked = |analysed: &Analysed| {
        matches!(
            analysed.passport.versions[0].status,
            Status::Failed | Status::Refused | Status::Unavailable
        )
    };
    Ok(if found.iter().any(is_unchecked) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn page(Analysed { passport, needs }: &Analysed, explain: bool) -> String {
    let mut page = describe::release(passport, &passport.versions[0], explain);
    for Need { name, requirement, .. } in needs {
        page += &format!(
            "\nThe source of {} may close a gap; pass it with --with.",
            visible(format!("{name} {requirement}").trim())
        );
    }
    page.trim_end().to_owned() + "\n"
}
