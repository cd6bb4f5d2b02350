//! `#[derive(JsonSchema)]`: the shapes of structs and enums.

use serde_json::{Value as Json, json};

use super::{Generator, HOLE, edit};
use crate::engine::{Flow, Value};
use crate::libraries::serde;
use crate::project::item::{Field, Item, Style, Variant};
use crate::project::types::Ty;
use crate::runtime::operators;
use crate::runtime::values::Values;
use crate::syntax::attributes::Attributes;

/// The type whose schema is being derived.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub ty: &'a Ty,
    pub item: &'a Item,
}

/// schemars' attributes override serde's, and `!name` takes one of those away.
fn settings(attributes: &Attributes) -> Attributes {
    let mut given = attributes.within(&["schemars", "serde"]);
    let negated: Vec<String> = given
        .0
        .iter()
        .filter(|meta| meta.source.text.starts_with('!'))
        .map(|meta| meta.name.clone())
        .collect();
    given.0.retain(|meta| !negated.contains(&meta.name));
    given
}

/// Whether any attribute adds to a schema.
fn is_annotated(attributes: &Attributes) -> bool {
    let is_naming = |name: &str| {
        name.starts_with("rename")
            || name.starts_with("skip")
            || matches!(name, "transparent" | "crate" | "inline" | "with")
    };
    ["doc", "deprecated", "validate", "garde"].iter().any(|name| attributes.has(name))
        || attributes.within(&["schemars"]).0.iter().any(|meta| !is_naming(&meta.name))
}

fn is_required(field: &Field) -> bool {
    field.attributes.within(&["schemars", "validate", "garde"]).has("required")
}

