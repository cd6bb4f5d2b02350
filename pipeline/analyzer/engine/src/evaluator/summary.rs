//! What the functions of libraries without a model may do, as data.
//!
//! Each front end has a `models/summaries.toml` of `[[group]]` tables. A group's `names` are
//! libraries, or dotted paths into them, and its other keys are the fields of [`Summary`]. In a name,
//! `{a, b}` stands for each of `a` and `b`.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Sink;
use super::names::expanded;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Summary {
    names: Vec<String>,
    pub changes: Changes,
    pub calls: Calls,
    /// Whether it may throw.
    pub fails: bool,
    pub gives: Gives,
    pub effect: Option<Effect>,
    sink: Option<Sink>,
}

/// Which of its arguments a function may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Changes {
    Nothing,
    First,
    Second,
    Last,
    /// Any, now or later, and it may call their methods.
    All,
}

/// When a function calls those that it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Calls {
    Never,
    /// For a request or another event, which does not come before the lists are given.
    OnRequest,
    /// For a signal or the program's end.
    AtEnd,
    /// Any number of times, before it returns.
    Now,
    AnyTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gives {
    Anything,
    /// Something that is not null.
    Object,
    Text,
    Number,
    Truth,
    /// Its first argument, or something that a listing cannot tell from it.
    Argument,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It starts another program.
    Process,
    /// It ends this one.
    Exit,
    /// It answers requests until the program ends.
    Serve,
}

/// Of a library that is named and no more: it leaves its arguments as they are.
impl Default for Summary {
    fn default() -> Self {
        Summary::READS
    }
}

impl Summary {
    pub const READS: Summary = Summary {
        names: Vec::new(),
        changes: Changes::Nothing,
        calls: Calls::AnyTime,
        fails: true,
        gives: Gives::Anything,
        effect: None,
        sink: None,
    };

    /// The same, where more is known of whether it may throw.
    pub fn failing(&self, fails: bool) -> Summary {
        Summary { fails, ..self.clone() }
    }

    /// Of code that has no summary.
    pub fn anything() -> &'static Summary {
        static ANYTHING: Summary = Summary {
            names: Vec::new(),
            changes: Changes::All,
            calls: Calls::AnyTime,
            fails: true,
            gives: Gives::Anything,
            effect: None,
            sink: None,
        };
        &ANYTHING
    }
}

#[derive(Default, Deserialize)]
pub struct Summaries {
    #[serde(rename = "group")]
    groups: Vec<Summary>,
    #[serde(skip)]
    by_name: FxHashMap<String, usize>,
    #[serde(default, rename = "sink")]
    sinks: Vec<Sink>,
    #[serde(skip)]
    sinks_by_name: FxHashMap<String, usize>,
}

impl Summaries {
    /// Panics on a table that is not valid: it is ours, and the tests read it.
    pub fn parse(table: &str) -> Self {
        let mut summaries: Summaries = toml::from_str(table).expect("a table of summaries");
        for (position, sink) in summaries.sinks.iter_mut().enumerate() {
            for name in expanded(std::mem::take(&mut sink.names)) {
                let earlier = summaries.sinks_by_name.insert(name.clone(), position);
                assert!(earlier.is_none(), "`{name}` has two sinks");
            }
        }
        for (position, group) in summaries.groups.iter_mut().enumerate() {
            let names = expanded(std::mem::take(&mut group.names));
            if let Some(sink) = group.sink.take() {
                for name in &names {
                    summaries.sinks_by_name.entry(name.clone()).or_insert(summaries.sinks.len());
                }
                summaries.sinks.push(sink);
            }
            for name in names {
                let earlier = summaries.by_name.insert(name.clone(), position);
                assert!(earlier.is_none(), "`{name}` has two summaries");
            }
        }
        summaries
    }

    /// The summary of the longest start of a path. `library.*.name` stands for every method of that
    /// name, and calls in the path do not count: `express().post` is `express.post`. A summary that
    /// says what a function gives does not hold for the methods of that result.
    pub fn find(&self, path: &str) -> Option<&Summary> {
        let calls = call_positions(path);
        let path = path.replace("()", "");
        let last = path.rsplit('.').next().unwrap_or_default();
        let ends = path.match_indices(['.', '/', ':']).map(|(at, _)| at).chain([path.len()]);
        let position = ends.rev().find_map(|end| {
            let start = &path[..end];
            let method = self.by_name.get(&format!("{start}.*.{last}"));
            let is_of_result = end < path.len() && calls.contains(&end);
            let holds = |at: &&usize| !is_of_result || self.groups[**at].gives == Gives::Anything;
            method.filter(|_| end < path.len()).or_else(|| self.by_name.get(start).filter(holds))
        })?;
        Some(&self.groups[*position])
    }

    /// Whether a row speaks of the library, or of something in it.
    pub(super) fn knows(&self, library: &str) -> bool {
        let is_inside = |name: &String| {
            name.strip_prefix(library).is_some_and(|rest| rest.starts_with(['.', '/']))
        };
        self.find(library).is_some()
            || self.find_sink(library).is_some()
            || self.by_name.keys().chain(self.sinks_by_name.keys()).any(is_inside)
    }

    /// The same for sinks, and whether the row names this very function. A row for a maker, or for a
    /// function with a subject, does not hold for the methods of its result.
    pub(super) fn find_sink(&self, path: &str) -> Option<(&Sink, bool)> {
        let is_result = path.ends_with("()");
        let calls = call_positions(path);
        let path = path.replace("()", "");
        let last = path.rsplit(['.', ':']).next().unwrap_or_default();
        let row = |name: &str| self.sinks_by_name.get(name).map(|at| &self.sinks[*at]);
        let whole = row(&path).filter(|sink| !is_result || !sink.makes);
        let starts = path.rmatch_indices(['.', '/', ':']).map(|(at, _)| &path[..at]);
        let mut inherited = starts.filter_map(|start| {
            let method = row(&format!("{start}.*.{last}")).filter(|sink| !is_result || !sink.makes);
            let is_called_function = calls.contains(&start.len()) && start.contains(['.', ':']);
            let holds =
                |sink: &&Sink| !(sink.makes || is_called_function && sink.subject.is_some());
            let of_start = || row(start).filter(holds).map(|sink| (sink, false));
            method.map(|sink| (sink, true)).or_else(of_start)
        });
        whole.map(|sink| (sink, true)).or_else(|| inherited.next())
    }
}

/// Where calls stood in a path, once they have been taken out.
fn call_positions(path: &str) -> Vec<usize> {
    path.match_indices("()").enumerate().map(|(before, (at, _))| at - 2 * before).collect()
}
