//! Finds the entry point and settings under which a package serves, and reports what it serves.

mod assemble;
mod assumptions;
mod clues;
mod effects;
mod fallback;
pub mod mentions;
mod readme;
mod remedies;
mod servers;
mod setup;
mod signs;
mod startup;
mod switches;
mod transports;
mod unread;

use std::collections::BTreeSet;
use std::rc::Rc;

use mcp_passport_analyzer_survey::Survey;

use self::effects::Switched;
use crate::evaluator::{Cause, Ending, Place, Run, Scenario, Sources, cause, is_machine_variable};
use crate::front_end::{Entry, FrontEnd};
use crate::{Event, Observer, Package, Report};
use servers::Rest;
use signs::Coverage;
use startup::Started;

pub use unread::surveyed;

/// Entry points tried for the main server, of those that a package offers.
const MOST_ENTRIES: usize = 6;
/// No further run starts once all runs together have spent this many steps.
const SEARCH_STEPS: u64 = 60_000_000;
/// The same for a package whose name and manifest do not speak of MCP, until a run builds a server.
const UNLIKELY_SEARCH_STEPS: u64 = 1_500_000;
/// For each run after one that has used up its limits, since most would end as that one did.
const STEPS_AFTER_LIMIT: u64 = 2_000_000;
/// For the start of one entry point, and again for the switches of its server.
const MOST_RUNS: usize = 96;

/// One run, with what it was run on.
struct Attempt {
    entry: Entry,
    scenario: Scenario,
    run: Run,
}

impl Attempt {
    fn is_served(&self) -> bool {
        self.run.seen.listing.as_ref().is_some_and(|listing| listing.is_served)
    }

    fn tool_names(&self) -> BTreeSet<&str> {
        self.run
            .seen
            .listing
            .iter()
            .flat_map(|listing| listing.tools())
            .map(|tool| tool.identity.as_str())
            .collect()
    }

    /// The variables that it read, and found not to be set.
    fn unset_variables(&self) -> Vec<String> {
        let is_unset = |name: &&String| {
            !self.scenario.environment.contains_key(*name) && !is_machine_variable(name)
        };
        self.run.seen.variables.keys().filter(is_unset).cloned().collect()
    }

    /// A started server with tools: nothing better is to be had.
    fn is_good(&self) -> bool {
        self.is_served()
            && !self.tool_names().is_empty()
            && !matches!(self.run.ending, Ending::Failed(..))
    }

    /// Whether it is good, and each of its tools is sure to be listed.
    fn is_settled(&self) -> bool {
        let mut tools = self.run.seen.listing.iter().flat_map(|listing| listing.tools());
        self.is_good() && tools.all(|tool| tool.guard.is_none())
    }

    fn rank(&self) -> (bool, bool, usize, bool, bool) {
        (
            self.is_good(),
            self.is_settled(),
            self.tool_names().len(),
            self.is_served(),
            !self.run.seen.servers.is_empty(),
        )
    }
}

struct Search<'a> {
    front_end: &'a dyn FrontEnd,
    sources: &'a Sources,
    survey: &'a Survey<'a>,
    observer: Observer<'a>,
    /// What has been tried and gave no server with tools.
    fruitless: BTreeSet<(Entry, Scenario)>,
    /// Why a run may have missed a server.
    blind_spot: Option<Rc<Cause>>,
    /// How each of the report's other servers was started.
    other_servers: Vec<(Attempt, Switched)>,
    runs: usize,
    has_met_limit: bool,
    step_limit: u64,
    steps: u64,
}

impl Search<'_> {
    /// None when this has been tried in vain, or the search has spent its budget.
    fn attempt(&mut self, entry: &Entry, scenario: Scenario) -> Option<Attempt> {
        let attempt =
            if self.is_fruitless(entry, &scenario) { None } else { self.run(entry, scenario) }?;
        if !attempt.is_good() {
            self.fruitless.insert((entry.clone(), attempt.scenario.clone()));
        }
        Some(attempt)
    }

    fn is_fruitless(&self, entry: &Entry, scenario: &Scenario) -> bool {
        self.fruitless.contains(&(entry.clone(), scenario.clone()))
    }

    fn run(&mut self, entry: &Entry, scenario: Scenario) -> Option<Attempt> {
        if self.steps >= self.step_limit || self.runs >= MOST_RUNS {
            return None;
        }
        self.runs += 1;
        let run = self.run_within_limits(entry, &scenario);
        (self.observer)(Event::Ran {
            entry,
            scenario: &scenario,
            run: &run,
            sources: self.sources,
        });
        self.steps += run.cost();
        let blind_spot = run.seen.skipped_code.as_ref().or(run.seen.escapes.first());
        self.blind_spot = self.blind_spot.take().or(blind_spot.cloned());
        if !run.seen.servers.is_empty() {
            self.step_limit = self.most_steps();
        }
        Some(Attempt { entry: entry.clone(), scenario, run })
    }

    fn run_within_limits(&mut self, entry: &Entry, scenario: &Scenario) -> Run {
        let shorter = self.has_met_limit.then(|| STEPS_AFTER_LIMIT / self.front_end.step_cost());
        let step_limit = scenario.step_limit.into_iter().chain(shorter).min();
        let run = self.front_end.run(entry, &Scenario { step_limit, ..scenario.clone() });
        self.has_met_limit |= step_limit.is_none() && matches!(run.ending, Ending::Limit(_));
        run
    }

    fn most_steps(&self) -> u64 {
        SEARCH_STEPS / self.front_end.step_cost()
    }

    /// The first entry point that gives a server with tools, or else the one that got furthest.
    fn main_server<'e>(&mut self, entries: &'e [Entry]) -> (Option<Started>, Rest<'e>) {
        let mut best: Option<Started> = None;
        let mut rest = Rest { untried: entries, ..Rest::default() };
        for entry in entries.iter().take(MOST_ENTRIES) {
            let is_enough = |best: &Started| {
                best.attempt.is_good() || best.attempt.is_served() && !entry.is_declared
            };
            if best.as_ref().is_some_and(is_enough) {
                break;
            }
            let Some(started) = self.start(entry) else { break };
            rest.untried = &rest.untried[1..];
            if best.as_ref().is_none_or(|best| started.attempt.rank() > best.attempt.rank()) {
                rest.started.extend(best.replace(started));
            } else {
                rest.started.push(started);
            }
        }
        if !best.as_ref().is_some_and(|best| best.attempt.is_good()) {
            best = self.start_at_signs(best);
        }
        (best, rest)
    }

    /// The report of one server, with all that other settings bring.
    fn describe(&mut self, package: &Package, started: &Started) -> (Report, Switched) {
        self.runs = 0;
        let (findings, switched) = switches::find(self, &started.attempt);
        let mut report = assemble::server(self, started, findings);
        setup::add(self, started, &mut report);
        setup::doubt_forks(self, &mut report);
        transports::add(self, package, &started.attempt, &mut report);
        signs::doubt_rewritten_answers(self, &mut report);
        (report, switched)
    }
}