impl Generator<'_> {
    fn type_named(&self, owner: Owner, given: &Attributes, key: &str) -> Option<Ty> {
        let written = given.get(key)?.code()?.as_type();
        Some(written.map_or(Ty::Unknown, |ty| {
            self.m.program().ty(&ty, owner.item.module, &owner.ty.bindings())
        }))
    }

    fn declared_type(&self, owner: Owner, field: &Field) -> Ty {
        self.m.program().ty(&field.ty, owner.item.module, &owner.ty.bindings())
    }

    fn field_type(&self, owner: Owner, field: &Field) -> Ty {
        match settings(&field.attributes) {
            given if given.has("schema_with") => Ty::Unknown,
            given => self
                .type_named(owner, &given, "with")
                .unwrap_or_else(|| self.declared_type(owner, field)),
        }
    }

    /// The type that a transparent one stands for.
    pub(super) fn forwarded(&self, ty: &Ty) -> Ty {
        const MOST_STEPS: usize = 16;
        let step = |ty: &Ty| {
            let item = ty.declared().filter(|item| item.attributes.derives("JsonSchema"))?;
            let owner = Owner { ty, item };
            let given = settings(&item.attributes);
            let field = item.variants.first()?.fields.first().filter(|_| given.has("transparent"));
            match field {
                _ if !self.is_old() && is_annotated(&item.attributes) => None,
                Some(field) if settings(&field.attributes).has("schema_with") => None,
                Some(field) => (self.is_old() || !is_annotated(&field.attributes))
                    .then(|| self.field_type(owner, field)),
                None => self.type_named(owner, &given, "with"),
            }
        };
        std::iter::successors(Some(ty.clone()), step).take(MOST_STEPS).last().unwrap_or(Ty::Unknown)
    }

    pub(super) fn derived(&mut self, ty: &Ty, item: &Item) -> Flow<Json> {
        let owner = Owner { ty, item };
        let given = settings(&item.attributes);
        if item.is_open
            || !item.attributes.derives("JsonSchema")
            || given.has("_unstable_ref_variants")
        {
            return Ok(self.unmodelled(&format!("the schema of `{}`", item.name)));
        }
        if item.syntax.place().is_some() {
            self.m.place = item.syntax.place();
        }
        let keys: &[&str] =
            if self.is_for_writing() { &["with", "into"] } else { &["with", "from", "try_from"] };
        let stand_in = keys
            .iter()
            .find_map(|key| self.type_named(owner, &given, key))
            .filter(|_| !self.is_old());
        let only = item
            .variants
            .first()
            .and_then(|variant| variant.fields.first())
            .filter(|_| given.has("transparent"));
        let mut schema = match (self.by_function(owner, &given)?, stand_in, only) {
            (Some(schema), ..) => schema,
            (_, Some(other), _) => self.own_schema(&self.forwarded(&other))?,
            (.., Some(field)) => self.field(owner, field, false)?,
            _ if item.is_enum() => self.of_enum(owner, &given)?,
            _ => self.content(owner, &item.variants[0])?,
        };
        self.describe(owner, &item.attributes, &mut schema)?;
        self.extend(owner, &item.attributes, &mut schema)?;
        Ok(schema)
    }

    fn by_function(&mut self, owner: Owner, given: &Attributes) -> Flow<Option<Json>> {
        let schema =
            serde::call_named(self.m, given, "schema_with", owner.ty, vec![self.handle.clone()])?;
        schema.map(|schema| self.export_schema(&schema)).transpose()
    }

    /// The schema of what a struct or variant holds.
    fn content(&mut self, owner: Owner, variant: &Variant) -> Flow<Json> {
        let given = settings(&variant.attributes);
        if let Some(schema) = self.by_function(owner, &given)? {
            return Ok(schema);
        }
        match (self.type_named(owner, &given, "with"), variant.style, variant.newtype()) {
            (Some(other), ..) => self.subschema(&other),
            (_, Style::Unit, _) => Ok(json!({ "type": "null" })),
            (_, Style::Named, _) => self.of_fields(owner, variant),
            (.., Some(only)) => self.field(owner, only, false),
            _ => {
                let naming = self.naming();
                let kept = variant.fields.iter().filter(|field| !naming.skips(&field.attributes));
                let items =
                    kept.map(|field| self.field(owner, field, false)).collect::<Flow<_>>()?;
                Ok(self.tuple(items))
            }
        }
    }

    /// A field's schema without its default. Version 0.8 describes named fields only.
    fn field(&mut self, owner: Owner, field: &Field, is_inlined: bool) -> Flow<Json> {
        let ty = self.forwarded(&self.field_type(owner, field));
        let mut schema = match self.by_function(owner, &settings(&field.attributes))? {
            Some(schema) => schema,
            None if is_required(field) || is_inlined => self.without_option(&ty)?,
            None => self.subschema(&ty)?,
        };
        let is_named = field.name.parse::<usize>().is_err();
        if is_named || !self.is_old() {
            self.describe(owner, &field.attributes, &mut schema)?;
        }
        let rules = field.attributes.within(if self.is_old() {
            &["schemars", "validate"]
        } else {
            &["schemars", "validate", "garde"]
        });
        if !self.since("1.2.1") {
            self.extend(owner, &field.attributes, &mut schema)?;
        }
        self.constrain(owner, &rules, &mut schema)?;
        if !is_named && self.since("1.2.1") {
            self.extend(owner, &field.attributes, &mut schema)?;
        }
        Ok(schema)
    }

    fn without_option(&mut self, ty: &Ty) -> Flow<Json> {
        if ty.builtin() == "Option" {
            self.without_option(&self.forwarded(ty.argument(0)))
        } else {
            self.own_schema(ty)
        }
    }

    fn of_fields(&mut self, owner: Owner, variant: &Variant) -> Flow<Json> {
        let shared = settings(&owner.item.attributes);
        let naming = self.naming();
        let mut schema = json!({ "type": "object" });
        if shared.has("deny_unknown_fields") {
            schema["additionalProperties"] = false.into();
        }
        let defaults = serde::default_value(self.m, &shared, owner.ty, owner.ty)?;
        let mut fields: Vec<(&Field, Attributes)> =
            variant.fields.iter().map(|field| (field, settings(&field.attributes))).collect();
        fields.sort_by_key(|(_, given)| self.is_old() && given.has("flatten"));
        for (field, given) in fields {
            let [is_unread, is_unwritten] = ["skip_deserializing", "skip_serializing"]
                .map(|key| given.has(key) || given.has("skip"));
            let is_skipped = if self.is_for_writing() { is_unwritten } else { is_unread };
            if is_skipped && (is_unwritten || !self.is_old()) {
                continue;
            }
            if given.has("flatten") {
                self.flatten(owner, field, &mut schema)?;
                continue;
            }
            let mut own = self.field(owner, field, false)?;
            for (key, holds) in [("readOnly", is_unread), ("writeOnly", is_unwritten)] {
                holds.then(|| edit::object(&mut own).insert(key.to_owned(), true.into()));
            }
            let has_default = given.has("default") || defaults.is_some() || is_unread;
            if has_default && !is_unwritten {
                self.add_default(owner, field, &given, defaults.as_ref(), &mut own)?;
            }
            if self.since("1.2.1") {
                self.extend(owner, &field.attributes, &mut own)?;
            }
            let is_option = self.forwarded(&self.field_type(owner, field)).builtin() == "Option"
                && !is_required(field);
            let is_optional = match self.is_for_writing() {
                true => given.has("skip_serializing_if"),
                false => is_option || has_default && !(self.is_old() && is_unwritten),
            };
            let name = naming.field(owner.item, variant, field);
            schema["properties"][&name] = own;
            if !is_optional {
                edit::push(&mut schema["required"], name.into());
            }
        }
        self.is_old().then(|| edit::sort_required(&mut schema));
        Ok(schema)
    }

    fn add_default(
        &mut self,
        owner: Owner,
        field: &Field,
        given: &Attributes,
        defaults: Option<&Value>,
        schema: &mut Json,
    ) -> Flow<()> {
        let ty = self.declared_type(owner, field);
        let value = match (serde::default_value(self.m, given, owner.ty, &ty)?, defaults) {
            (Some(value), _) => value,
            (None, Some(defaults)) => self.m.get(defaults, &field.name),
            (None, None) => crate::runtime::coerce::default_of(self.m, &ty)?,
        };
        let is_skipped =
            serde::call_named(self.m, given, "skip_serializing_if", owner.ty, vec![value.clone()])?;
        let is_custom = field
            .attributes
            .within(&["serde"])
            .0
            .iter()
            .any(|meta| matches!(&*meta.name, "with" | "serialize_with"));
        let default = match operators::truth_of(self.m, &is_skipped.unwrap_or(false.into()))? {
            Ok(true) => return Ok(()),
            _ if is_custom => self.hole(self.m.unmodelled("a field's own serializer")),
            _ if !self.is_serializable(&ty) => return Ok(()),
            Ok(false) => self.export(&value)?,
            Err(cause) => self.hole(Value::any_entries(&cause)),
        };
        edit::object(schema).insert("default".to_owned(), default);
        Ok(())
    }

    /// A default of a type without `Serialize` is left out.
    fn is_serializable(&self, ty: &Ty) -> bool {
        let has_trait = ty.declared().is_none_or(|item| {
            let derives = item.attributes.within(&["derive"]);
            item.is_model
                || derives.0.iter().any(|derive| derive.name.starts_with("Serialize"))
                || self.m.program().implements(ty, "Serialize")
        });
        has_trait && ty.arguments().iter().all(|argument| self.is_serializable(argument))
    }

    fn flatten(&mut self, owner: Owner, field: &Field, schema: &mut Json) -> Flow<()> {
        let ty = self.forwarded(&self.field_type(owner, field));
        let mut other = match self.by_function(owner, &settings(&field.attributes))? {
            Some(schema) => schema,
            None => self.without_option(&ty)?,
        };
        let is_optional = ty.builtin() == "Option" && !is_required(field);
        if let Some(fields) = other.as_object_mut().filter(|_| is_optional) {
            fields.shift_remove("required");
        }
        let has_units = other["type"] == "string" || other["oneOf"][0]["type"] == "string";
        if has_units
            || is_optional && (other.get("oneOf").is_some() || other.get("anyOf").is_some())
        {
            other = self.unmodelled("a flattened enum of this kind");
        }
        if self.is_old() {
            edit::flatten_old(schema, other);
        } else {
            edit::open(&mut other);
            edit::flatten(schema, other);
        }
        Ok(())
    }

    fn constant(&self, name: &str) -> Json {
        if self.is_old() {
            json!({ "type": "string", "enum": [name] })
        } else {
            json!({ "type": "string", "const": name })
        }
    }

    fn of_enum(&mut self, owner: Owner, given: &Attributes) -> Flow<Json> {
        let naming = self.naming();
        let is_untagged = |variant: &Variant| {
            given.has("untagged") || settings(&variant.attributes).has("untagged")
        };
        let is_bare = |variant: &Variant| {
            let own = settings(&variant.attributes);
            variant.style == Style::Unit && !own.has("with") && !own.has("schema_with")
        };
        let is_listed = |variant: &&Variant| {
            is_bare(variant)
                && !is_annotated(&variant.attributes)
                && !is_untagged(variant)
                && !given.has("tag")
        };
        let kept = owner.item.variants.iter().filter(|variant| !naming.skips(&variant.attributes));
        let (listed, others): (Vec<_>, Vec<_>) = kept.partition(is_listed);
        let names: Vec<String> =
            listed.iter().map(|variant| naming.variant(owner.item, variant)).collect();
        let units = json!({ "type": "string", "enum": names });
        if others.is_empty() {
            return Ok(units);
        }
        let keyword =
            if others.iter().any(|variant| is_untagged(variant)) { "anyOf" } else { "oneOf" };
        let mut branches: Vec<Json> = (!listed.is_empty()).then_some(units).into_iter().collect();
        for variant in others {
            let name = naming.variant(owner.item, variant);
            let mut schema = match (given.string("tag"), given.string("content")) {
                _ if is_untagged(variant) => self.content(owner, variant)?,
                (None, _) if is_bare(variant) => self.constant(&name),
                (None, _) => {
                    let content = self.content(owner, variant)?;
                    json!({ "type": "object", "properties": { &name: content }, "required": [name], "additionalProperties": false })
                }
                (Some(tag), None) if !is_bare(variant) => {
                    self.tagged(owner, variant, &tag, &name)?
                }
                (Some(tag), key) => {
                    let mut schema = json!({ "type": "object", "properties": { &tag: self.constant(&name) }, "required": [tag] });
                    if let Some(key) = key.filter(|_| !is_bare(variant)) {
                        schema["properties"][&key] = self.content(owner, variant)?;
                        edit::push(&mut schema["required"], key.into());
                    }
                    given
                        .has("deny_unknown_fields")
                        .then(|| schema["additionalProperties"] = false.into());
                    self.is_old().then(|| edit::sort_required(&mut schema));
                    schema
                }
            };
            self.describe(owner, &variant.attributes, &mut schema)?;
            self.extend(owner, &variant.attributes, &mut schema)?;
            branches.push(schema);
        }
        Ok(json!({ keyword: branches }))
    }

    /// A variant whose tag stands among its fields.
    fn tagged(&mut self, owner: Owner, variant: &Variant, tag: &str, name: &str) -> Flow<Json> {
        let mut schema = match variant.newtype() {
            Some(only) => {
                let ty = self.forwarded(&self.field_type(owner, only));
                let mut own = self.field(owner, only, true)?;
                let is_closed =
                    own["additionalProperties"] == false || own["unevaluatedProperties"] == false;
                let stays = self.is_old()
                    || edit::open_branches(&mut own)
                    || is_closed
                    || own["type"] == "null"
                    || own.get(HOLE).is_some();
                if stays || self.is_inline(&ty)? { own } else { self.field(owner, only, false)? }
            }
            None => self.content(owner, variant)?,
        };
        if self.is_old() {
            let mut head = json!({ "type": "object", "properties": { tag: self.constant(name) }, "required": [tag] });
            settings(&owner.item.attributes)
                .has("deny_unknown_fields")
                .then(|| head["additionalProperties"] = false.into());
            edit::flatten_old(&mut head, schema);
            return Ok(head);
        }
        edit::object(&mut schema).insert("type".to_owned(), "object".into());
        schema["properties"][tag] = self.constant(name);
        let others = schema["required"].as_array().cloned().unwrap_or_default();
        schema["required"] =
            std::iter::once(tag.into()).chain(others).collect::<Vec<Json>>().into();
        Ok(schema)
    }
}
