//! What install hooks do, and whether that leaves the package as it was published.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{absorb, cause_of, take_trace};
use crate::evaluator::{Occurrence, Place, Scenario, Setting, Trace, cause, leaves_source_alone};
use crate::front_end::{Entry, InstallHook};
use crate::search::Search;
use crate::search::assemble::gap_at;
use crate::{EffectKind, Package, Report};

const HOOK_STEPS: u64 = 1_000_000;

/// Gives what the hook does. If it may change the server's code, the report is put in doubt.
pub(super) fn follow(
    search: &Search,
    package: &Package,
    hook: &InstallHook,
    report: &mut Report,
) -> Trace {
    let mut trace = Trace::default();
    for script in &hook.scripts {
        absorb(&mut trace, trace_script(search, script).unwrap_or_else(|| unfollowed(hook)));
    }
    let change = match hook.other_commands.iter().all(|line| leaves_source_alone(line)) {
        true => possible_change(search, package, &trace),
        false => Some(Place::NONE),
    };
    if let Some(place) = change {
        let reason = format!("the install hook `{}` may change the package's code", hook.name);
        report.doubt_all(&gap_at(search, "", cause::MACHINE_STATE, reason, place));
    }
    if !hook.other_commands.is_empty() {
        absorb(&mut trace, unfollowed(hook));
    }
    trace
}

fn trace_script(search: &Search, script: &Entry) -> Option<Trace> {
    let scenario = Scenario {
        other_variables: Some(Setting::Anything),
        step_limit: Some(HOOK_STEPS),
        has_files: true,
        ..Scenario::default()
    };
    let run = catch_unwind(AssertUnwindSafe(|| search.front_end.run(script, &scenario)));
    run.ok().map(|mut run| take_trace(&mut run))
}

fn unfollowed(hook: &InstallHook) -> Trace {
    let mut trace = Trace::default();
    let reason = format!("the install hook `{}` cannot be followed", hook.name);
    trace.add_gap(cause_of(cause::UNMODELLED_FEATURE, reason), None);
    trace
}

/// A library has only what it is given, as at start-up. Any other gap may hide a write.
fn possible_change(search: &Search, package: &Package, trace: &Trace) -> Option<Place> {
    let may_change = |effect: &&Occurrence| match effect.kind {
        EffectKind::Process => !effect.is_harmless,
        EffectKind::Code => true,
        _ => writes_code(search, package, effect),
    };
    let effect = trace.occurrences.iter().find(may_change);
    let gap = trace.gaps.iter().find(|(_, library)| library.is_none());
    let place = effect.map(|effect| effect.calls.last().copied().unwrap_or_default());
    place.or(gap.map(|(cause, _)| cause.place))
}

/// Whether the effect may write to code that the server runs.
fn writes_code(search: &Search, package: &Package, effect: &Occurrence) -> bool {
    let target = effect.target.as_deref().unwrap_or("*");
    let is_outside = target.starts_with(['~', '/']);
    let keeps_contents = matches!(effect.operation.as_deref(), Some("log" | "permissions"));
    let name = target.rsplit('/').next().unwrap_or(target);
    let ending = name.rsplit('*').next().unwrap_or(name);
    let is_meant = |path: &String| match name.contains('*') {
        true => path.ends_with(ending),
        false => path.rsplit('/').next() == Some(name),
    };
    effect.kind == EffectKind::FileWrite
        && !is_outside
        && !keeps_contents
        && search
            .sources
            .paths()
            .iter()
            .any(|path| package.files.contains_key(path) && is_meant(path))
}
