//! What install hooks do, and whether that leaves the package as it was published.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{cause_of, take_trace};
use crate::evaluator::{Occurrence, Scenario, Setting, Trace, cause};
use crate::front_end::InstallHook;
use crate::search::{Search, setup};
use crate::{EffectKind, Package, Report};

const HOOK_STEPS: u64 = 1_000_000;

pub(super) fn trace(search: &mut Search, hook: &InstallHook) -> Trace {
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

pub(super) fn allow_for_changes(
    search: &Search,
    package: &Package,
    hook: &InstallHook,
    trace: &Trace,
    report: &mut Report,
) {
    let name = &hook.name;
    let starts_process = trace.occurrences.iter().any(|it| it.kind == EffectKind::Process);
    if let Some(write) = trace.occurrences.iter().find(|it| may_change(search, package, it)) {
        let reason = format!("the install hook `{name}` may change the package's code");
        let place = write.calls.last().copied().unwrap_or_default();
        setup::doubt_all(search, cause::MACHINE_STATE, reason, place, report);
    } else if starts_process || !trace.gaps.is_empty() {
        let assumption =
            format!("what its install hook `{name}` starts leaves its code as published");
        report.assumptions.push(assumption);
    }
}

/// Whether the effect may write to code that the server runs.
fn may_change(search: &Search, package: &Package, effect: &Occurrence) -> bool {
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
