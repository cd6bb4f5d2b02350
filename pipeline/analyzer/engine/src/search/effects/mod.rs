//! Works out what each listed tool can do, and what installing and starting the server does.
//!
//! Nothing here changes the lists: a run that fails or runs out only leaves effects incomplete.

mod code_hash;
mod leads;
mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::startup::is_credential;
use super::{Attempt, Search};
use crate::evaluator::{
    Cause, Ending, Occurrence, Place, Resumable, Run, Scenario, Setting, ToolCall, Trace, cause,
    limits,
};
use crate::front_end::InstallHook;
use crate::{EffectKind, EnvironmentVariable, Package, Report, Startup};

/// Steps for a run with open settings, beyond those of two start-ups.
const SPARE_STEPS: u64 = 600_000;
/// A start-up longer than this is repeated only as it was, and one ten times as long not at all.
const LONGEST_START: u64 = 2_000_000;
const HOOK_STEPS: u64 = 1_000_000;
const NOT_FOR_ALL: &str = "start-up cannot be followed for all settings";

/// A server whose tools can be called.
pub(super) struct Callable {
    server: Box<dyn Resumable>,
    tools: BTreeSet<String>,
    startup: Trace,
    /// Why its tools may do more when it is started another way.
    narrowness: Option<Rc<Cause>>,
}

impl Callable {
    /// Takes from the run what calls need, and leaves its listing.
    pub(super) fn take(run: &mut Run) -> Option<Callable> {
        let tools = run.seen.listing.as_ref()?.tools().iter().map(|it| it.identity.clone());
        let tools = tools.collect();
        let server = run.server.take()?;
        Some(Callable { server, tools, startup: take_trace(run), narrowness: None })
    }

    fn narrowed(self, reason: &str) -> Callable {
        Callable { narrowness: Some(cause_of(cause::SWITCH, reason)), ..self }
    }
}

fn take_trace(run: &mut Run) -> Trace {
    let mut trace = std::mem::take(&mut run.seen.trace);
    let causes = run.seen.skipped_code.iter().chain(&run.seen.model_fault).cloned();
    for cause in causes.chain(super::early_end(run)) {
        let library = cause.dependency.clone();
        trace.add_gap(cause, library);
    }
    for library in &run.seen.imported_dependencies {
        let reason = format!("what loading `{library}` does is not known");
        trace.add_gap(cause_of(cause::UNMODELLED_LIBRARY, reason), Some(library.as_str().into()));
    }
    trace
}

fn cause_of(kind: &str, reason: impl Into<String>) -> Rc<Cause> {
    Rc::new(Cause {
        kind: kind.into(),
        reason: reason.into(),
        place: Place::NONE,
        dependency: None,
    })
}

pub(super) fn add(
    search: &mut Search,
    package: &Package,
    default: &mut Attempt,
    switched: Switched,
    report: &mut Report,
) {
    let work = AssertUnwindSafe(|| trace(search, default, switched, report));
    let traces = catch_unwind(work).unwrap_or_else(|panic| {
        let mut startup = Trace::default();
        startup.add_gap(cause_of(cause::ANALYZER_ERROR, crate::describe_panic(panic)), None);
        Traces { startup, ..Traces::default() }
    });
    let mut hooks = Vec::new();
    let mut startup = traces.startup;
    for hook in search.front_end.install_hooks() {
        hooks.push(summary::of_hook(&hook));
        absorb(&mut startup, trace_hook(search, &hook));
    }
    let context = leads::Context::new(package, search.sources, traces.tools.values());
    for tool in &report.tools {
        let name = tool.definition["name"].as_str().unwrap_or_default();
        if let Some(trace) = traces.tools.get(name) {
            let mut behaviour = summary::of(trace, search.sources);
            behaviour.findings = context.leads(trace, &tool.definition["annotations"]);
            behaviour.code_hash = traces.hashes.get(name).cloned();
            report.behaviours.entry(name.to_owned()).or_insert(behaviour);
        }
    }
    let summed = summary::of(&startup, search.sources);
    report.startup = Startup {
        startup_effects: [hooks, summed.effects].concat(),
        startup_effects_complete: summed.effects_complete,
        startup_effect_gaps: summed.effect_gaps,
        startup_findings: context.leads(&startup, &serde_json::Value::Null),
    };
    add_variables(report);
}

