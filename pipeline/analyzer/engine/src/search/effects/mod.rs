//! Works out what each listed tool can do, and what installing and starting the server does.
//!
//! A run that fails or runs out only leaves effects incomplete, and never harms the lists.

mod callables;
mod code_hash;
mod install;
mod leads;
mod summary;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::{Attempt, Search};
use crate::evaluator::{
    Cause, Occurrence, Place, Run, Scenario, Setting, ToolCall, Trace, cause, limits,
};

use crate::{EffectKind, EnvironmentVariable, Package, Report, Startup};

pub(super) use callables::{Callable, Switched, may_hide_tools};
use callables::{NOT_FOR_ALL, callables};

fn take_trace(run: &mut Run) -> Trace {
    let mut trace = std::mem::take(&mut run.seen.trace);
    let causes = run.seen.skipped_code.iter().chain(&run.seen.model_fault).cloned();
    for cause in causes.chain(super::early_end(run)) {
        let library = cause.dependency.clone();
        trace.add_gap(cause, library);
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
        absorb(&mut startup, install::follow(search, package, &hook, report));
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

#[derive(Default)]
struct Traces {
    startup: Trace,
    tools: BTreeMap<String, Trace>,
    hashes: BTreeMap<String, String>,
}

fn trace(
    search: &mut Search,
    default: &mut Attempt,
    mut switched: Switched,
    report: &Report,
) -> Traces {
    let mut traces = Traces::default();
    let mut steps = limits::CALLS_STEPS;
    let mut outliner = None;
    let flagged = std::mem::take(&mut switched.flagged);
    let has_untried_flags = switched.has_untried_flags;
    for mut callable in callables(search, default, switched) {
        let is_due = |name: &str| !traces.tools.contains_key(name);
        let calls = calls_of(report, &callable, is_due);
        traces.tools.extend(call_all(search, default, &mut callable, calls, &mut steps));
        absorb(&mut traces.startup, callable.startup);
        if outliner.is_none() {
            callable.narrowness.into_iter().for_each(|cause| traces.startup.add_gap(cause, None));
        }
        outliner.get_or_insert(callable.server);
    }
    for mut callable in flagged {
        // A tool that has both an effect and a gap is worth no more steps.
        let may_change = |trace: &Trace| trace.gaps.is_empty() || trace.occurrences.is_empty();
        let calls =
            calls_of(report, &callable, |name| traces.tools.get(name).is_none_or(may_change));
        for (name, trace) in call_all(search, default, &mut callable, calls, &mut steps) {
            widen(traces.tools.entry(name).or_default(), trace);
        }
        widen(&mut traces.startup, callable.startup);
    }
    if has_untried_flags {
        let cause = cause_of(cause::SWITCH, "start-up cannot be followed for all arguments");
        let all = traces.tools.values_mut().chain([&mut traces.startup]);
        all.for_each(|trace| trace.add_gap(cause.clone(), None));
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

fn calls_of(report: &Report, callable: &Callable, is_due: impl Fn(&str) -> bool) -> Vec<ToolCall> {
    let mut calls: Vec<ToolCall> = Vec::new();
    for tool in &report.tools {
        let name = tool.definition["name"].as_str().unwrap_or_default();
        let is_first = calls.iter().all(|call| call.name != name);
        if is_first && callable.tools.contains(name) && is_due(name) {
            let may_hide = |path: &str| "/inputSchema/properties".starts_with(path);
            let is_open = tool.gaps.iter().any(|gap| may_hide(&gap.path));
            calls.push(ToolCall::new(name, &tool.definition["inputSchema"], is_open));
        }
    }
    calls
}

/// Gives each tool's name and trace.
fn call_all(
    search: &mut Search,
    default: &Attempt,
    callable: &mut Callable,
    calls: Vec<ToolCall>,
    steps: &mut u64,
) -> Vec<(String, Trace)> {
    let before = *steps;
    let is_in_loop = default.run.seen.reads_requests_in_loop;
    let at_end = callable.server.trace_end();
    if !is_in_loop {
        absorb(&mut callable.startup, callable.server.hear_client());
    }
    let mut doubts = callable.startup.gaps.iter().map(|(cause, _)| cause);
    let is_unsure = |cause: &&Rc<Cause>| *cause.kind != *cause::UNMODELLED_LIBRARY;
    let doubt = callable.narrowness.as_ref().or(doubts.find(is_unsure));
    let mut traces: Vec<Trace> = if is_in_loop {
        calls.iter().map(|call| call_in_own_run(search, default, call, steps)).collect()
    } else {
        callable.server.call_tools(&calls, doubt, steps)
    };
    search.steps += before - *steps;
    for trace in &mut traces {
        // Any call may write to a file that start-up has left open.
        let is_open = |it: &&Occurrence| it.operation.as_deref() == Some("log");
        trace.occurrences.extend(callable.startup.occurrences.iter().filter(is_open).cloned());
    }
    absorb(&mut callable.startup, at_end);
    calls.into_iter().map(|call| call.name).zip(traces).collect()
}

/// Adds what happens only under other arguments. An effect that is known keeps its default target.
fn widen(known: &mut Trace, mut other: Trace) {
    let is_same = |a: &Occurrence, b: &Occurrence| a.kind == b.kind && a.calls == b.calls;
    other.occurrences.retain(|new| !known.occurrences.iter().any(|old| is_same(old, new)));
    known.reached.extend(std::mem::take(&mut other.reached));
    absorb(known, other);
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
        *steps = steps.saturating_sub(run.cost() * search.front_end.step_cost());
        trace = Some(run.seen.trace).filter(|it| !it.reached.is_empty()).unwrap_or_default();
    }
    let reason = "what earlier calls leave behind is not followed in a loop over the input";
    trace.add_gap(cause_of(cause::ORDER, reason), None);
    trace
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
