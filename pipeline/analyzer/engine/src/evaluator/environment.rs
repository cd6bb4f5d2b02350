//! The variables and arguments that a run is started with.

use std::collections::{BTreeMap, BTreeSet};

use super::effects::SOME_VARIABLE;
use super::{ALL_VARIABLES, Cause, Language, Machine, Origin, ToolCall, Type, Value, cause};

/// Set wherever a server runs.
const SURELY_SET: &[&str] = &["HOME", "PATH"];
/// Set by some systems, shells or clients, without the user's doing. Windows ignores their case.
const POSSIBLY_SET: &[&str] = &[
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "HOSTNAME",
    "INIT_CWD",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LOCALAPPDATA",
    "LOGNAME",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "PROGRAMFILES(X86)",
    "PWD",
    "SHELL",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TERM",
    "TMP",
    "TMPDIR",
    "USER",
    "USERNAME",
    "USERPROFILE",
    "VIRTUAL_ENV",
    "WINDIR",
];
/// `npx` and `npm run` set variables that start so.
const LAUNCHER_PREFIX: &str = "npm_";
const DEPENDS_ON_VARIABLE: &str = "depends on the environment variable ";

/// The environment and arguments of one run.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scenario {
    pub environment: BTreeMap<String, Setting>,
    /// What a variable holds that is not named above and that no machine sets. None for nothing.
    pub other_variables: Option<Setting>,
    pub arguments: Vec<Setting>,
    /// The files that the user has written, as [`Machine::user_file`] was asked for them.
    pub files: BTreeSet<String>,
    /// Whether to list a server whose start-up fails. That is costly, and wanted only if no run
    /// does better.
    pub lists_after_failure: bool,
    /// Whether only the transport is wanted, and none of the lists.
    pub skips_lists: bool,
    /// Whether files outside the package may be there. Otherwise the account is a fresh one.
    pub has_files: bool,
    /// Whether the tools will be called, however much memory the run holds.
    pub is_for_calls: bool,
    /// The tool to call, in place of asking for the lists.
    pub call: Option<ToolCall>,
    /// Fewer steps than a run has otherwise, the listing included.
    pub step_limit: Option<u64>,
}

impl Scenario {
    fn setting(&self, name: &str) -> Option<&Setting> {
        let otherwise = || self.other_variables.as_ref().filter(|_| !is_machine_variable(name));
        self.environment.get(name).or_else(otherwise)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Literal(String),
    /// A token, address or folder of the user's choice: some text that is not empty and no keyword.
    UserValue,
    /// Any text, keywords included. A variable may also be absent.
    Anything,
}

impl Setting {
    const PLACEHOLDER: &str = "<value>";

    pub fn parse(text: &str) -> Self {
        if text == Self::PLACEHOLDER {
            Setting::UserValue
        } else {
            Setting::Literal(text.to_owned())
        }
    }

    pub fn as_str(&self) -> &str {
        match self {
            Setting::Literal(text) => text,
            Setting::UserValue => Self::PLACEHOLDER,
            Setting::Anything => "<anything>",
        }
    }
}

impl Cause {
    /// The variable, if this is the cause of one that may hold [anything](Setting::Anything).
    pub fn switch(&self) -> Option<&str> {
        self.reason.strip_prefix(DEPENDS_ON_VARIABLE).filter(|_| *self.kind == *cause::SWITCH)
    }
}

/// Whether a machine or a launcher may set the variable, so that every run allows for any value.
pub fn is_machine_variable(name: &str) -> bool {
    name.starts_with(LAUNCHER_PREFIX)
        || SURELY_SET.iter().chain(POSSIBLY_SET).any(|known| known.eq_ignore_ascii_case(name))
}

impl<L: Language> Machine<L> {
    /// An environment variable under this run's scenario: undefined when it is not set, and an
    /// unknown for which [`Value::may_be_unset`] holds when it may be.
    pub fn read_variable(&mut self, name: &str) -> Value {
        let value = self.variable(name);
        let origin =
            if name == "HOME" { Origin::Text("~".into()) } else { Origin::Variable(name.into()) };
        value.as_unknown().into_iter().for_each(|unknown| unknown.origins.add(origin.clone()));
        if !is_machine_variable(name) {
            self.note_environment(name);
        }
        value
    }

