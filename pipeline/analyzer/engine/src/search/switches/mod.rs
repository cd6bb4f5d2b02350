//! Finds what a server lists when it is started another way.
//!
//! A closing run lets every variable hold anything, so it shows all that they can change. Single
//! runs then look for a value that brings each change about. A guard found so is no guess: the tool
//! was seen listed under it.

mod candidates;
mod closing;
mod findings;
mod flags;
mod obstacles;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::effects::Switched;
use super::{Attempt, Search};
use crate::evaluator::{Listing, Run, Scenario, cause};
use candidates::{Candidate, LIKELY, Switch};
use closing::Closing;
use findings::Effect;
pub use findings::Findings;

/// Steps allowed for single runs: when there is something to confirm, and when there is not.
const STEPS_WITH_HIDDEN_TOOLS: u64 = 1_500_000;
const STEPS_OTHERWISE: u64 = 200_000;

struct Switches<'a, 'b> {
    search: &'a mut Search<'b>,
    default: &'a Attempt,
    listing: &'a Listing,
    findings: Findings,
    switched: Switched,
    /// After a panic the front end's state cannot be trusted.
    has_crashed: bool,
}

pub(super) fn find(search: &mut Search, default: &Attempt) -> (Findings, Switched) {
    let Some(listing) = &default.run.seen.listing else { return Default::default() };
    let findings = Findings::beside(listing);
    let mut switches = Switches {
        search,
        default,
        listing,
        findings,
        switched: Switched::default(),
        has_crashed: false,
    };
    let closings = switches.close();
    switches.confirm(&closings);
    for closing in closings {
        switches.findings.add_unconfirmed(closing.change, closing.flags.as_deref());
    }
    (switches.findings, switches.switched)
}

impl Switches<'_, '_> {
    /// None when the search has spent its budget or cannot go on.
    fn run(&mut self, scenario: Scenario) -> Option<Run> {
        if self.has_crashed {
            return None;
        }
        let run = || self.search.run(&self.default.entry, scenario);
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(attempt) => attempt.map(|attempt| attempt.run),
            Err(panic) => {
                self.has_crashed = true;
                self.findings.doubt(cause::ANALYZER_ERROR, crate::describe_panic(panic));
                None
            }
        }
    }

    /// Whether one more run fits into so many steps, counted from `start`.
    fn can_afford(&self, start: u64, steps: u64) -> bool {
        self.search.steps - start + self.default.run.steps <= steps
    }

    /// Tries one switch at a time, for as long as a change waits for its guard.
    fn confirm(&mut self, closings: &[Closing]) {
        let changes = || closings.iter().map(|closing| &closing.change);
        let hidden = self.hidden_tools(closings);
        let suspects: BTreeSet<&str> = changes().flat_map(|change| change.suspects()).collect();
        let is_blind = !self.findings.doubts.is_empty();
        let start = self.search.steps;
        for Candidate { switch, likelihood, guard, scenario } in self.candidates(&hidden, &suspects)
        {
            let mut waiting = closings.iter().flat_map(|closing| {
                let marks = closing.change.marks.iter();
                let unconfirmed = marks.filter(|mark| !self.findings.has_confirmed(mark));
                unconfirmed.map(move |mark| (closing, mark))
            });
            let is_called_for = waiting.any(|(closing, mark)| match &switch {
                Switch::Variable(name) if mark.variables.contains(name) => {
                    likelihood > 0 || mark.effect != Effect::MayRemove
                }
                Switch::Variable(_) => likelihood > 0 && mark.effect == Effect::Add,
                // A flag that was closed alone has had its single run.
                Switch::Flag if closing.flags.as_ref() == Some(&guard) => {
                    mark.effect == Effect::Remove
                }
                Switch::Flag => closing.flags.is_some() && mark.variables.is_empty(),
            });
            let may_hide = is_blind && likelihood >= LIKELY - u8::from(!hidden.is_empty());
            let steps = match switch {
                _ if is_called_for || may_hide => STEPS_WITH_HIDDEN_TOOLS,
                // Tried together, one flag may have covered for another.
                Switch::Flag => STEPS_OTHERWISE,
                Switch::Variable(_) => continue,
            };
            // However long the start-up, the likeliest switch gets its run.
            let is_first = self.search.steps == start && likelihood >= LIKELY;
            let is_owed = is_first && (is_called_for || may_hide);
            if (self.can_afford(start, steps) || is_owed)
                && let Some(mut run) = self.run(scenario)
            {
                self.switched.offer(self.default, &mut run);
                self.findings.add_confirmed(self.default, run, guard);
            }
        }
    }

    /// The names of the tools that there is a sign of, and that are not listed by default.
    fn hidden_tools(&self, closings: &[Closing]) -> BTreeSet<String> {
        let mut hidden = self.default.run.unlisted_tools.clone();
        hidden.extend(super::signs::unlisted_names(self.search, self.listing));
        let seen = closings.iter().flat_map(|closing| &closing.change.items[0]);
        hidden.extend(seen.map(|tool| tool.identity.clone()));
        let listed = self.listing.tools();
        hidden.retain(|name| !listed.iter().any(|tool| tool.identity.ends_with(name)));
        hidden
    }
}
