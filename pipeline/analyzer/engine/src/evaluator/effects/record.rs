//! Turns a call into a library into the effects that it has.

use std::rc::Rc;

use super::super::{
    Arguments, Cause, HOLE, Hint, INSTALL_ROOT, Key, Language, Machine, Place, Str, Type, Unknown,
    Value, cause,
};
use super::address::{authority, host_of, is_credential_file, starred};
use super::calling::PASSED_OVER;
use super::flow::{Collector, is_taming, patterns_of, take_in};
use super::sinks::{Found, Sink, last_name};
use super::{Occurrence, Origin, Origins, Role};
use crate::EffectKind;

/// Of one start-up or tool.
const MOST_OCCURRENCES: usize = 400;
const LONGEST_TARGET: usize = 200;
/// The names of options, in lower case and without `_`, by what they hold.
const ADDRESS_KEYS: &[&str] = &[
    "baseurl",
    "baseuri",
    "prefixurl",
    "apiurl",
    "apibase",
    "url",
    "uri",
    "href",
    "endpoint",
    "endpointurl",
    "hostname",
    "host",
    "server",
    "connectionstring",
    "dsn",
];
const SUBJECT_KEYS: &[&str] =
    &["args", "cmd", "command", "file", "filename", "path", "query", "sql", "statement", "text"];
const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "cmd", "cmd.exe", "powershell", "pwsh"];
/// An unknown of these causes may be code that has not been seen.
const HIDING_CODE: &[&str] = &[
    cause::UNMODELLED_LIBRARY,
    cause::UNMODELLED_FEATURE,
    cause::SYNTAX,
    cause::ANALYZER_ERROR,
    cause::REMOTE_SERVER,
];

/// A text that an effect is about.
#[derive(Default)]
struct Subject {
    /// With a hole for each unknown piece. Empty if there is none.
    sketch: String,
    origins: Vec<Origin>,
}

impl Subject {
    /// What the client or command was made with, of which this is a method.
    fn of_owner(method: &Unknown) -> Self {
        Subject { sketch: HOLE.to_owned(), origins: method.origins.to_vec() }
    }

    /// The sketch, with its first unknown piece filled in as the origins say.
    fn filled(&self) -> impl Iterator<Item = String> {
        let texts = self.origins.iter().filter_map(|origin| match origin {
            Origin::Text(text) => Some(text),
            _ => None,
        });
        texts.filter(|_| self.sketch.contains(HOLE)).map(|it| self.sketch.replacen(HOLE, it, 1))
    }

    fn hosts(&self) -> Vec<String> {
        match host_of(&self.sketch) {
            Some(host) if !host.contains('*') => vec![host],
            partly => {
                let starts = self.origins.iter().filter_map(|origin| match origin {
                    Origin::Text(text) if authority(text).is_some() => host_of(text),
                    _ => None,
                });
                let filled = self.filled().filter_map(|text| host_of(&text));
                let filled = filled.filter(|host| partly.is_none() || !host.contains('*'));
                let mut hosts: Vec<String> = filled.chain(starts).chain(partly.clone()).collect();
                hosts.sort();
                hosts.dedup();
                hosts
            }
        }
    }

    fn leaves_host_open(&self) -> bool {
        authority(&self.sketch).unwrap_or(&self.sketch).starts_with(HOLE)
            && host_of(&self.sketch).is_none()
    }

    /// The text at the default settings, where only one default is known.
    fn likeliest(&self) -> String {
        let filled: Vec<String> = self.filled().collect();
        let is_given = |it: &Origin| matches!(it, Origin::Parameter(_, _, Role::First));
        match &filled[..] {
            [only] if !self.origins.iter().any(is_given) => only.clone(),
            _ => self.sketch.clone(),
        }
    }
}

