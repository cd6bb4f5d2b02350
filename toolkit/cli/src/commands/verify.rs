use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mcp_passport_catalog::MatchOptions;
use mcp_passport_model::diff::{self, Change, Diff, Kind, Subject};
use mcp_passport_model::text::{count, visible};
use mcp_passport_model::{Json, Passport, Release};
use serde::Serialize;
use serde_json::json;

use crate::catalog::CatalogArgs;
use crate::live::TargetArgs;
use crate::live::show::{self, BAD, DOUBTFUL, GOOD};
use crate::{changes, output, packages};

const NOT_CHECKED: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// The release in the catalog, as NAME@VERSION or a purl; a name alone allows any release
    /// [default: the best match]
    #[arg(long, value_name = "RELEASE")]
    package: Option<String>,
    /// Compare with this archive, script or source tree, and use no catalog
    #[arg(long, value_name = "PATH", conflicts_with = "package")]
    source: Option<PathBuf>,
    /// Also fail on what only the version of the SDK or of Python explains
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Verdict {
    /// True only if everything was compared and nothing differs.
    verified: bool,
    package_name: String,
    purl: String,
    version: String,
    #[serde(flatten)]
    diff: Diff,
    sdk_differences: Vec<Change>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    Ok(verify(args).unwrap_or_else(|error| output::fail_with(NOT_CHECKED, &error)))
}

fn verify(mut args: Args) -> Result<ExitCode> {
    args.package = args.package.or_else(|| args.target.take_word_before_command());
    let source = args.target.source()?;
    // What is wrong with the passport's side shows before anything is started.
    let named = named_releases(&args)?;
    let catalog = named.is_none().then(|| args.catalog.open()).transpose()?;
    let live = source.release()?;
    let mut expected = named.unwrap_or_default();
    if let Some(catalog) = catalog {
        let found = catalog.match_listing(&live, MatchOptions::default())?;
        ensure!(
            found.matched,
            "no release in the catalog is like this server; name one with --package, or give \
             --source"
        );
        for candidate in found.candidates {
            let passports = catalog.named(&candidate.purl)?;
            expected.extend(passports.into_iter().map(|passport| {
                only(passport, |release| candidate.versions.contains(&release.version))
            }));
        }
    }
    let verdicts = expected.iter().flat_map(|passport| {
        passport
            .versions
            .iter()
            .map(|release| judge(passport, release, &live, args.strict))
            .collect::<Vec<_>>()
    });
    let verdict = (verdicts.min_by_key(|(is_comparable, verdict)| {
        (!is_comparable, verdict.diff.changes.len(), verdict.diff.not_compared.len())
    }))
    .context("the passport has no release")?
    .1;
    if args.json { output::json(&verdict) } else { show::print(&page(&verdict)) }?;
    Ok(ExitCode::from(match verdict.verified {
        true => 0,
        false if verdict.diff.changes.is_empty() => NOT_CHECKED,
        false => 1,
    }))
}

fn named_releases(args: &Args) -> Result<Option<Vec<Passport>>> {
    let passport = match (&args.source, &args.package) {
        (Some(path), _) => packages::only_server(path, &[])?,
        (_, Some(reference)) => {
            let found = args.catalog.open()?.find(reference)?;
            let version = found.release().version.clone();
            only(found.passport, |release| !found.is_pinned || release.version == version)
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(vec![passport]))
}

fn only(mut passport: Passport, is_kept: impl Fn(&Release) -> bool) -> Passport {
    passport.versions.retain(is_kept);
    passport
}

fn judge(
    passport: &Passport,
    release: &Release,
    live: &Release,
    is_strict: bool,
) -> (bool, Verdict) {
    let started = release.as_started(live);
    let mut diff = diff::releases(&started, live);
    if release.is_folded() {
        diff.not_compared.push(
            "the tools' whole definitions: this catalog has only their hashes for this release"
                .into(),
        );
    }
    let sdk_differences = diff
        .changes
        .extract_if(.., |change| {
            !is_strict && (comes_from_the_sdk(change, &started) || is_unindented(change, release))
        })
        .collect();
    let verdict = Verdict {
        verified: diff.changes.is_empty() && diff.not_compared.is_empty(),
        package_name: passport.package_name.clone(),
        purl: passport.purl.clone(),
        version: release.version.clone(),
        diff,
        sdk_differences,
    };
    (diff::are_comparable(release, live), verdict)
}

/// A passport is worked out for one version of the SDK, and an install may get another. Only
/// differences that SDKs are known for count, and only while they bring no new words for the model
/// to read.
fn comes_from_the_sdk(change: &Change, release: &Release) -> bool {
    let both = |holds: &dyn Fn(&Json) -> bool| {
        [&change.old, &change.new].into_iter().all(|value| value.is_null() || holds(value))
    };
    let is_known_kind = match change.path.as_str() {
        _ if change.kind == Kind::Spelling => true,
        "/execution" => both(&|value| *value == json!({"taskSupport": "forbidden"})),
        "/_meta" => both(&|value| {
            value
                .as_object()
                .is_some_and(|keys| keys.keys().all(|key| key.trim_start_matches('_') == "fastmcp"))
        }),
        path => path.ends_with("/additionalProperties") && both(&Json::is_boolean),
    };
    let published = release
        .tools
        .iter()
        .find(|tool| change.subject == Subject::Tool && tool.name() == change.name);
    let published = published.map_or(&change.old, |tool| &tool.definition).to_string();
    is_known_kind
        && !change.flags.iter().any(|flag| flag.is_about_text())
        && !has_new_prose(&change.new, &published)
}

/// A description that is put together from docstrings loses some of its indentation under Python
/// 3.13, and keeps every word.
fn is_unindented(change: &Change, release: &Release) -> bool {
    let (Some(old), Some(new)) = (change.old.as_str(), change.new.as_str()) else { return false };
    let lines = |text| str::split(text, '\n').map(|line| line.trim_start_matches([' ', '\t']));
    release.server.language.as_deref() == Some("python")
        && change.kind == Kind::Description
        && new.len() < old.len()
        && lines(old).eq(lines(new))
}

fn has_new_prose(value: &Json, published: &str) -> bool {
    let is_new = |text: &str| {
        (text.contains(char::is_whitespace) || text.len() > 48)
            && !published.contains(&json!(text).to_string())
    };
    match value {
        Json::String(text) => is_new(text),
        Json::Array(items) => items.iter().any(|item| has_new_prose(item, published)),
        Json::Object(fields) => {
            fields.iter().any(|(key, field)| is_new(key) || has_new_prose(field, published))
        }
        _ => false,
    }
}

fn page(verdict: &Verdict) -> String {
    let release = visible(&format!("{} {}", verdict.package_name, verdict.version)).into_owned();
    let details = changes::report(&verdict.diff);
    let mut page = match verdict.verified {
        true => format!("{GOOD}Verified:{GOOD:#} the server lists what {release} published.\n"),
        false if verdict.diff.changes.is_empty() => {
            format!(
                "{DOUBTFUL}Not verified:{DOUBTFUL:#} part of {release} is not known.\n\n{details}"
            )
        }
        false => format!(
            "{BAD}Different:{BAD:#} from {release} as published, to the server as it \
             runs.\n\n{details}"
        ),
    };
    if !verdict.sdk_differences.is_empty() {
        page += &format!(
            "Left aside: {} that the version of the SDK or of Python explains; --strict counts them.\n",
            count(verdict.sdk_differences.len(), "difference")
        );
    }
    page
}
