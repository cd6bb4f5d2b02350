//! What may be shown of an entry.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::entry::{Entry, Pairs, Scope, Settings};
use crate::folders::Reach;
use crate::redact::{self, Published, WITHHELD};
use crate::runner::{self, Package, Runs};
use crate::{Machine, TARGET_CLIENT};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shown {
    /// `client:name`, with `#2` and so on where that is taken.
    pub id: String,
    pub name: String,
    pub client: String,
    /// `user`, `project`, `other-project`, `given` or `installed`.
    pub scope: String,
    /// The project folder's name.
    pub project: Option<String>,
    pub config_source: String,
    pub enabled: bool,
    pub transport: String,
    /// The program's base name.
    pub command: Option<String>,
    pub package: Option<Package>,
    /// One notice for each argument, variable and header. Only customary variable names are kept.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// The widest kind of folder among its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widest_folder: Option<Reach>,
}

impl Settings {
    pub(crate) fn runs(&self) -> Runs {
        let moves_index = self.env.keys().any(|name| runner::names_an_index(name));
        let Some(command) = self.command.as_ref().filter(|_| !self.is_remote()) else {
            return Runs::Unknown;
        };
        match runner::read(command, &self.args, moves_index) {
            Runs::Package(package) if package.ecosystem == "npm" && self.has_own_npm_registry => {
                Runs::Package(Package { public: false, ..package })
            }
            runs => runs,
        }
    }
}

impl Entry {
    pub fn runs(&self) -> Runs {
        self.settings.runs()
    }

    /// Whether it fetches code from a branch, a tag or a URL, where other code may be tomorrow.
    pub fn fetches_unpinned_code(&self) -> bool {
        let settings = &self.settings;
        let command = settings.command.as_ref().filter(|_| !settings.is_remote());
        command.is_some_and(|command| runner::fetches_unpinned_code(command, &settings.args))
    }

    /// The URL of the server, directly or through a bridge. It is not fit to show.
    pub fn url(&self) -> Option<String> {
        if let Runs::Bridge(url) = self.runs() { Some(url) } else { self.settings.url.clone() }
    }

    fn shown_name(&self) -> &str {
        let mut values = self.settings.env.values().chain(self.settings.headers.values());
        let repeats_a_value = values.any(|value| value.len() >= 12 && self.name.contains(value));
        if repeats_a_value { WITHHELD } else { redact::name(&self.name) }
    }

    /// A command or URL from the command line, named after what may be shown of it.
    pub fn target(settings: Settings) -> Self {
        let mut entry = Self {
            client: TARGET_CLIENT.into(),
            scope: Scope::Given,
            source: "command line".into(),
            name: String::new(),
            settings,
        };
        let host = entry.url().and_then(|url| {
            Some(redact::url(&url, Published::Nothing).split('/').nth(2)?.to_owned())
        });
        entry.name = match entry.runs() {
            Runs::Package(package) => package.name,
            _ => host
                .or(entry.settings.command.as_deref().map(redact::command))
                .unwrap_or_else(|| "server".into()),
        };
        entry
    }

    pub(crate) fn shown(&self, machine: &Machine, published: &dyn Fn(&str) -> Published) -> Shown {
        let settings = &self.settings;
        let name = self.shown_name();
        let folder = self.folder().and_then(|folder| folder.file_name());
        Shown {
            id: format!("{}:{name}", self.client),
            name: name.to_owned(),
            client: self.client.clone(),
            scope: ["project", "given", "user", "other-project", "installed"][rank(&self.scope)]
                .to_owned(),
            project: folder.map(|name| redact::file_name(&name.to_string_lossy()).to_owned()),
            config_source: machine.shown(&self.source),
            enabled: !settings.is_disabled,
            transport: settings.transport.to_owned(),
            command: settings.command.as_deref().map(redact::command),
            package: if let Runs::Package(package) = self.runs() { Some(package) } else { None },
            args: vec![WITHHELD.to_owned(); settings.args.len()],
            env: notices(&settings.env, redact::is_variable_name),
            url: self.url().map(|url| redact::url(&url, published(&url))),
            headers: notices(&settings.headers, |_| false),
            widest_folder: self.widest_folder(),
        }
    }
}

/// A project's entry keeps the plain id, since that is the one that a shared lock file names.
fn rank(scope: &Scope) -> usize {
    match scope {
        Scope::Project(_) => 0,
        Scope::Given => 1,
        Scope::User => 2,
        Scope::OtherProject(_) => 3,
        Scope::Installed => 4,
    }
}

fn notices(pairs: &Pairs, is_shown: impl Fn(&str) -> bool) -> BTreeMap<String, String> {
    let (named, unnamed): (Vec<_>, Vec<_>) = pairs.keys().cloned().partition(|name| is_shown(name));
    let numbered = (1..=unnamed.len()).map(|number| format!("{WITHHELD} {number}"));
    named.into_iter().chain(numbered).map(|name| (name, WITHHELD.to_owned())).collect()
}

/// Orders the entries and gives each an id that does not depend on the order within a file.
pub fn show_all(
    mut entries: Vec<Entry>,
    machine: &Machine,
    published: &dyn Fn(&str) -> Published,
) -> Vec<(Entry, Shown)> {
    entries.sort_by_cached_key(|entry| {
        (
            entry.client.clone(),
            entry.name.clone(),
            rank(&entry.scope),
            entry.source.clone(),
            entry.folder().map(ToOwned::to_owned),
        )
    });
    let mut taken = HashMap::new();
    let with_id = |entry: Entry| {
        let mut shown = entry.shown(machine, published);
        let uses = taken.entry(shown.id.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        if *uses > 1 {
            shown.id += &format!("#{uses}");
        }
        (entry, shown)
    };
    entries.into_iter().map(with_id).collect()
}