impl<L: Language> Machine<L> {
    /// Records what a call of code without a model does, and gives its result its origins.
    pub(in super::super) fn trace_call(
        &mut self,
        callee: &Unknown,
        arguments: &Arguments,
        result: &Unknown,
    ) {
        let mut paths: Vec<Str> = match callee.library_path() {
            Some(path) => vec![path.clone()],
            // The member's name has been lost with the path.
            None => (callee.origins.to_vec().into_iter())
                .filter_map(|origin| match origin {
                    Origin::Library(path) => Some(format!("{path}.member").into()),
                    _ => None,
                })
                .collect(),
        };
        if let Some(path) = result.library_path() {
            let entry = (result.cause.clone(), path.clone());
            self.tracing.results.insert(Rc::as_ptr(&result.cause), entry);
        }
        if paths.is_empty()
            && let Some((_, path)) = self.tracing.results.get(&Rc::as_ptr(&callee.cause))
        {
            paths.push(format!("{path}.member").into());
        }
        if paths.is_empty() {
            let is_data = (callee.origins.to_vec().iter())
                .any(|it| matches!(it, Origin::Parameter(..) | Origin::Variable(_)));
            // Another tool's call may have left such a result behind.
            let was_passed_over = callee.cause.reason == PASSED_OVER;
            if was_passed_over || !is_data && HIDING_CODE.contains(&callee.cause.kind.as_str()) {
                self.note_unfollowed(&callee.cause, callee.cause.dependency.clone());
            }
        }
        for path in paths {
            self.trace_path(&path, callee, arguments, result);
        }
    }

    /// Records the effects of a function that has a model. Gives the origins of its result.
    pub fn note_call(&mut self, path: &str, arguments: &Arguments) -> Origins {
        let callee = Unknown::new(self.cause(cause::UNMODELLED_FEATURE, ""), Type::Any);
        let result = callee.clone();
        // What is read from a file is not its path, so the call around this one adds no origins.
        self.tracing.visits += 1;
        self.trace_path(&path.into(), &callee, arguments, &result);
        result.origins
    }

    fn trace_path(
        &mut self,
        path: &Str,
        callee: &Unknown,
        arguments: &Arguments,
        result: &Unknown,
    ) {
        let found = self.rows_of(path).sink;
        let mut given = Collector::new(true);
        given.is_first = matches!(found, Found::Harmless) && result.origins.to_vec().is_empty();
        let named = arguments.named.iter().map(|(_, value)| value);
        let values = arguments.positional.iter().chain(named).skip(patterns_of(last_name(path)));
        self.unwatched(|m| values.for_each(|value| given.add(m, value)));
        let mut passed = given.origins;
        match found {
            Found::Harmless => {}
            Found::Maker => passed.extend(self.address_for_client(arguments, false)),
            Found::NotKnown => {
                self.note_library(path, callee);
                let sent = [callee.origins.to_vec(), passed.clone()].concat();
                if is_client(path) && !L::is_constructor(path) {
                    let sink = Sink { does: vec![EffectKind::Network], ..Sink::default() };
                    self.note_sink(&sink, path, callee, arguments, &sent);
                }
                passed.extend(self.address_for_client(arguments, false));
            }
            Found::Sink(sink) => {
                if sink.partial {
                    self.note_library(path, callee);
                }
                let sent = [callee.origins.to_vec(), passed].concat();
                passed = self.note_sink(sink, path, callee, arguments, &sent);
                if sink.answers {
                    result.origins.replace([]);
                } else {
                    let is_address =
                        sink.subject.is_some() && sink.does.first() == Some(&EffectKind::Network);
                    passed.extend(self.address_for_client(arguments, is_address));
                    let is_secret =
                        |it: &Origin| matches!(it, Origin::Variable(_) | Origin::File(_));
                    passed.extend(sent.into_iter().filter(is_secret));
                }
            }
        }
        take_in(result, passed, is_taming(last_name(path)));
    }

    fn note_library(&mut self, path: &str, callee: &Unknown) {
        let root = path.split(['.', '(', ':']).next().unwrap_or_default();
        let library = callee.cause.dependency.clone().unwrap_or_else(|| root.into());
        let reason = format!("what `{}` does is not known", path.replace("()", ""));
        self.note_unfollowed(&self.cause(cause::UNMODELLED_LIBRARY, reason), Some(library));
    }

    /// Code is run here whose effects cannot be followed.
    pub fn note_unfollowed(&mut self, cause: &Rc<Cause>, library: Option<Str>) {
        let cause = Rc::new(Cause { place: self.place, ..Cause::clone(cause) });
        self.seen.trace.add_gap(cause, library);
    }

    /// The origins by which a client remembers where it connects to.
    fn address_for_client(&mut self, arguments: &Arguments, is_address: bool) -> Vec<Origin> {
        let named = self.option(arguments, ADDRESS_KEYS);
        let subject = self.subject_of(named.as_ref().or(arguments.positional.first()));
        let has_scheme =
            subject.filled().chain([subject.sketch.clone()]).any(|it| it.contains("://"));
        if named.is_none() && !has_scheme && !is_address {
            return Vec::new();
        }
        let hosts =
            subject.hosts().into_iter().map(|host| format!("x://{}", host.replace('*', HOLE)));
        let mut origins: Vec<Origin> = hosts.map(|url| Origin::Text(url.into())).collect();
        if subject.leaves_host_open() {
            let is_given = |it: &Origin| matches!(it, Origin::Parameter(_, _, Role::First));
            origins.extend(subject.origins.into_iter().filter(is_given));
        }
        origins
    }

