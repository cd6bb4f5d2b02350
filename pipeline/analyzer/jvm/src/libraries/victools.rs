//! The victools schema generator, as Spring AI and Quarkus set it up.
//!
//! A class or member with an annotation that a module might read, and that is not modelled, has an
//! unknown schema.

use rustc_hash::FxHashMap;

use crate::builtins;
use crate::builtins::reflection::Annotations;
use crate::builtins::serialization::has_strange_annotations;
use crate::builtins::{Answer, Miss};
use crate::prelude::*;
use crate::runtime::names::capitalized;
use crate::runtime::types::basic;
use crate::syntax::kotlin::PROPERTY;
use crate::syntax::{ARRAY, Dialect, Field, Modifiers};

const MOST_TYPES: usize = 2_000;
const MOST_NESTING: usize = 60;

#[derive(Clone, Copy)]
pub struct Options {
    /// Spring's annotation on parameters and fields. With it come the Jackson and Swagger modules
    /// and formats of numbers.
    pub parameter: Option<&'static str>,
    /// Spring AI 2, on version 5 of the generator.
    pub is_recent: bool,
    /// Modules that are not modelled read annotations.
    pub has_other_modules: bool,
}

struct Member {
    name: Str,
    ty: Type,
    description: Value,
    describes_items: bool,
    is_required: bool,
}

struct Generator {
    options: Options,
    root: String,
    uses: FxHashMap<String, usize>,
    definitions: Value,
    depth: usize,
}

fn key(ty: &Type) -> String {
    ty.arguments
        .iter()
        .fold(ty.name.to_string(), |text, argument| format!("{text}<{}>", key(argument)))
}

fn element(ty: &Type) -> Option<Type> {
    let is_container = matches!(basic(ty.short()), ARRAY | "List" | "Set" | "Collection")
        && ty.short() != "Iterable";
    is_container.then(|| {
        ty.simple()
            .strip_suffix("Array")
            .filter(|name| !name.is_empty())
            .map_or(ty.argument(0), Type::library)
    })
}

/// A field's description does not replace its class's: the two stand side by side.
fn described(m: &mut Machine, schema: Value, description: &Value) -> Value {
    match m.entry(&schema, "description") {
        _ if description.is_nullish() => {}
        Some(own) if !own.is(description) => {
            let parts = vec![schema, m.record(&[("description", description.clone())])];
            let parts = m.list("List", parts);
            return m.record(&[("allOf", parts)]);
        }
        _ => m.put(&schema, "description", description.clone()),
    }
    schema
}

pub fn has_text(value: &Value) -> bool {
    value.as_str().map_or(!value.is_nullish(), |text| !text.trim().is_empty())
}

/// The description and whether it is required, as Spring reads them from a parameter or field.
pub fn spring_rules(
    m: &mut Machine,
    annotations: &Annotations,
    options: Options,
    is_nullable: bool,
    is_field: bool,
) -> Answer<(Value, bool)> {
    let own = options.parameter.unwrap_or_default();
    let flag = |value: Option<Value>, default: bool| {
        value.map_or(Ok(default), |value| {
            if let Value::Bool(flag) = value { Ok(flag) } else { Err(Miss::Unknown) }
        })
    };
    let mut sources =
        [(own, "description"), ("JsonPropertyDescription", "value"), ("Schema", "description")];
    if is_field {
        sources.rotate_left(1);
    }
    let description = sources
        .iter()
        .filter_map(|(name, element)| annotations.value(m, name, element))
        .find(has_text)
        .unwrap_or(Value::Null);
    let is_required = if annotations.find(own).is_some() {
        flag(annotations.value(m, own, "required"), true)?
    } else if annotations.find("JsonProperty").is_some() {
        flag(annotations.value(m, "JsonProperty", "required"), false)?
    } else if annotations.find("Schema").is_some() {
        let mode = annotations.value(m, "Schema", "requiredMode").and_then(|mode| m.path_in(&mode));
        !mode.is_some_and(|mode| mode.ends_with("NOT_REQUIRED"))
            || flag(annotations.value(m, "Schema", "required"), false)?
    } else if options.is_recent {
        let is_unseen = |(ty, _): &&(Type, Value)| {
            ty.name.starts_with("org.jetbrains.") || ty.name.starts_with("androidx.")
        };
        !is_nullable
            && annotations
                .0
                .iter()
                .filter(|entry| !is_unseen(entry))
                .all(|(ty, _)| ty.simple() != "Nullable")
    } else {
        annotations.find("org.springframework.lang.Nullable").is_none()
            || (is_field && own == "McpToolParam")
    };
    let is_marked = is_field && flag(annotations.value(m, "JsonProperty", "required"), false)?;
    Ok((description, is_required || is_marked))
}

