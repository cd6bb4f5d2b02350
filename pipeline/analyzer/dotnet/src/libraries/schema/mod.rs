//! JSON Schema as Microsoft.Extensions.AI makes it: System.Text.Json's exporter, then its own
//! adjustments.

mod annotations;
mod exporter;
mod properties;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::engine::{Arguments, Flow, Str, Value, cause};
use crate::project::Program;
use crate::project::types::{Attribute, Method, Ty};
use crate::runtime::{self, Machine};

/// One schema object while it is being built.
#[derive(Default)]
struct Schema {
    kinds: Vec<&'static str>,
    keywords: IndexMap<&'static str, Value>,
    required: Vec<Value>,
    /// Stands for a schema that cannot be worked out.
    unknown: Option<Value>,
}

impl Schema {
    fn of(kind: &'static str) -> Schema {
        Schema { kinds: vec![kind], ..Schema::default() }
    }

    fn with(mut self, keyword: &'static str, value: impl Into<Value>) -> Schema {
        self.keywords.insert(keyword, value.into());
        self
    }

    fn unknown(value: Value) -> Schema {
        Schema { unknown: Some(value), ..Schema::default() }
    }

    fn allow_null(&mut self) {
        if self.kinds.len() == 1 {
            self.kinds.push("null");
        }
    }

    fn finish(self, m: &mut Machine) -> Value {
        let kinds = match self.kinds[..] {
            [] => None,
            [only] => Some(only.into()),
            _ => Some(runtime::list(m, self.kinds.iter().map(|kind| Value::from(*kind)).collect())),
        };
        let required = (!self.required.is_empty()).then(|| runtime::list(m, self.required));
        let keywords = kinds
            .map(|kinds| ("type", kinds))
            .into_iter()
            .chain(self.keywords)
            .chain(required.map(|names| ("required", names)));
        let fields: Vec<(Str, Value)> =
            keywords.map(|(keyword, value)| (keyword.into(), value)).collect();
        match self.unknown {
            Some(unknown) => unknown,
            None if fields.is_empty() => true.into(),
            None => runtime::map(m, fields),
        }
    }
}

/// What is described: a value of a type, perhaps in a property or a parameter.
#[derive(Clone)]
struct Site {
    ty: Ty,
    /// The property's attributes, then those of its constructor parameter.
    attributes: Vec<Attribute>,
    /// Tells properties apart; empty for an element or the root.
    property: String,
    default: Option<Value>,
}

impl Site {
    fn of(ty: &Ty) -> Site {
        Site { ty: ty.clone(), attributes: Vec::new(), property: String::new(), default: None }
    }
}

struct Generator<'a> {
    m: &'a mut Machine,
    program: Rc<Program>,
    /// The model's `SchemaSettings`.
    settings: Value,
    /// Where the root is in the whole document, then the steps from it.
    path: Vec<String>,
    /// The pointer to each composite schema made so far.
    made: FxHashMap<String, String>,
    /// The root parameter's attributes.
    parameter: Vec<Attribute>,
    is_parameter_nullable: bool,
}

impl<'a> Generator<'a> {
    fn new(m: &'a mut Machine, settings: &Value, root: String) -> Self {
        let program = m.runtime.program();
        let settings = settings.clone();
        Generator {
            m,
            program,
            settings,
            path: vec![root],
            made: FxHashMap::default(),
            parameter: Vec::new(),
            is_parameter_nullable: false,
        }
    }

    fn since(&self, version: &str) -> bool {
        self.m.runtime.context.schema_library.is_at_least(version)
    }

    fn read(&mut self, object: &Value, member: &str) -> Flow {
        runtime::get_member(self.m, object.clone(), &member.into())
    }

    fn setting(&mut self, name: &str) -> Flow {
        self.read(&self.settings.clone(), name)
    }

    /// A member of the first attribute of a kind, unless it is null.
    fn attribute_value(
        &mut self,
        attributes: &[Attribute],
        name: &str,
        member: &str,
    ) -> Flow<Option<Value>> {
        let found = runtime::attribute(self.m, attributes, name)?
            .map(|attribute| self.read(&attribute, member));
        Ok(found.transpose()?.filter(|value| !value.is_nullish()))
    }

