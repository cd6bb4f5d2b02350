//! The third stage: has each bundle analysed, with the dependencies that its analysis asks for.

pub mod resolve;
pub mod worker;
pub mod wrapper;

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use mcp_passport_analyzer::{Need, Outcome, Report, version};
use mcp_passport_model::Purl;
use mcp_passport_model::precedence::Authority;
use mcp_passport_store::bundle::Bundles;
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs};
use mcp_passport_store::current::{self, Current};
use mcp_passport_store::work::{EXTRACT, Extracted, FETCH, UnmetNeed};
use mcp_passport_store::{Budget, JsonText, Run, ShortDigest, Step, Tally, say, stamp, table};
use serde::Serialize;

use resolve::{Candidate, Candidates};
use worker::{Answer, ReportText, Workers};

/// A dependency's own source may ask for more.
const MAX_ROUNDS: usize = 5;
const MAX_DEPENDENCIES: usize = 64;

table! {
    struct Asked in "reports" {
        key: String,
        input: String,
        asked: JsonText,
        analyzer_version: Option<i64>,
    }
}

pub fn run(run: &Run) -> Result<Tally> {
    let fetch = Checkpoint::require(&run.layout, FETCH)?;
    let own = Checkpoint::open(&run.layout, EXTRACT)?;
    let mut candidates = Candidates::default();
    let mut wanted = Vec::new();
    // Those that are more than the purl.
    let mut keys = HashMap::new();
    for current in current::releases(&fetch)? {
        let Current { key, row, authority, .. } = current?;
        if let (Some(bundle), Ok(purl)) = (row.bundle, row.purl.parse::<Purl>()) {
            let purl = purl.at(&row.version);
            let source = wrapper::source_tree(&purl, &row.package.parse()?, &row.release.parse()?)
                .map(Box::new);
            let index = candidates.add(Candidate {
                purl,
                bundle,
                origin: ShortDigest::of(&row.origin),
                source,
                authority,
            });
            keys.extend((authority == Authority::WorkingCopy).then_some((index, key)));
            row.known_as.iter().for_each(|package| candidates.name_member(index, package));
            wanted.extend((!row.dependency_only).then_some(index));
        }
    }
    let key_of = |index: usize| {
        keys.get(&index).cloned().unwrap_or_else(|| candidates[index].purl.to_string())
    };
    let mut stored = HashMap::new();
    for row in own.rows::<Asked>()?.1 {
        let row = row?;
        if !row.analyzer_version.is_some_and(version::is_current) {
            continue;
        }
        stored.insert(
            ShortDigest::of(&row.key),
            (ShortDigest::of(&row.input), row.asked.parse::<BTreeSet<Need>>()?),
        );
    }

    let mut unmet = BTreeSet::new();
    let total = wanted.len() as u64;
    wanted.retain(|&index| {
        let subject = &candidates[index];
        let fresh = stored.get(&ShortDigest::of(&key_of(index)));
        let fresh = fresh.filter(|(input, asked)| {
            *input == ShortDigest::of(&input_of(subject, asked, &candidates))
        });
        unmet.extend(fresh.iter().flat_map(|(_, asked)| candidates.unmet(subject, asked)));
        fresh.is_none()
    });
    drop(stored);

    let bundles = Bundles::open(&run.layout);
    let workers = Workers::new()?;
    let unmet = Mutex::new(unmet);
    let writer = CheckpointWriter::new(own.clone(), Inputs::from([(FETCH.into(), fetch.digest())]));
    let subjects = (wanted.len() as u64, wanted.iter().map(|&index| Ok(index)));
    let tally = run.drive(EXTRACT, subjects, |index| {
        let subject = &candidates[index];
        let (asked, report, analyzer_version) = match analyze(
            &workers,
            subject,
            &candidates,
            |digest| bundles.read(digest),
            &run.budget,
        )? {
            Extraction::Finished { asked, report, analyzer_version } => {
                (asked, report, analyzer_version)
            }
            Extraction::Stopped => return Ok(Step::Left),
            Extraction::Damaged(digest) => {
                if bundles.discard(&digest) {
                    say!(
                        "note: a bundle of {} is damaged or gone; the next fetch makes it again",
                        subject.purl
                    );
                }
                return Ok(Step::Left);
            }
        };
        unmet
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(candidates.unmet(subject, &asked));
        let key = key_of(index);
        let input = input_of(subject, &asked, &candidates);
        writer.push(Extracted {
            key,
            input,
            bundle: subject.bundle.clone(),
            asked: JsonText::of(&asked),
            report,
            analyzer_version: Some(analyzer_version.into()),
        })?;
        Ok(Step::Done)
    })?;
    record_needs(&own, &writer, unmet.into_inner().unwrap_or_else(PoisonError::into_inner))?;
    writer.close(tally.left == 0)?;
    Ok(Tally { reused: total - wanted.len() as u64, ..tally })
}

fn input_of(subject: &Candidate, asked: &BTreeSet<Need>, candidates: &Candidates) -> String {
    let dependencies: Vec<_> =
        candidates.resolve_all(subject, asked).iter().map(|found| &found.bundle).collect();
    stamp(&(&subject.bundle, dependencies))
}

