//! schemars 0.8 and 1: the schema of a type.
//!
//! Schemas are built as plain JSON. What is not known goes in as a numbered hole, which is filled
//! when the schema becomes a value.

mod derive;
mod edit;
mod metadata;
mod standard;

use std::cell::RefCell;
use std::rc::Rc;

use semver::Version;
use serde_json::{Map, Value as Json, json};

use super::serde::Naming;
use super::{catalog, serde};
use crate::Machine;
use crate::builtins::maps;
use crate::engine::{Flow, Value, View, limits};
use crate::project::types::Ty;
use crate::runtime::values::{Class, Values};
use crate::runtime::{Special, call_method, calls, places};

/// As a key, marks an object that may hold more. As the start of a text, stands for an unknown
/// value.
const HOLE: &str = "\0hole";

/// A `SchemaGenerator`, which hand-written schemas are lent too.
#[derive(Default)]
pub struct State {
    settings: Value,
    definitions: Map<String, Json>,
    /// The name under which each type is defined.
    names: Vec<(String, String)>,
    /// The types whose schemas are being made.
    pending: Vec<String>,
    root: Option<String>,
    holes: Vec<Value>,
}

struct Generator<'a> {
    m: &'a mut Machine,
    state: Rc<RefCell<State>>,
    handle: Value,
    version: Version,
}

pub fn new_generator(m: &mut Machine, settings: &Value) -> Flow {
    let state = State { settings: settings.clone(), ..State::default() };
    Ok(m.new_special(Special::Generator(Rc::new(RefCell::new(state)))))
}

/// `what` is `root_schema`, `schema_name`, `subschema` or `own_schema`. The handle is the model's
/// `SchemaGenerator`.
pub fn generate(m: &mut Machine, handle: &Value, ty: &Ty, what: &str) -> Flow {
    let (Some(Special::Generator(state)), Some(version)) =
        (m.special(&m.get(handle, "0")), m.program().version_of("schemars"))
    else {
        return Ok(m.unmodelled("this schema generator"));
    };
    let state = state.clone();
    let settings = state.borrow().settings.as_object().map(|id| m.heap[id].properties.clone());
    if let Some(unknown) =
        settings.iter().flat_map(|fields| fields.iter()).find(|field| field.value.doubt().is_some())
    {
        return Ok(unknown.value.clone());
    }
    if settings.is_none() {
        return Ok(m.unmodelled("these schema settings"));
    }
    let mut generator = Generator { m, state, handle: handle.clone(), version };
    let schema = match what {
        "root_schema" => return generator.root(ty),
        "schema_name" => generator.name(&generator.forwarded(ty))?.into(),
        "subschema" => generator.subschema(ty)?,
        _ => generator.own_schema(ty)?,
    };
    Ok(generator.import(&schema))
}

