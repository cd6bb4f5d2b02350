//! Carries origins from the operands of an operation to its result.

use std::rc::Rc;

use smallvec::SmallVec;

use super::super::{
    Arguments, Flow, Hint, Kind, Language, Machine, ObjectId, Str, Type, Unknown, Value,
};
use super::address::{addresses_in, authority};
use super::{ALL_VARIABLES, Origin, Role, SOME_VARIABLE};

/// Origins are looked for this deep in objects, and in so many values.
const DEPTH: u32 = 5;
const MOST_VALUES: usize = 400;
/// Functions and methods whose names hold one of these give a text that is no longer as it was sent.
const TAMING: &[&str] = &[
    "replace",
    "escape",
    "quote",
    "sanitiz",
    "basename",
    "translate",
    "digest",
    "encodeuri",
    "tamed",
];
/// Methods that test a text for more than its type.
const TESTING: &[&str] = &[
    "contains",
    "endsWith",
    "endswith",
    "exec",
    "fullmatch",
    "has",
    "includes",
    "indexOf",
    "is_relative_to",
    "isalnum",
    "isalpha",
    "isdigit",
    "isidentifier",
    "match",
    "relative_to",
    "search",
    "startsWith",
    "startswith",
    "test",
    "starts_with",
    "is_match",
    "matches",
    "Contains",
    "HasPrefix",
    "MatchString",
    "StartsWith",
    "IsMatch",
];

pub(super) fn is_taming(name: &str) -> bool {
    let has = |word: &&str| {
        name.as_bytes().windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    };
    name.eq_ignore_ascii_case("sub") || TAMING.iter().any(has)
}

/// How many of a method's first arguments are only looked for, and so are not in its result.
pub(super) fn patterns_of(method: &str) -> usize {
    usize::from(["replace", "replaceAll", "split"].contains(&method))
}

/// Collects the origins of values, read from left to right as the pieces of a text.
pub(super) struct Collector {
    pub origins: Vec<Origin>,
    pub is_first: bool,
    /// Whether known texts are lost in the result, so that they must be kept as origins.
    pub keeps_texts: bool,
    /// `process.cwd()` gives away nothing else that `process` holds.
    is_receiver: bool,
    values: usize,
}

impl Collector {
    pub fn new(keeps_texts: bool) -> Self {
        Collector {
            origins: Vec::new(),
            is_first: true,
            keeps_texts,
            is_receiver: false,
            values: 0,
        }
    }

    pub fn add<L: Language>(&mut self, m: &Machine<L>, value: &Value) {
        self.add_within(m, value, DEPTH);
    }

    fn add_within<L: Language>(&mut self, m: &Machine<L>, value: &Value, depth: u32) {
        self.values += 1;
        match value.inner() {
            Value::Str(text) => self.add_text(text),
            Value::Unknown(unknown) => {
                match &unknown.hint {
                    Hint::Serialized(inner) if depth > 0 => self.add_within(m, inner, depth - 1),
                    Hint::Sketch(text) if self.keeps_texts => self.add_sketch(text),
                    _ => {}
                }
                let is_first = std::mem::take(&mut self.is_first);
                unknown.visit_origins(|it| {
                    self.origins.extend(if is_first { Some(it) } else { it.later() });
                });
            }
            _ => {}
        }
        if depth > 0 {
            value.objects().for_each(|id| self.add_object(m, id, depth));
        }
    }

    fn add_object<L: Language>(&mut self, m: &Machine<L>, id: ObjectId, depth: u32) {
        if !self.is_receiver {
            self.origins.extend(L::origin_of(m, id));
        }
        if matches!(m.heap.sort_of(id), Kind::Closure(..) | Kind::Native(_)) {
            return;
        }
        let first = self.origins.len();
        let object = &m.heap[id];
        _ = object.values().try_for_each(|inner| {
            (self.values < MOST_VALUES).then(|| self.add_within(m, inner, depth - 1))
        });
        // A collection with any number of variables is a copy of the environment.
        let is_some =
            |it: &Origin| matches!(it, Origin::Variable(name) if **name == *SOME_VARIABLE);
        let is_entry =
            |it: &Value| matches!(it, Value::Maybe(_)) && !matches!(object.kind, Kind::Plain);
        let has_any = || object.open.is_some() || object.values().any(is_entry);
        if self.origins[first..].iter().any(is_some) && has_any() {
            self.origins.push(Origin::Variable(ALL_VARIABLES.into()));
        }
    }

    fn add_text(&mut self, text: &Str) {
        if self.keeps_texts {
            self.add_sketch(text);
        }
    }

    /// A URL that comes first settles the host, whatever follows it.
    fn add_sketch(&mut self, text: &Str) {
        if self.is_first && authority(text).is_some() && super::host_of(text).is_some() {
            self.origins.push(Origin::Text(text.clone()));
            self.is_first = false;
        } else {
            self.origins.extend(addresses_in(text).map(Origin::Address));
        }
    }
}

