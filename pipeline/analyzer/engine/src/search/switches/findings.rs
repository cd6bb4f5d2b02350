//! How other runs differ from the default one.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::IndexSet;

use super::obstacles::{is_usable, placeless};
use crate::Removal;
use crate::evaluator::{Cause, Listed, Listing, Run, cause};
use crate::search::Attempt;

/// An item by its list and its name.
type Key = (usize, String);

/// What the search for switches found.
#[derive(Default)]
pub struct Findings {
    /// For each list, the items and the other definitions that need a guard, each with it.
    pub items: [Vec<(Listed, String)>; 4],
    pub removals: Vec<Removal>,
    /// Why there may be more tools.
    pub doubts: Vec<Rc<Cause>>,
    /// Why there may be more prompts or resources, or other instructions.
    pub doubt_of_extras: Option<Rc<Cause>>,
    pub transports: IndexSet<String>,
    definitions: HashMap<Key, Vec<Listed>>,
    /// The items that a single run was seen to add, alter or remove.
    confirmed: BTreeSet<Key>,
}

/// What one run lists otherwise than the default one.
pub struct Change {
    /// For each list, what the default run does not list so.
    pub items: [Vec<Listed>; 4],
    pub marks: Vec<Mark>,
}

/// An item that is, or may be, added, altered or removed.
pub struct Mark {
    key: Key,
    pub effect: Effect,
    /// Those that it was seen to depend on.
    pub variables: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Add,
    Alter,
    MayRemove,
    Remove,
}

impl Change {
    /// None if the run has no lists to go by.
    pub fn of(default: &Attempt, run: Run) -> Option<Self> {
        let is_usable = is_usable(default, &run);
        let usual = default.run.seen.listing.as_ref()?;
        let listing = run.seen.listing.filter(|_| is_usable)?;
        let mut change = Change { items: Default::default(), marks: Vec::new() };
        for (kind, list) in listing.lists.into_iter().enumerate() {
            change.add_list(kind, &usual.lists[kind], list, listing.doubts[kind].is_empty());
        }
        Some(change)
    }

    fn add_list(&mut self, kind: usize, usual: &[Listed], list: Vec<Listed>, is_whole: bool) {
        let mut by_name: HashMap<&str, Vec<&Listed>> = HashMap::new();
        usual.iter().for_each(|item| by_name.entry(&item.identity).or_default().push(item));
        let names: BTreeSet<&str> = list.iter().map(|item| item.identity.as_str()).collect();
        for item in usual.iter().filter(|item| is_whole && item.guard.is_none()) {
            if !names.contains(item.identity.as_str()) {
                self.marks.push(Mark::of(kind, item, Effect::Remove));
            }
        }
        for item in list {
            let namesakes = by_name.get(item.identity.as_str());
            let same = namesakes.into_iter().flatten().find(|usual| is_alike(usual, &item));
            let effect = match same {
                Some(usual) if usual.guard.is_some() || item.guard.is_none() => continue,
                Some(_) => Effect::MayRemove,
                None if namesakes.is_some() => Effect::Alter,
                None => Effect::Add,
            };
            self.marks.push(Mark::of(kind, &item, effect));
            if effect != Effect::MayRemove {
                self.items[kind].push(item);
            }
        }
    }

    /// Whether something is added or altered that depends on an unknown.
    pub fn has_uncertain_items(&self) -> bool {
        self.items.iter().flatten().any(|item| causes(item).next().is_some())
    }

    pub fn suspects(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().flat_map(|mark| &mark.variables).map(String::as_str)
    }
}

impl Mark {
    fn of(kind: usize, item: &Listed, effect: Effect) -> Self {
        let variables = causes(item).filter_map(|it| it.switch()).map(str::to_owned).collect();
        Mark { key: (kind, item.identity.clone()), effect, variables }
    }
}

impl Findings {
    pub(super) fn beside(default: &Listing) -> Self {
        Findings { transports: default.transport.iter().cloned().collect(), ..Findings::default() }
    }

    pub(super) fn doubt(&mut self, kind: &str, reason: String) {
        self.doubts.push(placeless(kind, reason));
    }

    pub(super) fn has_confirmed(&self, mark: &Mark) -> bool {
        self.confirmed.contains(&mark.key)
    }

    /// Takes in a run in which one switch was set.
    pub(super) fn add_confirmed(&mut self, default: &Attempt, run: Run, guard: String) {
        let Some(listing) = &run.seen.listing else { return };
        if listing.is_served != default.is_served() {
            return;
        }
        self.transports.extend(listing.transport.clone());
        let is_whole = run.seen.escapes.is_empty();
        let Some(Change { items, marks }) = Change::of(default, run) else { return };
        let mut removed = Vec::new();
        for Mark { key, .. } in
            marks.into_iter().filter(|it| it.effect == Effect::Remove && is_whole)
        {
            removed.extend((key.0 == 0).then(|| key.1.clone()));
            self.confirmed.insert(key);
        }
        if !removed.is_empty() && self.removals.iter().all(|known| known.tools != removed) {
            self.removals.push(Removal { guard: guard.clone(), tools: removed });
        }
        for (kind, list) in items.into_iter().enumerate() {
            for item in list.into_iter().filter(|item| item.guard.is_none()) {
                self.confirmed.insert((kind, item.identity.clone()));
                self.add(kind, item, guard.clone());
            }
        }
    }

    /// Takes in what a closing run showed and no single run did.
    pub(super) fn add_unconfirmed(&mut self, change: Change, flags: Option<&str>) {
        for (kind, list) in change.items.into_iter().enumerate() {
            for item in list {
                let switch = causes(&item).find(|cause| *cause.kind == *cause::SWITCH);
                let condition = match switch {
                    Some(cause) => format!("a condition holds that {}", cause.reason),
                    None => "a condition holds that depends on its settings".to_owned(),
                };
                let guard = match flags {
                    Some(flags) if switch.or(item.guard.as_ref()).is_none() => flags.to_owned(),
                    Some(flags) => format!("{flags}, and {condition}"),
                    None => condition,
                };
                self.add(kind, item, guard);
            }
        }
    }

    fn add(&mut self, kind: usize, item: Listed, guard: String) {
        let known = self.definitions.entry((kind, item.identity.clone())).or_default();
        if !known.iter().any(|known| is_alike(known, &item)) {
            known.push(item.clone());
            self.items[kind].push((item, guard));
        }
    }
}

fn causes(item: &Listed) -> impl Iterator<Item = &Rc<Cause>> {
    item.guard.iter().chain(item.holes.iter().map(|hole| &hole.cause))
}

/// Whether the same is known of both.
fn is_alike(a: &Listed, b: &Listed) -> bool {
    let [holes_of_a, holes_of_b] =
        [a, b].map(|item| item.holes.iter().map(|hole| (&hole.path, &hole.known_text)));
    a.definition == b.definition && holes_of_a.eq(holes_of_b)
}
