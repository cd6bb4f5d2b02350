//! How each release turns a type into a tool's schema.

pub type JsonObject = Map;

pub struct Parameters<T>(T);
pub struct Json<T>(T);

#[cfg_attr(
    since = "0.2",
    doc = "This is commonly used for representing empty objects in MCP messages.\n\nwithout returning any specific data."
)]
#[derive(JsonSchema)]
pub struct EmptyObject {}

impl<T> JsonSchema for Parameters<T> {
    fn schema_name() -> _ {
        host::schema_name::<T>(schemars::SchemaGenerator::default())
    }
    fn json_schema(generator: _) -> _ {
        host::own_schema::<T>(generator)
    }
}

fn settings() -> _ {
    let settings = if cfg!(since = "0.9.1") {
        schemars::SchemaSettings::draft2020_12()
    } else {
        schemars::SchemaSettings::draft07()
    };
    if cfg!(all(since = "0.2", not(since = "0.3"))) {
        settings.option_nullable = true;
        settings.option_add_null_type = false;
        settings.visitors = vec![];
    } else if cfg!(all(since = "0.3", not(since = "0.17"))) {
        settings.transforms = vec![schemars::AddNullable::default()];
    }
    settings
}

fn without_prose(schema: _) -> _ {
    if cfg!(since = "1.8") {
        schema.remove("title");
        schema.remove("description");
    }
    schema
}

pub fn object(value: _) -> _ {
    value.as_object().unwrap_or(json!({}))
}
pub fn schema_for_type<T>() -> _ {
    host::to_json(settings().into_generator().into_root_schema_for::<T>())
}
pub fn cached_schema_for_type<T>() -> _ {
    schema_for_type::<T>()
}
pub fn input_of<T>() -> _ {
    without_prose(schema_for_type::<T>())
}
pub fn schema_for_input<T>() -> _ {
    Ok(input_of::<T>())
}

pub fn output_of<T>() -> _ {
    let settings = if cfg!(since = "3.9") { settings().for_serialize() } else { settings() };
    without_prose(settings.into_generator().into_root_schema_for::<T>())
}

pub fn schema_for_output<T>() -> _ {
    if cfg!(since = "3") { output_of::<T>() } else { Ok(output_of::<T>()) }
}

pub fn schema_for_empty_input() -> _ {
    if cfg!(since = "0.8") {
        json!({ "type": "object", "properties": {} })
    } else if cfg!(since = "0.6.4") {
        json!({})
    } else if cfg!(all(feature = "unreleased", not(since = "0.2"))) {
        missing_description()
    } else {
        schema_for_type::<EmptyObject>()
    }
}

/// Unreleased revisions of 0.1 differ from the release in their descriptions, and there is no
/// telling how.
pub fn missing_description() -> _ {
    if cfg!(feature = "unreleased") {
        host::unknown("unmodelled_library", "rmcp is taken from an unreleased revision")
    } else {
        ""
    }
}

pub fn cached_arguments_from_schema<T>() -> _ {
    let schema = schema_for_type::<T>();
    let required = schema.get("required").unwrap_or(vec![]);
    let arguments =
        schema.get("properties")?.iter().map(|(name, property)| crate::PromptArgument {
            name,
            description: property.get("description"),
            required: Some(required.contains(name)),
        });
    (!arguments.is_empty()).then_some(arguments)
}
