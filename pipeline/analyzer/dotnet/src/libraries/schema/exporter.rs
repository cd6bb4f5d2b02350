//! System.Text.Json's `JsonSchemaExporter`: the schema of each kind of type.

use super::{Generator, Schema, Site, has};
use crate::engine::{Flow, Value, cause};
use crate::project::types::{Category, Form, Nullability, Ty};
use crate::runtime;

const DEEPEST: usize = 64;
const TIME_SPAN_COMMENT: &str = "Represents a System.TimeSpan value.";
const TIME_SPAN_PATTERN: &str = r"^-?(\d+\.)?\d{2}:\d{2}:\d{2}(\.\d{1,7})?$";
const OTHER_SEQUENCES: &[&str] = &["IAsyncEnumerable", "Queue", "Stack", "LinkedList", "SortedSet"];

/// How a type's converter is chosen.
enum Converter {
    BuiltIn,
    /// Enums as their names, under a naming policy.
    Names(Value),
    /// One that the exporter knows nothing about, so any JSON passes.
    Custom,
    Unknown(Value),
}

impl Generator<'_> {
    pub(super) fn export(&mut self, site: &Site) -> Flow<Schema> {
        self.m.spend(20)?;
        if self.path.len() > DEEPEST * 2 {
            return Ok(Schema::unknown(
                self.m.unknown(cause::LIMIT, format!("types nest deeper than {DEEPEST}")),
            ));
        }
        let ty = &site.ty;
        let mut schema = match self.converter(site)? {
            Converter::Unknown(value) => Schema::unknown(value),
            Converter::Custom => Schema::default(),
            Converter::Names(naming) => self.named_enum(ty, &naming)?,
            Converter::BuiltIn if self.program.category(ty) == Some(Category::Enum) => {
                Schema::of("integer")
            }
            Converter::BuiltIn => match scalar(ty) {
                Some(schema) => schema,
                None => self.composite(site)?,
            },
        };
        let is_nullable = match self.program.is_value_type(ty) {
            true => ty.is_annotated(),
            false => !site.property.is_empty() && ty.nullability != Nullability::NotNull,
        };
        if is_nullable {
            schema.allow_null();
            // Early releases leave in a nullable number's string form.
            if !self.since("9.7.1") && (ty.is_integer() || ty.is_real()) && !schema.kinds.is_empty()
            {
                schema.kinds.insert(0, "string");
            }
        }
        Ok(schema)
    }

    fn converter(&mut self, site: &Site) -> Flow<Converter> {
        let is_enum = self.program.category(&site.ty) == Some(Category::Enum);
        let own = runtime::type_attributes(&self.program, &site.ty, false);
        let on_property =
            self.attribute_value(&site.attributes, "JsonConverter", "ConverterType")?;
        // The property's converter comes first, then the options', then the type's.
        if on_property.is_none() {
            let naming = self.setting("EnumNaming")?;
            let others = self.setting("ConverterDoubt")?;
            if others.doubt().is_some() && !site.ty.is_primitive() {
                return Ok(Converter::Unknown(others));
            }
            if is_enum && !naming.is_nullish() {
                return Ok(Converter::Names(naming));
            }
        }
        let declared = if on_property.is_some() {
            on_property
        } else {
            self.attribute_value(&own, "JsonConverter", "ConverterType")?
        };
        let Some(declared) = declared else { return Ok(Converter::BuiltIn) };
        let Some(runtime::Special::Type(converter)) = runtime::special(self.m, &declared) else {
            return Ok(Converter::Unknown(declared));
        };
        let is_custom =
            self.program.base_class(&converter).is_some_and(|base| base.is("JsonConverter"));
        Ok(match converter.library_name() {
            "JsonStringEnumConverter" if is_enum => Converter::Names("".into()),
            "JsonNumberEnumConverter" => Converter::BuiltIn,
            _ if converter.is_own() && is_custom => Converter::Custom,
            _ => Converter::Unknown(runtime::unmodelled(
                self.m,
                &format!("the converter {}", converter.name),
            )),
        })
    }

    /// Each of an enum's values with its name in JSON.
    fn enum_names(&mut self, ty: &Ty, naming: &Value) -> Flow<Vec<(Value, Value)>> {
        let fields = ty.id().map(|id| self.program.members(id).fields.clone()).unwrap_or_default();
        let mut names = Vec::new();
        for (name, value) in runtime::enum_members(self.m, ty)? {
            let attributes = fields
                .iter()
                .find(|field| field.name == name)
                .map(|field| &field.attributes[..])
                .unwrap_or_default();
            let converted = naming
                .as_str()
                .map_or(naming.clone(), |policy| runtime::apply_naming(policy, &name).into());
            names.push((
                value,
                self.attribute_value(attributes, "JsonStringEnumMemberName", "Name")?
                    .unwrap_or(converted),
            ));
        }
        Ok(names)
    }

    fn named_enum(&mut self, ty: &Ty, naming: &Value) -> Flow<Schema> {
        if !ty.is_own() || ty.id().is_some_and(|id| self.program.members(id).damage.is_some()) {
            return Ok(self.unmodelled(&format!("the enum {}", ty.name)));
        }
        if has(&runtime::type_attributes(&self.program, ty, false), "Flags") {
            return Ok(Schema::of("string"));
        }
        let mut names: Vec<Value> =
            self.enum_names(ty, naming)?.into_iter().map(|(_, name)| name).collect();
        names.extend(ty.is_annotated().then_some(Value::Null));
        Ok(Schema::of("string").with("enum", runtime::list(self.m, names)))
    }

    /// A default or allowed value as it is serialized.
    pub(super) fn serialized(&mut self, site: &Site, value: Value) -> Flow {
        // Early releases turn a parameter's null into the zero of its value type.
        let is_zeroed = !self.since("9.7.1") && site.property.is_empty();
        let ty = if is_zeroed { site.ty.with(Nullability::NotNull) } else { site.ty.clone() };
        let is_struct = self.program.is_value_type(&ty) && !ty.is_annotated();
        let value = runtime::convert(
            self.m,
            if value.is_nullish() { Value::Undefined } else { value },
            &ty,
        )?;
        Ok(match (self.converter(site)?, &value) {
            (_, Value::Null) if !is_struct => value,
            (_, Value::Unknown(_)) => value,
            (Converter::Names(naming), _) => {
                let named = self
                    .enum_names(&site.ty, &naming)?
                    .into_iter()
                    .find(|(member, _)| member.is(&value));
                let is_zero = runtime::enum_number(self.m, &value) == Some(0);
                named.map(|(_, name)| name).unwrap_or_else(|| {
                    if is_zero {
                        Value::Int(0)
                    } else {
                        runtime::unmodelled(self.m, "a combination of flags")
                    }
                })
            }
            (
                Converter::BuiltIn,
                Value::Str(_) | Value::Bool(_) | Value::Int(_) | Value::Float(_),
            ) => value,
            (Converter::BuiltIn, _) if runtime::enum_number(self.m, &value).is_some() => {
                Value::Int(runtime::enum_number(self.m, &value).unwrap_or(0))
            }
            (Converter::BuiltIn, Value::Null) if site.ty.is("Guid") => {
                "00000000-0000-0000-0000-000000000000".into()
            }
            (Converter::BuiltIn, Value::Null) if site.ty.is("DateTime") => {
                "0001-01-01T00:00:00".into()
            }
            _ => runtime::unmodelled(self.m, "the JSON form of this default"),
        })
    }

    fn composite(&mut self, site: &Site) -> Flow<Schema> {
        let ancestry = self.program.ancestry(&site.ty);
        let collection = ancestry.iter().find(|base| base.is_map()).or_else(|| {
            ancestry.iter().find(|base| base.is_list() || base.is_any(OTHER_SEQUENCES))
        });
        if collection.is_none() && !site.ty.is_own() {
            return Ok(match site.ty.form {
                Form::Parameter => self.unmodelled("the schema of an inferred type"),
                _ => Schema::unknown(runtime::external(self.m, &site.ty.name)),
            });
        }
        let key = format!(
            "{} {} {}",
            site.ty.key(),
            site.property,
            site.ty.is_annotated() && self.program.is_value_type(&site.ty)
        );
        if let Some(pointer) = self.made.get(&key) {
            return Ok(Schema::default().with("$ref", pointer.as_str()));
        }
        self.made.insert(key, self.path.join("/"));
        let Some(collection) = collection else { return self.object(&site.ty) };
        let (kind, keyword) = if collection.is_map() {
            ("object", "additionalProperties")
        } else {
            ("array", "items")
        };
        let element =
            collection.arguments.last().cloned().unwrap_or_else(|| Ty::external("Object"));
        Ok(match self.describe_at(&[keyword], &Site::of(&element))? {
            Value::Bool(true) => Schema::of(kind),
            element => Schema::of(kind).with(keyword, element),
        })
    }

    pub(super) fn is_sequence(&self, ty: &Ty) -> bool {
        let ancestry = self.program.ancestry(ty);
        scalar(ty).is_none()
            && !ancestry.iter().any(Ty::is_map)
            && ancestry.iter().any(|base| base.is_list() || base.is_any(OTHER_SEQUENCES))
    }
}

fn scalar(ty: &Ty) -> Option<Schema> {
    let text = || Schema::of("string");
    Some(match ty.library_name() {
        _ if ty.is_integer() => Schema::of("integer"),
        _ if ty.is_real() => Schema::of("number"),
        "Boolean" => Schema::of("boolean"),
        "String" => text(),
        "Array" | "Memory" | "ReadOnlyMemory"
            if ty.arguments.first().is_some_and(|element| element.is("Byte")) =>
        {
            text()
        }
        "Char" => text().with("minLength", Value::Int(1)).with("maxLength", Value::Int(1)),
        "DateTime" | "DateTimeOffset" => text().with("format", "date-time"),
        "DateOnly" => text().with("format", "date"),
        "TimeOnly" => text().with("format", "time"),
        "Guid" => text().with("format", "uuid"),
        "Uri" => text().with("format", "uri"),
        "TimeSpan" => text().with("$comment", TIME_SPAN_COMMENT).with("pattern", TIME_SPAN_PATTERN),
        "Object" | "JsonElement" | "JsonNode" | "JsonDocument" | "JsonValue" => Schema::default(),
        "JsonObject" => Schema::of("object"),
        "JsonArray" => Schema::of("array"),
        _ => return None,
    })
}