    fn unmodelled(&self, what: &str) -> Schema {
        Schema::unknown(runtime::unmodelled(self.m, what))
    }

    fn describe(&mut self, site: &Site) -> Flow {
        let mut schema = self.export(site)?;
        if schema.unknown.is_none() {
            self.adjust(site, &mut schema)?;
        }
        let custom = self.setting("Doubt")?;
        Ok(if custom.doubt().is_some() { custom } else { schema.finish(self.m) })
    }

    fn describe_at(&mut self, steps: &[&str], site: &Site) -> Flow {
        self.path.extend(steps.iter().map(|step| step.replace('~', "~0").replace('/', "~1")));
        let schema = self.describe(site);
        self.path.truncate(self.path.len() - steps.len());
        schema
    }
}

fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.ty.library_name().strip_suffix("Attribute") == Some(name))
}

/// A method's input schema. `is_injected` is asked about each parameter.
pub fn of_parameters(
    m: &mut Machine,
    method: &Rc<Method>,
    is_injected: &Value,
    settings: &Value,
) -> Flow {
    if method.is_damaged {
        return Ok(m.unknown(cause::SYNTAX, "the method's signature cannot be read"));
    }
    let mut schema = Schema::of("object");
    let mut properties = Vec::new();
    for (at, parameter) in method.parameters.iter().enumerate() {
        let info = runtime::make(m, runtime::Special::Parameter(method.clone(), at));
        let injected = runtime::call_delegate(m, is_injected, Arguments::new(Value::Null, [info]))?;
        if matches!(injected, Value::Bool(true)) {
            continue;
        }
        let attributes = runtime::parameter_attributes(&m.runtime.program(), method, at);
        let mut generator = Generator::new(m, settings, String::new());
        let renamed = generator.attribute_value(&attributes, "AIParameterName", "Name")?;
        let name =
            renamed.and_then(|name| name.as_str().cloned()).unwrap_or(parameter.name.clone());
        generator.path = vec![format!("#/properties/{name}")];
        generator.is_parameter_nullable =
            parameter.ty.is_annotated() && !generator.program.is_value_type(&parameter.ty);
        let declared = runtime::attribute(generator.m, &attributes, "DefaultValue")?
            .filter(|_| generator.since("10.0.0"));
        let default = match (declared, &parameter.default) {
            (Some(attribute), _) => Some(generator.read(&attribute, "Value")?),
            (None, Some(code)) => {
                Some(runtime::run(generator.m, Some(code), Value::Null, &parameter.ty, [])?)
            }
            (None, None) => None,
        };
        let is_required =
            default.is_none() || (generator.since("10.4.1") && has(&attributes, "Required"));
        generator.parameter = attributes;
        let described = generator.describe(&Site { default, ..Site::of(&parameter.ty) })?;
        let entry =
            |value: Value| injected.doubt().map_or(value.clone(), |cause| value.maybe(cause));
        schema.required.extend(is_required.then(|| entry(name.clone().into())));
        properties.push((name, entry(described)));
    }
    let properties = runtime::map(m, properties);
    Ok(schema.with("properties", properties).finish(m))
}

/// The schema of what a method returns; null if it returns nothing.
pub fn of_result(m: &mut Machine, method: &Rc<Method>, settings: &Value) -> Flow {
    let ty = if method.returns.is_any(&["Task", "ValueTask"]) {
        method.returns.arguments.first()
    } else {
        Some(&method.returns)
    };
    let Some(ty) = ty.filter(|ty| !ty.is("Void")) else { return Ok(Value::Null) };
    of_type(m, ty, settings)
}

pub fn of_type(m: &mut Machine, ty: &Ty, settings: &Value) -> Flow {
    let mut generator = Generator::new(m, settings, String::new());
    let root = generator.setting("Root")?;
    generator.path = vec![root.as_str().map(ToString::to_string).unwrap_or_default()];
    generator.describe(&Site::of(ty))
}