impl Generator {
    fn check(&self, m: &mut Machine, class: &Class, modifiers: &Modifiers) -> Answer<Annotations> {
        let annotations = Annotations::of(m, class, modifiers)?;
        let has_only = |name: &str, allowed: &[&str]| {
            annotations.find(name).and_then(Value::as_object).is_none_or(|id| {
                m.heap[id].properties.iter().all(|field| {
                    field.key.starts_with('<') || allowed.contains(&field.key.as_str())
                })
            })
        };
        let is_known = has_only("Schema", &["description", "requiredMode", "required", "example"])
            && has_only("JsonIgnoreProperties", &["ignoreUnknown"])
            && has_only("JsonProperty", &["value", "required"])
            && !has_strange_annotations(modifiers)
            && !modifiers.is_marked("ArraySchema")
            && !(self.options.is_recent && modifiers.is_marked("JsonPropertyOrder"));
        let is_plain = if self.options.parameter.is_some() {
            is_known
        } else {
            !self.options.has_other_modules || modifiers.annotations.is_empty()
        };
        if is_plain { Ok(annotations) } else { Err(Miss::Unknown) }
    }

    fn member(
        &self,
        m: &mut Machine,
        class: &Class,
        field: &Field,
        ty: Type,
    ) -> Answer<Option<Member>> {
        let is_kotlin =
            class.unit.dialect == Dialect::Kotlin || class.modifiers.is_marked("Metadata");
        let accessor = |prefix: &str| {
            class.methods.iter().find(|method| {
                *method.name == format!("{prefix}{}", capitalized(&field.name))
                    && method.parameters.len() == usize::from(prefix == "set")
            })
        };
        let getter =
            accessor("get").or(accessor("is")).filter(|getter| getter.modifiers.has("public"));
        let mut modifiers = field.modifiers.clone();
        modifiers
            .annotations
            .extend(getter.iter().flat_map(|getter| getter.modifiers.annotations.clone()));
        let annotations = self.check(m, class, &modifiers)?;
        if self.options.parameter.is_none() {
            return Ok(Some(Member {
                name: field.name.clone(),
                ty,
                description: Value::Null,
                describes_items: false,
                is_required: false,
            }));
        }
        let has_lombok_getter = class.uses_lombok()
            && ["Data", "Getter", "Value"]
                .iter()
                .any(|name| class.modifiers.is_marked(name) || field.modifiers.is_marked(name));
        let is_visible = class.kind == ClassKind::Record
            || (is_kotlin && !field.modifiers.has("private"))
            || field.modifiers.has("public")
            || modifiers.is_marked("JsonProperty");
        let has_getter = getter.is_some() || has_lombok_getter;
        let is_oddly_named = field.name.chars().take(2).any(char::is_uppercase)
            || field
                .name
                .strip_prefix("is")
                .is_some_and(|rest| rest.starts_with(char::is_uppercase));
        let is_unclear = (is_kotlin
            && ((self.options.is_recent
                && (!field.modifiers.has(PROPERTY) || modifiers.is_marked("JsonProperty")))
                || is_oddly_named
                || modifiers.annotations.iter().any(|annotation| !annotation.is_on_member)))
            || (!is_visible
                && if has_getter {
                    is_oddly_named
                } else {
                    accessor("set").is_some()
                        || class.uses_lombok()
                        || !modifiers.annotations.is_empty()
                });
        if modifiers.is_marked("JsonIgnore") || !(is_visible || has_getter || is_unclear) {
            return Ok(None);
        }
        // Spring AI 2 reads Kotlin's nullable types and default values.
        let reads_kotlin = is_kotlin && self.options.is_recent;
        let (description, is_required) =
            spring_rules(m, &annotations, self.options, reads_kotlin, true)?;
        let is_required =
            is_required || (reads_kotlin && !ty.is_nullable && !field.has_initializer);
        let ty = match reads_kotlin && ty.is_nullable {
            true if self.scalar(&ty).is_some() => {
                Type { arguments: vec![ty], ..Type::library("Optional") }
            }
            true => Type::library("?"),
            false => ty,
        };
        let name = builtins::serialization::wire_name(m, class, &modifiers, &field.name)?;
        let describes_items = element(&ty).is_some()
            && !description.is_nullish()
            && !modifiers.is_marked("JsonPropertyDescription");
        let ty =
            if describes_items && modifiers.is_marked("Schema") { Type::library("?") } else { ty };
        if is_unclear {
            Err(Miss::Unknown)
        } else {
            Ok(Some(Member { name, ty, description, describes_items, is_required }))
        }
    }

