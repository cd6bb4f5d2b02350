//! Reads a class file's declarations.

use cafebabe::attributes::{
    self, AnnotationElementValue as Element, AttributeData as Data, AttributeInfo,
    TypeAnnotationTarget,
};
use cafebabe::{ClassFile, MethodInfo};

use super::*;

const MOST_NESTING: usize = 64;
const WORDS: [(u16, &str); 6] = [
    (0x1, "public"),
    (0x2, "private"),
    (0x8, "static"),
    (0x10, "final"),
    (0x400, "abstract"),
    (0x1000, "transient"),
];
const BRIDGE: u16 = 0x40;
/// The same bit marks a transient field and a method with a variable number of arguments.
const TRANSIENT_OR_VARIADIC: u16 = 0x80;
const INTERFACE: u16 = 0x200;
const ANNOTATION: u16 = 0x2000;
const ENUM: u16 = 0x4000;

pub fn dotted(binary_name: &str) -> String {
    binary_name.replace(['/', '$'], ".")
}

/// Reads one type from the start of a descriptor or signature.
pub fn next_type(text: &mut &str, depth: usize) -> Option<TypeName> {
    let (letter, rest) = text.split_at_checked(1).filter(|_| depth < MOST_NESTING)?;
    *text = rest;
    let primitives = [
        "byte",
        "char",
        "double",
        "float",
        "int",
        "long",
        "short",
        "boolean",
        "void",
        "java.lang.Object",
    ];
    match letter {
        "[" => Some(next_type(text, depth + 1)?.array()),
        "+" | "-" => next_type(text, depth + 1),
        "L" | "T" => {
            let mut name = String::new();
            let mut arguments = Vec::new();
            loop {
                let (part, rest) = text.split_at(text.find(['<', ';'])?);
                name += part;
                *text = &rest[1..];
                if rest.starts_with(';') {
                    return Some(TypeName::new(&dotted(&name), arguments));
                }
                arguments = types_until(text, '>', depth + 1)?;
            }
        }
        _ => Some(TypeName::plain(primitives["BCDFIJSZV*".find(letter)?])),
    }
}

fn types_until(text: &mut &str, end: char, depth: usize) -> Option<Vec<TypeName>> {
    let mut types = Vec::new();
    while !text.starts_with(end) {
        types.push(next_type(text, depth)?);
    }
    *text = &text[1..];
    Some(types)
}

fn type_parameters(text: &mut &str) -> Option<Vec<Str>> {
    let mut names = Vec::new();
    let Some(rest) = text.strip_prefix('<') else { return Some(names) };
    *text = rest;
    while !text.starts_with('>') {
        let (name, rest) = text.split_at(text.find(':')?);
        names.push(name.into());
        *text = rest;
        while text.starts_with(':') {
            *text = text.trim_start_matches(':');
            next_type(text, 0)?;
        }
    }
    *text = &text[1..];
    Some(names)
}

/// The parameters and the result.
pub fn method_type(mut text: &str) -> Option<(Vec<TypeName>, TypeName)> {
    type_parameters(&mut text)?;
    text = text.strip_prefix('(')?;
    Some((types_until(&mut text, ')', 0)?, next_type(&mut text, 0)?))
}

fn signature<'a>(attributes: &'a [AttributeInfo]) -> Option<&'a str> {
    attributes.iter().find_map(|attribute| {
        if let Data::Signature(text) = &attribute.data { Some(&**text) } else { None }
    })
}

fn described_type(descriptor: impl ToString) -> TypeName {
    next_type(&mut descriptor.to_string().as_str(), 0).unwrap_or_else(|| TypeName::plain("?"))
}

