//! Patterns. Matching an unknown binds unknowns, and gives an unknown truth.

use std::rc::Rc;

use super::{Lowering, Site};
use crate::builtins::maps;
use crate::engine::{Flow, Frame, Slot, Type, Value};
use crate::libraries::web;
use crate::project::names::Path;
use crate::runtime::places::{self, Location};
use crate::runtime::values::{Class, Presence, Truth, Values, from_truth};
use crate::runtime::{call_method, coerce, copies, operators, paths};
use crate::syntax::{Syntax, literal};
use crate::{Machine, Node};

enum Pattern {
    Any,
    /// `..`
    Rest,
    Bind(Slot, Box<Pattern>),
    /// `mut`, whose changes must not reach the value that was matched.
    Copied(Box<Pattern>),
    Equal(Node),
    /// Each bound, with the operator that must hold between the value and it.
    Within(Vec<(&'static str, Node)>),
    Either(Vec<Pattern>),
    Present(Box<Pattern>),
    Absent(Box<Pattern>),
    Slice(Vec<Pattern>),
    /// A tuple or, with a path, a struct or variant. Fields without a name go by position.
    Fields(Option<(Site, Path)>, Vec<(Option<String>, Pattern)>),
    Unmodelled,
}

fn parts(list: &Syntax) -> impl Iterator<Item = &Syntax> {
    list.children()
        .iter()
        .filter(|part| part.is_named() && !part.is_comment() || part.kind() == "_")
}

impl Lowering {
    /// Gives whether the value matches, and binds the pattern's variables.
    pub(super) fn test(&mut self, syntax: &Syntax, value: Node) -> Node {
        self.note_mutable(syntax);
        let pattern = self.pattern(syntax, self.variables.len());
        Node::custom(move |m, frame| {
            let value = m.eval(&value, frame)?;
            pattern.matches(m, frame, &value).map(from_truth)
        })
    }

    /// For a pattern that always matches.
    pub(super) fn bind(&mut self, syntax: &Syntax, value: Node) -> Node {
        match syntax.kind() {
            "identifier" | "self" => Node::store(self.declare(syntax.name()), value),
            _ => self.test(syntax, value),
        }
    }

    /// Alternatives bind the same variables: those declared from `first` on.
    fn binding(&mut self, name: &str, first: usize, inner: Pattern) -> Pattern {
        let is_bound = self.variables[first..].iter().any(|(known, ..)| known == name);
        let slot = self.variable(name).filter(|_| is_bound).unwrap_or_else(|| self.declare(name));
        Pattern::Bind(slot, Box::new(inner))
    }

    fn pattern(&mut self, syntax: &Syntax, first: usize) -> Pattern {
        let inner: Vec<&Syntax> = parts(syntax).collect();
        let mut all = |parts: &[&Syntax]| {
            parts.iter().map(|part| self.pattern(part, first)).collect::<Vec<_>>()
        };
        let unnamed =
            |patterns: Vec<Pattern>| patterns.into_iter().map(|pattern| (None, pattern)).collect();
        match (syntax.kind(), &inner[..]) {
            ("_", _) => Pattern::Any,
            ("remaining_field_pattern", _) => Pattern::Rest,
            ("identifier" | "scoped_identifier", _)
                if syntax.last_name() == "None" && !syntax.text().contains("::") =>
            {
                Pattern::Absent(Box::new(Pattern::Any))
            }
            ("identifier", _) if !syntax.name().starts_with(char::is_uppercase) => {
                self.binding(syntax.name(), first, Pattern::Any)
            }
            ("identifier" | "scoped_identifier", _) => Pattern::Equal(self.path(syntax)),
            (kind, _) if kind.ends_with("_literal") => literal::value(syntax.text())
                .map_or(Pattern::Unmodelled, |value| Pattern::Equal(Node::Constant(value))),
            ("mut_pattern", [.., only]) => Pattern::Copied(Box::new(self.pattern(only, first))),
            ("ref_pattern" | "reference_pattern", [.., only]) => self.pattern(only, first),
            ("tuple_pattern", [only]) if syntax.child(",").is_none() => self.pattern(only, first),
            ("captured_pattern", [name, pattern]) => {
                let pattern = self.pattern(pattern, first);
                self.binding(name.name(), first, pattern)
            }
            ("or_pattern", _) => Pattern::Either(all(&inner)),
            ("slice_pattern", _) => Pattern::Slice(all(&inner)),
            ("tuple_pattern", _) => Pattern::Fields(None, unnamed(all(&inner))),
            ("tuple_struct_pattern", [name, fields @ ..]) => {
                let path = Path::read(name);
                let mut fields = all(fields);
                match path.names()[..] {
                    ["Some" | "Ok"] | [.., "Option" | "Result", "Some" | "Ok"] => {
                        Pattern::Present(Box::new(fields.pop().unwrap_or(Pattern::Any)))
                    }
                    ["Err"] | [.., "Result", "Err"] => {
                        Pattern::Absent(Box::new(fields.pop().unwrap_or(Pattern::Any)))
                    }
                    _ => Pattern::Fields(Some((self.site(), path)), unnamed(fields)),
                }
            }
            ("struct_pattern", [name, fields @ ..]) => {
                let mut named = Vec::new();
                for field in fields.iter().filter(|field| field.kind() == "field_pattern") {
                    let name = field.field_name("name");
                    let pattern = match field.field("pattern") {
                        Some(pattern) => self.pattern(pattern, first),
                        None if field.child("mutable_specifier").is_some() => {
                            Pattern::Copied(Box::new(self.binding(name, first, Pattern::Any)))
                        }
                        None => self.binding(name, first, Pattern::Any),
                    };
                    named.push((Some(name.to_owned()), pattern));
                }
                Pattern::Fields(Some((self.site(), Path::read(name))), named)
            }
            ("range_pattern", _) => {
                let upper = if syntax.child("..").is_some() { "<" } else { "<=" };
                let bounds =
                    [(">=", syntax.field("left")), (upper, syntax.field("right"))].into_iter();
                Pattern::Within(
                    bounds
                        .filter_map(|(operator, bound)| Some((operator, self.value(bound?))))
                        .collect(),
                )
            }
            _ => Pattern::Unmodelled,
        }
    }
}

fn both(a: Truth, b: Truth) -> Truth {
    if matches!(b, Ok(false)) || matches!(a, Ok(true)) { b } else { a }
}

impl Pattern {
    fn is_rest(&self) -> bool {
        matches!(self, Pattern::Rest) || matches!(self, Pattern::Bind(_, inner) if inner.is_rest())
    }

    /// What is bound from behind a `&mut` is a reference too.
    fn matches(&self, m: &mut Machine, frame: &Rc<Frame>, subject: &Value) -> Flow<Truth> {
        let value = m.read(subject.clone());
        let looks_inside =
            !matches!(self, Pattern::Any | Pattern::Rest | Pattern::Bind(..) | Pattern::Copied(_));
        if looks_inside && places::is_in_doubt(m, subject) {
            let holds = places::narrow(m, subject, &mut |m, one| {
                self.matches(m, frame, &one).map(from_truth)
            })?;
            return operators::truth_of(m, &holds);
        }
        match self {
            Pattern::Any | Pattern::Rest => Ok(Ok(true)),
            Pattern::Unmodelled => Ok(Err(m.cause_from(&Value::Null, "this pattern"))),
            Pattern::Bind(slot, inner) => {
                m.store(frame, *slot, subject.clone());
                inner.matches(m, frame, subject)
            }
            Pattern::Copied(inner) => {
                copies::copy(m, subject.clone()).and_then(|copy| inner.matches(m, frame, &copy))
            }
            Pattern::Equal(other) => {
                let equal =
                    m.eval(other, frame).and_then(|other| operators::equals(m, value, other))?;
                operators::truth_of(m, &equal)
            }
            Pattern::Within(bounds) => {
                bounds.iter().try_fold(Ok(true), |truth, (operator, bound)| {
                    let holds = m
                        .eval(bound, frame)
                        .and_then(|bound| operators::binary(m, operator, value.clone(), bound))?;
                    Ok(both(truth, operators::truth_of(m, &holds)?))
                })
            }
            Pattern::Either(alternatives) => {
                let mut truth = Ok(false);
                for alternative in alternatives {
                    match alternative.matches(m, frame, subject)? {
                        Ok(true) => return Ok(Ok(true)),
                        Ok(false) => {}
                        doubt => truth = doubt,
                    }
                }
                Ok(truth)
            }
            Pattern::Present(inner) => match m.outcome(&value) {
                Presence::Present(_) if m.class(&value) == Some(Class::Present) => {
                    let part = part_of(m, subject, "0");
                    inner.matches(m, frame, &part)
                }
                Presence::Present(part) => inner.matches(m, frame, &part),
                Presence::Absent(_) => Ok(Ok(false)),
                Presence::Unknown(part, cause) => {
                    let wrapper = value.objects().next().filter(|_| places::is_lent(m, subject));
                    let part =
                        wrapper.map_or(part, |id| Location::Field(id, "0".into()).into_value(m));
                    Ok(both(Err(cause), inner.matches(m, frame, &part)?))
                }
            },
            Pattern::Absent(inner) => match m.outcome(&value) {
                Presence::Present(_) => Ok(Ok(false)),
                Presence::Absent(error) => {
                    if !error.is_nullish() {
                        m.note_caught(&error);
                    }
                    inner.matches(m, frame, &error)
                }
                Presence::Unknown(_, cause) => {
                    let error = m.unknown_from(&value, Type::Any, "");
                    Ok(both(Err(cause), inner.matches(m, frame, &error)?))
                }
            },
            Pattern::Slice(patterns) => match_slice(m, frame, patterns, subject),
            Pattern::Fields(path, fields) => match_fields(m, frame, path.as_ref(), fields, subject),
        }
    }
}

fn part_of(m: &mut Machine, subject: &Value, name: &str) -> Value {
    let value = m.read(subject.clone());
    match (places::location(m, subject), value.as_object(), m.get(&value, name)) {
        (.., Value::Undefined) if m.class(&value).is_none() => {
            m.unmodelled(&format!("the field `{name}` of this value"))
        }
        (Some(_), Some(id), _) => Location::Field(id, name.into()).into_value(m),
        (.., part) => part,
    }
}

fn match_slice(
    m: &mut Machine,
    frame: &Rc<Frame>,
    patterns: &[Pattern],
    subject: &Value,
) -> Flow<Truth> {
    let value = &m.read(subject.clone());
    let is_known = m
        .as_list(value)
        .is_some_and(|items| items.iter().all(|item| !matches!(item, Value::Maybe(_))));
    let known = is_known.then(|| m.items(subject)).transpose()?;
    let rest = patterns.iter().position(Pattern::is_rest);
    let (mut truth, items) = match (known, rest) {
        (None, _) => {
            let cause = m.cause_from(value, "a pattern on a list of unknown length");
            (Err(cause.clone()), vec![Value::any_entries(&cause).present(); patterns.len()])
        }
        (Some(items), None) if items.len() == patterns.len() => (Ok(true), items),
        (Some(mut items), Some(at)) if items.len() + 1 >= patterns.len() => {
            let middle = items.drain(at..at + items.len() + 1 - patterns.len()).collect();
            items.insert(at, m.list(middle));
            (Ok(true), items)
        }
        _ => return Ok(Ok(false)),
    };
    for (pattern, item) in patterns.iter().zip(&items) {
        truth = both(truth, pattern.matches(m, frame, item)?);
    }
    Ok(truth)
}

fn match_fields(
    m: &mut Machine,
    frame: &Rc<Frame>,
    path: Option<&(Site, Path)>,
    fields: &[(Option<String>, Pattern)],
    subject: &Value,
) -> Flow<Truth> {
    let value = m.read(subject.clone());
    let mut truth = Ok(true);
    if let Some(named @ (site, path)) = path {
        let (ty, position) = paths::variant(m, path, site.module, &site.bindings(m, frame));
        if let ("Value", None, [(_, only)]) = (ty.builtin(), value.doubt(), fields) {
            let held = match m.type_of(&value).builtin() {
                "String" => "String",
                "bool" => "Bool",
                "i64" | "f64" => "Number",
                "Vec" => "Array",
                "HashMap" => "Object",
                _ => "",
            };
            if path.names().last() != Some(&held) {
                return Ok(Ok(false));
            }
            let content =
                if held == "String" { places::json_text(m, subject) } else { subject.clone() };
            return only.matches(m, frame, &content);
        }
        // JSON that was read without a type takes that of the pattern.
        if m.is_map(&value)
            && ty.declared().is_some_and(|item| item.attributes.derives("Deserialize"))
        {
            let typed = coerce::coerce(m, value.clone(), &ty)?;
            if !typed.is(&value) {
                return match_fields(m, frame, Some(named), fields, &typed);
            }
        }
        if let (true, [(_, only)]) = (web::is_extractor(&ty), fields) {
            return only.matches(m, frame, subject);
        }
        if let (Some(_), [(_, only)]) = (maps::of_entry(m, &value), fields) {
            let test =
                if path.names().last() == Some(&"Vacant") { "is_vacant" } else { "is_occupied" };
            let holds = call_method(m, value, test, Vec::new(), &[])?;
            return Ok(both(operators::truth_of(m, &holds)?, only.matches(m, frame, subject)?));
        }
        truth = match (m.instance(&value), ty.declared(), position) {
            (_, Some(item), _) if item.variants.len() == 1 => Ok(true),
            (Some(own), Some(item), Some(position)) if Rc::ptr_eq(&own.item, item) => {
                Ok(own.position == position)
            }
            _ => Err(m.cause_from(&value, "this pattern")),
        };
    }
    let length = value.as_object().map_or(fields.len(), |id| m.heap[id].properties.len());
    let rest = fields.iter().position(|(_, pattern)| pattern.is_rest());
    for (at, (name, pattern)) in fields.iter().enumerate() {
        if matches!(truth, Ok(false)) {
            break;
        }
        let position = if rest.is_some_and(|rest| at > rest) {
            (length + at).saturating_sub(fields.len())
        } else {
            at
        };
        let part = part_of(m, subject, name.as_deref().unwrap_or(&position.to_string()));
        truth = both(truth, pattern.matches(m, frame, &part)?);
    }
    Ok(truth)
}
