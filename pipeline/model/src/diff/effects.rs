//! What a release's start-up and tools can newly do, and whose code has changed.

use std::collections::BTreeMap;

use super::{Change, Class, Diff, Flag, Kind, Severity, Subject};
use crate::{Actor, Effect, EffectKind, Json, Lead, Release};

const MOST_NAMES: usize = 5;

/// One thing that a call can do, apart from where in the source it is done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ability<'a> {
    Reach(EffectKind, Option<&'a str>),
    Address(&'a str),
    /// A secret, and where it goes.
    Secret(&'a str, Option<&'a str>),
}

/// Each with the first effect that has it.
type Abilities<'a> = BTreeMap<Ability<'a>, &'a Effect>;

fn abilities<'a>(effects: impl DoubleEndedIterator<Item = &'a Effect>) -> Abilities<'a> {
    let mut found = Abilities::new();
    for effect in effects.rev() {
        let target = effect.target.as_deref();
        found.insert(Ability::Reach(effect.kind, target), effect);
        found.extend(effect.addresses.iter().map(|it| (Ability::Address(it), effect)));
        let sent = effect.secrets.iter().filter(|_| effect.sends());
        found.extend(sent.map(|secret| (Ability::Secret(secret, target), effect)));
    }
    found
}

impl Ability<'_> {
    fn in_words(self, effect: &Effect) -> String {
        match self {
            Self::Reach(kind, _) => format!("{kind} {}", effect.place()),
            Self::Address(address) => format!("sends the address {address}"),
            Self::Secret("*", _) => format!("sends the whole environment to {}", effect.place()),
            Self::Secret(secret, _) => format!("sends {secret} to {}", effect.place()),
        }
    }
}

fn has_kind(abilities: &Abilities, kind: EffectKind) -> bool {
    abilities.values().any(|effect| effect.kind == kind)
}

struct Comparison<'a> {
    /// Of the whole old release.
    familiar: Abilities<'a>,
    diff: &'a mut Diff,
}

pub fn compare(old: &Release, new: &Release, diff: &mut Diff) {
    let [old_actors, new_actors] = [old, new].map(Release::actors);
    let by_name = BTreeMap::from_iter(old_actors.iter().map(|it| ((it.server, it.tool), it)));
    let familiar = abilities(old_actors.iter().flat_map(|actor| actor.effects));
    let mut comparison = Comparison { familiar, diff };
    let mut open = Vec::new();
    for after in &new_actors {
        let before = by_name.get(&(after.server, after.tool)).copied();
        let has_same_code = before.is_some_and(|it| it.code_hash == after.code_hash);
        if !(after.is_complete || has_same_code && after.code_hash.is_some()) {
            open.push(after.label());
        }
        comparison.effects(before, after);
        comparison.findings(before, after);
        before.into_iter().for_each(|before| comparison.code(before, after));
    }
    if !open.is_empty() {
        let more = open.len().saturating_sub(MOST_NAMES);
        open.truncate(MOST_NAMES);
        open.extend((more > 0).then(|| format!("{more} more")));
        diff.caveats.push(format!("not every effect is known of {}", open.join(", ")));
    }
}

fn change(actor: &Actor, kind: Kind, values: (Json, Json)) -> Change {
    let subject = if actor.tool.is_some() { Subject::Tool } else { Subject::Startup };
    let change =
        Change::new(subject, actor.tool.unwrap_or_default(), kind, Class::Internal, values);
    Change { server: actor.server.map(Into::into), ..change }
}

fn place(file: Option<&str>, line: Option<u32>) -> Option<String> {
    Some(format!("{}:{}", file?, line?))
}

