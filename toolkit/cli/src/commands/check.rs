use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use mcp_passport_model::{Gap, Release, Tool};
use mcp_passport_registries::Overrides;
use mcp_passport_report_card::render::{self, Place};
use mcp_passport_report_card::{Card, Risk, Subject, grade, grade_release};
use mcp_passport_store::say;

use crate::live::{Source, TargetArgs, fuzz, show};
use crate::{output, overwrite, packages, published};

const NOT_CHECKED: u8 = 2;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Terminal,
    Markdown,
    Json,
    Sarif,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Also call the tools marked read-only with bad input
    #[arg(long)]
    fuzz: bool,
    /// With --fuzz, call every tool. They may change or delete data
    #[arg(long, requires = "fuzz")]
    allow_unsafe: bool,
    #[arg(short, long, default_value = "terminal")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The file that SARIF names for a finding that has no place in source, as code scanning needs one
    #[arg(long, value_name = "FILE", default_value = "README.md")]
    sarif_location: String,
    /// Also write the JSON report to this file
    #[arg(long, value_name = "FILE")]
    json_out: Option<PathBuf>,
    /// Exit 1 if the score is lower
    #[arg(long, value_name = "SCORE", value_parser = clap::value_parser!(u8).range(0..=100))]
    fail_under: Option<u8>,
    /// Exit 1 on a poisoning finding of high risk
    #[arg(long)]
    fail_on_poisoning: bool,
    #[command(flatten)]
    network: Overrides,
}

/// A card, and where in the checked files its tools are.
struct Graded {
    card: Card,
    file: Option<String>,
    places: HashMap<String, (String, u32)>,
    /// A text for the model that the source does not tell.
    unread_text: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    Ok(check(&args).unwrap_or_else(|error| output::fail_with(NOT_CHECKED, &error)))
}

fn check(args: &Args) -> Result<ExitCode> {
    overwrite::guard(args.output.iter().chain(&args.json_out), || args.target.paths())?;
    let is_package = |word: &&str| word.starts_with("pkg:") || Path::new(word).exists();
    let graded = match (args.target.source()?, args.target.lone_word().filter(is_package)) {
        (Source::Live(_), Some(package)) => from_source_code(package, args)?,
        (source, _) => from_lists(&source, args)?,
    };
    report(&graded, args)?;
    let card = &graded.card;
    let is_poisoned = args.fail_on_poisoning
        && card.poisoning.iter().any(|finding| finding.severity == Risk::High);
    match (card.score, args.fail_under) {
        _ if is_poisoned => say!("failed: there is a poisoning finding of high risk"),
        (Some(score), Some(bar)) if score < bar => {
            say!("failed: the score, {score}, is under {bar}")
        }
        (Some(_), _) => match graded.unread_text.filter(|_| args.fail_on_poisoning) {
            Some(what) => bail!(
                "not cleared of poisoning, as the source does not tell all of {what}; to check \
                 the running server, give its command after --"
            ),
            None => return Ok(ExitCode::SUCCESS),
        },
        (None, _) => bail!(
            "not graded, as the source does not tell the whole tool list; to grade the running \
             server, give its command after --"
        ),
    }
    Ok(ExitCode::FAILURE)
}

fn from_lists(source: &Source, args: &Args) -> Result<Graded> {
    let lists = source.lists()?;
    let run = match source {
        _ if !args.fuzz => None,
        Source::Live(live) => Some(fuzz::run(live, &lists.tools, args.allow_unsafe)?),
        Source::Saved(_) => bail!("--fuzz needs a live server, not a saved list"),
    };
    let name = source.name();
    let shown = source.masked_lists(&lists)?;
    let card = grade(&Subject { fuzz: run.as_ref(), ..shown.subject(&name) });
    let file =
        matches!(source, Source::Saved(path) if path.is_file()).then(|| name.replace('\\', "/"));
    Ok(Graded { card, file, places: HashMap::new(), unread_text: None })
}

fn from_source_code(package: &str, args: &Args) -> Result<Graded> {
    ensure!(!args.fuzz, "--fuzz needs a live server; give its command after --");
    let path = Path::new(package);
    let passport = packages::server_among(path, published::analyze_any(path, &[], &args.network)?)?;
    let release = &passport.versions[0];
    let is_folder = path.is_dir();
    let root = package.replace('\\', "/");
    let place = |tool: &Tool| {
        let evidence = &tool.finding.evidence;
        let file = match evidence.file.as_deref()? {
            file if is_folder => format!("{}/{file}", root.trim_end_matches('/')),
            _ if release.info.artifact_kind.as_deref() == Some("script") => root.clone(),
            file => file.to_owned(),
        };
        Some((
            tool.name().to_owned(),
            (file.trim_start_matches("./").to_owned(), evidence.line.unwrap_or(1)),
        ))
    };
    let tools = Vec::from_iter(release.servers().flat_map(|server| &server.tools));
    let file = release.tools.iter().find_map(place).map(|(_, (file, _))| file);
    Ok(Graded {
        card: grade_release(&passport.package_name, release),
        file,
        // Of the definitions under one name, the first has the say.
        places: tools.into_iter().rev().filter_map(place).collect(),
        unread_text: release.servers().find_map(unread_text),
    })
}

fn unread_text(release: &Release) -> Option<String> {
    let lists = ["/prompts", "/resources", "/resourceTemplates", "/instructions", "/otherServers"];
    let tools = release.tools.iter().map(|tool| (tool.name(), &tool.finding));
    let prompts = release.prompts.iter().map(|item| (&*item.name, &item.finding));
    let resources = release.resources.iter().map(|item| (&*item.uri_template, &item.finding));
    let hides_text = |gap: &Gap| ["/description", "/inputSchema"].iter().any(|it| gap.overlaps(it));
    let mut items = tools.chain(prompts).chain(resources);
    let item = items.find(|(_, finding)| finding.gaps.iter().any(hides_text)).map(|(name, _)| name);
    let switched = (!release.knows_switches()).then_some("what other settings bring");
    lists.into_iter().find(|list| !release.knows(list)).or(item).or(switched).map(str::to_owned)
}

fn report(graded: &Graded, args: &Args) -> Result<()> {
    let card = &graded.card;
    if let Some(path) = &args.json_out {
        output::write(Some(path), &output::json_text(card)?)?;
    }
    let locate = |tool: Option<&str>| {
        let own = tool.and_then(|tool| graded.places.get(tool).cloned());
        let whole = || (graded.file.clone().unwrap_or_else(|| args.sarif_location.clone()), 1);
        Some(own.unwrap_or_else(whole)).map(|(file, line)| Place { file, line })
    };
    let text = match if args.json { Format::Json } else { args.format } {
        Format::Terminal if args.output.is_none() => return show::print(&render::terminal(card)),
        Format::Terminal => anstream::adapter::strip_str(&render::terminal(card)).to_string(),
        Format::Markdown => render::markdown(card),
        Format::Json => output::json_text(card)?,
        Format::Sarif => output::json_text(&render::sarif(card, locate))?,
    };
    output::write(args.output.as_deref(), &text)
}