pub fn report(
    package: &Package,
    front_end: &dyn FrontEnd,
    entries: &[Entry],
    sources: &Sources,
    observer: Observer<'_>,
) -> Report {
    let step_limit = if claims_mcp(package, front_end) {
        SEARCH_STEPS / front_end.step_cost()
    } else {
        UNLIKELY_SEARCH_STEPS
    };
    let survey = signs::survey(package);
    signs::prepare_runs(&survey, sources);
    let mut search = Search {
        front_end,
        sources,
        survey: &survey,
        observer,
        fruitless: BTreeSet::new(),
        blind_spot: None,
        other_servers: Vec::new(),
        runs: 0,
        has_met_limit: false,
        step_limit,
        steps: 0,
    };
    let entries = mentions::ranked(package, entries);
    let (best, rest) = search.main_server(&entries);
    let (mut report, switched) = match &best {
        Some(started) if started.attempt.run.seen.listing.is_some() => {
            search.describe(package, started)
        }
        _ => {
            let attempt = best.as_ref().map(|started| &started.attempt);
            (fallback::without_server(&search, package, attempt), Switched::default())
        }
    };
    let withdrawn =
        best.as_ref().map(|started| started.attempt.run.unlisted_tools.clone()).unwrap_or_default();
    let main = best.as_ref().map(|started| &started.attempt);
    report.libraries = front_end.libraries();
    let mut coverage = Coverage { read: sources.paths(), elsewhere: BTreeSet::new() };
    if let Some(main) = main.filter(|attempt| attempt.run.seen.listing.is_some()) {
        coverage.elsewhere =
            servers::add_others(&mut search, package, rest, main.run.steps, &mut report);
    }
    signs::account(&search, package, withdrawn, coverage, &mut report);
    let language = main.map(|attempt| front_end.language(&attempt.entry).to_owned());
    report.language = report.language.or(language);
    // Last, so that neither their steps nor the files that they load change what is listed.
    if let Some(mut started) = best.filter(|it| it.attempt.run.seen.listing.is_some()) {
        effects::add(&mut search, package, &mut started.attempt, switched, &mut report);
    }
    let others = std::mem::take(&mut search.other_servers);
    for ((mut attempt, switched), other) in others.into_iter().zip(&mut report.other_servers) {
        effects::add(&mut search, package, &mut attempt, switched, other);
    }
    report.steps = search.steps;
    report
}

/// Steps for a start-up with open settings. Unknowns can make it far longer than the usual one, and
/// then it tells little.
fn open_start_steps(usual: u64) -> u64 {
    2 * usual + 600_000
}

/// Why a run did not finish.
fn early_end(run: &Run) -> Option<Rc<Cause>> {
    let (kind, reason, place) = match &run.ending {
        Ending::Finished => return None,
        Ending::Limit(what) => {
            (cause::LIMIT, format!("start-up passes the limit on {what}"), Place::NONE)
        }
        // What follows from a fault of ours says nothing about the server.
        _ if run.seen.model_fault.is_some() => return run.seen.model_fault.clone(),
        Ending::Quit(place) => (cause::ERROR, "start-up exits before it serves".to_owned(), *place),
        Ending::Failed(message, place) => {
            (cause::ERROR, format!("start-up stops: {message}"), *place)
        }
    };
    Some(Rc::new(Cause { kind: kind.into(), reason, place, dependency: None }))
}

fn claims_mcp(package: &Package, front_end: &dyn FrontEnd) -> bool {
    front_end.declares_sdk() || package.name.to_lowercase().contains("mcp")
}

/// Whether one of the `_`- or `-`-separated words of a name is in the list.
fn has_word(name: &str, words: &[&str]) -> bool {
    name.split(['_', '-']).any(|word| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
}