fn element(value: &Element) -> Expr {
    match value {
        Element::ByteConstant(number)
        | Element::IntConstant(number)
        | Element::ShortConstant(number) => Expr::Constant(Value::Int((*number).into())),
        Element::CharConstant(code) => Expr::Cast(
            Box::new(Expr::Constant(Value::Int((*code).into()))),
            TypeName::plain("char"),
        ),
        Element::LongConstant(number) => Expr::Constant(Value::Int(*number)),
        Element::DoubleConstant(number) => Expr::Constant(Value::Float(*number)),
        Element::FloatConstant(number) => Expr::Constant(literals::single(*number)),
        Element::BooleanConstant(flag) => Expr::constant(*flag != 0),
        Element::StringConstant(text) => Expr::constant(&**text),
        Element::EnumConstant { type_name, const_name } => {
            Expr::Member(Box::new(Expr::Type(described_type(type_name))), (**const_name).into())
        }
        Element::ClassLiteral { class_name } => Expr::ClassLiteral(described_type(class_name)),
        Element::AnnotationValue(inner) => Expr::Annotation(annotation(inner)),
        Element::ArrayValue(items) => {
            Expr::operator("array", items.iter().map(element).collect::<Vec<_>>())
        }
    }
}

fn annotation(compiled: &attributes::Annotation) -> Annotation {
    let arguments = compiled
        .elements
        .iter()
        .map(|pair| Argument { name: Some((*pair.name).into()), ..element(&pair.value).into() });
    Annotation {
        name: described_type(&compiled.type_descriptor).name,
        arguments: arguments.collect(),
        is_on_member: true,
    }
}

/// The annotations of a declaration or, with a position, of one of its parameters.
fn annotations(attributes: &[AttributeInfo], parameter: Option<usize>) -> Vec<Annotation> {
    let is_wanted = |used: &&attributes::TypeAnnotation| match used.target_type {
        TypeAnnotationTarget::FormalParameter { index } => {
            parameter == Some(index.into()) && used.target_path.is_empty()
        }
        TypeAnnotationTarget::Empty => parameter.is_none() && used.target_path.is_empty(),
        _ => false,
    };
    let found = attributes.iter().flat_map(|attribute| match (&attribute.data, parameter) {
        (Data::RuntimeVisibleAnnotations(all), None) => all.iter().collect(),
        (
            Data::RuntimeVisibleParameterAnnotations(all)
            | Data::RuntimeInvisibleParameterAnnotations(all),
            Some(at),
        ) => all.get(at).into_iter().flat_map(|own| &own.annotations).collect(),
        (Data::RuntimeVisibleTypeAnnotations(all), _) => {
            all.iter().filter(is_wanted).map(|used| &used.annotation).collect()
        }
        _ => Vec::new(),
    });
    found.map(annotation).collect()
}

fn modifiers(flags: u16, attributes: &[AttributeInfo]) -> Modifiers {
    let words: Vec<&str> =
        WORDS.iter().filter(|(bit, _)| flags & bit != 0).map(|(_, word)| *word).collect();
    Modifiers { annotations: annotations(attributes, None), ..Modifiers::of(&words) }
}

fn method(file: &ClassFile, class: &Class, compiled: &MethodInfo) -> Option<Method> {
    let flags = compiled.access_flags.bits();
    let attributes = &compiled.attributes;
    let erased = method_type(&compiled.descriptor.to_string())?;
    let generic = signature(attributes)
        .and_then(method_type)
        .filter(|generic| generic.0.len() == erased.0.len());
    let (types, result) = generic.unwrap_or(erased);
    let names = attributes.iter().find_map(|attribute| {
        if let Data::MethodParameters(names) = &attribute.data { Some(names) } else { None }
    });
    let mut parameters = Vec::new();
    for (at, mut ty) in types.iter().cloned().enumerate() {
        let name = names
            .and_then(|names| names.get(at)?.name.as_deref())
            .map_or(format!("arg{at}").into(), Str::from);
        let modifiers =
            Modifiers { annotations: annotations(attributes, Some(at)), words: Vec::new() };
        let is_variadic = flags & TRANSIENT_OR_VARIADIC != 0 && at + 1 == types.len();
        ty.is_nullable = class.modifiers.is_marked("Metadata") && modifiers.is_marked("Nullable");
        parameters.push(Parameter {
            modifiers,
            is_variadic,
            ..Parameter::new(name, if is_variadic { ty.arguments.pop() } else { Some(ty) })
        });
    }
    let mut method = Method {
        modifiers: modifiers(flags, attributes),
        result: Some(result),
        ..Method::new(&compiled.name, parameters, None, class.place)
    };
    method.body = attributes.iter().find_map(|attribute| match &attribute.data {
        Data::Code(code) => Some(bytecode::read(file, code, &method)),
        Data::AnnotationDefault(value) => Some(element(value)),
        _ => None,
    });
    Some(method)
}