fn record_needs(
    before: &Checkpoint,
    writer: &CheckpointWriter,
    unmet: BTreeSet<Need>,
) -> Result<()> {
    let row = |Need { ecosystem, name, requirement }| UnmetNeed {
        key: format!("{ecosystem} {name} {requirement}"),
        ecosystem,
        name,
        requirement,
    };
    let rows: Vec<_> = unmet.into_iter().map(row).collect();
    if before.rows::<UnmetNeed>()?.1.collect::<Result<Vec<_>>>()? == rows {
        return Ok(());
    }
    writer.append(|batch| {
        batch.clear::<UnmetNeed>();
        rows.into_iter().try_for_each(|row| batch.push(row))
    })
}

pub enum Extraction {
    Finished {
        /// Every dependency that any round asked for.
        asked: BTreeSet<Need>,
        /// The raw contract.
        report: JsonText,
        analyzer_version: u32,
    },
    /// The budget ran out, or something outside ended the worker.
    Stopped,
    /// The bundle with this digest cannot be read.
    Damaged(String),
}

/// What a raw contract has beside the report's fields.
#[derive(Serialize)]
struct Dependencies {
    analyzed_with: Vec<String>,
    unmet_needs: Vec<String>,
}

/// One package's report, and what went into it.
struct Evaluated<'a> {
    report: ReportText,
    asked: BTreeSet<Need>,
    read: Vec<&'a Candidate>,
}

/// Analyses one package with what it asks for among the candidates. `load` gives a bundle's
/// compressed bytes.
pub fn analyze(
    workers: &Workers,
    subject: &Candidate,
    candidates: &Candidates,
    load: impl Fn(&str) -> Option<Vec<u8>>,
    budget: &Budget,
) -> Result<Extraction> {
    let evaluate = |package| evaluate(workers, package, candidates, &load, budget);
    let Evaluated { mut report, mut asked, mut read } = match evaluate(subject)? {
        ControlFlow::Continue(evaluated) => evaluated,
        ControlFlow::Break(ended) => return Ok(ended),
    };
    if let Some(tree) = subject.source.as_deref().filter(|_| report.outcome == Outcome::BinaryOnly)
    {
        asked.insert(tree.clone());
        let mut reports = Vec::new();
        for member in
            candidates.tree(tree).filter(|_| candidates.tree(tree).count() <= MAX_DEPENDENCIES)
        {
            let evaluated = match evaluate(member)? {
                ControlFlow::Continue(evaluated) => evaluated,
                ControlFlow::Break(ended) => return Ok(ended),
            };
            asked.extend(
                evaluated.asked.into_iter().filter(|need| !candidates.is_sibling(member, need)),
            );
            reports.push(evaluated.report.parse()?);
            read.push(member);
        }
        if !reports.is_empty() {
            let followed = wrapper::followed(report.parse()?, tree, reports);
            report = with_version(followed, version::OF_ALL);
        }
    }
    let by_ecosystem = version::of_ecosystem(&subject.purl.ecosystem);
    let analyzer_version = report.analyzer_version.unwrap_or(by_ecosystem);
    // A worker that was ended leaves no version.
    if report.analyzer_version.is_none() {
        report = with_version(report.parse()?, analyzer_version);
    }
    let analyzed_with = read.iter().map(|dependency| dependency.purl.to_string()).collect();
    let unmet_needs = candidates.unmet(subject, &asked).into_iter().map(|need| need.name).collect();
    let report = report.with_fields(&Dependencies { analyzed_with, unmet_needs });
    Ok(Extraction::Finished { asked, report, analyzer_version })
}

fn with_version(report: Report, version: u32) -> ReportText {
    ReportText::of(&Report { analyzer_version: Some(version), ..report })
}

/// Analyses a package again and again, while it asks for dependencies that are among the
/// candidates.
fn evaluate<'a>(
    workers: &Workers,
    subject: &'a Candidate,
    candidates: &'a Candidates,
    load: &impl Fn(&str) -> Option<Vec<u8>>,
    budget: &Budget,
) -> Result<ControlFlow<Extraction, Evaluated<'a>>> {
    let mut asked = BTreeSet::new();
    let mut packages = vec![subject];
    let mut round = 0;
    loop {
        let bundles = packages.iter().map(|package| load(&package.bundle).unwrap_or_default());
        let report = match workers.analyze(bundles, budget)? {
            Answer::Report(report) => report,
            Answer::Damaged(index) => {
                return Ok(ControlFlow::Break(Extraction::Damaged(packages[index].bundle.clone())));
            }
            Answer::Stopped => return Ok(ControlFlow::Break(Extraction::Stopped)),
        };
        round += 1;
        asked.extend(report.needs.iter().cloned());
        let dependencies = candidates.resolve_all(subject, &asked);
        if dependencies == packages[1..]
            || round == MAX_ROUNDS
            || dependencies.len() > MAX_DEPENDENCIES
        {
            return Ok(ControlFlow::Continue(Evaluated {
                report,
                asked,
                read: packages.split_off(1),
            }));
        }
        packages.splice(1.., dependencies);
    }
}
