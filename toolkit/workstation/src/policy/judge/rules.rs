//! What each rule says of a server, before exceptions.

use std::collections::BTreeSet;

use mcp_passport_model::text::{count, names_a_secret};
use mcp_passport_model::{Actor, Effect, EffectKind, Release};

use super::{Outcome, Reason, Remote, Subject};
use crate::finding::{Finding, Severity};
use crate::policy::Policy;
use crate::policy::pattern::Wildcard;
use crate::runner::Package;

struct Hearing<'a> {
    policy: &'a Policy,
    subject: &'a Subject<'a>,
    reasons: Vec<Reason>,
}

/// A pair of lists with the names of their rules.
struct Lists<'a, T> {
    allowed: (&'static str, Option<&'a [T]>),
    denied: (&'static str, &'a [T]),
}

macro_rules! lists {
    ($policy:expr, $field:ident) => {
        Lists {
            allowed: (concat!("allow.", stringify!($field)), $policy.allow.$field.as_deref()),
            denied: (concat!("deny.", stringify!($field)), &$policy.deny.$field),
        }
    };
}

impl<T> Lists<'_, T> {
    /// The rules that the policy has.
    fn rules(&self) -> Vec<&'static str> {
        let allowing = self.allowed.1.map(|_| self.allowed.0);
        allowing.into_iter().chain((!self.denied.1.is_empty()).then_some(self.denied.0)).collect()
    }

    /// The rule that something breaks, given which entries name it.
    fn broken_by(&self, names_it: impl Fn(&T) -> bool) -> Option<&'static str> {
        if self.denied.1.iter().any(&names_it) {
            return Some(self.denied.0);
        }
        self.allowed.1.filter(|list| !list.iter().any(&names_it)).map(|_| self.allowed.0)
    }
}

impl Policy {
    pub(in crate::policy) fn reasons(&self, subject: &Subject, today: i64) -> Vec<Reason> {
        let mut hearing = Hearing { policy: self, subject, reasons: Vec::new() };
        let is_listed_remote = match (&subject.remote, subject.package) {
            (Some(remote), _) => hearing.remote(remote),
            (None, package) => {
                hearing.package(package);
                false
            }
        };
        hearing.findings(is_listed_remote);
        hearing.secrets(is_listed_remote);
        // Its code runs elsewhere, and the policy trusts that place.
        if !is_listed_remote {
            hearing.effects();
            hearing.hosts();
            hearing.license();
            hearing.advisories();
            hearing.age(today);
        }
        hearing.reasons
    }
}

pub(super) fn evidence_of(finding: &Finding) -> String {
    format!("{}: {}", finding.check, finding.message)
}

fn effects_of(release: &Release) -> impl Iterator<Item = (Actor<'_>, &Effect)> {
    let actors = release.actors().into_iter();
    actors.flat_map(|actor| actor.effects.iter().map(move |effect| (actor, effect)))
}

/// A network effect's target without its port.
pub(in crate::policy) fn network_host(effect: &Effect) -> Option<&str> {
    let target = effect.target.as_deref().filter(|_| effect.kind == EffectKind::Network)?;
    let is_port = |(name, _): &(&str, &str)| !name.contains(':') || name.ends_with(']');
    Some(target.rsplit_once(':').filter(is_port).map_or(target, |(name, _)| name))
}

/// The exact name first. A GNU licence also goes by its name without `-only` or `-or-later`.
pub(in crate::policy) fn license_names(requirement: &spdx::LicenseReq) -> Vec<String> {
    match requirement.license {
        spdx::LicenseItem::Spdx { id, or_later } if id.is_gnu() => {
            let ending = if or_later { "or-later" } else { "only" };
            vec![format!("{}-{ending}", id.name), id.name.into()]
        }
        spdx::LicenseItem::Spdx { id, .. } => vec![id.name.into()],
        ref other => vec![other.to_string()],
    }
}