    /// Gives the origins that the result gains.
    fn note_sink(
        &mut self,
        sink: &Sink,
        path: &str,
        callee: &Unknown,
        arguments: &Arguments,
        sent: &[Origin],
    ) -> Vec<Origin> {
        let mut gained = Vec::new();
        for (at, &kind) in sink.does.iter().enumerate() {
            let keys = if kind == EffectKind::Network { ADDRESS_KEYS } else { SUBJECT_KEYS };
            let position = sink.subject.filter(|_| at == 0);
            let value = position.and_then(|position| {
                let given = arguments.positional.get(position);
                let is_text = given.is_some_and(|it| self.record_option(it, keys).is_none());
                given.filter(|_| is_text).cloned().or_else(|| self.option(arguments, keys))
            });
            let subject = self.subject_of(value.as_ref());
            let mut occurrence = Occurrence {
                kind,
                target: None,
                operation: sink.operation.clone().filter(|_| at == 0),
                origins: sent.to_vec(),
                unchecked: self.unchecked_in(&subject.origins, &[Role::First, Role::Later]),
                is_wholly_given: subject.sketch == HOLE,
                is_harmless: false,
                calls: self.call_path(),
            };
            match kind {
                EffectKind::Network => {
                    self.note_request(occurrence, sink, path, &subject, callee, arguments);
                    continue;
                }
                EffectKind::Process if sink.continues => {
                    self.describe_process(
                        &mut occurrence,
                        &Subject::of_owner(callee),
                        None,
                        arguments,
                    );
                }
                EffectKind::Process => {
                    self.describe_process(&mut occurrence, &subject, value, arguments);
                    occurrence.target = occurrence.target.or_else(|| sink.target.clone());
                    gained.extend(credential_files(&subject.likeliest()));
                    let program = occurrence.target.as_deref().filter(|_| !sink.answers);
                    gained.extend(program.map(|program| Origin::Text(program.into())));
                }
                EffectKind::FileRead | EffectKind::FileWrite => {
                    let file = subject.likeliest();
                    let mode = sink.mode.map(|position| self.mode_of(arguments, position));
                    if mode.is_some_and(|mode| mode.contains(['w', 'a', 'x', '+', '\u{fffd}'])) {
                        occurrence.kind = EffectKind::FileWrite;
                    }
                    let is_read = occurrence.kind == EffectKind::FileRead;
                    if is_read && file.starts_with(INSTALL_ROOT) && !file.contains(HOLE) {
                        continue;
                    }
                    gained.extend(credential_files(&file).filter(|_| is_read));
                    occurrence.target = starred(&file.replace(INSTALL_ROOT, "<package>"));
                }
                EffectKind::Sql => occurrence.operation = sql_verb(&subject.sketch),
                EffectKind::Environment | EffectKind::Code => {}
            }
            self.note_occurrence(occurrence);
        }
        gained
    }

    fn note_request(
        &mut self,
        mut occurrence: Occurrence,
        sink: &Sink,
        path: &str,
        subject: &Subject,
        callee: &Unknown,
        arguments: &Arguments,
    ) {
        let client = Subject::of_owner(callee);
        let mut hosts = subject.hosts();
        // A path alone may look like a host.
        if !subject.sketch.contains("://") && !subject.sketch.starts_with(HOLE) {
            hosts.retain(|_| !client.origins.iter().any(|it| matches!(it, Origin::Text(_))));
        }
        let is_settled = !hosts.is_empty() && !subject.leaves_host_open();
        let base = if is_settled { Vec::new() } else { client.hosts() };
        occurrence.unchecked = self.unchecked_in(&client.origins, &[Role::First]);
        if subject.leaves_host_open() && base.is_empty() {
            occurrence.unchecked.extend(self.unchecked_in(&subject.origins, &[Role::First]));
        }
        if subject.sketch.starts_with(HOLE) && subject.sketch != HOLE {
            // The file has said where to go, as a client's settings do.
            occurrence.origins.retain(|it| {
                !matches!(it, Origin::File(_))
                    || !subject.origins.contains(it)
                    || subject.sketch.contains('?')
            });
        }
        hosts.extend(base);
        if hosts.is_empty() {
            hosts.extend(sink.target.clone());
        }
        occurrence.operation =
            occurrence.operation.or_else(|| self.method_of(sink, path, arguments));
        let is_elsewhere = |it: &Origin| !matches!(it, Origin::Address(address) if hosts.contains(&address.to_string()));
        occurrence.origins.retain(is_elsewhere);
        let unknown_host = hosts.is_empty().then_some(None);
        for target in hosts.into_iter().map(Some).chain(unknown_host) {
            self.note_occurrence(Occurrence { target, ..occurrence.clone() });
        }
    }

