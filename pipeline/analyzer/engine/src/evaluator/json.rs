//! Between evaluator values and JSON.

use std::rc::Rc;

use serde_json::{Map, Number, Value as Json};

use super::conversation::CLIENT_NAME;
use super::effects::ARGUMENTS;
use super::{
    Cause, Flow, Hint, Language, Machine, ObjectId, Signal, Str, Value, View, cause, limits,
};

/// A place in exported JSON where something is not known.
#[derive(Clone, Debug)]
pub struct Hole {
    pub path: String,
    pub cause: Rc<Cause>,
    pub known_text: Option<String>,
}

#[derive(Default)]
struct Export {
    path: String,
    holes: Vec<Hole>,
    inside: Vec<ObjectId>,
    nodes: usize,
    is_too_large: bool,
}

impl Export {
    fn hole(&mut self, cause: &Rc<Cause>, known_text: Option<String>) {
        self.holes.push(Hole { path: self.path.clone(), cause: cause.clone(), known_text });
    }
}

impl<L: Language> Machine<L> {
    pub fn import_json(&mut self, json: &Json) -> Flow {
        self.spend(1)?;
        Ok(match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => match number.as_i64() {
                Some(integer) if L::HAS_INTEGERS => Value::Int(integer),
                _ => Value::Float(number.as_f64().unwrap_or(f64::NAN)),
            },
            Json::String(text) if text == ARGUMENTS => self.begin_scripted_call(),
            Json::String(text) if text == CLIENT_NAME => {
                self.unknown_text(cause::RUN_TIME_INPUT, "depends on the client's name")
            }
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => {
                let items = items.iter().map(|item| self.import_json(item)).collect::<Flow<_>>()?;
                L::new_list(self, items)
            }
            Json::Object(fields) => {
                let fields = fields
                    .iter()
                    .map(|(key, value)| Ok((Str::from(key.as_str()), self.import_json(value)?)));
                let fields = fields.collect::<Flow<_>>()?;
                L::new_record(self, fields)
            }
        })
    }

    /// The known part of a value as JSON, and a hole for each part left out or in doubt.
    pub fn export_json(&mut self, value: &Value) -> Flow<(Option<Json>, Vec<Hole>)> {
        let mut export = Export::default();
        let mut json = self.export(value, &mut export)?;
        if export.is_too_large {
            export.holes.clear();
            export.hole(
                &self.cause(cause::LIMIT, "the value is circular, too deep or too large"),
                None,
            );
            // Only its plain fields are kept, which still say what it is.
            json.iter_mut()
                .filter_map(Json::as_object_mut)
                .for_each(|fields| fields.retain(|_, field| field.is_string()));
        }
        Ok((json, export.holes))
    }

    fn export(&mut self, value: &Value, export: &mut Export) -> Flow<Option<Json>> {
        self.spend(1)?;
        export.nodes += 1;
        export.is_too_large |= export.nodes > limits::DEFINITION_NODES;
        Ok(match value {
            Value::Undefined | Value::Symbol(_) => None,
            Value::Null => Some(Json::Null),
            Value::Bool(flag) => Some((*flag).into()),
            Value::Int(number) => Some((*number).into()),
            Value::Float(number)
                if !L::HAS_INTEGERS && number.fract() == 0.0 && number.abs() < 9e18 =>
            {
                Some((*number as i64).into())
            }
            Value::Float(number) => {
                Some(Number::from_f64(*number).map_or(Json::Null, Json::Number))
            }
            Value::Str(text) if text.contains(super::INSTALL_ROOT) => {
                let cause = self.cause(
                    cause::MACHINE_STATE,
                    "holds the folder that the package is installed in",
                );
                export.hole(&cause, Some(text.replace(super::INSTALL_ROOT, super::HOLE)));
                None
            }
            Value::Str(text) => {
                self.spend(text.len() / 8)?;
                Some(text.as_str().into())
            }
            Value::Unknown(_) if let Some(view) = self.common_view(value) => {
                self.export(&view.into(), export)?
            }
            Value::Unknown(unknown) => {
                let known_text =
                    matches!(unknown.hint, Hint::Sketch(_)).then(|| unknown.sketch().to_owned());
                export.hole(&unknown.cause, known_text);
                None
            }
            Value::Maybe(maybe) => {
                export.hole(&maybe.guard, None);
                if maybe.value.doubt().is_some() {
                    None
                } else {
                    self.export(&maybe.value, export)?
                }
            }
            Value::Object(id) => {
                export.is_too_large |=
                    export.inside.len() >= limits::JSON_DEPTH || export.inside.contains(id);
                if export.is_too_large {
                    return Ok(None);
                }
                export.inside.push(*id);
                let json = self.export_object(*id, export);
                export.inside.pop();
                json?
            }
        })
    }

    fn export_object(&mut self, id: ObjectId, export: &mut Export) -> Flow<Option<Json>> {
        let view = match L::view(self, id) {
            Err(Signal::Throw(error)) => {
                let reason = L::describe_error(self, &error);
                View::Other(self.unknown(cause::ERROR, reason))
            }
            view => view?,
        };
        let length = export.path.len();
        Ok(match view {
            View::Other(value) => self.export(&value, export)?,
            View::List(items) => {
                let mut list = Vec::with_capacity(items.len());
                for (position, item) in items.iter().enumerate() {
                    export.path.push_str(&format!("/{position}"));
                    list.extend(
                        self.export(item, export)?
                            .or_else(|| item.doubt().is_none().then_some(Json::Null)),
                    );
                    export.path.truncate(length);
                }
                Some(list.into())
            }
            View::Record(fields, open) => {
                let mut record = Map::with_capacity(fields.len());
                for (key, value) in fields {
                    export.path.push('/');
                    if key.contains(['~', '/']) {
                        export.path.push_str(&key.replace('~', "~0").replace('/', "~1"));
                    } else {
                        export.path.push_str(&key);
                    }
                    record.extend(self.export(&value, export)?.map(|json| (key.to_string(), json)));
                    export.path.truncate(length);
                }
                if let Some(cause) = open {
                    export.hole(&cause, None);
                }
                Some(record.into())
            }
        })
    }
}