/// The servers that the search for switches has started.
#[derive(Default)]
pub(super) struct Switched {
    /// With every variable open.
    pub open: Option<Callable>,
    /// Those that list tools that no other does.
    pub others: Vec<Callable>,
}

impl Switched {
    const MOST_OTHERS: usize = 3;

    pub fn offer(&mut self, default: &Attempt, run: &mut Run) {
        let known = default.tool_names();
        let kept = || self.open.iter().chain(&self.others);
        let is_new = |name: &String| {
            !known.contains(name.as_str()) && !kept().any(|it| it.tools.contains(name))
        };
        let mut names = run.seen.listing.iter().flat_map(|it| it.tools()).map(|it| &it.identity);
        if self.others.len() < Self::MOST_OTHERS && names.any(is_new) {
            self.others.extend(Callable::take(run));
        }
    }
}

#[derive(Default)]
struct Traces {
    startup: Trace,
    tools: BTreeMap<String, Trace>,
    hashes: BTreeMap<String, String>,
}

fn trace(
    search: &mut Search,
    default: &mut Attempt,
    switched: Switched,
    report: &Report,
) -> Traces {
    let mut traces = Traces::default();
    let mut steps = limits::CALLS_STEPS;
    let mut outliner = None;
    for mut callable in callables(search, default, switched) {
        let mut calls: Vec<ToolCall> = Vec::new();
        for tool in &report.tools {
            let name = tool.definition["name"].as_str().unwrap_or_default();
            let is_due = callable.tools.contains(name) && !traces.tools.contains_key(name);
            if is_due && calls.iter().all(|call| call.name != name) {
                let may_hide = |path: &str| "/inputSchema/properties".starts_with(path);
                let is_open = tool.gaps.iter().any(|gap| may_hide(&gap.path));
                calls.push(ToolCall::new(name, &tool.definition["inputSchema"], is_open));
            }
        }
        let before = steps;
        let called = match default.run.seen.reads_requests_in_loop {
            true => calls
                .iter()
                .map(|call| call_in_own_run(search, default, call, &mut steps))
                .collect(),
            false => callable.server.call_tools(&calls, &mut steps),
        };
        search.steps += before - steps;
        let is_unsure = |(cause, _): &&(Rc<Cause>, _)| *cause.kind != *cause::UNMODELLED_LIBRARY;
        let doubts = callable.startup.gaps.iter().filter(is_unsure).map(|(cause, _)| cause);
        let doubt = callable.narrowness.as_ref().or(doubts.into_iter().next());
        for (call, mut trace) in calls.into_iter().zip(called) {
            doubt.into_iter().for_each(|cause| trace.add_gap(cause.clone(), None));
            // Any call may write to a file that start-up has left open.
            let is_open = |it: &&Occurrence| it.operation.as_deref() == Some("log");
            trace.occurrences.extend(callable.startup.occurrences.iter().filter(is_open).cloned());
            traces.tools.insert(call.name, trace);
        }
        absorb(&mut traces.startup, callable.startup);
        if outliner.is_none() {
            callable.narrowness.into_iter().for_each(|cause| traces.startup.add_gap(cause, None));
        }
        outliner.get_or_insert(callable.server);
    }
    match outliner {
        Some(outliner) => {
            traces.hashes = code_hash::of_each(&traces.tools, search.sources, outliner.as_ref())
        }
        None => {
            traces.startup = take_trace(&mut default.run);
            traces.startup.add_gap(cause_of(cause::SWITCH, NOT_FOR_ALL), None);
        }
    }
    traces
}