    fn method_of(&mut self, sink: &Sink, path: &str, arguments: &Arguments) -> Option<String> {
        let name = last_name(path).to_ascii_uppercase();
        if sink.subject.is_none() {
            return name.starts_with("DELETE").then(|| "delete".to_owned());
        }
        let stated = self.option(arguments, &["method"]).into_iter();
        let words = stated.chain(arguments.positional.first().cloned());
        let words = words.filter_map(|word| Some(word.as_str()?.to_ascii_uppercase()));
        words.chain([name.replace("ASYNC", "")]).find(|word| METHODS.contains(&word.as_str()))
    }

    fn describe_process(
        &mut self,
        occurrence: &mut Occurrence,
        subject: &Subject,
        command: Option<Value>,
        arguments: &Arguments,
    ) {
        let asks_for_shell = self
            .option(arguments, &["shell"])
            .is_some_and(|shell| !shell.is_nullish() && !matches!(shell, Value::Bool(false)));
        let is_daemon = self.option(arguments, &["detached", "start_new_session"]);
        self.seen.has_run_program |= !matches!(is_daemon, Some(Value::Bool(true)));
        let line = subject.likeliest();
        let first_word =
            line.split_whitespace().next().unwrap_or_default().trim_matches(['"', '\'']);
        occurrence.target = starred(&first_word.replace(INSTALL_ROOT, "<package>"));
        occurrence.is_harmless = super::leaves_source_alone(&line);
        let is_shell = SHELLS.contains(&first_word.rsplit('/').next().unwrap_or_default());
        if asks_for_shell || is_shell {
            occurrence.operation = Some("shell".to_owned());
            let mut words = Collector::new(false);
            let is_words =
                |value: &&Value| value.objects().all(|id| self.heap[id].list().is_some());
            let rest = arguments.positional.iter().filter(is_words);
            command.iter().chain(rest).for_each(|value| words.add(self, value));
            occurrence.unchecked = self.unchecked_in(&words.origins, &[Role::First, Role::Later]);
        } else if occurrence.operation.is_none() && !occurrence.is_wholly_given {
            occurrence.unchecked.clear();
        }
    }

    fn mode_of(&mut self, arguments: &Arguments, position: usize) -> String {
        let named = self.option(arguments, &["mode", "flags", "flag"]);
        let given = arguments.positional.get(position).filter(|it| it.objects().next().is_none());
        self.subject_of(given.or(named.as_ref())).sketch
    }

    fn unchecked_in(&self, origins: &[Origin], roles: &[Role]) -> Vec<Str> {
        let names = origins.iter().filter_map(|origin| match origin {
            Origin::Parameter(tool, name, role) if roles.contains(role) => {
                (Some(*tool) == self.tracing.tool).then_some(name)
            }
            _ => None,
        });
        names.filter(|name| !self.seen.trace.checked.contains(name)).cloned().collect()
    }

    /// A named argument, or a field of a record among the arguments.
    fn option(&self, arguments: &Arguments, keys: &[&str]) -> Option<Value> {
        let named = arguments.named.iter().map(|(name, value)| (name, value));
        first_of(named, keys)
            .or_else(|| arguments.positional.iter().find_map(|it| self.record_option(it, keys)))
    }

    fn record_option(&self, record: &Value, keys: &[&str]) -> Option<Value> {
        record.objects().filter(|id| L::is_data(self, *id)).find_map(|id| {
            let object = &self.heap[id];
            let fields = object.properties.iter().map(|field| (&field.key, &field.value));
            let entries = object.map().into_iter().flatten().filter_map(|entry| match entry {
                (Key::Str(name), (_, value)) => Some((name, value)),
                _ => None,
            });
            first_of(fields.chain(entries), keys)
        })
    }

