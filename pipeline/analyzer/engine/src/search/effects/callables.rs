//! The started servers whose tools are called: each shows what some of the settings allow.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{cause_of, take_trace};
use crate::evaluator::{Cause, Ending, Resumable, Run, Scenario, Setting, Trace, cause};
use crate::search::startup::is_credential;
use crate::search::{Attempt, Search, open_start_steps};

/// A start-up longer than this is repeated only as it was, and one ten times as long not at all.
const LONGEST_START: u64 = 2_000_000;
pub(super) const NOT_FOR_ALL: &str = "start-up cannot be followed for all settings";

/// A server whose tools can be called.
pub(in crate::search) struct Callable {
    pub(super) server: Box<dyn Resumable>,
    pub(super) tools: BTreeSet<String>,
    pub(super) startup: Trace,
    /// Whether it may do more once files outside the package are there.
    asks_for_files: bool,
    /// Why its tools may do more when it is started another way.
    pub(super) narrowness: Option<Rc<Cause>>,
}

impl Callable {
    /// Takes from the run what calls need, and leaves its listing.
    pub(in crate::search) fn take(run: &mut Run) -> Option<Callable> {
        let tools = run.seen.listing.as_ref()?.tools().iter().map(|it| it.identity.clone());
        let tools = tools.collect();
        let server = run.server.take()?;
        let asks_for_files = run.seen.asks_for_files.get();
        Some(Callable { server, tools, startup: take_trace(run), asks_for_files, narrowness: None })
    }

    /// None unless the run has ended, and lists some of the default's tools.
    fn like(default: &Attempt, run: &mut Run) -> Option<Callable> {
        is_like(default, run).then(|| Callable::take(run))?
    }

    fn narrowed(self, reason: &str) -> Callable {
        Callable { narrowness: Some(cause_of(cause::SWITCH, reason)), ..self }
    }
}

fn is_like(default: &Attempt, run: &Run) -> bool {
    let known = default.tool_names();
    let mut tools = run.seen.listing.iter().flat_map(|listing| listing.tools());
    !matches!(run.ending, Ending::Limit(_)) && tools.any(|it| known.contains(it.identity.as_str()))
}

/// Whether it may serve some of the default's tools without listing them.
pub(in crate::search) fn may_hide_tools(default: &Attempt, run: &Run) -> bool {
    run.seen.listing.as_ref().is_some_and(|listing| {
        let is_listed = |name: &&str| listing.tools().iter().any(|tool| tool.identity == *name);
        !listing.doubts[0].is_empty() && !default.tool_names().iter().all(is_listed)
    })
}

/// The servers that the search for switches has started.
#[derive(Default)]
pub(in crate::search) struct Switched {
    /// With every variable open.
    open: Option<Callable>,
    /// Those that list tools that no other does.
    others: Vec<Callable>,
    /// Whether a start-up with every variable open was found to take too long, or to lose the tools.
    is_open_in_vain: bool,
    /// Started with arguments under which a tool may do more.
    pub(super) flagged: Vec<Callable>,
    /// Whether there are more such arguments.
    pub has_untried_flags: bool,
}

impl Switched {
    const MOST_OTHERS: usize = 3;

    /// Takes note of a run with every variable open, so that it is not made again.
    pub fn add_open(&mut self, default: &Attempt, run: &mut Run, alters_calls: bool) {
        if !alters_calls {
            self.is_open_in_vain = !is_like(default, run);
            self.open = Callable::like(default, run).or(self.open.take());
        } else if self.open.is_none() {
            // Its flags leave a gap in every tool, so another try could close none.
            self.is_open_in_vain |=
                matches!(run.ending, Ending::Limit(_)) || may_hide_tools(default, run);
        }
    }

    /// None stands for a start that could not be followed.
    pub fn add_flagged(&mut self, callable: Option<Callable>) {
        match callable.filter(|_| self.flagged.len() < Self::MOST_OTHERS) {
            Some(callable) => self.flagged.push(callable),
            None => self.has_untried_flags = true,
        }
    }

    pub fn offer(&mut self, default: &Attempt, run: &mut Run) {
        let known = default.tool_names();
        let kept = || self.open.iter().chain(&self.others).chain(&self.flagged);
        let is_new = |name: &String| {
            !known.contains(name.as_str()) && !kept().any(|it| it.tools.contains(name))
        };
        let mut names = run.seen.listing.iter().flat_map(|it| it.tools()).map(|it| &it.identity);
        if self.others.len() < Self::MOST_OTHERS && names.any(is_new) {
            self.others.extend(Callable::take(run));
        }
    }
}

/// The servers to call, the one that assumes least about the user's machine first.
pub(super) fn callables(
    search: &mut Search,
    default: &mut Attempt,
    switched: Switched,
) -> Vec<Callable> {
    let own = Callable::take(&mut default.run);
    let seen = &default.run.seen;
    let has_settings =
        !default.unset_variables().is_empty() || seen.lists_variables || seen.asks_for_files.get();
    let open = switched.open.filter(|open| !open.asks_for_files);
    let wider = || start_wider(search, default, switched.is_open_in_vain);
    let widest = open.or_else(|| has_settings.then(wider).flatten());
    let is_covered = widest
        .as_ref()
        .is_some_and(|widest| default.tool_names().iter().all(|name| widest.tools.contains(*name)));
    let own = own.or_else(|| {
        let is_listed = !default.tool_names().is_empty();
        let is_due = is_listed && !is_covered && default.run.steps < 10 * LONGEST_START;
        is_due.then(|| start(search, default, default.scenario.clone())).flatten()
    });
    let own = own.map(|own| if has_settings { own.narrowed(NOT_FOR_ALL) } else { own });
    let others = switched.others.into_iter();
    let others = others.map(|other| other.narrowed("it was called for one setting only"));
    widest.into_iter().chain(own).chain(others).collect()
}

/// With every variable open and any file there or, failing that, with the credentials set.
fn start_wider(search: &mut Search, default: &Attempt, is_open_in_vain: bool) -> Option<Callable> {
    if default.run.steps > LONGEST_START {
        return None;
    }
    let other_variables = Some(Setting::Anything);
    let open = Scenario { other_variables, has_files: true, ..default.scenario.clone() };
    let widest = if is_open_in_vain { None } else { start(search, default, open) };
    widest.or_else(|| {
        let mut scenario = default.scenario.clone();
        let credentials = default.unset_variables().into_iter().filter(|name| is_credential(name));
        scenario.environment.extend(credentials.map(|name| (name, Setting::UserValue)));
        let is_new = scenario != default.scenario;
        is_new.then(|| start(search, default, scenario))?.map(|it| it.narrowed(NOT_FOR_ALL))
    })
}

fn start(search: &mut Search, default: &Attempt, scenario: Scenario) -> Option<Callable> {
    let step_limit = Some(open_start_steps(default.run.steps));
    let scenario = Scenario { step_limit, is_for_calls: true, ..scenario };
    let mut run = search.front_end.run(&default.entry, &scenario);
    search.steps += run.cost();
    Callable::like(default, &mut run)
}
