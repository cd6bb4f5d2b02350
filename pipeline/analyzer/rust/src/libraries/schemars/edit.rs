//! Changes that schemars makes to finished schemas: null, flattening and its own transforms.

use serde_json::{Map, Value as Json, json};

const COMBINING: [&str; 5] = ["if", "allOf", "anyOf", "oneOf", "$ref"];
const CLOSING: [&str; 2] = ["additionalProperties", "unevaluatedProperties"];

/// The schema as an object, which `true` and `false` are turned into.
pub fn object(schema: &mut Json) -> &mut Map<String, Json> {
    if !schema.is_object() {
        *schema = if *schema == false { json!({ "not": {} }) } else { json!({}) };
    }
    schema.as_object_mut().expect("it was just made an object")
}

pub fn has_type(schema: &Json, name: &str) -> bool {
    schema["type"] == name
        || schema["type"].as_array().is_some_and(|names| names.iter().any(|own| own == name))
}

fn combines(schema: &Json) -> bool {
    COMBINING.iter().any(|key| schema.get(key).is_some())
}

pub fn push(list: &mut Json, item: Json) {
    match list.as_array_mut() {
        Some(items) => items.push(item),
        None => *list = json!([item]),
    }
}

pub fn allow_null(schema: &mut Json, is_old: bool) {
    let is_union_with_null = schema.as_object().is_some_and(|fields| fields.len() == 1)
        && schema["anyOf"]
            .as_array()
            .is_some_and(|branches| branches.iter().any(|branch| has_type(branch, "null")));
    if *schema == true || is_union_with_null && !is_old {
        return;
    }
    if if is_old { schema.get("type").is_none() } else { combines(schema) } {
        *schema = json!({ "anyOf": [schema.take(), { "type": "null" }] });
        return;
    }
    object(schema);
    if schema.get("type").is_some() && !has_type(schema, "null") {
        if schema["type"].is_string() {
            schema["type"] = json!([schema["type"].take()]);
        }
        push(&mut schema["type"], "null".into());
    }
    if !is_old {
        if let Some(constant) =
            object(schema).shift_remove("const").filter(|constant| !constant.is_null())
        {
            schema["enum"] = json!([constant]);
        }
        if schema["enum"].as_array().is_some_and(|values| !values.contains(&Json::Null)) {
            push(&mut schema["enum"], Json::Null);
        }
    }
}

/// Lets the schema, and those that it combines, take further properties. True if that changed any.
pub fn open(schema: &mut Json) -> bool {
    let Some(fields) = schema.as_object_mut() else { return false };
    let before = fields.len();
    fields.retain(|key, value| !(CLOSING.contains(&key.as_str()) && *value == false));
    (fields.len() < before) | open_branches(schema)
}

pub fn open_branches(schema: &mut Json) -> bool {
    let lists = schema.as_object_mut().into_iter().flatten().filter(|(key, _)| key.ends_with("Of"));
    lists
        .filter_map(|(_, list)| list.as_array_mut())
        .flatten()
        .fold(false, |changed, branch| open(branch) | changed)
}

/// Merges a flattened field's schema into its owner's, as version 1 does.
pub fn flatten(schema: &mut Json, mut other: Json) {
    if other == true && CLOSING.iter().all(|key| schema.get(key).is_none()) {
        let key = CLOSING[usize::from(combines(schema))];
        schema[key] = true.into();
    }
    let unevaluate = |own: &mut Json, beside: &Json| {
        if own.get(CLOSING[0]).is_some() && (beside.get(CLOSING[1]).is_some() || combines(beside)) {
            own[CLOSING[1]] = object(own).shift_remove(CLOSING[0]).unwrap_or_default();
        }
    };
    unevaluate(schema, &other);
    unevaluate(&mut other, schema);
    let Json::Object(other) = other else { return };
    for (key, value) in other {
        match (key.as_str(), object(schema).get_mut(&key), value) {
            (_, None, value) => schema[&key] = value,
            ("required" | "allOf", Some(Json::Array(own)), Json::Array(more)) => own.extend(more),
            ("properties" | "patternProperties", Some(Json::Object(own)), Json::Object(more)) => {
                own.extend(more)
            }
            ("oneOf" | "anyOf", _, value) => {
                let own = object(schema).shift_remove(&key);
                [json!({ &key: own }), json!({ &key: value })]
                    .into_iter()
                    .for_each(|one| push(&mut schema["allOf"], one));
            }
            _ => {}
        }
    }
}