impl Comparison<'_> {
    /// `old` is absent for a new tool.
    fn effects(&mut self, old: Option<&Actor>, new: &Actor) {
        let before = abilities(old.iter().flat_map(|old| old.effects));
        let after = abilities(new.effects.iter());
        for (ability, effect) in after.iter().filter(|(it, _)| !before.contains_key(it)) {
            let mut gain = change(new, Kind::Effect, (Json::Null, ability.in_words(effect).into()));
            gain.source = place(effect.file.as_deref(), effect.line);
            self.rate(&mut gain, *ability, effect, old.map(|_| &before));
            // A new tool is a change of its own, and may do what the others did.
            if old.is_some() || !gain.flags.is_empty() {
                if old.is_some_and(|old| !old.is_complete) {
                    gain.flag(Flag::PartlyKnownBefore, Severity::Low);
                }
                self.diff.changes.push(gain);
            }
        }
        let lost = before.iter().filter(|(it, _)| new.is_complete && !after.contains_key(it));
        for (ability, effect) in lost {
            let values = (ability.in_words(effect).into(), Json::Null);
            self.diff.changes.push(change(new, Kind::Effect, values));
        }
    }

    fn rate(&self, gain: &mut Change, ability: Ability, effect: &Effect, own: Option<&Abilities>) {
        let is_familiar = self.familiar.contains_key(&ability);
        let (flag, severity) = match ability {
            Ability::Reach(kind, target) => {
                match own {
                    Some(own) if !has_kind(own, kind) => gain.flag(Flag::NewEffect, Severity::High),
                    None if !has_kind(&self.familiar, kind) => {
                        gain.flag(Flag::NewEffect, Severity::Medium)
                    }
                    _ => {}
                }
                // A target that is not known is no more familiar for being unknown elsewhere.
                let is_new = !is_familiar || target.is_none() && own.is_some();
                let is_callers_choice = target.is_none() && !effect.parameters.is_empty();
                let severity = match own {
                    None if is_callers_choice => Severity::Medium,
                    _ => Severity::High,
                };
                match kind {
                    EffectKind::Network if is_new => (Flag::NewHost, severity),
                    EffectKind::Process if is_new => (Flag::NewProgram, severity),
                    _ => return,
                }
            }
            Ability::Address(_) if is_familiar && own.is_none() => return,
            Ability::Address(_) => (Flag::NewAddress, Severity::High),
            Ability::Secret(..) if is_familiar => return,
            Ability::Secret(..) => (Flag::SecretSent, Severity::High),
        };
        gain.flag(flag, severity);
    }

    fn findings(&mut self, old: Option<&Actor>, new: &Actor) {
        let before = old.map_or(&[][..], |old| old.findings);
        let is_among = |lead: &Lead, others: &[Lead]| {
            let key = (&lead.rule, &lead.parameters, &lead.severity);
            others.iter().any(|other| (&other.rule, &other.parameters, &other.severity) == key)
        };
        let in_words = |lead: &Lead| Json::from(format!("{}: {}", lead.rule, lead.message));
        for lead in new.findings.iter().filter(|lead| !is_among(lead, before)) {
            let mut gain = change(new, Kind::Finding, (Json::Null, in_words(lead)));
            gain.source = lead.calls.last().and_then(|it| place(Some(&it.file), Some(it.line)));
            gain.flag(Flag::NewFinding, lead.gravity());
            self.diff.changes.push(gain);
        }
        for lead in before.iter().filter(|lead| !is_among(lead, new.findings)) {
            self.diff.changes.push(change(new, Kind::Finding, (in_words(lead), Json::Null)));
        }
    }

    fn code(&mut self, old: &Actor, new: &Actor) {
        let has_lost_sight = old.is_complete && !new.is_complete;
        let differs = old.code_hash.zip(new.code_hash).is_some_and(|(old, new)| old != new);
        if differs || has_lost_sight {
            let mut edit = change(new, Kind::Code, (old.code_hash.into(), new.code_hash.into()));
            if has_lost_sight {
                edit.source = new.gaps.iter().find_map(|gap| place(gap.file.as_deref(), gap.line));
                edit.flag(Flag::NoLongerFollowed, Severity::Medium);
            }
            self.diff.changes.push(edit);
        }
    }
}