/// The servers to call, the one that assumes least about the user's machine first.
fn callables(search: &mut Search, default: &mut Attempt, switched: Switched) -> Vec<Callable> {
    let own = Callable::take(&mut default.run);
    let startup = own.as_ref().map_or(&default.run.seen.trace, |own| &own.startup);
    let lists_variables = default.run.seen.lists_variables;
    let has_settings =
        !default.unset_variables().is_empty() || lists_variables || reads_files(startup);
    let open = switched.open.filter(|open| !reads_files(&open.startup) && !lists_variables);
    let widest = open.or_else(|| has_settings.then(|| start_wider(search, default)).flatten());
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

fn reads_files(trace: &Trace) -> bool {
    trace.occurrences.iter().any(|effect| effect.kind == EffectKind::FileRead)
}

/// With every variable open and any file there or, failing that, with the credentials set.
fn start_wider(search: &mut Search, default: &Attempt) -> Option<Callable> {
    if default.run.steps > LONGEST_START {
        return None;
    }
    let other_variables = Some(Setting::Anything);
    let open = Scenario { other_variables, has_files: true, ..default.scenario.clone() };
    start(search, default, open).or_else(|| {
        let mut scenario = default.scenario.clone();
        let credentials = default.unset_variables().into_iter().filter(|name| is_credential(name));
        scenario.environment.extend(credentials.map(|name| (name, Setting::UserValue)));
        let is_new = scenario != default.scenario;
        is_new.then(|| start(search, default, scenario))?.map(|it| it.narrowed(NOT_FOR_ALL))
    })
}

/// None unless it lists some of the same tools.
fn start(search: &mut Search, default: &Attempt, scenario: Scenario) -> Option<Callable> {
    let step_limit = Some(2 * default.run.steps + SPARE_STEPS);
    let scenario = Scenario { step_limit, is_for_calls: true, ..scenario };
    let mut run = search.front_end.run(&default.entry, &scenario);
    search.steps += run.steps;
    let has_ended = !matches!(run.ending, Ending::Limit(_));
    let is_alike = |it: &Callable| default.tool_names().iter().any(|name| it.tools.contains(*name));
    Callable::take(&mut run).filter(|it| has_ended && is_alike(it))
}

fn call_in_own_run(search: &Search, default: &Attempt, call: &ToolCall, steps: &mut u64) -> Trace {
    let mut trace = Trace::default();
    if *steps > default.run.steps {
        let scenario = Scenario {
            other_variables: Some(Setting::Anything),
            step_limit: Some(default.run.steps + limits::CALL_STEPS / search.front_end.step_cost()),
            has_files: true,
            call: Some(call.clone()),
            ..default.scenario.clone()
        };
        let run = search.front_end.run(&default.entry, &scenario);
        *steps = steps.saturating_sub(run.steps * search.front_end.step_cost());
        trace = Some(run.seen.trace).filter(|it| !it.reached.is_empty()).unwrap_or_default();
    }
    let reason = "what earlier calls leave behind is not followed in a loop over the input";
    trace.add_gap(cause_of(cause::ORDER, reason), None);
    trace
}

fn trace_hook(search: &mut Search, hook: &InstallHook) -> Trace {
    let scenario = Scenario {
        other_variables: Some(Setting::Anything),
        step_limit: Some(HOOK_STEPS),
        has_files: true,
        ..Scenario::default()
    };
    let run =
        |entry| catch_unwind(AssertUnwindSafe(|| search.front_end.run(entry, &scenario))).ok();
    let traced = hook.entry.as_ref().and_then(run).map(|mut run| take_trace(&mut run));
    traced.unwrap_or_else(|| {
        let mut trace = Trace::default();
        let reason = format!("the install hook `{}` cannot be followed", hook.name);
        trace.add_gap(cause_of(cause::UNMODELLED_FEATURE, reason), None);
        trace
    })
}

fn absorb(into: &mut Trace, other: Trace) {
    into.occurrences.extend(other.occurrences);
    other.gaps.into_iter().for_each(|(cause, library)| into.add_gap(cause, library));
}

/// Lists the variables that only tools read beside those that start-up reads.
fn add_variables(report: &mut Report) {
    let effects = report.behaviours.values().flat_map(|behaviour| &behaviour.effects);
    let read = effects.filter(|it| it.kind == EffectKind::Environment);
    for name in read.filter_map(|it| it.target.as_ref()).filter(|name| !name.contains('*')) {
        if report.environment.iter().all(|known| known.name != *name) {
            report.environment.push(EnvironmentVariable { name: name.clone(), required: false });
        }
    }
    report.environment.sort_by(|a, b| a.name.cmp(&b.name));
}