    fn members(&self, m: &mut Machine, ty: &Type) -> Answer<Vec<Member>> {
        let program = m.runtime.program.clone();
        let mut members = Vec::new();
        let mut next = Some(ty.clone());
        for _ in 0..MOST_NESTING {
            let Some((class, ty)) = next.take().and_then(|ty| Some((ty.class.clone()?, ty))) else {
                break;
            };
            let is_unmodelled = |parent: &Type| {
                !matches!(parent.simple(), "Serializable" | "Comparable" | "Cloneable")
            };
            if program.lineage(&class).1.iter().any(is_unmodelled)
                || program.damage(&class).is_some()
                || class.modifiers.has("value")
            {
                return Err(Miss::Unknown);
            }
            for ancestor in &program.lineage(&class).0 {
                self.check(m, ancestor, &ancestor.modifiers)?;
            }
            let resolve =
                |declared: Type| declared.substituted(&class.type_parameters, &ty.arguments);
            for field in class.fields.iter().filter(|field| {
                !field.modifiers.has("static")
                    && !field.modifiers.has("transient")
                    && field.getter.is_none()
            }) {
                let declared =
                    program.resolve(&Site::of(&class), field.ty.as_ref().ok_or(Miss::Unknown)?);
                members.extend(self.member(m, &class, field, resolve(declared))?);
            }
            next = program
                .supertypes(&class)
                .into_iter()
                .find(|parent| {
                    parent.class.as_ref().is_some_and(|class| class.kind == ClassKind::Class)
                })
                .map(resolve);
        }
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(members)
    }

    /// A type that is used more than once gets a definition.
    fn count(&mut self, m: &mut Machine, ty: &Type, depth: usize) -> Flow<()> {
        m.spend(5)?;
        if let Some(inner) =
            element(ty).or_else(|| (ty.short() == "Optional" && depth > 0).then(|| ty.argument(0)))
        {
            return self.count(m, &inner, depth + 1);
        }
        if (ty.class.is_none() && basic(ty.short()) != "Map")
            || self.uses.len() > MOST_TYPES
            || depth > MOST_NESTING
        {
            return Ok(());
        }
        let uses = self.uses.entry(key(ty)).or_default();
        *uses += 1;
        if *uses == 1 && ty.class.as_ref().is_some_and(|class| class.kind != ClassKind::Enum) {
            self.members(m, ty)
                .unwrap_or_default()
                .iter()
                .try_for_each(|member| self.count(m, &member.ty, depth + 1))?;
        }
        Ok(())
    }

