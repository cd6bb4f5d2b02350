//! Two JSON Schemas, keyword by keyword.

use std::collections::BTreeSet;

use super::definition::{Comparison, Pair, differing_fields, is_equal};
use super::{Class, Kind};
use crate::Json;
use crate::contract::normal_form;
use crate::json::rfc8785;

pub fn compare(comparison: &mut Comparison, path: &str, roots: Pair) {
    let is_output = path == "/outputSchema";
    match roots {
        [Json::Null, _] if is_output => {
            _ = comparison.note(Kind::Field, Class::Additive, path, roots)
        }
        [_, Json::Null] if is_output => {
            _ = comparison.note(Kind::Field, Class::Breaking, path, roots)
        }
        _ => Walk { comparison, roots: Some(roots), is_output }.keywords(path, roots),
    }
}

struct Walk<'a, 'c, 'j> {
    comparison: &'a mut Comparison<'c>,
    /// What references point into; absent within normal forms, which have none left to follow.
    roots: Option<Pair<'j>>,
    is_output: bool,
}

/// Which of the equivalent ways to write a type a schema uses.
fn shape(schema: &Json) -> (Option<&str>, [Option<usize>; 4], [bool; 3]) {
    let lengths =
        ["anyOf", "oneOf", "allOf", "type"].map(|word| schema[word].as_array().map(Vec::len));
    (
        schema["$ref"].as_str(),
        lengths,
        [schema.is_object(), schema.get("const").is_some(), schema["items"].is_array()],
    )
}

fn allows_null(schema: &Json) -> bool {
    let mut branches =
        ["anyOf", "oneOf"].into_iter().filter_map(|word| schema[word].as_array()).flatten();
    schema["nullable"] == true
        || members(&schema["type"]).contains("\"null\"")
        || branches.any(allows_null)
}

/// The values of a list, or a lone value, as a set of texts.
fn members(value: &Json) -> BTreeSet<String> {
    let lone = if value.is_null() { &[] } else { std::slice::from_ref(value) };
    value.as_array().map_or(lone, Vec::as_slice).iter().map(rfc8785).collect()
}