/// The same, as version 0.8 does.
pub fn flatten_old(schema: &mut Json, mut other: Json) {
    if other["type"] == "null" {
        return;
    }
    let is_constrained = |one: &Json| {
        ["properties", "required", CLOSING[0]].iter().any(|key| one.get(key).is_some())
    };
    let further = match (schema.get(CLOSING[0]).cloned(), other.get(CLOSING[0]).cloned()) {
        (own, _) if !is_constrained(&other) => own,
        (Some(Json::Bool(true)), _) | (_, Some(Json::Bool(true))) => Some(true.into()),
        (Some(own), Some(more)) => Some(if own == false { more } else { own }),
        _ => None,
    };
    for (key, value) in std::mem::take(object(&mut other)) {
        match (key.as_str(), object(schema).get_mut(&key), value) {
            (_, None, value) => schema[&key] = value,
            ("required", Some(Json::Array(own)), Json::Array(more)) => own.extend(more),
            ("properties", Some(Json::Object(own)), Json::Object(more)) => own.extend(more),
            _ => {}
        }
    }
    object(schema).shift_remove(CLOSING[0]);
    object(schema).extend(further.map(|further| (CLOSING[0].to_owned(), further)));
    sort_required(schema);
}

/// Version 0.8 keeps `required` in a sorted set.
pub fn sort_required(schema: &mut Json) {
    if let Some(Json::Array(names)) = schema.get_mut("required") {
        names.sort_by_key(|name| name.as_str().map(str::to_owned));
        names.dedup();
    }
}

fn visit(schema: &mut Json, change: &mut dyn FnMut(&mut Json)) {
    for (key, value) in schema.as_object_mut().into_iter().flatten() {
        match (key.as_str(), value) {
            ("properties" | "patternProperties" | "$defs" | "definitions", Json::Object(named)) => {
                named.values_mut().for_each(|inner| visit(inner, change));
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Json::Array(listed)) => {
                listed.iter_mut().for_each(|inner| visit(inner, change));
            }
            (
                "not"
                | "if"
                | "then"
                | "else"
                | "contains"
                | "additionalProperties"
                | "propertyNames"
                | "items",
                inner,
            ) => {
                visit(inner, change);
            }
            _ => {}
        }
    }
    if schema.is_object() {
        change(schema);
    }
}

/// Applies a transform by its name. False if it would do something that is not modelled.
pub fn transform(name: &str, root: &mut Json) -> bool {
    let mut is_modelled = true;
    visit(root, &mut |schema| match name {
        "AddNullable" if has_type(schema, "null") => {
            schema["nullable"] = true.into();
            let mut types = schema["type"].as_array().cloned().unwrap_or_default();
            types.retain(|kind| kind != "null");
            match &types[..] {
                [] => {
                    object(schema).shift_remove("type");
                    schema["const"] = Json::Null;
                }
                [only] => schema["type"] = only.clone(),
                _ => schema["type"] = types.into(),
            }
        }
        "RemoveRefSiblings" if object(schema).len() > 1 => {
            if let Some(target) = object(schema).shift_remove("$ref") {
                push(&mut schema["allOf"], json!({ "$ref": target }));
            }
        }
        "ReplacePrefixItems" => {
            if let Some(items) = object(schema).shift_remove("prefixItems") {
                is_modelled &= object(schema).insert("items".to_owned(), items).is_none();
            }
        }
        "ReplaceConstValue" => {
            if let Some(constant) = object(schema).shift_remove("const") {
                schema["enum"] = json!([constant]);
            }
        }
        "ReplaceUnevaluatedProperties" => is_modelled &= schema.get(CLOSING[1]).is_none(),
        _ => {}
    });
    is_modelled
}