    fn schema(&mut self, m: &mut Machine, ty: &Type) -> Flow {
        self.depth += 1;
        let answer =
            if self.depth > MOST_NESTING { Err(Miss::Unknown) } else { self.reference(m, ty) };
        self.depth -= 1;
        match answer {
            Err(Miss::Signal(signal)) => Err(signal),
            Err(_) if ty.class.is_none() => Ok(Unknown::new(
                crate::runtime::unmodelled::missing_library(m, &ty.name),
                Sort::Any,
            )
            .into()),
            answer => Ok(answer
                .unwrap_or_else(|_| m.unmodelled(&format!("the schema of `{}`", ty.simple())))),
        }
    }

    fn reference(&mut self, m: &mut Machine, ty: &Type) -> Answer {
        if self.depth == 1 || self.uses.get(&key(ty)).is_none_or(|uses| *uses < 2) {
            return self.inline(m, ty);
        }
        if key(ty) == self.root {
            return Ok(m.record(&[("$ref", "#".into())]));
        }
        let arguments: Vec<&str> = ty.arguments.iter().map(Type::simple).collect();
        let is_ambiguous = self.uses.iter().any(|(other, uses)| {
            *uses > 1
                && *other != key(ty)
                && ty.arguments.is_empty()
                && other.ends_with(&format!(".{}", ty.simple()))
        });
        let name = match self.options.parameter {
            _ if is_ambiguous
                || ty.arguments.iter().any(|argument| !argument.arguments.is_empty()) =>
            {
                return Err(Miss::Unknown);
            }
            _ if arguments.is_empty() => ty.simple().to_owned(),
            Some(_) => format!("{}_{}_", ty.simple(), arguments.join(".")),
            None => format!("{}({})", ty.simple(), arguments.join(",")),
        };
        if m.entry(&self.definitions, name.as_str()).is_none() {
            m.put(
                &self.definitions,
                name.as_str(),
                m.unmodelled(&format!("the schema of `{name}`")),
            );
            let definition = self.inline(m, ty)?;
            m.put(&self.definitions, name.as_str(), definition);
        }
        Ok(m.record(&[("$ref", format!("#/$defs/{name}").into())]))
    }

    fn scalar(&self, ty: &Type) -> Option<(&'static str, &'static str)> {
        let width = |format| if self.options.parameter.is_some() { format } else { "" };
        Some(match (basic(ty.short()), ty.short()) {
            ("String" | "char" | "byte", _) | (_, "ZoneId") => ("string", ""),
            ("boolean", _) => ("boolean", ""),
            ("int", _) => ("integer", width("int32")),
            ("long", _) => ("integer", width("int64")),
            ("short", _) | (_, "BigInteger") => ("integer", ""),
            ("float", _) => ("number", width("float")),
            ("double", _) => ("number", width("double")),
            ("Number", _) | (_, "BigDecimal") => ("number", ""),
            ("Object", _) => ("", ""),
            (_, "Map" | "MutableMap" | "HashMap" | "Optional") => ("object", ""),
            (_, "UUID") => ("string", "uuid"),
            (_, "URI") => ("string", "uri"),
            (_, "Duration") if !ty.name.starts_with("kotlin") => ("string", "duration"),
            (_, "LocalDate") => ("string", "date"),
            (_, "LocalTime") => ("string", "time"),
            (_, "LocalDateTime") if self.options.is_recent => ("string", ""),
            (_, "LocalDateTime" | "Instant" | "OffsetDateTime" | "ZonedDateTime" | "Date")
                if !ty.name.starts_with("kotlin") && !ty.name.starts_with("java.sql") =>
            {
                ("string", "date-time")
            }
            _ => return None,
        })
    }

