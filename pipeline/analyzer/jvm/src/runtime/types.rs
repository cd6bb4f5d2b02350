//! Which values belong to which types, and the conversions that a declared type brings about.

use super::{exceptions, lookalikes, numbers, unmodelled};
use crate::prelude::*;
use crate::syntax::{ARRAY, FUNCTION, TypeName, last_segment};

/// Set on an array of numbers: the type of its elements.
const ELEMENT: &str = "<element>";
const FUNCTIONAL: &[&str] = &[
    "->",
    "Runnable",
    "Callable",
    "Function",
    "BiFunction",
    "Supplier",
    "Consumer",
    "BiConsumer",
    "Predicate",
    "BiPredicate",
    "UnaryOperator",
    "BinaryOperator",
    "Comparator",
];

/// How well a value suits a type. Overloads are chosen by it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Unknown,
    /// It can be converted, but is no instance of the type.
    Converts,
    Anything,
    Inherits,
    Exact,
}

/// One name for the Java and Kotlin spellings of a basic type; empty for other types.
pub fn basic(name: &str) -> &'static str {
    match name {
        "String" | "CharSequence" => "String",
        "int" | "Integer" | "Int" | "UInt" => "int",
        "long" | "Long" | "ULong" => "long",
        "short" | "Short" => "short",
        "byte" | "Byte" => "byte",
        "double" | "Double" => "double",
        "float" | "Float" => "float",
        "boolean" | "Boolean" => "boolean",
        "char" | "Character" | "Char" => "char",
        "Number" => "Number",
        "Object" | "Any" => "Object",
        ARRAY | "Array" | "IntArray" | "LongArray" | "DoubleArray" | "ByteArray"
        | "BooleanArray" => ARRAY,
        "List" | "MutableList" | "ArrayList" | "LinkedList" | "Deque" | "Queue" => "List",
        "Set" | "MutableSet" | "HashSet" | "LinkedHashSet" | "TreeSet" | "SortedSet"
        | "EnumSet" => "Set",
        "Collection" | "MutableCollection" | "Iterable" => "Collection",
        "Map" | "MutableMap" | "HashMap" | "LinkedHashMap" | "TreeMap" | "SortedMap"
        | "ConcurrentMap" | "ConcurrentHashMap" => "Map",
        _ => "",
    }
}

pub fn type_of(m: &Machine, value: &Value) -> Type {
    m.class_of(value).as_ref().map(Type::of).unwrap_or_else(|| match value {
        Value::Str(_) => Type::library("String"),
        Value::Bool(_) => Type::library("Boolean"),
        _ => Type::library(m.get(value, "class").as_str().map_or("?", Str::as_str)),
    })
}

pub fn class_fit(m: &Machine, class: &Rc<Class>, ty: &Type) -> Fit {
    let lineage = m.runtime.program.lineage(class);
    let is_error =
        |external: &&Type| external.name.ends_with("Exception") || external.name.ends_with("Error");
    match (&ty.class, lineage.1.iter().find(is_error)) {
        _ if class.name == ty.name => Fit::Exact,
        (Some(wanted), _) => {
            if m.runtime.program.inherits(class, wanted) {
                Fit::Inherits
            } else {
                Fit::No
            }
        }
        _ if basic(ty.short()) == "Object" => Fit::Anything,
        _ if lineage.1.iter().any(|external| external.simple() == ty.simple()) => Fit::Inherits,
        _ if ty.short() == "Enum"
            && lineage.0.iter().any(|class| class.kind == ClassKind::Enum) =>
        {
            Fit::Inherits
        }
        (_, Some(error)) => exceptions::fit(&error.name, ty.simple()),
        _ if lineage.1.is_empty() && !is_variable(ty) => Fit::No,
        _ => Fit::Unknown,
    }
}

fn is_variable(ty: &Type) -> bool {
    ty.class.is_none()
        && ty.name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '?')
}

