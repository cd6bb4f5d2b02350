use std::fmt;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mcp_passport_crawl::{Listed, Session};
use mcp_passport_fetch::{Downloads, Setback, disk};
use mcp_passport_model::text::count;
use mcp_passport_registries::{Network, Overrides};
use mcp_passport_store::{Run, RunArgs, Tally, note, say};
use serde::Serialize;

use crate::older_flags::OlderFlags;
use crate::output;

/// Publishing may start this long after the deadline, so that even a tiny budget leaves a snapshot.
const OVERTIME: Duration = Duration::from_millis(2500);
/// The longest that one kind of work goes on, so that no hour's quota passes unused.
const TURN: Duration = Duration::from_secs(1200);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: mcp_passport_crawl::Sources,
    #[command(flatten)]
    advisories: mcp_passport_crawl::AdvisorySources,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    network: Overrides,
    #[command(flatten)]
    compile: mcp_passport_compile::Options,
    /// Let the snapshot take as long as it needs past --time-budget
    #[arg(long)]
    always_publish: bool,
    #[command(flatten)]
    older: OlderFlags,
}

#[derive(Default, Serialize)]
struct Summary {
    /// Nothing is left for another run.
    finished: bool,
    crawl: mcp_passport_crawl::Summary,
    fetch: Tally,
    /// Archives downloaded.
    downloads: u64,
    /// HTTP requests sent, retries included.
    requests: u64,
    put_off: Vec<Setback>,
    extract: Tally,
    canonicalize: Tally,
    validate: Tally,
    #[serde(flatten)]
    compile: mcp_passport_compile::Summary,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    args.older.apply(&mut args.sources)?;
    let run = Run::start(&args.run)?;
    let mut summary = Summary::default();
    let unread_advisories =
        args.advisories.run(&run.within(run.budget.share(0.25)), &args.sources, &args.network)?;
    let reach = args.sources.reach(&run.layout)?;
    let open = || Network::open(&args.run.root, &args.network, run.shard.count());
    let network = (!reach.is_empty()).then(open).transpose()?;
    let downloads = network.as_ref().map(|network| Downloads::new(network, reach));
    let online = network.as_ref().zip(downloads.as_ref());
    gather(&run.within(run.budget.share(working_share(&run)?)), &args, online, &mut summary)?;
    if let Some((network, downloads)) = online {
        summary.put_off = downloads.setbacks();
        summary.downloads = downloads.count();
        summary.requests = network.traffic().requests();
    }
    let complaints = summary.crawl.complaints(&args.sources);
    // An empty snapshot would say that there are no servers.
    let has_nothing = summary.fetch == Tally::default()
        && summary.crawl.sources.iter().all(|source| source.packages == 0);
    ensure!(complaints.is_empty() || !has_nothing, complaints.join("; "));

    let deadline = run.budget.deadline().filter(|_| !args.always_publish);
    let publishing = run.within(run.budget.until(deadline.map(|deadline| deadline + OVERTIME)));
    summary.canonicalize = mcp_passport_canonicalize::run(&publishing)?;
    if !publishing.budget.is_interrupted() {
        summary.validate = mcp_passport_validate::run(&publishing)?;
    }
    if !publishing.budget.is_interrupted() {
        summary.compile = mcp_passport_compile::run(&publishing, &args.compile)?;
    }
    summary.finished = summary.crawl.finished
        && summary.left().is_empty()
        && summary.compile.dataset_version.is_some();
    if args.run.json { output::json(&summary) } else { output::text(&summary.to_string()) }?;
    args.older.finish(&run.layout)?;
    let complaints = [complaints, unread_advisories].concat();
    ensure!(complaints.is_empty(), complaints.join("; "));
    Ok(ExitCode::SUCCESS)
}

/// The part of the budget that is not kept back for publishing.
fn working_share(run: &Run) -> Result<f64> {
    let Some(deadline) = run.budget.deadline() else { return Ok(1.0) };
    // Canonicalizing and validating take about as long again as compiling, and the dataset grows.
    let needed = mcp_passport_compile::last_duration(&run.layout)? * 3;
    let available =
        deadline.saturating_duration_since(Instant::now()).max(Duration::from_millis(1));
    Ok(1.0 - needed.div_duration_f64(available).clamp(0.1, 0.5))
}

