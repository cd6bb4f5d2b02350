//! The runs that show all that variables and flags can change, or why that cannot be shown.

use std::collections::VecDeque;

use super::Switches;
use super::findings::Change;
use super::flags::{self, Flag, TRANSPORT_WORDS};
use super::obstacles::{self, is_usable, starts_server};
use crate::evaluator::{Ending, Run, Scenario, Setting, cause};
use crate::search::effects::{Callable, may_hide_tools};
use crate::search::has_word;
use crate::search::open_start_steps;

/// A start-up longer than this is not repeated.
const LONGEST_START: u64 = 2_000_000;
/// A start-up this short is repeated even where another run has most likely told all.
const SHORT_START: u64 = 100_000;
/// Steps for closing runs, beyond those of two start-ups.
const CLOSING_STEPS: u64 = 1_000_000;
/// A gap names no more switches than this.
const MOST_NAMED: usize = 8;

pub struct Closing {
    pub change: Change,
    /// The flags that it was started with, in words.
    pub flags: Option<String>,
}

impl Switches<'_, '_> {
    /// The run without flags comes first.
    pub(super) fn close(&mut self) -> Vec<Closing> {
        let start = self.search.steps;
        let unset = self.default.unset_variables();
        let mut scenario =
            Scenario { other_variables: Some(Setting::Anything), ..self.opened(&unset) };
        let mut groups = VecDeque::from(flags::groups(self.default));
        let mut closings = Vec::new();
        let mut are_variables_closed = unset.is_empty() && !self.default.run.seen.lists_variables;
        if self.default.run.steps > SHORT_START
            && let Some(group) = groups.front()
            && let Some(mut run) = self.run_closing(start, flags::with_any_values(&scenario, group))
            && self.is_telling(&run)
        {
            // One run does for both, unless a flag kept a variable from being read, or something
            // new is listed that a variable may have brought.
            let reads_all = unset.iter().all(|name| run.seen.variables.contains_key(name));
            let alters_calls = group.iter().any(Flag::may_alter_calls);
            if reads_all || alters_calls {
                self.switched.add_open(self.default, &mut run, alters_calls);
            }
            let closing = self.closing_of_flags(run, group);
            let is_plain = closing.as_ref().is_some_and(|it| !it.change.has_uncertain_items());
            are_variables_closed |= reads_all && is_plain;
            closings.extend(closing);
            groups.pop_front();
        }
        if !are_variables_closed {
            closings.splice(..0, self.close_variables(start, scenario.clone()));
        }
        if !self.findings.doubts.is_empty() {
            scenario = self.default.scenario.clone();
        }
        closings.extend(self.close_flags(start, &scenario, groups));
        closings
    }

    fn close_variables(&mut self, start: u64, open: Scenario) -> Option<Closing> {
        let default = self.default;
        let Some(mut run) = self.run_closing(start, open) else {
            self.note_untried(&default.unset_variables());
            return None;
        };
        self.switched.add_open(default, &mut run, false);
        // Another transport often leads into a web framework, and out of sight.
        let (transports, others): (Vec<_>, Vec<_>) = (default.unset_variables().into_iter())
            .partition(|name| has_word(name, TRANSPORT_WORDS));
        if !is_usable(default, &run)
            && !transports.is_empty()
            && let Some(narrower) = self.run_closing(start, self.opened(&others))
            && is_usable(default, &narrower)
        {
            let reason = format!("evaluation cannot follow all values of {}", named(&transports));
            self.findings.doubt(cause::SWITCH, reason);
            return self.closing(narrower, None);
        }
        self.closing(run, None)
    }

    fn close_flags(
        &mut self,
        start: u64,
        scenario: &Scenario,
        mut groups: VecDeque<Vec<Flag>>,
    ) -> Vec<Closing> {
        let mut closings = Vec::new();
        let mut untried = Vec::new();
        while let Some(mut group) = groups.pop_front() {
            match self.run_closing(start, flags::with_any_values(scenario, &group)) {
                None => {
                    self.switched.has_untried_flags |= group.iter().any(Flag::may_alter_calls);
                    untried.extend(group.iter().map(Flag::to_string));
                }
                Some(run) if self.is_telling(&run) => {
                    closings.extend(self.closing_of_flags(run, &group));
                }
                // One of them ends the program, or two exclude each other.
                Some(_) if group.len() > 1 => {
                    let second_half = group.split_off(group.len() / 2);
                    groups.extend([group, second_half]);
                }
                Some(_) => {}
            }
        }
        self.note_untried(&untried);
        closings
    }

    /// Whether a run with flags may have served. If not, they hide nothing.
    fn is_telling(&self, run: &Run) -> bool {
        starts_server(self.default, run)
            || matches!(run.ending, Ending::Limit(_))
            || run.seen.skipped_code.is_some()
            || run.seen.model_fault.is_some()
    }

    fn opened(&self, variables: &[String]) -> Scenario {
        let mut scenario = self.default.scenario.clone();
        scenario.environment.extend(variables.iter().map(|name| (name.clone(), Setting::Anything)));
        scenario
    }

    fn run_closing(&mut self, start: u64, scenario: Scenario) -> Option<Run> {
        let steps = self.default.run.steps;
        // No further run can take a doubt away.
        let allowed = CLOSING_STEPS + if self.findings.doubts.is_empty() { 2 * steps } else { 0 };
        let is_affordable = steps <= LONGEST_START && self.can_afford(start, allowed);
        let step_limit = Some(open_start_steps(steps));
        if is_affordable { self.run(Scenario { step_limit, ..scenario }) } else { None }
    }

    fn closing_of_flags(&mut self, mut run: Run, group: &[Flag]) -> Option<Closing> {
        if group.iter().any(Flag::may_alter_calls) {
            self.switched.has_untried_flags |= may_hide_tools(self.default, &run);
            let callable = starts_server(self.default, &run).then(|| Callable::take(&mut run));
            self.switched.add_flagged(callable.flatten());
        }
        self.closing(run, Some(flags::in_words(group)))
    }

    fn closing(&mut self, mut run: Run, flags: Option<String>) -> Option<Closing> {
        self.switched.offer(self.default, &mut run);
        let findings = &mut self.findings;
        if findings.doubts.is_empty() {
            findings.doubts.extend(obstacles::to_tools(self.default, &run));
        }
        if findings.doubt_of_extras.is_none() {
            findings.doubt_of_extras = obstacles::to_extras(self.default, &run);
        }
        Some(Closing { change: Change::of(self.default, run)?, flags })
    }

    fn note_untried(&mut self, switches: &[String]) {
        if !switches.is_empty() && self.findings.doubts.is_empty() {
            let reason = format!("no steps were left to try {}", named(switches));
            self.findings.doubt(cause::LIMIT, reason);
        }
    }
}

fn named(switches: &[String]) -> String {
    match switches.split_at_checked(MOST_NAMED) {
        Some((first, more @ [_, ..])) => format!("{} and {} more", first.join(", "), more.len()),
        _ => switches.join(", "),
    }
}