impl<'a> Subject<'a> {
    /// The variables that are named like credentials, which its config sets or its code reads.
    pub(in crate::policy) fn secrets(&self) -> BTreeSet<&'a str> {
        let read = self.release.into_iter().flat_map(|release| release.variables().into_keys());
        let effects = Vec::from_iter(self.release.into_iter().flat_map(effects_of));
        let in_tools = effects.iter().filter(|(_, effect)| effect.kind == EffectKind::Environment);
        let in_tools = in_tools.filter_map(|(_, effect)| effect.target.as_deref());
        let names = self.variables.iter().copied().chain(read).chain(in_tools);
        let sent = effects.iter().flat_map(|(_, effect)| &effect.secrets).map(String::as_str);
        names.filter(|name| names_a_secret(name)).chain(sent.filter(|it| *it != "*")).collect()
    }
}

impl<'a> Hearing<'a> {
    fn say(&mut self, rule: &'static str, outcome: Outcome, evidence: String) {
        let reason = Reason { rule, outcome, evidence, excused: None };
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }

    fn doubt(&mut self, rules: &[&'static str], evidence: &str) {
        rules.iter().for_each(|rule| self.say(rule, Outcome::NotKnown, evidence.into()));
    }

    /// The release, for rules that need it. They are in doubt unless it is the one that runs.
    fn release(&mut self, rules: &[&'static str]) -> Option<&'a Release> {
        let subject = self.subject;
        match subject.release {
            None if subject.remote.is_some() => self.doubt(rules, "it runs on another machine"),
            None => self.doubt(rules, "no passport of it is at hand"),
            Some(_) if !subject.is_certain => {
                self.doubt(rules, "the config does not pin it to one public release")
            }
            Some(_) => {}
        }
        subject.release.filter(|_| !rules.is_empty())
    }

    /// The same, for rules that need all its effects.
    fn followed_release(&mut self, rules: &[&'static str]) -> Option<&'a Release> {
        let release = self.release(rules)?;
        let open = Vec::from_iter(release.actors().into_iter().filter(|it| !it.is_complete));
        match &open[..] {
            _ if !release.has_effects() => self.doubt(rules, "its effects were not analysed"),
            [] if release.may_hide_tools() => self.doubt(rules, "it may have more tools"),
            [] => {}
            [first, others @ ..] => {
                let more = if others.is_empty() { "" } else { " and others" };
                self.doubt(rules, &format!("{}{more} may have more effects", first.label()));
            }
        }
        Some(release)
    }

    fn package(&mut self, package: Option<&Package>) {
        let lists = lists!(self.policy, packages);
        let allows_only_remotes = self.policy.allow.remotes.as_ref().map(|_| &[][..]);
        let lists =
            Lists { allowed: (lists.allowed.0, lists.allowed.1.or(allows_only_remotes)), ..lists };
        let Some(package) = package else {
            let rules = [lists.rules(), lists!(self.policy, remotes).rules()].concat();
            return self.doubt(&rules[..rules.len().min(1)], "its command names no package");
        };
        let version = self.subject.version();
        for pattern in lists.denied.1 {
            match pattern.matches(package, version) {
                Some(true) => self.say("deny.packages", Outcome::Deny, format!("it is {pattern}")),
                None => self.doubt(&["deny.packages"], &format!("it may be {pattern}")),
                Some(false) => {}
            }
        }
        let Some(allowed) = lists.allowed.1 else { return };
        let fits = |wanted| allowed.iter().find(|it| it.matches(package, version) == wanted);
        let (outcome, evidence) = match (fits(Some(true)), fits(None)) {
            (Some(_), _) if !package.public => {
                (Outcome::NotKnown, "it comes from an index of its own".to_owned())
            }
            (Some(pattern), _) => (Outcome::Allow, format!("it is {pattern}")),
            (None, Some(pattern)) => (Outcome::NotKnown, format!("it is not pinned to {pattern}")),
            (None, None) => (Outcome::Deny, format!("{package} is not listed")),
        };
        self.say("allow.packages", outcome, evidence);
    }

    /// Says whether the policy lists it.
    fn remote(&mut self, Remote { host, shown }: &Remote) -> bool {
        let lists = lists!(self.policy, remotes);
        let allows_only_packages = self.policy.allow.packages.as_ref().map(|_| &[][..]);
        let lists =
            Lists { allowed: (lists.allowed.0, lists.allowed.1.or(allows_only_packages)), ..lists };
        let Some(host) = host else {
            self.doubt(&lists.rules(), "a variable decides its host");
            return false;
        };
        if self.policy.deny.hosts.iter().any(|pattern| pattern.matches(host)) {
            self.say("deny.hosts", Outcome::Deny, format!("it is at {shown}"));
        }
        let broken = lists.broken_by(|pattern| pattern.matches(host));
        let rule = broken.or(lists.allowed.1.map(|_| lists.allowed.0));
        let outcome = if broken.is_some() { Outcome::Deny } else { Outcome::Allow };
        rule.into_iter().for_each(|rule| self.say(rule, outcome, format!("it is at {shown}")));
        rule.is_some() && broken.is_none()
    }

    fn findings(&mut self, is_listed_remote: bool) {
        let Some(bar) = self.policy.deny.severity else { return };
        let subject = self.subject;
        let has_own_rule = self.policy.deny.advisories.is_some();
        for finding in &subject.findings {
            let counts =
                finding.suppressed.is_none() && !(has_own_rule && finding.check == "advisory");
            if counts && finding.severity >= bar {
                self.say("deny.severity", Outcome::Deny, evidence_of(finding));
            }
        }
        if let Some(what) = subject.not_compared {
            self.doubt(&["deny.severity"], &format!("not compared in its upgrade: {what}"));
        }
        if !is_listed_remote && !subject.was_probed {
            let release = self.release(&["deny.severity"]);
            if release.is_some_and(|release| release.may_hide_tools()) {
                self.doubt(&["deny.severity"], "it may have more tools");
            }
        }
    }

    fn secrets(&mut self, is_listed_remote: bool) {
        let lists = lists!(self.policy, secrets);
        for name in self.subject.secrets() {
            if let Some(rule) = lists.broken_by(|pattern| pattern.matches(name)) {
                self.say(rule, Outcome::Deny, format!("it takes {name}"));
            }
        }
        if is_listed_remote {
            return;
        }
        let effects = self.followed_release(&lists.rules()).into_iter().flat_map(effects_of);
        let mut leaks =
            effects.filter(|(_, it)| it.sends() && it.secrets.iter().any(|it| it == "*"));
        if let Some((actor, _)) = leaks.next() {
            self.doubt(&lists.rules(), &format!("{} passes on every variable", actor.label()));
        }
    }

    fn effects(&mut self) {
        let lists = lists!(self.policy, effects);
        let mut seen = BTreeSet::new();
        for (actor, effect) in
            self.followed_release(&lists.rules()).into_iter().flat_map(effects_of)
        {
            let broken = lists.broken_by(|kind| *kind == effect.kind);
            if let Some(rule) = broken.filter(|_| seen.insert(effect.kind)) {
                let evidence = format!("{} has {} {}", actor.label(), effect.kind, effect.place());
                self.say(rule, Outcome::Deny, evidence);
            }
        }
    }

    fn hosts(&mut self) {
        let lists = lists!(self.policy, hosts);
        let rules = lists.rules();
        let mut seen = BTreeSet::new();
        for (actor, effect) in self.followed_release(&rules).into_iter().flat_map(effects_of) {
            let who = actor.label();
            for address in effect.addresses.iter().filter(|it| seen.insert((None, Some(&***it)))) {
                let domain = address.rsplit('@').next().unwrap_or(address);
                if let Some(rule) = lists.broken_by(|pattern| pattern.matches(domain)) {
                    self.say(rule, Outcome::Deny, format!("{who} sends the address {address}"));
                }
            }
            if !seen.insert((Some(effect.kind), network_host(effect))) {
                continue;
            }
            let broken =
                network_host(effect).and_then(|it| lists.broken_by(|pattern| pattern.matches(it)));
            match (effect.kind, network_host(effect), broken) {
                (_, Some(host), Some(rule)) if !host.contains('*') || rule == lists.denied.0 => {
                    self.say(rule, Outcome::Deny, format!("{who} reaches {host}"))
                }
                (_, Some(host), _) if host.contains('*') => {
                    let denies = (!lists.denied.1.is_empty()).then_some(lists.denied.0);
                    let open = Vec::from_iter(broken.into_iter().chain(denies));
                    self.doubt(&open, &format!("{who} reaches {host}"))
                }
                (EffectKind::Network, None, _) => {
                    self.doubt(&rules, &format!("{who} reaches a host that is not known"))
                }
                (EffectKind::Process | EffectKind::Code, ..) => {
                    self.doubt(&rules, &format!("{who} runs other code, which may reach any host"))
                }
                _ => {}
            }
        }
    }

    fn license(&mut self) {
        let lists = lists!(self.policy, licenses);
        if self.release(&lists.rules()).is_none() {
            return;
        }
        let Some(stated) = self.subject.license else {
            return self.doubt(&lists.rules(), "it states no licence");
        };
        let broken_by = |name: &str| lists.broken_by(|pattern: &Wildcard| pattern.matches(name));
        let broken = match spdx::Expression::parse_mode(stated, spdx::ParseMode::LAX) {
            Ok(expression) => {
                let fault = |requirement: &spdx::LicenseReq| {
                    let names = license_names(requirement);
                    lists.broken_by(|pattern| names.iter().any(|name| pattern.matches(name)))
                };
                let is_met = expression.evaluate(|requirement| fault(requirement).is_none());
                expression.requirements().find_map(|it| fault(&it.req)).filter(|_| !is_met)
            }
            Err(_) if lists.allowed.1.is_none() && broken_by(stated).is_none() => {
                return self.doubt(&lists.rules(), "its licence is no SPDX expression");
            }
            Err(_) => broken_by(stated),
        };
        let evidence = format!("its licence is {}", mcp_passport_model::text::excerpt(stated, 80));
        broken.into_iter().for_each(|rule| self.say(rule, Outcome::Deny, evidence.clone()));
    }

    fn advisories(&mut self) {
        const RULE: &str = "deny.advisories";
        let Some(bar) = self.policy.deny.advisories else { return };
        let subject = self.subject;
        let Some(advisories) = subject.advisories else {
            return self.doubt(&[RULE], "its advisories were not checked");
        };
        if subject.version().is_none() {
            self.doubt(&[RULE], "the config does not pin it to one public release");
        }
        for advisory in advisories.iter().filter(|it| Severity::from(it.gravity()) >= bar) {
            self.say(RULE, Outcome::Deny, format!("{} is {}", advisory.id, advisory.gravity()));
        }
    }

    fn age(&mut self, today: i64) {
        let deny = &self.policy.deny;
        let bounds = [
            ("deny.younger_than_days", deny.younger_than_days, std::cmp::Ordering::Less),
            ("deny.older_than_days", deny.older_than_days, std::cmp::Ordering::Greater),
        ];
        for (rule, bound, side) in bounds {
            let Some((bound, release)) = bound.and_then(|it| Some((it, self.release(&[rule])?)))
            else {
                continue;
            };
            match self.subject.released_on.map(|day| today - day) {
                None => self.doubt(&[rule], "the date of its release is not known"),
                Some(age) if age.cmp(&bound.into()) == side => {
                    let evidence = format!("{} is {} old", release.version, count(age, "day"));
                    self.say(rule, Outcome::Deny, evidence);
                }
                Some(_) => {}
            }
        }
    }
}