pub fn fit(m: &Machine, value: &Value, ty: &Type) -> Fit {
    if let Some(class) = m.class_of(value) {
        let own = class_fit(m, &class, ty);
        let inherited =
            m.delegate(value).filter(|inner| own == Fit::Unknown && m.class_of(inner).is_none());
        return inherited.map_or(own, |inner| fit(m, &inner, ty));
    }
    let short = ty.short();
    let tag = m.tag(value);
    let wanted = basic(short);
    let is_leaf =
        ["JsonNode", "JsonElement", "JsonPrimitive", "Comparable", "Serializable"].contains(&short);
    let among = |exact: &[&str], converted: &[&str]| match wanted {
        _ if is_leaf => Fit::Inherits,
        "" => Fit::No,
        _ if exact.contains(&wanted) => Fit::Exact,
        _ if converted.contains(&wanted) => Fit::Converts,
        _ => Fit::No,
    };
    match value {
        Value::Null | Value::Undefined => {
            if matches!(short, "int" | "long" | "double" | "boolean" | "char") {
                Fit::No
            } else {
                Fit::Converts
            }
        }
        _ if wanted == "Object" => Fit::Anything,
        _ if is_variable(ty) => Fit::Unknown,
        Value::Str(_) if lookalikes::tag_of(m, value) == Some(lookalikes::TextTag::AnyEmpty) => {
            among(&[], &["String", "List", "Set", "Collection", "Map"])
        }
        Value::Str(_) => among(&["String"], &[]),
        Value::Bool(_) => among(&["boolean"], &[]),
        Value::Int(number) if !numbers::fits_int(*number) => {
            among(&["long", "Number"], &["double", "float"])
        }
        Value::Int(_) => among(&["int", "Number"], &["long", "short", "byte", "double", "float"]),
        Value::Float(_) => among(&["double", "Number"], &["float"]),
        Value::Symbol(_) => among(&["char"], &["int", "long"]),
        Value::Unknown(unknown) if unknown.ty == Sort::Text => among(&["String"], &[]),
        Value::Unknown(unknown) if unknown.ty == Sort::Bool => among(&["boolean"], &[]),
        Value::Unknown(_) | Value::Maybe(_) => Fit::Unknown,
        _ if m.doubt(value).is_some() => path_fit(m, value, ty),
        _ if super::calls::is_callable(m, value) => match &ty.class {
            Some(class) if class.kind != ClassKind::Interface => Fit::No,
            _ if !wanted.is_empty() => Fit::No,
            _ if FUNCTIONAL.contains(&short) => Fit::Inherits,
            _ => Fit::Converts,
        },
        _ if ty.class.is_some() || ty.name.as_str() == FUNCTION => Fit::No,
        _ if tag == "Throwable" => exceptions::fit(&type_of(m, value).name, ty.simple()),
        _ if let Some(held) = m.type_in(value) => {
            let is_generic = !held.arguments.is_empty() && *held.name != *ARRAY;
            match short {
                "KClass" | "KType" | "Type" => Fit::Exact,
                "Class" | "ParameterizedType" if is_variable(&held) => Fit::Unknown,
                "Class" | "ParameterizedType" if is_generic == (short != "Class") => Fit::Exact,
                _ => Fit::No,
            }
        }
        _ => library_fit(m, value, ty),
    }
}

/// `PrimitiveKind.INT` is a `PrimitiveKind`.
fn path_fit(m: &Machine, value: &Value, ty: &Type) -> Fit {
    let path = m.path_in(value).unwrap_or("".into());
    let short = crate::builtins::short_name(&path);
    match short.rsplit_once('.') {
        Some((class, _)) if class == ty.short() || short == ty.short() => Fit::Exact,
        Some((class, _))
            if class.ends_with("Kind")
                && ty.short().contains("Kind")
                && ty.short() != "SerialKind" =>
        {
            Fit::No
        }
        _ => Fit::Unknown,
    }
}

fn library_fit(m: &Machine, value: &Value, ty: &Type) -> Fit {
    let tag = m.tag(value);
    let short = ty.short();
    let own: &[&str] = match tag {
        _ if let Value::Str(class) = m.get(value, "node class") => {
            return if ty.simple() == class.as_str() || ty.simple() == "JsonNode" {
                Fit::Exact
            } else {
                Fit::No
            };
        }
        _ if tag == ty.simple() => return Fit::Exact,
        "Array" => &[ARRAY],
        "JsonObject" => {
            &["Map", "JsonElement", "JsonNode", "ObjectNode", "JSONObject", "JsonObjectBuilder"]
        }
        "JsonArray" => &[
            "List",
            "Collection",
            "JsonElement",
            "JsonNode",
            "ArrayNode",
            "JSONArray",
            "JsonArrayBuilder",
        ],
        "JsonNull" => &["JsonElement", "JsonNode", "JsonPrimitive"],
        "StringBuilder" => &["CharSequence", "Appendable"],
        "Stream" => &["Sequence", "IntStream"],
        _ if m.is_map(value) || tag == "Environment" => &["Map", "Properties"],
        _ if tag.ends_with("Set") => &["Set", "Collection"],
        "List" => &["List", "Collection"],
        _ if basic(short).is_empty() && !crate::libraries::is_distinct(tag, ty) => {
            return Fit::Unknown;
        }
        _ => &[],
    };
    if own.contains(&if short == "CharSequence" || basic(short).is_empty() {
        short
    } else {
        basic(short)
    }) {
        Fit::Inherits
    } else {
        Fit::No
    }
}

/// `instanceof` and `is`.
pub fn test(m: &Machine, value: &Value, ty: &Type) -> Value {
    let wanted = basic(ty.short());
    let is_whole = matches!(value, Value::Int(_)) && wanted == "long";
    let hangs_on_width = m.runtime.lookalikes.widths.contains(value)
        && matches!(wanted, "int" | "short" | "byte" | "float" | "double");
    let may_be_collection = lookalikes::tag_of(m, value) == Some(lookalikes::TextTag::AnyEmpty);
    match fit(m, value, ty) {
        _ if hangs_on_width || may_be_collection => lookalikes::unknown(m, Sort::Bool),
        _ if value.is_nullish() => ty.is_nullable.into(),
        Fit::No => false.into(),
        Fit::Converts if !is_whole => false.into(),
        Fit::Exact | Fit::Inherits => true.into(),
        Fit::Anything if value.doubt().is_none() => true.into(),
        _ => m.unknown_from_any(
            [value],
            Sort::Bool,
            &format!("whether a value is a `{}` is not known", ty.simple()),
        ),
    }
}

