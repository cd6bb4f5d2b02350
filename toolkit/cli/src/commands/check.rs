use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use mcp_passport_model::advisory::Advisory;
use mcp_passport_model::text::visible;
use mcp_passport_model::{Gap, Passport, Purl, Release, Tool};
use mcp_passport_registries::Overrides;
use mcp_passport_report_card::render::{self, Place};
use mcp_passport_report_card::{Card, Risk, Subject, Vulnerability, grade, grade_release};
use mcp_passport_store::say;
use mcp_passport_unpack::local::Kind;
use mcp_passport_workstation::policy::{Outcome, Policy, Verdict};
use serde::Serialize;

use crate::catalog::CatalogArgs;
use crate::live::{Source, TargetArgs, fuzz, show};
use crate::scan::verdicts::{self, PolicyArgs};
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
    /// Exit 1 on a high finding in the source, or an advisory that is as grave
    #[arg(long)]
    fail_on_findings: bool,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    catalog: CatalogArgs,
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
    /// Where its package's files lie.
    root: Root,
    /// With the one release that was read.
    passport: Option<Passport>,
}

enum Root {
    Folder(String),
    Script(String),
    Archive,
}

impl Root {
    fn path_of(&self, file: &str) -> String {
        let path = match self {
            Self::Folder(root) => format!("{}/{file}", root.trim_end_matches('/')),
            Self::Script(path) => path.clone(),
            Self::Archive => file.to_owned(),
        };
        path.trim_start_matches("./").to_owned()
    }
}

#[derive(Serialize)]
struct Judged<'a> {
    #[serde(flatten)]
    card: &'a Card,
    #[serde(flatten)]
    verdict: Option<&'a Verdict>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    Ok(check(&args).unwrap_or_else(|error| output::fail_with(NOT_CHECKED, &error)))
}

