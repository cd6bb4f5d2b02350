//! The serializers and descriptors that kotlinx.serialization generates.

use crate::builtins::reflection::Annotations;
use crate::builtins::serialization::wire_name;
use crate::builtins::{Answer, Miss};
use crate::prelude::*;
use crate::runtime::types::basic;
use crate::syntax::{ARRAY, Modifiers};

pub struct Element {
    pub name: Str,
    pub ty: Type,
    pub is_optional: bool,
    pub modifiers: Modifiers,
}

pub struct Descriptor {
    pub kind: String,
    pub serial_name: Option<String>,
    pub elements: Vec<Element>,
}

fn holder(m: &mut Machine, tag: &'static str, ty: Type) -> Value {
    let ty = m.special(Special::Type(ty));
    m.library_object(tag, &[("type", ty)])
}

pub fn serializer(m: &mut Machine, ty: Type) -> Value {
    holder(m, "KSerializer", ty)
}

fn is_custom(modifiers: &Modifiers) -> bool {
    let names_serializer = |annotation: &crate::syntax::Annotation| {
        annotation.name.ends_with("Serializable") && !annotation.arguments.is_empty()
    };
    modifiers.is_marked("Contextual")
        || modifiers.is_marked("Polymorphic")
        || modifiers.annotations.iter().any(names_serializer)
}

pub fn describe(m: &mut Machine, ty: &Type) -> Answer<Descriptor> {
    let element = |name: Str, ty: Type| Element {
        name,
        ty,
        is_optional: false,
        modifiers: Modifiers::default(),
    };
    let Some(class) = &ty.class else {
        let (kind, count) = match basic(ty.short()) {
            "List" | "Set" | "Collection" | ARRAY => ("StructureKind.LIST".to_owned(), 1),
            "Map" => ("StructureKind.MAP".to_owned(), 2),
            "" | "Object" | "Number" => return Err(Miss::Unknown),
            _ if ty.simple().starts_with('U') => return Err(Miss::Unknown),
            scalar => (format!("PrimitiveKind.{}", scalar.to_uppercase()), 0),
        };
        let elements =
            (0..count).map(|at| element(at.to_string().into(), ty.argument(at))).collect();
        return Ok(Descriptor {
            kind,
            serial_name: (count == 0).then(|| format!("kotlin.{}", ty.simple())),
            elements,
        });
    };
    let program = m.runtime.program.clone();
    let is_open = class.kind == ClassKind::Interface
        || class.modifiers.has("sealed")
        || class.modifiers.has("abstract");
    let inherits_fields = program.lineage(class).0[1..].iter().any(|parent| {
        parent.kind == ClassKind::Class && parent.modifiers.is_marked("Serializable")
    });
    if is_open || inherits_fields || is_custom(&class.modifiers) || program.damage(class).is_some()
    {
        return Err(Miss::Unknown);
    }
    let mut elements = Vec::new();
    for (name, modifiers) in &class.constants {
        elements.push(Element {
            modifiers: modifiers.clone(),
            ..element(wire_name(m, class, modifiers, name)?, Type::library("?"))
        });
    }
    for field in class.fields.iter().filter(|field| {
        class.kind == ClassKind::Class
            && !field.modifiers.is_marked("Transient")
            && !field.is_delegated
            && (field.getter.is_none() || field.has_initializer)
    }) {
        let declared = field
            .ty
            .as_ref()
            .filter(|_| !is_custom(&field.modifiers))
            .map_or(Type::library("?"), |declared| program.resolve(&Site::of(class), declared));
        let name = wire_name(m, class, &field.modifiers, &field.name)?;
        let is_optional = field.has_initializer && !field.modifiers.is_marked("Required");
        elements.push(Element {
            name,
            ty: declared.substituted(&class.type_parameters, &ty.arguments),
            is_optional,
            modifiers: field.modifiers.clone(),
        });
    }
    let kind = match class.kind {
        ClassKind::Enum => "SerialKind.ENUM",
        ClassKind::Singleton => "StructureKind.OBJECT",
        _ => "StructureKind.CLASS",
    };
    Ok(Descriptor {
        kind: kind.to_owned(),
        serial_name: Some(wire_name(m, class, &class.modifiers, &class.name)?.to_string()),
        elements,
    })
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let tag = match name {
        "serializer" => "KSerializer",
        "serialDescriptor" => "SerialDescriptor",
        "EmptySerializersModule" => return Ok(m.library_object("SerializersModule", &[])),
        _ => return Err(Miss::Absent),
    };
    let ty = a.types.first().cloned().or(m.type_in(&a.get(0))).ok_or(Miss::Unknown)?;
    Ok(holder(m, tag, ty))
}

/// A descriptor holds only the annotations that are marked `@SerialInfo`.
fn serial_annotations(m: &mut Machine, ty: &Type, modifiers: &Modifiers) -> Answer {
    let all = ty
        .class
        .as_ref()
        .map(|class| Annotations::of(m, class, modifiers))
        .transpose()?
        .unwrap_or_default();
    let is_plain = |ty: &Type| {
        ["Serializable", "SerialName", "Required", "JvmInline", "Suppress"].contains(&ty.simple())
    };
    let mut kept = Vec::new();
    for (ty, value) in all.0.into_iter().filter(|(ty, _)| !is_plain(ty)) {
        kept.extend(
            ty.class.ok_or(Miss::Unknown)?.modifiers.is_marked("SerialInfo").then_some(value),
        );
    }
    Ok(m.list("List", kept))
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let Some(ty) = m.type_in(&m.get(this, "type")) else { return call_static(m, name, a) };
    let members = [
        "getKind",
        "getSerialName",
        "getElementsCount",
        "getElementNames",
        "getElementName",
        "getElementDescriptor",
        "getElementDescriptors",
        "isElementOptional",
        "getElementAnnotations",
        "getAnnotations",
        "isInline",
    ];
    match name {
        "getDescriptor" => return Ok(holder(m, "SerialDescriptor", ty)),
        "isNullable" => return Ok(ty.is_nullable.into()),
        _ if !members.contains(&name) => return Err(Miss::Absent),
        _ => {}
    }
    let Descriptor { kind, serial_name, elements } = describe(m, &ty)?;
    let element = || elements.get(a.index(0)?).ok_or(Miss::Unknown);
    Ok(match name {
        "getKind" => m.special(Special::Path(kind.into())),
        "getSerialName" => {
            (serial_name.ok_or(Miss::Unknown)? + if ty.is_nullable { "?" } else { "" }).into()
        }
        "getElementsCount" => Value::Int(elements.len() as i64),
        "getElementNames" => {
            m.list("List", elements.iter().map(|element| element.name.clone().into()).collect())
        }
        "getElementName" => element()?.name.clone().into(),
        "getElementDescriptor" => holder(m, "SerialDescriptor", element()?.ty.clone()),
        "isElementOptional" => element()?.is_optional.into(),
        "getElementAnnotations" => serial_annotations(m, &ty, &element()?.modifiers)?,
        "getAnnotations" => serial_annotations(
            m,
            &ty,
            &ty.class.as_ref().map(|class| class.modifiers.clone()).unwrap_or_default(),
        )?,
        "isInline" => ty.class.as_ref().is_some_and(|class| class.modifiers.has("value")).into(),
        _ => {
            let descriptors = elements
                .into_iter()
                .map(|element| holder(m, "SerialDescriptor", element.ty))
                .collect();
            m.list("List", descriptors)
        }
    })
}