/// What storing a value in a variable of this type does to it.
pub fn coerce(m: &mut Machine, value: Value, ty: &TypeName, site: &Site) -> Flow {
    let program = m.runtime.program.clone();
    Ok(match (&value, ty.name.as_str()) {
        (Value::Str(_), name) => lookalikes::declared_as(m, value, basic(last_segment(name))),
        (Value::Float(_), "double") if numbers::may_be_widened(m, &value) => {
            lookalikes::unknown(m, Sort::Number)
        }
        (Value::Int(_) | Value::Float(_) | Value::Symbol(_), name) => {
            let number = numbers::convert(&value, name);
            if matches!(basic(name), "long" | "short" | "byte" | "float") {
                m.runtime.lookalikes.widths.note(number.as_ref().unwrap_or(&value));
            }
            number.unwrap_or_else(|| from_number(m, value, name))
        }
        (Value::Object(_), ARRAY)
            if let [element] = &ty.arguments[..]
                && ["double", "float", "long", "int", "short", "byte"]
                    .contains(&element.name.as_str())
                && m.tag(&value) == "Array"
                && m.get(&value, ELEMENT).is_nullish() =>
        {
            m.set(&value, ELEMENT, element.name.clone().into());
            let items =
                m.items(&value)?.into_iter().map(|item| as_element(m, &value, item)).collect();
            crate::builtins::lists::replace_items(m, &value, items).map(|()| value)?
        }
        (Value::Unknown(unknown), "boolean") if unknown.ty == Sort::Number => {
            unknown.derive(Sort::Bool)
        }
        (Value::Unknown(unknown), name)
            if unknown.ty == Sort::Any && site.is_kotlin() && !ty.is_nullable && name.len() > 1 =>
        {
            let value = unknown.defined();
            with_library_type(m, value, ty, site)
        }
        (Value::Unknown(_), _) => with_library_type(m, value, ty, site),
        (Value::Object(_), _) if m.tag(&value) == "Inferred" => {
            crate::libraries::infer(m, &value, program.resolve(site, ty))?
        }
        (Value::Object(id), _)
            if matches!(
                m.heap[*id].kind,
                Kind::Closure(..) | Kind::Special(Special::Reference(..))
            ) =>
        {
            let ty = program.resolve(site, ty);
            let has_defaults = |class: &&Rc<Class>| {
                class.kind == ClassKind::Interface
                    && class
                        .methods
                        .iter()
                        .any(|method| method.body.is_some() && !method.name.starts_with('<'))
            };
            if let Some(class) = ty.class.as_ref().filter(has_defaults) {
                let object = m.special(Special::Instance(class.clone()));
                m.set(&object, crate::syntax::kotlin::DELEGATE, value);
                object
            } else if ty.has_receiver {
                m.special(Special::Receiving(value, ty))
            } else {
                value
            }
        }
        _ => value,
    })
}

/// Class files hold booleans and characters as numbers.
fn from_number(m: &Machine, value: Value, ty: &str) -> Value {
    match (&value, ty) {
        (Value::Int(number), "boolean") => (*number != 0).into(),
        (Value::Int(number), "char") => char::from_u32((*number as u16).into()).map_or_else(
            || m.unmodelled("a lone surrogate"),
            |c| Value::Symbol(c.to_string().into()),
        ),
        _ => value,
    }
}

/// An unknown of which nothing else is known takes the library type that it is declared with.
fn with_library_type(m: &Machine, value: Value, ty: &TypeName, site: &Site) -> Value {
    let is_bare = |unknown: &&Rc<Unknown>| {
        matches!((&unknown.hint, unknown.ty), (Hint::None, Sort::Any | Sort::Defined))
    };
    let Some(unknown) = value.as_unknown().filter(is_bare) else { return value };
    let ty = m.runtime.program.meaning(site, &ty.name);
    let is_telling =
        ty.class.is_none() && matches!(basic(ty.short()), "" | "String") && !is_variable(&ty);
    if is_telling { unmodelled::of_type(unknown, &ty) } else { value }
}

/// A cast may fail, unless the value is known to be of the type.
pub fn check_cast(m: &mut Machine, value: &Value, ty: &Type) {
    let is_primitive = ty.name.starts_with(char::is_lowercase) && !ty.name.contains('.');
    let passes =
        |m: &Machine| value.is_nullish() || is_variable(ty) || fit(m, value, ty) >= Fit::Converts;
    if m.has_handler() && !is_primitive && !passes(m) {
        m.may_fail(&m.cause_from_any([value], "a cast may fail"));
    }
}

/// What storing a value in this array or list does to it.
pub fn as_element(m: &Machine, array: &Value, value: Value) -> Value {
    m.get(array, ELEMENT).as_str().and_then(|ty| numbers::convert(&value, ty)).unwrap_or(value)
}