impl Generator<'_> {
    fn since(&self, least: &str) -> bool {
        self.version >= catalog::version(least)
    }

    fn is_old(&self) -> bool {
        self.version.major == 0
    }

    fn setting(&self, name: &str) -> Value {
        self.m.get(&self.state.borrow().settings, name)
    }

    fn is_set(&self, name: &str) -> bool {
        self.setting(name).is(&true.into())
    }

    fn is_for_writing(&self) -> bool {
        self.m
            .instance(&self.setting("contract"))
            .is_some_and(|contract| contract.variant().name == "Serialize")
    }

    fn naming(&self) -> Naming {
        Naming {
            attributes: &["schemars", "serde"],
            direction: if self.is_for_writing() { "serialize" } else { "deserialize" },
        }
    }

    fn definitions_path(&self) -> String {
        let path = self.setting("definitions_path");
        path.as_str().map_or("", |path| path.trim_start_matches('#').trim_matches('/')).to_owned()
    }

    fn hole(&mut self, value: Value) -> Json {
        let holes = &mut self.state.borrow_mut().holes;
        holes.push(value);
        format!("{HOLE}{}", holes.len() - 1).into()
    }

    fn unknown_schema(&mut self, unknown: Value) -> Json {
        json!({ HOLE: self.hole(unknown) })
    }

    fn unmodelled(&mut self, what: &str) -> Json {
        self.unknown_schema(self.m.unmodelled(what))
    }

    /// A value as JSON. One that is not wholly known is a hole.
    fn export(&mut self, value: &Value) -> Flow<Json> {
        let value = serde::serialize(self.m, value, Class::Map)?;
        Ok(match self.m.export_json(&value)? {
            (Some(json), holes) if holes.is_empty() => json,
            _ => self.hole(value),
        })
    }

    /// A hand-written schema as JSON, with holes where it has unknowns.
    fn export_schema(&mut self, value: &Value) -> Flow<Json> {
        let value = serde::serialize(self.m, value, Class::Map)?;
        let Some(View::Record(fields, open)) =
            value.as_object().filter(|_| self.m.is_map(&value)).map(|id| maps::view(self.m, id))
        else {
            return Ok(if let Value::Bool(flag) = value {
                flag.into()
            } else {
                self.unknown_schema(value)
            });
        };
        let mut schema =
            open.map_or(json!({}), |cause| self.unknown_schema(Value::any_entries(&cause)));
        for (key, value) in fields {
            schema[key.as_str()] = if matches!(value, Value::Maybe(_)) {
                self.hole(value)
            } else {
                self.export(&value)?
            };
        }
        Ok(schema)
    }

    fn import(&mut self, json: &Json) -> Value {
        match json {
            Json::String(text) => {
                let position =
                    text.strip_prefix(HOLE).and_then(|position| position.parse::<usize>().ok());
                position
                    .and_then(|at| self.state.borrow().holes.get(at).cloned())
                    .unwrap_or_else(|| text.as_str().into())
            }
            Json::Array(items) => {
                let items = items.iter().map(|item| self.import(item)).collect();
                self.m.list(items)
            }
            Json::Object(fields) => {
                let known = fields.iter().filter(|(key, _)| *key != HOLE);
                let entries: Vec<_> =
                    known.map(|(key, value)| (key.as_str().into(), self.import(value))).collect();
                let open = fields
                    .get(HOLE)
                    .map(|hole| self.import(hole))
                    .map(|hole| self.m.cause_from(&hole, "this schema"));
                let map = maps::new(self.m, maps::json_class(self.m), entries);
                map.as_object().into_iter().for_each(|id| self.m.heap.edit(id).open = open.clone());
                map
            }
            Json::Number(number) => number
                .as_i64()
                .map_or(Value::Float(number.as_f64().unwrap_or_default()), Value::Int),
            Json::Bool(flag) => (*flag).into(),
            Json::Null => Value::Null,
        }
    }

    fn root(&mut self, ty: &Ty) -> Flow {
        let ty = self.forwarded(ty);
        self.state.borrow_mut().root = Some(format!("{ty:?}")).filter(|_| !self.is_old());
        let mut schema = self.own_schema(&ty)?;
        self.state.borrow_mut().root = None;
        let title = self.name(&ty)?;
        edit::object(&mut schema).entry("title").or_insert(title.into());
        if let Value::Str(meta_schema) = self.m.get(&self.setting("meta_schema"), "0") {
            schema["$schema"] = meta_schema.as_str().into();
        }
        let definitions = self.state.borrow().definitions.clone();
        let path = self.definitions_path();
        if !definitions.is_empty() {
            let path = if self.is_old() { "definitions" } else { &path };
            *path.split('/').fold(&mut schema, |outer, key| &mut outer[key]) = definitions.into();
        }
        for transform in
            self.m.items(&self.setting(if self.is_old() { "visitors" } else { "transforms" }))?
        {
            self.transform(&transform.present(), &mut schema)?;
        }
        self.m.spend(schema.to_string().len() / 16)?;
        Ok(self.import(&schema))
    }

    /// Applies one of schemars' transforms, or the package's own.
    fn transform(&mut self, transform: &Value, schema: &mut Json) -> Flow<()> {
        let own = self.m.instance(transform);
        if let Some(known) =
            own.as_ref().filter(|own| own.item.is_model && own.item.attributes.has("native"))
        {
            let is_usual =
                self.m.heap[known.id].properties.iter().all(|field| field.value.is(&true.into()));
            if !is_usual || !edit::transform(&known.item.name, schema) {
                *schema = self.unmodelled(&format!("this use of `{}`", known.item.name));
            }
            return Ok(());
        }
        let frame = self.m.heap.frame(None, Vec::new(), 1);
        let lent = places::Location::Variable(frame, 0).into_value(self.m);
        let value = self.import(schema);
        places::assign(self.m, &lent, value)?;
        match own {
            Some(_) => {
                call_method(self.m, transform.clone(), "transform", vec![lent.clone()], &[])?
            }
            None => calls::call(self.m, transform, vec![lent.clone()])?,
        };
        *schema = self.export_schema(&lent)?;
        Ok(())
    }

    /// A reference to the type's definition or, for a type that has none, its schema.
    fn subschema(&mut self, ty: &Ty) -> Flow<Json> {
        let ty = &self.forwarded(ty);
        let id = format!("{ty:?}");
        let is_pending = self.state.borrow().pending.contains(&id);
        if self.is_inline(ty)? || self.is_set("inline_subschemas") && !is_pending {
            return self.own_schema(ty);
        }
        if self.state.borrow().root.as_ref() == Some(&id) {
            return Ok(json!({ "$ref": "#" }));
        }
        let known = self
            .state
            .borrow()
            .names
            .iter()
            .find(|(known, _)| *known == id)
            .map(|(_, name)| name.clone());
        let name = match known {
            Some(name) => name,
            None => self.define(ty, id)?,
        };
        Ok(json!({ "$ref": format!("#/{}/{name}", self.definitions_path()) }))
    }

    fn define(&mut self, ty: &Ty, id: String) -> Flow<String> {
        let base = self.name(ty)?;
        let mut state = self.state.borrow_mut();
        let mut names =
            std::iter::once(base.clone()).chain((2..).map(|number| format!("{base}{number}")));
        let name = names.find(|name| !state.definitions.contains_key(name)).unwrap_or_default();
        state.names.push((id, name.clone()));
        state.definitions.insert(name.clone(), false.into());
        drop(state);
        let schema = self.own_schema(ty)?;
        self.state.borrow_mut().definitions.insert(name.clone(), schema);
        Ok(name)
    }

    fn own_schema(&mut self, ty: &Ty) -> Flow<Json> {
        self.m.spend(40)?;
        if self.state.borrow().pending.len() > limits::JSON_DEPTH {
            return Ok(self.unknown_schema(
                self.m.unknown(crate::engine::cause::LIMIT, "types nest too deeply"),
            ));
        }
        self.state.borrow_mut().pending.push(format!("{ty:?}"));
        let handle = self.handle.clone();
        let schema = match (self.hand_written(ty, "json_schema", vec![handle]), ty.declared()) {
            (Ok(Some(schema)), _) => self.export_schema(&schema),
            (Err(signal), _) => Err(signal),
            (_, Some(item)) => self.derived(ty, item),
            _ => self.standard(ty),
        };
        self.state.borrow_mut().pending.pop();
        schema
    }

    /// Calls a function of a hand-written `impl JsonSchema`.
    fn hand_written(&mut self, ty: &Ty, name: &str, values: Vec<Value>) -> Flow<Option<Value>> {
        let member = self
            .m
            .program()
            .find_member(ty, name, Some("JsonSchema"), &|_| ty.declared().is_some());
        member.map(|member| calls::call_member(self.m, &member, values, &[])).transpose()
    }

    fn is_inline(&mut self, ty: &Ty) -> Flow<bool> {
        let Some(item) = ty.declared() else { return Ok(true) };
        Ok(
            match self.hand_written(
                ty,
                if self.is_old() { "is_referenceable" } else { "inline_schema" },
                Vec::new(),
            )? {
                Some(answer) => answer.is(&(!self.is_old()).into()),
                None => item.attributes.within(&["schemars"]).has("inline"),
            },
        )
    }

    fn name(&mut self, ty: &Ty) -> Flow<String> {
        if let Some(Value::Str(name)) = self.hand_written(ty, "schema_name", Vec::new())? {
            return Ok(name.to_string());
        }
        let arguments =
            ty.arguments().iter().map(|argument| self.name(argument)).collect::<Flow<Vec<_>>>()?;
        let Some(item) = ty.declared() else { return Ok(standard::name(ty, &arguments)) };
        let renamed = Naming { direction: "deserialize", ..self.naming() }
            .setting(&item.attributes, "rename");
        Ok(match renamed {
            Some(template) => {
                item.generics().zip(&arguments).fold(template, |name, (parameter, argument)| {
                    name.replace(&format!("{{{}}}", parameter.field_name("name")), argument)
                })
            }
            None if self.is_old() && !arguments.is_empty() => {
                format!("{}_for_{}", item.name, arguments.join("_and_"))
            }
            None => item.name.clone(),
        })
    }
}