    fn optional(&mut self, m: &mut Machine, ty: &Type) -> Answer {
        let inner = self.schema(m, ty)?;
        let name = m.entry(&inner, "type").ok_or(Miss::Unknown)?;
        if m.entry(&inner, "enum").is_some() {
            let null = m.record(&[("type", "null".into())]);
            let choices = m.list("List", vec![null, inner]);
            return Ok(m.record(&[("anyOf", choices)]));
        }
        let names = m.list("List", vec![name, "null".into()]);
        m.put(&inner, "type", names);
        if ty.class.is_some() { Err(Miss::Unknown) } else { Ok(inner) }
    }

    fn inline(&mut self, m: &mut Machine, ty: &Type) -> Answer {
        let text = |text: &str| if text.is_empty() { Value::Null } else { text.into() };
        if ty.short() == "Optional" && self.depth > 1 {
            return self.optional(m, &ty.argument(0));
        }
        if let Some((name, format)) = self.scalar(ty) {
            return Ok(m.record(&[("type", text(name)), ("format", text(format))]));
        }
        if let Some(element) = element(ty) {
            let items = self.schema(m, &element)?;
            return Ok(m.record(&[("type", "array".into()), ("items", items)]));
        }
        let class = ty.class.as_ref().ok_or(Miss::Unknown)?;
        let annotations = self.check(m, class, &class.modifiers)?;
        let mut texts = [("JsonClassDescription", "value"), ("Schema", "description")]
            .into_iter()
            .filter_map(|(name, element)| annotations.value(m, name, element));
        let description = texts
            .find(has_text)
            .filter(|_| self.options.parameter.is_some())
            .unwrap_or(Value::Null);
        if class.kind == ClassKind::Enum {
            let names: Vec<Value> =
                class.constants.iter().map(|(name, _)| name.clone().into()).collect();
            let values = if let [only] = &names[..] {
                ("const", only.clone())
            } else {
                ("enum", m.list("List", names))
            };
            return Ok(m.record(&[
                ("type", "string".into()),
                values,
                ("description", description),
            ]));
        }
        let members = self.members(m, ty)?;
        let properties = m.map("Map", Vec::new());
        for member in &members {
            let schema = self.schema(m, &member.ty)?;
            if let Some(items) = m.entry(&schema, "items").filter(|_| member.describes_items) {
                let items = described(m, items, &member.description);
                m.put(&schema, "items", items);
            }
            let schema = described(m, schema, &member.description);
            m.put(&properties, member.name.clone(), schema);
        }
        let required: Vec<Value> = members
            .iter()
            .filter(|member| member.is_required)
            .map(|member| member.name.clone().into())
            .collect();
        let required = if required.is_empty() { Value::Null } else { m.list("List", required) };
        Ok(m.record(&[
            ("type", "object".into()),
            ("properties", if members.is_empty() { Value::Null } else { properties }),
            ("required", required),
            ("description", description),
        ]))
    }
}

/// The schemas of several types that share their definitions, and those definitions.
pub fn generate_together(
    m: &mut Machine,
    types: &[Type],
    options: Options,
    is_root: bool,
) -> Flow<(Vec<Value>, Option<Value>)> {
    let root = types.first().filter(|_| is_root).map(key).unwrap_or_default();
    let mut generator = Generator {
        options,
        root,
        uses: FxHashMap::default(),
        definitions: m.map("Map", Vec::new()),
        depth: usize::from(!is_root),
    };
    types.iter().try_for_each(|ty| generator.count(m, ty, usize::from(!is_root)))?;
    let schemas = types.iter().map(|ty| generator.schema(m, ty)).collect::<Flow<_>>()?;
    let has_definitions = !m.items(&generator.definitions)?.is_empty();
    Ok((schemas, has_definitions.then_some(generator.definitions)))
}

pub fn generate(m: &mut Machine, ty: &Type, options: Options) -> Flow {
    let (mut schemas, definitions) = generate_together(m, std::slice::from_ref(ty), options, true)?;
    let schema = schemas.remove(0);
    definitions.into_iter().for_each(|definitions| m.put(&schema, "$defs", definitions));
    Ok(schema)
}