impl Walk<'_, '_, '_> {
    /// A schema that accepts less breaks callers if it is for input. For output it is the other way
    /// round.
    fn note(&mut self, kind: Kind, narrows: bool, widens: bool, path: &str, values: Pair) {
        let breaks = if self.is_output { widens } else { narrows };
        self.comparison.note(
            kind,
            if breaks { Class::Breaking } else { Class::Additive },
            path,
            values,
        );
    }

    fn schema(&mut self, path: &str, pair: Pair) {
        if is_equal(pair[0], pair[1]) {
            return;
        }
        let Some(roots) = self.roots.filter(|_| shape(pair[0]) != shape(pair[1])) else {
            return self.keywords(path, pair);
        };
        // Gaps point into the schemas as written, so they cannot be carried over to normal forms.
        let root = if self.is_output { "/outputSchema" } else { "/inputSchema" };
        let follows_references = pair.iter().any(|schema| schema.to_string().contains("\"$ref\""));
        if self.comparison.is_unknown(if follows_references { root } else { path }) {
            return;
        }
        let key = path.rsplit('/').next().unwrap_or_default();
        let (Ok(old), Ok(new)) =
            (normal_form(roots[0], pair[0], key), normal_form(roots[1], pair[1], key))
        else {
            return self.keywords(path, pair);
        };
        let [was_nullable, is_nullable] = pair.map(allows_null);
        if was_nullable != is_nullable {
            self.note(Kind::Type, was_nullable, is_nullable, path, pair);
        } else if old == new {
            self.comparison.note(Kind::Spelling, Class::Textual, path, pair);
        }
        Walk { comparison: self.comparison, roots: None, is_output: self.is_output }
            .keywords(path, [&old, &new]);
    }

    fn keywords(&mut self, path: &str, pair: Pair) {
        let parameters = pair.map(|schema| &schema["properties"]);
        for (word, place, values @ [old, new]) in differing_fields(path, pair) {
            match word {
                "description" => self.comparison.text(Kind::Description, &place, values),
                "title" => self.comparison.text(Kind::Title, &place, values),
                "default" => {
                    _ = self.comparison.note(Kind::Default, Class::Breaking, &place, values)
                }
                "properties" => self.properties(&place, values, &pair[1]["required"]),
                "required" => self.required(&place, values, parameters),
                "$defs" | "definitions" => {
                    for (_, place, values) in differing_fields(&place, values) {
                        if values.iter().any(|value| value.is_null()) {
                            self.comparison.note(Kind::Spelling, Class::Textual, &place, values);
                        } else {
                            self.schema(&place, values);
                        }
                    }
                }
                "$schema" | "$id" => {
                    _ = self.comparison.note(Kind::Spelling, Class::Textual, &place, values)
                }
                "$comment" | "examples" | "example" | "deprecated" => {
                    self.comparison.note(Kind::Field, Class::Textual, &place, values);
                }
                // Arguments are always an object, whether or not the schema says so.
                "type"
                    if path == "/inputSchema"
                        && values.iter().all(|kind| kind.is_null() || *kind == "object") =>
                {
                    self.comparison.note(Kind::Spelling, Class::Textual, &place, values);
                }
                "type" | "enum" | "const" => self.choices(word, &place, values),
                "anyOf" | "oneOf" | "allOf" | "prefixItems" | "items"
                    if old.is_array() && new.is_array() =>
                {
                    self.branches(word, &place, values);
                }
                "items" | "additionalProperties" | "propertyNames" | "contains"
                    if old.is_object() && new.is_object() =>
                {
                    self.schema(&place, values);
                }
                _ => self.constraint(word, &place, values),
            }
        }
    }

    fn properties(&mut self, path: &str, pair: Pair, required: &Json) {
        for (name, place, values) in differing_fields(path, pair) {
            match values {
                [Json::Null, _] if self.is_output => {
                    _ = self.comparison.note(Kind::Field, Class::Additive, &place, values)
                }
                [Json::Null, _] => {
                    let is_required = required
                        .as_array()
                        .is_some_and(|names| names.iter().any(|other| other == name));
                    self.comparison.new_parameter(name, is_required, &place, values);
                }
                [_, Json::Null] => {
                    let kind = if self.is_output { Kind::Field } else { Kind::ParameterRemoved };
                    self.comparison.note(kind, Class::Breaking, &place, values);
                }
                _ => self.schema(&place, values),
            }
        }
    }

    /// A parameter that came or went is reported as that, whether required or not.
    fn required(&mut self, path: &str, values: Pair, parameters: Pair) {
        let stayed = |name: &&Json| {
            name.as_str()
                .is_none_or(|name| parameters[0][name].is_null() == parameters[1][name].is_null())
        };
        let [old, new] = values.map(|names| {
            members(&names.as_array().into_iter().flatten().filter(stayed).cloned().collect())
        });
        if old != new {
            self.note(Kind::Required, !new.is_subset(&old), !old.is_subset(&new), path, values);
        }
    }

    fn choices(&mut self, word: &str, path: &str, values: Pair) {
        let [old, new] = values.map(|value| {
            let mut allowed = members(value);
            allowed.extend(
                (word == "type" && allowed.contains("\"number\"")).then(|| "\"integer\"".into()),
            );
            Some(allowed).filter(|_| !value.is_null())
        });
        let loses = |from: &Option<BTreeSet<String>>, to: &Option<BTreeSet<String>>| {
            to.as_ref().is_some_and(|to| from.as_ref().is_none_or(|from| !from.is_subset(to)))
        };
        if old != new {
            self.note(
                if word == "type" { Kind::Type } else { Kind::Enum },
                loses(&old, &new),
                loses(&new, &old),
                path,
                values,
            );
        }
    }

    fn branches(&mut self, word: &str, path: &str, values: Pair) {
        let [old, new] = values.map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
        let [before, after] = values.map(members);
        let is_union = matches!(word, "anyOf" | "oneOf");
        if is_union && before == after {
            return;
        }
        if old.len() == new.len() {
            (old.iter().zip(new).enumerate())
                .for_each(|(at, (old, new))| self.schema(&format!("{path}/{at}"), [old, new]));
        } else {
            self.note(
                Kind::Type,
                !is_union || !before.is_subset(&after),
                !is_union || !after.is_subset(&before),
                path,
                values,
            );
        }
    }

    fn constraint(&mut self, word: &str, path: &str, values @ [old, new]: Pair) {
        let allows_all =
            |value: &Json| value.is_null() || (word == "additionalProperties" && *value == true);
        let rises = old.as_f64().zip(new.as_f64()).map(|(old, new)| new > old);
        let lower = word.to_ascii_lowercase();
        let (narrows, widens) = match rises {
            Some(rises) if lower.contains("min") => (rises, !rises),
            Some(rises) if lower.contains("max") => (!rises, rises),
            _ if word == "nullable" => (*old == true, *new == true),
            _ => (!allows_all(new), !allows_all(old)),
        };
        if narrows || widens {
            self.note(Kind::Constraint, narrows, widens, path, values);
        } else {
            self.comparison.note(Kind::Spelling, Class::Textual, path, values);
        }
    }
}
