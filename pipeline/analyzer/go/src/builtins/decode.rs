//! `json.Unmarshal` and `yaml.Unmarshal`: from text to a tree, and from a tree into a typed value.

use super::encode::wire_fields;
use super::reflect::tag_value;
use crate::Machine;
use crate::engine::{Arguments, Flow, Hint, Key, Kind, Language, Native, ObjectId, Str, Value};
use crate::project::types::{
    ANY, BOOL, BYTE, FLOAT32, FLOAT64, INT, STRING, Shape, TypeId, UINTPTR,
};
use crate::runtime::access::{self, Location};
use crate::runtime::values::{self, plain};
use crate::runtime::{Go, call, maps, unmodelled};

pub fn function(name: &str) -> Option<Native<Go>> {
    Some(match name {
        "Parse" => |m, a| {
            let tree = parse(m, &plain(m, &a.get(0)))?;
            Ok(values::tuple(m, vec![tree.clone().unwrap_or(Value::Null), tree.is_some().into()]))
        },
        "ParseYAML" => |m, a| {
            let text = plain(m, &a.get(0));
            let Value::Str(text) = &text else {
                return Ok(text.doubt().map_or(Value::Null, values::unknown));
            };
            m.spend(text.len() / 4)?;
            match serde_yaml_ng::from_str(text).ok().filter(|_| !text.contains("<<:")) {
                Some(json) => m.import_json(&json),
                None => Ok(values::unmodelled(m, "this YAML text")),
            }
        },
        "Decode" => |m, a| decode(m, &a, false),
        "DecodeYAML" => |m, a| decode(m, &a, true),
        _ => return None,
    })
}

fn decode(m: &mut Machine, arguments: &Arguments, is_yaml: bool) -> Flow {
    let tree = arguments.get(0);
    let pointer = values::assumed(arguments.get(1));
    if tree.doubt().is_some() || pointer.doubt().is_some() {
        tree.doubt().into_iter().for_each(|cause| unmodelled::forget_target(m, &pointer, cause));
        return Ok(tree.doubt().map_or(true.into(), values::unknown));
    }
    let mut decoder = Decoder { fits: true, is_yaml };
    decoder.through(m, &tree, &pointer)?;
    Ok(decoder.fits.into())
}

/// The tree that a text holds. None if it is not JSON.
pub fn parse(m: &mut Machine, text: &Value) -> Flow<Option<Value>> {
    match text {
        Value::Str(text) => {
            m.spend(text.len() / 16)?;
            match serde_json::from_str(text) {
                Ok(json) => m.import_json(&json).map(Some),
                // Go takes deeper nesting, lone surrogates and larger numbers than this parser
                // does.
                Err(error)
                    if ["recursion", "surrogate", "hex escape", "out of range"]
                        .iter()
                        .any(|word| error.to_string().contains(word)) =>
                {
                    Ok(Some(values::unmodelled(m, "this JSON text")))
                }
                Err(_) => Ok(None),
            }
        }
        Value::Unknown(unknown) => Ok(Some(match &unknown.hint {
            Hint::Serialized(tree) => tree.clone(),
            _ => values::unknown(&unknown.cause),
        })),
        _ => Ok(None),
    }
}

struct Decoder {
    /// False once a value has not suited its type.
    fits: bool,
    is_yaml: bool,
}

impl Decoder {
    /// Decodes into what a pointer points at.
    fn through(&mut self, m: &mut Machine, tree: &Value, pointer: &Value) -> Flow<()> {
        let program = m.runtime.program.clone();
        let (Some(location), Some(pointer_type)) =
            (access::target(m, pointer), values::type_of(m, pointer))
        else {
            self.fits = false;
            return Ok(());
        };
        let ty = program.structure(pointer_type).element().unwrap_or(ANY);
        let has = |name: &&str| {
            program.has_methods(ty) && program.has_method(pointer_type, name) == Some(true)
        };
        let methods: &[&str] = if self.is_yaml {
            &["UnmarshalYAML", "UnmarshalText"]
        } else {
            &["FromWire", "UnmarshalJSON", "UnmarshalText"]
        };
        let (method, argument) = match methods.iter().copied().find(has) {
            Some("UnmarshalYAML") => {
                let unknown = values::unmodelled(m, "UnmarshalYAML");
                access::write(m, &location, unknown);
                return Ok(());
            }
            Some(method @ "FromWire") => (method, tree.clone()),
            Some(method @ "UnmarshalJSON") => {
                let marshal = super::encode::function("Marshal")
                    .map(|marshal| marshal(m, Arguments::new(Value::Null, [tree.clone()])));
                (method, marshal.transpose()?.unwrap_or_default())
            }
            Some(method) if tree.as_str().is_some() => (method, tree.clone()),
            _ => {
                let old = access::read(m, &location);
                let new = m.deeper(|m| self.value(m, tree, ty, old.clone()))?;
                if !new.is(&old) {
                    access::write(m, &location, new);
                }
                return Ok(());
            }
        };
        let error = call::method(m, &method.into(), Arguments::new(pointer.clone(), [argument]))?;
        self.fits &= error.as_object().is_none();
        Ok(())
    }