impl<L: Language> Machine<L> {
    /// Gives a result that has just been worked out the origins of its operands.
    pub fn derive_from<'a>(&self, result: &Value, operands: impl IntoIterator<Item = &'a Value>) {
        if let [unknown] = self.new_unknowns(result, u32::MAX)[..] {
            let mut collector = Collector::new(!matches!(unknown.hint, Hint::Sketch(_)));
            operands.into_iter().for_each(|operand| collector.add(self, operand));
            take_in(unknown, collector.origins, false);
        }
    }

    /// The unknowns that only this result holds: itself, or the items of a list that is no older
    /// than `first_new`.
    fn new_unknowns<'a>(&'a self, result: &'a Value, first_new: u32) -> SmallVec<[&'a Unknown; 1]> {
        let candidates = match result {
            Value::Object(id) if id.0 >= first_new => {
                self.heap[*id].list().map_or(&[][..], |it| it)
            }
            _ => std::slice::from_ref(result),
        };
        let unknowns = candidates.iter().take(MOST_VALUES).filter_map(|it| it.inner().as_unknown());
        unknowns.filter(|it| Rc::strong_count(it) == 1).map(Rc::as_ref).collect()
    }

    /// Applies an operator, and gives its result the origins of its operands.
    #[inline(never)]
    pub(in super::super) fn operate_with_origins(
        &mut self,
        operation: fn(&mut Self, Value, Value) -> Flow,
        operands: [Value; 2],
    ) -> Flow {
        let result = operation(self, operands[0].clone(), operands[1].clone())?;
        // What is looked up in a table is one of the program's own values.
        if operands[0].as_object().is_none() {
            self.derive_from(&result, &operands);
        }
        Ok(result)
    }

    /// Makes a call, and gives its result the origins of its arguments unless the package's own
    /// code has worked it out.
    #[inline(never)]
    pub(in super::super) fn call_with_origins(
        &mut self,
        method: Option<&Str>,
        is_own: bool,
        arguments: Arguments,
        call: impl FnOnce(&mut Self, Arguments) -> Flow,
    ) -> Flow {
        let visits = self.tracing.visits;
        let first_new = self.heap.len() as u32;
        let name = method.map_or("", |name| name.as_str());
        let result = call(self, arguments.clone())?;
        // Only afterwards, since `exec` may also run what it is given.
        if is_own && TESTING.contains(&name) {
            std::iter::once(&arguments.this).chain(&arguments.positional).for_each(|it| {
                self.note_check(it);
            });
        }
        let given = || arguments.positional.iter().chain(arguments.named.iter().map(|it| &it.1));
        if let Value::Unknown(receiver) = &arguments.this {
            self.let_keep(receiver, given());
        }
        if self.tracing.visits != visits {
            return Ok(result);
        }
        for unknown in self.new_unknowns(&result, first_new) {
            // A call into a library has seen to that.
            let has_own = matches!(unknown.hint, Hint::Member(_));
            let mut collector = Collector::new(!matches!(unknown.hint, Hint::Sketch(_)));
            // What is taken out of a collection has nothing to do with its neighbours.
            let is_collection = |id| matches!(self.heap.sort_of(id), Kind::Map(_) | Kind::List(_));
            let is_joined = unknown.ty == Type::Text && name.eq_ignore_ascii_case("join");
            let is_source = |id| is_collection(id) || L::origin_of(self, id).is_some();
            let is_taken = !is_joined && arguments.this.objects().any(is_source);
            if !is_taken && !has_own {
                collector.is_receiver = true;
                collector.add(self, &arguments.this);
                collector.is_receiver = false;
                given().skip(patterns_of(name)).for_each(|value| collector.add(self, value));
            }
            // What has come through by itself has the role that it was given on the way.
            let own = unknown.origins.to_vec();
            let is_through = |name: &Str| {
                own.iter().any(|it| matches!(it, Origin::Parameter(_, own, _) if own == name))
            };
            collector
                .origins
                .retain(|it| !matches!(it, Origin::Parameter(_, name, _) if is_through(name)));
            take_in(unknown, collector.origins, is_taming(name));
        }
        Ok(result)
    }

    pub(in super::super) fn is_container(&self, unknown: &Unknown) -> bool {
        unknown.library_path().is_some_and(|path| self.rows_of(path).is_container)
    }

    /// An object of a library, such as a form or a message, may keep what it is given.
    pub fn let_keep<'a>(&self, owner: &Unknown, values: impl IntoIterator<Item = &'a Value>) {
        if !self.is_container(owner) {
            return;
        }
        let mut collector = Collector::new(true);
        collector.is_first = false;
        values.into_iter().for_each(|value| collector.add(self, value));
        take_in(owner, collector.origins, false);
    }

    /// The parameters in this value have been tested, so that no finding calls them unchecked.
    pub fn note_check(&mut self, value: &Value) {
        let mut collector = Collector::new(false);
        let is_collection = |id| matches!(self.heap.sort_of(id), Kind::Map(_) | Kind::List(_));
        if self.tracing.tool.is_some() && !value.objects().any(is_collection) {
            collector.add(self, value);
        }
        for origin in collector.origins {
            if let Origin::Parameter(_, name, Role::First | Role::Later) = origin
                && !self.seen.trace.checked.contains(&name)
            {
                self.seen.trace.checked.push(name);
            }
        }
    }
}

pub(super) fn take_in(unknown: &Unknown, origins: Vec<Origin>, tames: bool) {
    let is_scalar = !matches!(unknown.ty, Type::Any | Type::Defined);
    let has_path = unknown.library_path().is_some();
    for origin in origins {
        if !matches!(origin, Origin::Library(_)) || !is_scalar && !has_path {
            unknown.origins.add(origin);
        }
    }
    let is_figure = matches!(unknown.ty, Type::Number | Type::Bool) && !has_path;
    if is_figure {
        // Whether a secret is set, and how long it is, gives nothing away.
        let origins = unknown.origins.to_vec().into_iter();
        unknown.origins.replace(origins.filter(|it| matches!(it, Origin::Parameter(..))));
    }
    if tames || is_figure {
        unknown.origins.tame();
    }
}
