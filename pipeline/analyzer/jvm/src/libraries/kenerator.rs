//! schema-kenerator 2, on kotlinx.serialization's descriptors and with inlined schemas.

use super::descriptors::describe;
use super::uses;
use crate::builtins;
use crate::builtins::reflection::Annotations;
use crate::builtins::{Answer, Miss, with_receiver};
use crate::prelude::*;
use crate::runtime::calls;
use crate::syntax::Modifiers;

const MOST_NESTING: usize = 20;

struct Options {
    requires_optional: bool,
    requires_nullable: bool,
    reads_annotations: bool,
}

pub fn construct(m: &mut Machine, class: &str) -> Answer {
    if class == "EmptySerializersModule" {
        Ok(m.library_object("SerializersModule", &[]))
    } else {
        Err(Miss::Absent)
    }
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    matches!(name, "SerializationSteps.initial" | "CoreSteps.initial")
        .then_some(())
        .ok_or(Miss::Absent)?;
    uses(m, "io.github.smiley4:schema-kenerator", "schema", &["schema-kenerator"]);
    let ty =
        a.types.first().map_or(m.get(&a.get(0), "type"), |ty| m.special(Special::Type(ty.clone())));
    Ok(m.library_object("SchemaSteps", &[("type", ty)]))
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    match (m.tag(this), name) {
        ("SchemaOptions", "setOptionals" | "setNullables") => m.set(this, name, a.get(0)),
        ("SchemaOptions", "setSerializersModule") if m.tag(&a.get(0)) == "SerializersModule" => {}
        ("SchemaOptions", _) if name.starts_with("set") || name.starts_with("custom") => {
            m.set(this, "is strange", true.into())
        }
        ("SchemaSteps", "analyzeTypeUsingKotlinxSerialization" | "generateJsonSchema") => {
            let options = m.library_object("SchemaOptions", &[]);
            if calls::is_callable(m, &a.last()) {
                with_receiver(m, &a.last(), &options)?;
            }
            m.get(&options, "is strange").is_nullish().then_some(()).ok_or(Miss::Unknown)?;
            m.set(this, name, options);
        }
        ("SchemaSteps", "handleCoreAnnotations" | "compileInlining")
            if a.all().next().is_none() =>
        {
            m.set(this, name, true.into())
        }
        // These change nothing in the classes that are modelled.
        (
            "SchemaSteps",
            "addJsonClassDiscriminatorProperty" | "gettersToProperties" | "handleNameAnnotation",
        ) => {}
        ("SchemaSteps", "getJson") if !m.get(this, "compileInlining").is_nullish() => {
            let given = m.get(this, "generateJsonSchema");
            let is_required = |option: &str| {
                m.path_in(&m.get(&given, option)).map(|path| path.ends_with(".REQUIRED"))
            };
            let options = Options {
                requires_optional: is_required("setOptionals").ok_or(Miss::Unknown)?,
                requires_nullable: is_required("setNullables").unwrap_or(false),
                reads_annotations: !m.get(this, "handleCoreAnnotations").is_nullish(),
            };
            let ty = m.type_in(&m.get(this, "type")).ok_or(Miss::Unknown)?;
            let json = schema(m, &ty, &options, 0)?;
            return Ok(node(m, &json)?);
        }
        ("SchemaSteps", "prettyPrint") => {
            return Ok(builtins::serialization::write(m, &m.get(this, "json"), &Value::Null)?);
        }
        ("SchemaSteps", "getProperties" | "getItems" | "getValue")
            if !m.get(this, "json").is_nullish() =>
        {
            return Ok(m.get(this, "content"));
        }
        _ => return Err(Miss::Absent),
    }
    Ok(this.clone())
}

/// The library's own JSON tree. Its nodes know their class by name.
fn node(m: &mut Machine, json: &Value) -> Flow {
    let (class, content) = match json {
        Value::Str(_) => ("JsonTextValue", json.clone()),
        Value::Int(_) | Value::Float(_) => ("JsonNumericValue", json.clone()),
        _ if m.is_list(json) => (
            "JsonArray",
            m.items(json)?
                .iter()
                .map(|item| node(m, item))
                .collect::<Flow<_>>()
                .map(|items| m.list("List", items))?,
        ),
        _ if m.is_map(json) => {
            let halves: Vec<[Value; 2]> =
                m.items(json)?.iter().map(|entry| builtins::maps::halves(m, entry)).collect();
            (
                "JsonObject",
                halves
                    .into_iter()
                    .map(|[key, value]| Ok((key, node(m, &value)?)))
                    .collect::<Flow<_>>()
                    .map(|entries| m.map("Map", entries))?,
            )
        }
        _ => return Ok(json.clone()),
    };
    Ok(m.library_object(
        "SchemaSteps",
        &[("node class", class.into()), ("json", json.clone()), ("content", content)],
    ))
}