    /// A new value of a type, decoded from an entry of a list or map.
    fn entry(&mut self, m: &mut Machine, tree: &Value, ty: TypeId) -> Flow {
        if let Value::Maybe(maybe) = tree {
            return Ok(self.entry(m, &maybe.value, ty)?.maybe(&maybe.guard));
        }
        if ty == ANY {
            return m.deeper(|m| self.value(m, tree, ANY, Value::Null));
        }
        let zero = values::zero(m, ty);
        let pointer = access::pointer_to(m, zero, ty);
        self.through(m, tree, &pointer)?;
        access::dereference(m, pointer)
    }

    fn value(&mut self, m: &mut Machine, tree: &Value, ty: TypeId, old: Value) -> Flow {
        let underlying = m.runtime.program.underlying(ty);
        let shape = m.runtime.program.structure(ty);
        let object = tree.as_object().map(|id| &m.heap[id]);
        let items = object.and_then(|o| o.list()).cloned();
        let open = object.and_then(|o| o.open.clone());
        let entries: Option<Vec<(Value, Value)>> =
            object.and_then(|o| o.map()).map(|map| map.values().cloned().collect());
        let value = match (&*shape, tree, items, entries) {
            (_, Value::Unknown(_), ..) => tree.clone(),
            (Shape::Unmodelled(..) | Shape::Array(..), ..)
            | (Shape::Slice(BYTE), Value::Str(_), ..) => {
                values::unmodelled(m, "decoding into this type")
            }
            (Shape::Basic(_) | Shape::Struct(_), Value::Null, ..) => return Ok(old),
            (_, Value::Null, ..) => Value::Null,
            (Shape::Pointer(target), ..) => {
                let zero = values::zero(m, *target);
                let pointer = if access::target(m, &old).is_some() {
                    old
                } else {
                    access::pointer_to(m, zero, *target)
                };
                self.through(m, tree, &pointer)?;
                pointer
            }
            (Shape::Interface { .. }, Value::Int(number), ..) if !self.is_yaml => {
                Value::Float(*number as f64)
            }
            (Shape::Interface { .. } | Shape::Slice(_), _, Some(items), _) => {
                let item_type = shape.element().unwrap_or(ANY);
                let items =
                    items.iter().map(|item| self.entry(m, item, item_type)).collect::<Flow<_>>()?;
                if shape.element().is_some() {
                    values::list(m, underlying, items)
                } else {
                    Go::new_list(m, items)
                }
            }
            (Shape::Interface { .. } | Shape::Map(..), _, _, Some(entries)) => {
                let is_filled = shape.element().is_some()
                    && matches!(crate::runtime::operators::is_nil(m, &old), Value::Bool(false));
                let map_type = if shape.element().is_some() {
                    underlying
                } else {
                    crate::project::types::ANY_MAP
                };
                let existing = plain(m, &old)
                    .as_object()
                    .filter(|id| is_filled && m.heap[*id].map().is_some());
                let id = existing
                    .unwrap_or_else(|| values::allocate(m, map_type, Kind::Map(Box::default())));
                m.heap.edit(id).open = open;
                for (key, entry) in entries {
                    let entry = self.entry(m, &entry, shape.element().unwrap_or(ANY))?;
                    let key = match &*shape {
                        Shape::Map(key_type, _) => self.key(m, key, *key_type),
                        _ => key,
                    };
                    maps::insert(m, id, key, entry);
                }
                id.into()
            }
            (Shape::Struct(_), _, _, Some(entries)) => {
                if let Some(id) = old.as_object() {
                    m.heap.edit(id).open = open;
                    if self.is_yaml {
                        self.yaml_fields(m, tree, ty, id)?
                    } else {
                        self.fields(m, &entries, ty, &old)?
                    }
                }
                return Ok(old);
            }
            (Shape::Interface { .. }, ..)
            | (Shape::Basic(STRING), Value::Str(_), ..)
            | (Shape::Basic(BOOL), Value::Bool(_), ..)
            | (Shape::Basic(INT..=UINTPTR), Value::Int(_), ..)
            | (Shape::Basic(FLOAT32 | FLOAT64), Value::Int(_) | Value::Float(_), ..) => {
                tree.clone()
            }
            // YAML reads a scalar by its spelling, which the tree has lost.
            _ if self.is_yaml => values::unmodelled(m, "this conversion from YAML"),
            _ => {
                self.fits = false;
                return Ok(old);
            }
        };
        Ok(values::coerce(m, value, ty))
    }

