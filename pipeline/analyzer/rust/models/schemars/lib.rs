//! schemars' settings and generator. The derive is part of the analyzer.

#[cfg(since = "1")]
pub use std::Schema;

pub trait JsonSchema {}

macro_rules! schema_for {
    ($ty:ty) => {
        $crate::SchemaGenerator::default().into_root_schema_for::<$ty>()
    };
}

#[derive(Clone)]
pub struct SchemaSettings {
    definitions_path: String,
    meta_schema: Option<String>,
    inline_subschemas: bool,
    transforms: Vec<_>,
    contract: Contract,
    visitors: Vec<_>,
    option_nullable: bool,
    option_add_null_type: bool,
}

#[derive(Clone)]
pub enum Contract {
    Deserialize,
    Serialize,
}

#[native]
#[derive(Default)]
pub struct RemoveRefSiblings;
#[native]
#[derive(Default)]
pub struct ReplacePrefixItems;
#[native]
#[derive(Default)]
pub struct ReplaceConstValue;
#[native]
#[derive(Default)]
pub struct ReplaceUnevaluatedProperties;
#[native]
pub struct AddNullable {
    remove_null_type: bool,
    add_const_null: bool,
}

impl Default for AddNullable {
    fn default() -> Self {
        Self { remove_null_type: true, add_const_null: true }
    }
}

impl Default for SchemaSettings {
    fn default() -> Self {
        if cfg!(since = "1") { Self::draft2020_12() } else { Self::draft07() }
    }
}

impl SchemaSettings {
    fn draft2020_12() -> Self {
        Self {
            definitions_path: if cfg!(since = "1") { "/$defs" } else { "#/definitions/" },
            meta_schema: Some("https://json-schema.org/draft/2020-12/schema"),
            inline_subschemas: false,
            transforms: vec![],
            contract: Contract::Deserialize,
            visitors: vec![],
            option_nullable: false,
            option_add_null_type: true,
        }
    }

    fn draft2019_09() -> Self {
        Self {
            meta_schema: Some("https://json-schema.org/draft/2019-09/schema"),
            transforms: vec![ReplacePrefixItems],
            ..Self::draft2020_12()
        }
    }

    fn draft07() -> Self {
        Self {
            definitions_path: "/definitions",
            meta_schema: Some("http://json-schema.org/draft-07/schema#"),
            transforms: vec![ReplaceUnevaluatedProperties, RemoveRefSiblings, ReplacePrefixItems],
            visitors: vec![RemoveRefSiblings],
            ..Self::draft2020_12()
        }
    }

    fn with(self, configure: _) -> Self {
        configure(self);
        self
    }
    fn with_transform(self, transform: _) -> Self {
        self.transforms.push(transform);
        self
    }
    fn for_serialize(self) -> Self {
        self.contract = Contract::Serialize;
        self
    }
    fn for_deserialize(self) -> Self {
        self.contract = Contract::Deserialize;
        self
    }
    fn into_generator(self) -> SchemaGenerator {
        SchemaGenerator::new(self)
    }
}

pub struct SchemaGenerator(_);

impl Default for SchemaGenerator {
    fn default() -> Self {
        Self::new(SchemaSettings::default())
    }
}

impl SchemaGenerator {
    fn new(settings: SchemaSettings) -> Self {
        Self(host::new_generator(settings))
    }
    fn subschema_for<T>(&self) -> _ {
        host::subschema::<T>(self)
    }
    fn root_schema_for<T>(&self) -> _ {
        self.into_root_schema_for::<T>()
    }

    #[cfg(since = "1")]
    fn into_root_schema_for<T>(self) -> _ {
        host::root_schema::<T>(self)
    }

    #[cfg(not(since = "1"))]
    fn into_root_schema_for<T>(self) -> RootSchema {
        let schema = host::root_schema::<T>(self);
        RootSchema {
            meta_schema: schema.remove("$schema"),
            definitions: schema.remove("definitions").unwrap_or(json!({})),
            schema,
        }
    }
}

#[wire]
pub struct RootSchema {
    #[serde(rename = "$schema")]
    meta_schema: Option<String>,
    #[serde(flatten)]
    schema: _,
    #[serde(skip_serializing_if = "Map::is_empty")]
    definitions: _,
}

impl Value {
    fn to_value(self) -> _ {
        self
    }
    fn as_value(&self) -> _ {
        self
    }
    fn ensure_object(&mut self) -> _ {
        match *self {
            Value::Bool(true) => *self = json!({}),
            Value::Bool(false) => *self = json!({ "not": {} }),
            _ => {}
        }
        self
    }
}

#[cfg(since = "1")]
impl Schema {
    fn try_from(value: Value) -> _ {
        Ok(value)
    }
}

/// Applies a function to a schema and to all within it.
pub struct RecursiveTransform(_);

impl RecursiveTransform {
    fn transform(&self, schema: &mut _) {
        (self.0)(schema);
        transform_subschemas(self, schema);
    }
}

pub fn transform_subschemas(transform: _, schema: &mut _) {
    let Some(fields) = schema.as_object() else { return };
    for (key, value) in fields.iter_mut() {
        match (key, *value) {
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(listed)) => {
                listed.iter_mut().for_each(|inner| transform.transform(inner))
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
                _,
            ) => transform.transform(value),
            ("properties" | "patternProperties" | "$defs" | "definitions", named) => {
                named.values_mut().for_each(|inner| transform.transform(inner))
            }
            _ => {}
        }
    }
}