/// Crawls, fetches and extracts in turns, so that none takes the whole of a budget.
fn gather(
    run: &Run,
    args: &Args,
    online: Option<(&Network, &Downloads)>,
    summary: &mut Summary,
) -> Result<()> {
    let (network, downloads) = online.unzip();
    let turn = |share: f64| {
        let budget = run.budget.share(share);
        run.within(network.map_or(budget.clone(), |it| budget.at_most(it.real_time(TURN))))
    };
    let session = Session::default();
    summary.crawl = mcp_passport_crawl::run(&turn(0.5), &args.sources, network, &session)?;
    say!("crawl: {}", summary.crawl);
    let running_total = |before: Tally, turn: Tally| Tally {
        done: before.done + turn.done,
        reused: turn.reused.saturating_sub(before.done),
        left: turn.left,
    };
    let mut was_idle = false;
    loop {
        let undescribed = summary.crawl.sources.iter().filter(|report| report.was_stopped);
        downloads.inspect(|it| it.set_undescribed(undescribed.map(|report| report.source)));
        let fetched = mcp_passport_fetch::run(&turn(0.5), downloads)?;
        say!("fetch: {fetched}");
        let extracted = mcp_passport_extract::run(&turn(1.0))?;
        say!("extract: {extracted}");
        summary.fetch = running_total(summary.fetch, fetched);
        summary.extract = running_total(summary.extract, extracted);
        let mut needs = Listed::default();
        let mut answers = 0;
        if let Some((network, downloads)) = online {
            session.hold_back(downloads.awaiting_quota());
            needs = mcp_passport_crawl::list_needs(&turn(0.1), network, &session)?;
            let crawl = &mut summary.crawl;
            answers =
                mcp_passport_crawl::resume(&turn(0.3), &args.sources, network, &session, crawl)?;
            crawl.add_reports(std::mem::take(&mut needs.reports));
        }
        let is_out_of_room = network.is_some() && !make_room(run)? && extracted.left == 0;
        // A dependency that was listed long ago is fetched only now that it is asked for.
        let may_have_more = answers > 0 || needs.has_unmet && extracted.done > 0;
        let is_cut_off = needs.was_stopped || summary.crawl.was_stopped(&args.sources, &session);
        let is_done =
            fetched.left + extracted.left + needs.news == 0 && !may_have_more && !is_cut_off;
        // An idle turn may still have discarded a damaged bundle, which the next one fetches again.
        let is_idle = fetched.done + extracted.done + needs.news + answers == 0;
        let resumption = network.and_then(Network::next_resumption);
        let is_in_time = |time: &Instant| run.budget.deadline().is_none_or(|end| *time < end);
        let resumption = resumption.filter(is_in_time);
        let is_stuck = is_idle && was_idle && resumption.is_none();
        if is_done || is_stuck || is_out_of_room || run.budget.is_spent() {
            summary.fetch.left += needs.news;
            summary.crawl.finished &= !needs.was_stopped;
            return Ok(());
        }
        if let Some(time) = resumption.filter(|_| is_idle) {
            say!("waiting: all that is left needs a quota that is spent");
            run.budget.sleep_until(time);
        }
        was_idle = is_idle && resumption.is_none();
    }
}

/// Tells whether the disk has room for more downloads, after dropping analysed ones if need be.
fn make_room(run: &Run) -> Result<bool> {
    if !disk::is_low(run) {
        return Ok(true);
    }
    disk::release_analysed(&run.layout)?;
    let has_room = !disk::is_low(run);
    if !has_room {
        note("the disk is nearly full, so downloads stop; `prune` removes old snapshots");
    }
    Ok(has_room)
}

impl Summary {
    fn left(&self) -> Vec<String> {
        let stages = [
            (self.fetch.left, "input", "fetch"),
            (self.extract.left, "release", "analyse"),
            (self.canonicalize.left + self.validate.left, "record", "check"),
        ];
        let unfinished = stages.into_iter().filter(|(left, ..)| *left > 0);
        unfinished.map(|(left, noun, verb)| format!("{} to {verb}", count(left, noun))).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.crawl.sources.iter().try_for_each(|source| writeln!(f, "{source}"))?;
        self.put_off.iter().try_for_each(|setback| writeln!(f, "{setback}"))?;
        if self.requests > 0 {
            writeln!(
                f,
                "Network:   {}, {}",
                count(self.requests, "request"),
                count(self.downloads, "download")
            )?;
        }
        writeln!(
            f,
            "Analysed:  {}; {} unchanged",
            count(self.extract.done, "release"),
            self.extract.reused
        )?;
        writeln!(f, "{}", self.compile)?;
        if !self.finished {
            let mut left = self.left();
            left.extend((!self.crawl.finished).then(|| "the rest of the crawl".into()));
            left.extend(self.compile.dataset_version.is_none().then(|| "the snapshot".into()));
            write!(
                f,
                "Left:      {}. Progress is saved; run the same command to go on.",
                left.join(", ")
            )?;
        }
        Ok(())
    }
}