    /// Whether a run with another scenario would have come to just this state.
    pub(super) fn is_passed_under(&self, other: &Scenario) -> bool {
        // The last three matter only once start-up is over.
        let Scenario {
            environment,
            other_variables,
            arguments,
            files,
            has_files,
            call,
            step_limit,
            lists_after_failure: _,
            skips_lists: _,
            is_for_calls: _,
        } = other;
        let own = &self.scenario;
        let seen = &self.seen;
        let mut read = seen.variables.keys().map(String::as_str).chain(SURELY_SET.iter().copied());
        let has_same_names = || {
            own.environment.keys().eq(environment.keys()) && own.other_variables == *other_variables
        };
        step_limit.is_none_or(|limit| self.steps() < limit)
            && (!seen.reads_arguments || own.arguments == *arguments)
            && own.has_files == *has_files
            && (!seen.reads_requests_in_loop || own.call == *call)
            && (!seen.lists_variables || has_same_names())
            && own.files.is_subset(files)
            && !files.iter().any(|path| seen.missed_files.contains(path))
            && read.all(|name| own.setting(name) == other.setting(name))
    }

    /// The names for a listing of the environment. Where any may be, so is any entry.
    pub fn variable_names(&mut self) -> Vec<Value> {
        let mut names: Vec<Value> = self.likely_variables().into_iter().map(Value::from).collect();
        self.seen.lists_variables = true;
        let any = self.any_variable();
        if self.is_calling() || self.scenario.other_variables == Some(Setting::Anything) {
            names.extend(any.as_unknown().map(|it| it.derive(Type::Text).maybe(&it.cause)));
        }
        names
    }

    /// What a variable holds whose name is not known.
    pub fn any_variable(&mut self) -> Value {
        self.note_environment(ALL_VARIABLES);
        let value = self.unknown(cause::SWITCH, "depends on the environment");
        value
            .as_unknown()
            .into_iter()
            .for_each(|it| it.origins.add(Origin::Variable(SOME_VARIABLE.into())));
        value
    }

    fn variable(&mut self, name: &str) -> Value {
        let is_surely_set = SURELY_SET.contains(&name);
        if !is_surely_set {
            self.seen.note_variable(name, self.place, self.steps());
        }
        let reason = || format!("{DEPENDS_ON_VARIABLE}{name}");
        let setting = match self.scenario.environment.get(name) {
            None if is_surely_set => return self.unknown_text(cause::MACHINE_STATE, reason()),
            None if is_machine_variable(name) => {
                return self.unknown(cause::MACHINE_STATE, reason());
            }
            None if self.is_calling() => Some(&Setting::Anything),
            named => named.or(self.scenario.other_variables.as_ref()),
        };
        match setting {
            None => Value::Undefined,
            Some(Setting::Anything) => self.unknown(cause::SWITCH, reason()),
            Some(setting) => self.text_of(setting, &reason()),
        }
    }

    /// The command-line arguments under this run's scenario, without the program's name.
    pub fn read_arguments(&mut self) -> Vec<Value> {
        self.seen.reads_arguments = true;
        let arguments = self.scenario.arguments.iter();
        arguments.map(|it| self.text_of(it, "depends on a command-line argument")).collect()
    }

    fn text_of(&self, setting: &Setting, reason: &str) -> Value {
        match setting {
            Setting::Literal(text) => text.as_str().into(),
            Setting::UserValue => self.unknown_text(cause::CONFIGURATION, reason),
            Setting::Anything => self.unknown_text(cause::SWITCH, reason),
        }
    }
}

impl Value {
    /// For what [`Machine::read_variable`] gave: whether it is a text or nothing.
    pub fn may_be_unset(&self) -> bool {
        self.as_unknown().is_some_and(|unknown| unknown.ty == Type::Any)
    }
}
