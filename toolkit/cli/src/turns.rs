//! The part of `sync` that gathers: it crawls, fetches and extracts in turns, so that none takes
//! the whole of a budget.

use std::time::{Duration, Instant};

use anyhow::Result;
use mcp_passport_crawl::{Listed, Session, Sources};
use mcp_passport_fetch::{Downloads, disk};
use mcp_passport_registries::Network;
use mcp_passport_store::checkpoint::Overlap;
use mcp_passport_store::{Run, Tally, note, say};

/// The longest that one kind of work goes on, so that no hour's quota passes unused.
const TURN: Duration = Duration::from_secs(1200);

#[derive(Default)]
pub struct Gathered {
    pub crawl: mcp_passport_crawl::Summary,
    pub fetch: Tally,
    pub extract: Tally,
    /// The last round left something to list, or listed what it did not get to fetch.
    pub has_more: bool,
}

struct Turns<'a> {
    run: &'a Run,
    sources: &'a Sources,
    online: Option<(&'a Network, &'a Downloads<'a>)>,
    session: Session,
    gathered: Gathered,
    /// The crawl has more to do.
    is_crawl_due: bool,
}

/// What one round of turns came to.
struct Round {
    is_idle: bool,
    is_last: bool,
}

pub fn gather(
    run: &Run,
    sources: &Sources,
    online: Option<(&Network, &Downloads)>,
) -> Result<Gathered> {
    let (session, gathered) = Default::default();
    let mut turns = Turns { run, sources, online, session, gathered, is_crawl_due: false };
    let network = online.map(|(network, _)| network);
    turns.gathered.crawl =
        mcp_passport_crawl::run(&turns.turn(0.5), sources, network, &turns.session)?;
    say!("crawl: {}", turns.gathered.crawl);
    let mut was_idle = false;
    loop {
        let Round { is_idle, is_last } = turns.round()?;
        let is_in_time = |time: &Instant| run.budget.deadline().is_none_or(|end| *time < end);
        let resumption = network.and_then(Network::next_resumption).filter(is_in_time);
        // An idle round may still have discarded a damaged bundle, which the next one fetches again.
        let is_stuck = is_idle && was_idle && resumption.is_none();
        if is_last || is_stuck || run.budget.is_spent() {
            return Ok(turns.gathered);
        }
        if let Some(time) = resumption.filter(|_| is_idle) {
            say!("waiting: all that is left needs a quota that is spent");
            run.budget.sleep_until(time);
        }
        was_idle = is_idle && resumption.is_none();
    }
}

fn running_total(before: Tally, turn: Tally) -> Tally {
    let reused = turn.reused.saturating_sub(before.done);
    Tally { done: before.done + turn.done, reused, left: turn.left }
}

impl Turns<'_> {
    fn turn(&self, share: f64) -> Run {
        let budget = self.run.budget.share(share);
        let shortened = self.online.map(|(network, _)| budget.at_most(network.real_time(TURN)));
        self.run.within(shortened.unwrap_or(budget))
    }

    fn round(&mut self) -> Result<Round> {
        let (fetched, answers) = self.fetch_and_crawl()?;
        say!("fetch: {fetched}");
        let extracted = mcp_passport_extract::run(&self.turn(1.0))?;
        say!("extract: {extracted}");
        let mut needs = Listed::default();
        if let Some((network, _)) = self.online {
            needs = mcp_passport_crawl::list_needs(&self.turn(0.1), network, &self.session)?;
            let crawl = &mut self.gathered.crawl;
            self.is_crawl_due = crawl.is_due(&self.run.layout, self.sources, &self.session)?;
            crawl.add_reports(std::mem::take(&mut needs.reports));
        }
        let unfetched = Tally { left: fetched.left + needs.news, ..fetched };
        self.gathered.fetch = running_total(self.gathered.fetch, unfetched);
        self.gathered.extract = running_total(self.gathered.extract, extracted);
        self.gathered.has_more = self.is_crawl_due || needs.was_stopped || answers > 0;
        // A dependency that was listed long ago is fetched only now that it is asked for.
        let may_have_more = self.gathered.has_more || needs.has_unmet && extracted.done > 0;
        let is_done = unfetched.left + extracted.left == 0 && !may_have_more;
        let is_out_of_room = self.online.is_some() && !self.make_room()? && extracted.left == 0;
        let is_idle = fetched.done + extracted.done + needs.news + answers == 0;
        Ok(Round { is_idle, is_last: is_done || is_out_of_room })
    }

    /// Side by side, so that one source's downloads do not wait while another is described. Also
    /// tells how many answers the crawl had.
    fn fetch_and_crawl(&mut self) -> Result<(Tally, u64)> {
        let turn = self.turn(0.5);
        let Self { sources, session, gathered: Gathered { crawl, .. }, .. } = self;
        let Some((network, downloads)) = self.online else {
            return Ok((mcp_passport_fetch::run(&turn, None)?, 0));
        };
        let undescribed = crawl.sources.iter().filter(|report| report.was_stopped);
        downloads.set_undescribed(undescribed.map(|report| report.source));
        if !self.is_crawl_due {
            return Ok((mcp_passport_fetch::run(&turn, Some(downloads))?, 0));
        }
        session.hold_back(downloads.awaiting_quota());
        let _overlap = Overlap::begin();
        std::thread::scope(|scope| {
            let fetch = scope.spawn(|| mcp_passport_fetch::run(&turn, Some(downloads)));
            let answers = mcp_passport_crawl::resume(&turn, sources, network, session, crawl);
            let fetched = fetch.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok((fetched?, answers?))
        })
    }

    /// Tells whether the disk has room for more downloads, after dropping analysed ones if need be.
    fn make_room(&self) -> Result<bool> {
        if !disk::is_low(self.run) {
            return Ok(true);
        }
        disk::release_analysed(&self.run.layout)?;
        let has_room = !disk::is_low(self.run);
        if !has_room {
            note("the disk is nearly full, so downloads stop; `prune` removes old snapshots");
        }
        Ok(has_room)
    }
}