fn annotate(
    m: &mut Machine,
    schema: &Value,
    class: &Class,
    modifiers: &Modifiers,
    options: &Options,
) -> Answer<()> {
    let annotations = Annotations::of(m, class, modifiers)?;
    let is_strange = |(ty, _): &(Type, Value)| {
        ty.class.is_none()
            && [
                "Title",
                "Name",
                "Default",
                "Format",
                "Type",
                "Optional",
                "Deprecated",
                "JsonClassDiscriminator",
            ]
            .contains(&ty.simple())
    };
    (!annotations.0.iter().any(is_strange)).then_some(()).ok_or(Miss::Unknown)?;
    if let Some(annotation) = annotations.find("Description").filter(|_| options.reads_annotations)
    {
        m.put(
            schema,
            "description",
            annotations
                .value(m, "Description", "value")
                .unwrap_or(m.get(annotation, "description")),
        );
    }
    let examples = annotations.0.iter().filter(|(ty, _)| {
        options.reads_annotations && ty.class.is_none() && ty.simple() == "Example"
    });
    let examples: Vec<Value> = examples.map(|(_, example)| m.get(example, "value")).collect();
    if !examples.is_empty() {
        (m.entry(schema, "examples").is_none() && !examples.iter().any(Value::is_nullish))
            .then_some(())
            .ok_or(Miss::Unknown)?;
        let examples = m.list("List", examples);
        m.put(schema, "examples", examples);
    }
    Ok(())
}

fn schema(m: &mut Machine, ty: &Type, options: &Options, depth: usize) -> Flow {
    m.spend(10)?;
    let answer =
        if depth < MOST_NESTING { known_schema(m, ty, options, depth) } else { Err(Miss::Unknown) };
    builtins::or_unknown(m, answer, &Value::Null, ty.simple(), &Args::default())
}

fn known_schema(m: &mut Machine, ty: &Type, options: &Options, depth: usize) -> Answer {
    let descriptor = describe(m, ty)?;
    let inner = |m: &mut Machine, ty: &Type| schema(m, ty, options, depth + 1);
    let bounds = |least: Value, most: Value| vec![("minimum", least), ("maximum", most)];
    let (name, fields) = match descriptor.kind.rsplit('.').next().unwrap_or_default() {
        "STRING" => ("string", Vec::new()),
        "BOOLEAN" => ("boolean", Vec::new()),
        "INT" => ("integer", bounds(Value::Int(i32::MIN.into()), Value::Int(i32::MAX.into()))),
        "LONG" => ("integer", bounds(Value::Int(i64::MIN), Value::Int(i64::MAX))),
        "FLOAT" => ("number", bounds(Value::Float(-3.4028235e38), Value::Float(3.4028235e38))),
        "DOUBLE" => ("number", bounds(Value::Float(f64::MIN), Value::Float(f64::MAX))),
        "LIST" => ("array", vec![("items", inner(m, &ty.argument(0))?)]),
        "MAP" => ("object", vec![("additionalProperties", inner(m, &ty.argument(1))?)]),
        "ENUM" => (
            "",
            vec![(
                "enum",
                m.list(
                    "List",
                    descriptor.elements.iter().map(|element| element.name.clone().into()).collect(),
                ),
            )],
        ),
        "CLASS" => {
            let class = ty.class.as_ref().ok_or(Miss::Unknown)?;
            if let (true, [only]) = (class.modifiers.has("value"), &descriptor.elements[..]) {
                only.modifiers.annotations.is_empty().then_some(()).ok_or(Miss::Unknown)?;
                let schema = inner(m, &Type { is_nullable: ty.is_nullable, ..only.ty.clone() })?;
                return annotate(m, &schema, class, &class.modifiers, options).map(|()| schema);
            }
            let properties = m.map("Map", Vec::new());
            let required = m.list("List", Vec::new());
            for element in &descriptor.elements {
                let property = inner(m, &element.ty)?;
                annotate(m, &property, class, &element.modifiers, options)?;
                m.put(&properties, element.name.clone(), property);
                if (options.requires_optional || !element.is_optional)
                    && (options.requires_nullable || !element.ty.is_nullable)
                {
                    m.push(&required, element.name.clone().into());
                }
            }
            ("object", vec![("required", required), ("properties", properties)])
        }
        _ => return Err(Miss::Unknown),
    };
    let name = match name {
        "" => Value::Null,
        _ if ty.is_nullable => m.list("List", vec![name.into(), "null".into()]),
        _ => name.into(),
    };
    let schema = m.record(&[vec![("type", name)], fields].concat());
    if let Some(class) = &ty.class {
        annotate(m, &schema, class, &class.modifiers, options)?;
    }
    Ok(schema)
}