fn class(compiled: &ClassFile, file: u32) -> Option<Class> {
    let flags = compiled.access_flags.bits();
    let binary_name = &*compiled.this_class;
    let package = dotted(binary_name.rsplit_once('/').map_or("", |(package, _)| package));
    let kind = match compiled.super_class.as_deref() {
        _ if flags & ANNOTATION != 0 => ClassKind::Annotation,
        _ if flags & INTERFACE != 0 => ClassKind::Interface,
        Some("java/lang/Enum") => ClassKind::Enum,
        Some("java/lang/Record") => ClassKind::Record,
        _ => ClassKind::Class,
    };
    let unit = Rc::new(Unit { file, dialect: Dialect::Compiled, package, ..Unit::default() });
    let outer = binary_name.rsplit_once('$').map(|(outer, _)| dotted(outer).into());
    let mut class =
        Class::new(dotted(binary_name).into(), outer, &unit, kind, Place { file, offset: 0 });
    class.modifiers = modifiers(flags, &compiled.attributes);
    class.supertypes = compiled
        .super_class
        .iter()
        .chain(&compiled.interfaces)
        .map(|name| TypeName::plain(&dotted(name)))
        .collect();
    if let Some(mut text) = signature(&compiled.attributes) {
        class.type_parameters = type_parameters(&mut text)?;
        class.supertypes = std::iter::from_fn(|| next_type(&mut text, 0)).collect();
    }
    for field in &compiled.fields {
        let ty = signature(&field.attributes)
            .map_or_else(|| described_type(&field.descriptor), described_type);
        let flags = field.access_flags.bits();
        let name = Str::from(&*field.name);
        let mut modifiers = modifiers(flags, &field.attributes);
        modifiers
            .words
            .extend((flags & TRANSIENT_OR_VARIADIC != 0).then(|| "transient".to_owned()));
        class.constants.extend((flags & ENUM != 0).then(|| (name.clone(), modifiers.clone())));
        class.fields.push(Rc::new(Field::new(&class.name, name, Some(ty), modifiers)));
    }
    // A record's generated methods are the runtime's to supply.
    let is_generated = |method: &MethodInfo| {
        kind == ClassKind::Record
            && method.access_flags.bits() == 0x11
            && matches!(&*method.name, "toString" | "equals" | "hashCode")
    };
    for compiled_method in compiled
        .methods
        .iter()
        .filter(|method| method.access_flags.bits() & BRIDGE == 0 && !is_generated(method))
    {
        let method = Rc::new(method(compiled, &class, compiled_method)?);
        if method.name.as_str() == "<clinit>" {
            class.initializer = Some(method)
        } else {
            class.methods.push(method)
        }
    }
    Some(class)
}

pub fn read(bytes: &[u8], file: u32) -> File {
    // The parser asserts some of what a valid class file guarantees.
    let parsed = std::panic::catch_unwind(|| cafebabe::parse_class(bytes).ok()).ok().flatten();
    match parsed.and_then(|compiled| class(&compiled, file)) {
        Some(class) => File { classes: vec![Rc::new(class)], ..File::default() },
        None => File { damage: Some(Place { file, offset: 0 }), ..File::default() },
    }
}