fn check(args: &Args) -> Result<ExitCode> {
    // A repository's policy is about the servers that it uses, not the one that it builds.
    let is_release =
        |word: &str| word.starts_with("pkg:") || Kind::of(word.as_ref()) == Kind::Archive;
    let is_judged = args.policy.policy.is_some() || args.target.lone_word().is_some_and(is_release);
    let policy_file = args.policy.file(Path::new(".")).filter(|_| is_judged);
    overwrite::guard(args.output.iter().chain(&args.json_out), || {
        [args.target.paths(), args.catalog.files(), Vec::from_iter(policy_file.clone())].concat()
    })?;
    let policy = policy_file.map(|file| Policy::read(&file)).transpose()?;
    let is_package = |word: &&str| word.starts_with("pkg:") || Path::new(word).exists();
    let graded = match (args.target.source()?, args.target.lone_word().filter(is_package)) {
        (Source::Live(_), Some(package)) => from_source_code(package, args)?,
        (source, _) => from_lists(&source, args)?,
    };
    let card = &graded.card;
    let verdict = policy.map(|policy| verdicts::of_card(&policy, card, graded.passport.as_ref()));
    report(&graded, verdict.as_ref(), args)?;
    let outcome = verdict.map(|verdict| verdict.verdict);
    let is_poisoned = args.fail_on_poisoning
        && card.poisoning.iter().any(|finding| finding.severity == Risk::High);
    match (card.score, args.fail_under) {
        _ if is_poisoned => say!("failed: there is a poisoning finding of high risk"),
        _ if outcome == Some(Outcome::Deny) => say!("failed: the policy denies it"),
        _ if args.fail_on_findings && card.high_findings() > 0 => {
            say!("failed: there is a high finding")
        }
        (Some(score), Some(bar)) if score < bar => {
            say!("failed: the score, {score}, is under {bar}")
        }
        _ if outcome == Some(Outcome::NotKnown) => bail!("the policy's verdict is not known"),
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
    Ok(Graded {
        card,
        file,
        places: HashMap::new(),
        unread_text: None,
        root: Root::Archive,
        passport: None,
    })
}

fn from_source_code(package: &str, args: &Args) -> Result<Graded> {
    ensure!(!args.fuzz, "--fuzz needs a live server; give its command after --");
    let path = Path::new(package);
    let passport = passport_of(path, args)?;
    let release = &passport.versions[0];
    let root = match package.replace('\\', "/") {
        folder if path.is_dir() => Root::Folder(folder),
        file if release.info.artifact_kind.as_deref() == Some("script") => Root::Script(file),
        _ => Root::Archive,
    };
    let place = |tool: &Tool| {
        let evidence = &tool.finding.evidence;
        let file = root.path_of(evidence.file.as_deref()?);
        Some((tool.name().to_owned(), (file, evidence.line.unwrap_or(1))))
    };
    let vulnerability = |advisory: &Advisory| Vulnerability {
        id: advisory.id.clone(),
        severity: advisory.gravity(),
        message: advisory.headline(&passport.ecosystem, &release.version),
    };
    let own = passport.advisories_of(&release.version).map(vulnerability).collect();
    let vulnerabilities = passport.advisories.is_some().then_some(own);
    let tools = Vec::from_iter(release.servers().flat_map(|server| &server.tools));
    let unread_text = release.servers().find_map(unread_text);
    let file = release.tools.iter().find_map(place).map(|(_, (file, _))| file);
    Ok(Graded {
        card: Card { vulnerabilities, ..grade_release(&passport.package_name, release) },
        file,
        // Of the definitions under one name, the first has the say.
        places: tools.into_iter().rev().filter_map(place).collect(),
        unread_text,
        root,
        passport: Some(passport),
    })
}

/// With the one release: the catalog's, if a purl names one that it has analysed.
fn passport_of(target: &Path, args: &Args) -> Result<Passport> {
    let purl = target.to_str().and_then(|text| text.parse::<Purl>().ok());
    let may_be_published = purl.is_some() || Kind::of(target) == Kind::Archive;
    let catalog = may_be_published.then(|| args.catalog.open_if_any()).transpose()?.flatten();
    if let Some((catalog, purl)) = catalog.as_ref().zip(purl)
        && let Some((passport, version)) = catalog.by_purl(&purl)?.zip(purl.version)
        && let Some(release) = passport.position(&version).map(|at| &passport.versions[at])
        && release.status.has_lists()
        && !(release.is_second_hand() || release.is_folded() || release.info.is_source_tree())
    {
        return Ok(Passport { versions: vec![release.clone()], ..passport });
    }
    let found = published::analyze_any(target, &[], &args.network)?;
    let mut passport = packages::server_among(target, found)?;
    if let Some(catalog) = catalog {
        passport.set_advisories(catalog.advisories()?.of_package(&passport.purl.parse()?)?);
    }
    Ok(passport)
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

fn report(graded: &Graded, verdict: Option<&Verdict>, args: &Args) -> Result<()> {
    let card = &graded.card;
    let as_json = || output::json_text(&Judged { card, verdict });
    if let Some(path) = &args.json_out {
        output::write(Some(path), &as_json()?)?;
    }
    let locate = |tool: Option<&str>| {
        let own = tool.and_then(|tool| graded.places.get(tool).cloned());
        let whole = || (graded.file.clone().unwrap_or_else(|| args.sarif_location.clone()), 1);
        Some(own.unwrap_or_else(whole)).map(|(file, line)| Place { file, line })
    };
    let judged = Vec::from_iter(verdict.iter().flat_map(|it| verdicts::in_words(&card.server, it)));
    let after = |card: String, indent: &str| {
        let lines = judged.iter().map(|line| format!("\n{indent}{}", visible(line)));
        card + &String::from_iter(lines) + if judged.is_empty() { "" } else { "\n" }
    };
    let terminal = || after(render::terminal(card), "");
    let text = match if args.json { Format::Json } else { args.format } {
        Format::Terminal if args.output.is_none() => return show::print(&terminal()),
        Format::Terminal => anstream::adapter::strip_str(&terminal()).to_string(),
        // As a code block, where nothing is markup.
        Format::Markdown => after(render::markdown(card), "    "),
        Format::Json => as_json()?,
        Format::Sarif => {
            let mut log = render::sarif(card, locate, |file| graded.root.path_of(file));
            let reasons = verdict.iter().flat_map(|it| verdicts::as_findings(&card.server, it));
            if let Some(results) = log["runs"][0]["results"].as_array_mut() {
                results.extend(reasons.map(|it| it.to_sarif(locate(None))));
            }
            output::json_text(&log)?
        }
    };
    output::write(args.output.as_deref(), &text)
}