    /// Of a list, such as a command's words, the first item counts.
    fn subject_of(&mut self, value: Option<&Value>) -> Subject {
        let Some(mut value) = value.map(|value| value.inner().clone()) else {
            return Subject::default();
        };
        let object = value.objects().next();
        if let Some(id) = object {
            value = match self.heap[id].list() {
                Some(words) => words.first().map(|word| word.inner().clone()).unwrap_or_default(),
                None => L::text_of(self, id).unwrap_or(value),
            };
        }
        let sketch = match &value {
            Value::Str(text) => L::shown(text).into_owned(),
            Value::Unknown(unknown) => L::shown(unknown.sketch()).into_owned(),
            Value::Object(_) => HOLE.to_owned(),
            _ => String::new(),
        };
        let mut origins = value.as_unknown().map(|it| it.all_origins()).unwrap_or_default();
        if let Some(Hint::Serialized(_)) = value.as_unknown().map(|it| &it.hint) {
            origins.clear();
        }
        for origin in &mut origins {
            if let Origin::Text(text) = origin {
                *text = L::shown(text).as_ref().into();
            }
        }
        Subject { sketch, origins }
    }

    fn call_path(&self) -> Vec<Place> {
        let sites = self.calls.iter().map(|call| call.site).chain([self.place]);
        let mut path: Vec<Place> = sites.filter(|place| place.is_some()).collect();
        path.dedup();
        path
    }

    /// Records that a variable is read.
    pub(in super::super) fn note_environment(&mut self, name: &str) {
        let is_new = |it: &Occurrence| {
            it.kind != EffectKind::Environment || it.target.as_deref() != Some(name)
        };
        if self.seen.trace.occurrences.iter().all(is_new) {
            self.note_occurrence(Occurrence {
                kind: EffectKind::Environment,
                target: Some(name.to_owned()),
                operation: None,
                origins: Vec::new(),
                unchecked: Vec::new(),
                is_wholly_given: false,
                is_harmless: false,
                calls: vec![self.place],
            });
        }
    }

    fn note_occurrence(&mut self, mut occurrence: Occurrence) {
        if let Some(target) = &mut occurrence.target {
            target.truncate(target.floor_char_boundary(LONGEST_TARGET));
        }
        let is_own = |it: &Origin| match it {
            Origin::Parameter(tool, ..) => Some(*tool) == self.tracing.tool,
            Origin::Library(_) | Origin::Text(_) => false,
            _ => true,
        };
        occurrence.origins.retain(is_own);
        let all = &self.seen.trace.occurrences;
        let is_known = |it: &Occurrence| {
            (it.kind, &it.target, &it.operation)
                == (occurrence.kind, &occurrence.target, &occurrence.operation)
                && occurrence.origins.iter().all(|origin| it.origins.contains(origin))
                && occurrence.unchecked.iter().all(|name| it.unchecked.contains(name))
        };
        if all.iter().any(is_known) {
            return;
        }
        if all.len() < MOST_OCCURRENCES {
            if occurrence.kind != EffectKind::Environment {
                self.tracing.found_at = self.steps();
            }
            self.seen.trace.occurrences.push(occurrence);
            self.note_advance();
        } else {
            self.note_unfollowed(&self.cause(cause::LIMIT, "it has too many effects"), None);
        }
    }
}

/// The value under the earliest of the keys.
fn first_of<'a>(
    fields: impl Iterator<Item = (&'a Str, &'a Value)>,
    keys: &[&str],
) -> Option<Value> {
    let ranked = fields.filter(|(_, value)| !value.is_nullish()).filter_map(|(name, value)| {
        let letters = || name.bytes().filter(|it| *it != b'_').map(|it| it.to_ascii_lowercase());
        Some((keys.iter().position(|key| key.bytes().eq(letters()))?, value))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, value)| value.inner().clone())
}

/// A library without a sink may do anything. What calls itself a client most likely sends requests.
fn is_client(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    ["client", "api", "sdk"].iter().any(|word| path.contains(word))
}

fn credential_files(text: &str) -> impl Iterator<Item = Origin> {
    let files = text.split_whitespace().filter(|word| is_credential_file(word));
    files.filter_map(starred).map(|file| Origin::File(file.into()))
}

fn sql_verb(query: &str) -> Option<String> {
    let verb = query.trim_start().split(|letter: char| !letter.is_ascii_alphabetic()).next()?;
    (2..=10).contains(&verb.len()).then(|| verb.to_ascii_uppercase())
}