    /// A map's key, which is a text in the tree.
    fn key(&self, m: &Machine, key: Value, ty: TypeId) -> Value {
        let program = &m.runtime.program;
        let reads_itself = program.own_method(ty, "UnmarshalText").is_some();
        let key = match *program.structure(ty) {
            _ if reads_itself => None,
            Shape::Basic(INT..=UINTPTR) => {
                key.as_str().and_then(|text| text.parse().ok()).map(Value::Int)
            }
            _ => Some(key),
        };
        key.unwrap_or_else(|| values::unmodelled(m, "decoding this key"))
    }

    fn yaml_fields(
        &mut self,
        m: &mut Machine,
        tree: &Value,
        ty: TypeId,
        target: ObjectId,
    ) -> Flow<()> {
        for field in m
            .runtime
            .program
            .structure(ty)
            .fields()
            .iter()
            .filter(|field| field.is_exported() || field.is_embedded)
        {
            let tag = tag_value(&field.tag, "yaml").unwrap_or_default();
            let name = tag
                .split(',')
                .next()
                .filter(|name| !name.is_empty())
                .map_or(field.name.to_lowercase(), str::to_owned);
            let entries = tree.as_object().and_then(|id| m.heap[id].map());
            let entry = entries
                .and_then(|map| map.get(&Key::Str(name.into())))
                .map(|entry| entry.1.clone());
            let entry = match (tag.contains(",inline"), &*m.runtime.program.structure(field.ty)) {
                (true, Shape::Struct(_)) => Some(tree.clone()),
                (true, _) => Some(values::unmodelled(m, "an inline map")),
                _ => entry,
            };
            if let Some(entry) = entry {
                let pointer =
                    access::typed_pointer(m, Location::Field(target, field.name.clone()), field.ty);
                self.through(m, &entry, &pointer)?;
            }
        }
        Ok(())
    }

    fn fields(
        &mut self,
        m: &mut Machine,
        entries: &[(Value, Value)],
        ty: TypeId,
        target: &Value,
    ) -> Flow<()> {
        let wire = wire_fields(m, ty);
        for (key, entry) in entries {
            let key = key.as_str().map_or("", Str::as_str);
            let exact = wire.0.iter().find(|field| &*field.name == key);
            let Some(field) =
                exact.or_else(|| wire.0.iter().find(|field| field.name.eq_ignore_ascii_case(key)))
            else {
                continue;
            };
            let mut location = Location::Nowhere(target.clone());
            for name in &field.path {
                let mut owner = access::read(m, &location);
                if owner.is_nullish() {
                    owner = values::unmodelled(m, "decoding into a nil embedded pointer");
                    access::write(m, &location, owner.clone());
                }
                location = access::field(m, owner, name)?;
            }
            let pointer = access::typed_pointer(m, location, field.ty);
            let is_quoted = field.options.iter().any(|option| option == "string");
            let entry = if is_quoted {
                values::unmodelled(m, "the option `string`")
            } else {
                entry.clone().present()
            };
            self.through(m, &entry, &pointer)?;
        }
        Ok(())
    }
}
