//! Classes, methods and annotations as values, and `ServiceLoader`.

use super::lists::flagged;
use super::{Answer, Miss, UNORDERED, stdio};
use crate::prelude::*;
use crate::runtime::overloads::Candidate;
use crate::runtime::types::{self, Fit};
use crate::runtime::{Context, classes, overloads, unmodelled};
use crate::syntax::{self, CONSTRUCTOR, Modifiers, TypeName, last_segment};

/// Evaluates a constant expression as code of the class at the site would.
pub fn evaluate(m: &mut Machine, site: &Site, expr: &syntax::Expr) -> Flow {
    let method = Rc::new(Method::new("", Vec::new(), Some(expr.clone()), Place::NONE));
    let function = crate::lower::function(&method, crate::lower::Scope::new(site.clone()));
    let frame = m.heap.frame(None, Vec::new(), function.code().slots);
    m.catching(&mut |m| m.invoke(&function, &frame), &mut |m, _| {
        Ok(m.unknown(cause::ERROR, "the class that holds a constant fails to initialise"))
    })
}

/// Kotlin writes an annotation inside another as a call.
fn nested_annotation(value: &syntax::Expr) -> Option<syntax::Annotation> {
    let syntax::Expr::Call(call) = value else { return None };
    let name = match &call.target {
        syntax::Target::Value(syntax::Expr::Name(outer)) => syntax::qualified(outer, &call.name),
        _ => call.name.clone(),
    };
    call.name.starts_with(char::is_uppercase).then(|| syntax::Annotation {
        name,
        arguments: call.arguments.clone(),
        is_on_member: true,
    })
}

pub fn annotation(m: &mut Machine, site: &Site, written: &syntax::Annotation) -> Flow {
    let ty = m.runtime.program.meaning(site, &written.name);
    let parameters =
        ty.class.as_ref().and_then(|class| class.methods_named(CONSTRUCTOR).next().cloned());
    let type_value = m.special(Special::Type(ty));
    let object = m.library_object("Annotation", &[("<type>", type_value)]);
    for (at, argument) in written.arguments.iter().enumerate() {
        let name = argument
            .name
            .clone()
            .or_else(|| Some(parameters.as_ref()?.parameters.get(at)?.name.clone()));
        let value = match nested_annotation(&argument.value) {
            Some(inner) => annotation(m, site, &inner)?,
            None => evaluate(m, site, &argument.value)?,
        };
        m.set(&object, name.as_deref().unwrap_or("value"), value);
    }
    Ok(object)
}

/// The annotations on one declaration, evaluated.
#[derive(Default)]
pub struct Annotations(pub Vec<(Type, Value)>);

impl Annotations {
    pub fn of(m: &mut Machine, class: &Class, modifiers: &Modifiers) -> Flow<Self> {
        let site = Site::of(class);
        let evaluated = modifiers.annotations.iter().map(|written| {
            Ok((m.runtime.program.meaning(&site, &written.name), annotation(m, &site, written)?))
        });
        evaluated.collect::<Flow<_>>().map(Annotations)
    }

    /// A library's annotation, by the end of its name.
    pub fn find(&self, name: &str) -> Option<&Value> {
        let is_named = |ty: &Type| {
            ty.class.is_none()
                && ty
                    .name
                    .strip_suffix(name)
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        self.0.iter().find(|(ty, _)| is_named(ty)).map(|(_, value)| value)
    }

    /// An element that is written out.
    pub fn value(&self, m: &Machine, name: &str, element: &str) -> Option<Value> {
        Some(m.get(self.find(name)?, element)).filter(|value| !value.is_nullish())
    }
}

pub fn class_of(m: &mut Machine, value: &Value) -> Value {
    let ty = match m.special_in(value) {
        Some(Special::Type(ty)) => ty.clone(),
        Some(Special::Instance(class) | Special::Statics(class)) => Type::of(class),
        Some(Special::Path(path)) => Type::library(path),
        _ if value.as_str().is_some() || m.tag(value) == "Throwable" => types::type_of(m, value),
        _ => {
            return m.unknown_from_any(
                [value],
                Sort::Defined,
                "the class of a library's object is not modelled",
            );
        }
    };
    m.special(Special::Type(ty))
}

pub fn of_any(m: &mut Machine, this: &Value, name: &str) -> Answer {
    if matches!(name, "getClass" | "getJavaClass") {
        Ok(class_of(m, this))
    } else {
        Err(Miss::Absent)
    }
}

/// The bits of `java.lang.reflect.Modifier` that source always writes out.
const MODIFIER_BITS: [(&str, i64); 2] = [("static", 0x8), ("transient", 0x80)];

fn modifier_bits(modifiers: &Modifiers) -> Value {
    Value::Int(
        MODIFIER_BITS.iter().filter(|(word, _)| modifiers.has(word)).map(|(_, bit)| bit).sum(),
    )
}

fn variable(
    m: &mut Machine,
    class: &Rc<Class>,
    name: &Str,
    ty: Option<&TypeName>,
    modifiers: &Modifiers,
    is_optional: bool,
) -> Flow {
    let ty = ty.map(|ty| m.runtime.program.resolve(&Site::of(class), ty));
    let ty = m.special(Special::Type(ty.unwrap_or_else(|| Type::library("?"))));
    let annotations =
        Annotations::of(m, class, modifiers)?.0.into_iter().map(|(_, value)| value).collect();
    let annotations = m.list("Array", annotations);
    Ok(m.library_object(
        "Variable",
        &[
            ("name", name.clone().into()),
            ("type", ty),
            ("annotations", annotations),
            ("modifiers", modifier_bits(modifiers)),
            ("isOptional", is_optional.into()),
        ],
    ))
}

fn annotated(m: &mut Machine, annotations: Vec<Value>, name: &str, a: &Args) -> Answer {
    let wanted = a.types.first().cloned().or(m.type_in(&a.get(0))).ok_or(Miss::Unknown);
    let find = |m: &Machine, wanted: Type| {
        annotations
            .iter()
            .find(|value| {
                m.type_in(&m.get(value, "<type>")).is_some_and(|ty| ty.name == wanted.name)
            })
            .cloned()
    };
    Ok(match name {
        "isAnnotationPresent" | "hasAnnotation" => find(m, wanted?).is_some().into(),
        "getAnnotation" | "getDeclaredAnnotation" | "findAnnotation" => {
            find(m, wanted?).unwrap_or(Value::Null)
        }
        "getAnnotations" => m.list("Array", annotations),
        _ => return Err(Miss::Absent),
    })
}

fn declared_annotations(
    m: &mut Machine,
    class: &Class,
    modifiers: &Modifiers,
    name: &str,
    a: &Args,
) -> Answer {
    name.contains("Annotation").then_some(()).ok_or(Miss::Absent)?;
    let annotations =
        Annotations::of(m, class, modifiers)?.0.into_iter().map(|(_, value)| value).collect();
    annotated(m, annotations, name, a)
}

fn element(m: &mut Machine, annotation: &Value, name: &str) -> Answer {
    let class =
        m.type_in(&m.get(annotation, "<type>")).and_then(|ty| ty.class).ok_or(Miss::Unknown)?;
    let method = class
        .methods_named(name)
        .next()
        .map(|method| (method.body.as_ref(), method.result.as_ref()));
    let mut parameters = class.methods_named(CONSTRUCTOR).flat_map(|method| &method.parameters);
    let (default, ty) = method
        .or_else(|| {
            parameters
                .find(|parameter| *parameter.name == *name)
                .map(|parameter| (parameter.default.as_ref(), parameter.ty.as_ref()))
        })
        .ok_or(Miss::Absent)?;
    let value = match m.get(annotation, name) {
        Value::Null => evaluate(m, &Site::of(&class), default.ok_or(Miss::Unknown)?)?,
        given => given,
    };
    let is_lone =
        ty.is_some_and(|ty| types::basic(&ty.name) == syntax::ARRAY) && !m.is_list(&value);
    Ok(if is_lone { m.list("Array", vec![value]) } else { value })
}

fn call_member(
    m: &mut Machine,
    class: &Rc<Class>,
    method: &Rc<Method>,
    name: &str,
    a: &Args,
) -> Answer {
    Ok(match name {
        "getName" => method.name.clone().into(),
        "getModifiers" => modifier_bits(&method.modifiers),
        "setAccessible" => Value::Null,
        "getParameterCount" => Value::Int(method.parameters.len() as i64),
        "getDeclaringClass" => m.special(Special::Type(Type::of(class))),
        "getParameters" => {
            let has_names =
                Site::of(class).is_kotlin() || m.runtime.program.build.keeps_parameter_names();
            let parameters = method.parameters.iter().map(|p| {
                let parameter =
                    variable(m, class, &p.name, p.ty.as_ref(), &p.modifiers, p.default.is_some())?;
                if !has_names {
                    m.set(
                        &parameter,
                        "name",
                        m.unknown_text(
                            cause::UNMODELLED_FEATURE,
                            "the build may not keep the names of parameters",
                        ),
                    );
                }
                Ok(parameter)
            });
            parameters.collect::<Flow<_>>().map(|parameters| m.list("Array", parameters))?
        }
        "invoke" => {
            let values = a.spread(m, 1)?;
            overloads::run(m, &Candidate::new(class, method, &a.get(0)), None, Args::of(&values))?
        }
        _ => return declared_annotations(m, class, &method.modifiers, name, a),
    })
}

fn call_type(m: &mut Machine, this: &Value, ty: &Type, name: &str, a: &Args) -> Answer {
    let class = || ty.class.clone().ok_or(Miss::Unknown);
    Ok(match name {
        _ if ty.name.as_str() == "?" => return Err(Miss::Unknown),
        "java"
        | "kotlin"
        | "classifier"
        | "jvmErasure"
        | "getDeclaredConstructor"
        | "getConstructor" => this.clone(),
        "getSimpleName" if !ty.simple().starts_with(|c: char| c.is_ascii_digit() || c == '[') => {
            ty.simple().into()
        }
        "getName" | "getQualifiedName" | "getCanonicalName" => Some(class()?)
            .filter(|class| class.outer.is_none() || name != "getName")
            .ok_or(Miss::Unknown)?
            .name
            .clone()
            .into(),
        "desiredAssertionStatus" => false.into(),
        "getArguments" => {
            let projection = |argument: &Type| {
                let argument = m.special(Special::Type(argument.clone()));
                m.library_object("Holder", &[("value", argument)])
            };
            let projections = ty.arguments.iter().map(projection).collect();
            m.list("List", projections)
        }
        "getRawType" if *ty.name == *syntax::ARRAY => this.clone(),
        "getRawType" => m.special(Special::Type(Type { arguments: Vec::new(), ..ty.clone() })),
        "getComponentType" if *ty.name == *syntax::ARRAY => {
            m.special(Special::Type(ty.argument(0)))
        }
        "getActualTypeArguments" => {
            let arguments = ty
                .arguments
                .iter()
                .map(|argument| m.special(Special::Type(argument.clone())))
                .collect();
            m.list("Array", arguments)
        }
        "isPrimitive" => {
            ["int", "long", "short", "byte", "double", "float", "boolean", "char", "void"]
                .contains(&ty.name.as_str())
                .into()
        }
        "isMarkedNullable" => ty.is_nullable.into(),
        "isEnum" => ty.class.as_ref().is_some_and(|class| class.kind == ClassKind::Enum).into(),
        "isRecord" => ty.class.as_ref().is_some_and(|class| class.kind == ClassKind::Record).into(),
        "isArray" => (types::basic(ty.short()) == syntax::ARRAY).into(),
        "isInstance" => types::test(m, &a.get(0), ty),
        "isAssignableFrom" => {
            let other = m.type_in(&a.get(0)).ok_or(Miss::Unknown)?;
            let own = types::basic(ty.short());
            let theirs = types::basic(other.short());
            match other.class.as_ref().map(|class| types::class_fit(m, class, ty)) {
                Some(fit) if fit != Fit::Unknown => (fit != Fit::No).into(),
                None if matches!(own, "List" | "Map" | "Set" | "Collection")
                    && !theirs.is_empty() =>
                {
                    (own == theirs || (own == "Collection" && matches!(theirs, "List" | "Set")))
                        .into()
                }
                None if matches!(own, "List" | "Map" | "Set" | "Collection")
                    && matches!(
                        other.short(),
                        "Instant" | "LocalDate" | "LocalDateTime" | "UUID"
                    ) =>
                {
                    false.into()
                }
                None if own == "Number" && !theirs.is_empty() => {
                    (["int", "long", "short", "byte", "double", "float", "Number"]
                        .contains(&theirs)
                        && other.simple().starts_with(char::is_uppercase))
                    .into()
                }
                None if ty.class.is_some() => false.into(),
                _ => return Err(Miss::Unknown),
            }
        }
        "cast" => a.get(0),
        "getEnumConstants" => {
            classes::constants(m, &class()?).map(|constants| m.list("Array", constants))?
        }
        "newInstance" | "createInstance" => a
            .spread(m, 0)
            .and_then(|values| classes::new(m, &Context::outside(), ty, Args::of(&values)))?,
        "getClassLoader" => m.special(Special::Type(Type::library("ClassLoader"))),
        "getResource" | "getResourceAsStream" => {
            let path = a.text(0)?;
            let package = ty.class.as_ref().map(|class| class.unit.package.replace('.', "/"));
            stdio::resource(
                m,
                &package
                    .filter(|_| !path.starts_with('/'))
                    .map_or(path.to_string(), |folder| format!("{folder}/{path}")),
            )
        }
        "getDeclaredMethods" | "getMethods" => {
            let lineage = m.runtime.program.lineage(&class()?);
            let mut methods: Vec<(&Rc<Class>, &Rc<Method>)> = Vec::new();
            for class in lineage.0.iter().take(if name == "getMethods" { usize::MAX } else { 1 }) {
                let is_hidden = |method: &Method| {
                    methods.iter().any(|(_, known)| {
                        known.name == method.name
                            && known.parameters.len() == method.parameters.len()
                    })
                };
                let own = class
                    .methods
                    .iter()
                    .filter(|method| !method.name.starts_with('<') && !is_hidden(method));
                let own: Vec<_> = own
                    .filter(|method| {
                        name != "getMethods"
                            || method.modifiers.has("public")
                            || Site::of(class).is_kotlin()
                    })
                    .collect();
                methods.extend(own.into_iter().map(|method| (class, method)));
            }
            let methods = methods
                .into_iter()
                .map(|(class, method)| m.special(Special::Member(class.clone(), method.clone())))
                .collect();
            let methods = m.list("Array", methods);
            flagged(m, methods, UNORDERED, true)
        }
        "getRecordComponents"
        | "getDeclaredFields"
        | "memberProperties"
        | "declaredMemberProperties" => {
            let class = Some(class()?)
                .filter(|class| {
                    class.supertypes.is_empty()
                        || name != "memberProperties"
                        || classes::is_data(class)
                })
                .ok_or(Miss::Unknown)?;
            let mut fields = if name == "getRecordComponents" {
                classes::components(&class)
            } else {
                class.fields.clone()
            };
            if name.ends_with("Properties") {
                fields.sort_by_key(|field| field.name.to_string());
            }
            // An annotation on a Kotlin property may belong to its constructor's parameter instead.
            let is_ambiguous = Site::of(&class).is_kotlin();
            let fields = fields.iter().map(|field| {
                variable(
                    m,
                    &class,
                    &field.name,
                    field.ty.as_ref(),
                    &field.modifiers,
                    field.has_initializer,
                )
                .inspect(|variable| {
                    if is_ambiguous && !field.modifiers.annotations.is_empty() {
                        m.set(
                            variable,
                            "annotations",
                            m.unmodelled("the target of a property's annotation"),
                        );
                    }
                })
            });
            fields.collect::<Flow<_>>().map(|fields| m.list("Array", fields))?
        }
        "getMethod" | "getDeclaredMethod" | "getField" | "getDeclaredField"
            if let Some(class) = &ty.class =>
        {
            let wanted = a.text(0).unwrap_or("".into());
            match &class
                .methods_named(&wanted)
                .filter(|_| name.ends_with("Method"))
                .collect::<Vec<_>>()[..]
            {
                [only] => m.special(Special::Member(class.clone(), Rc::clone(only))),
                // A static member can be reached without handing over any object.
                _ if class.field(&wanted).is_some_and(|field| field.modifiers.has("static")) => m
                    .skip(
                        cause::UNMODELLED_FEATURE,
                        "a static field is reached by reflection".into(),
                    ),
                _ => return Err(Miss::Unknown),
            }
        }
        "getPrimaryConstructor" => {
            let class = class()?;
            m.special(Special::Member(
                class.clone(),
                class.methods_named(CONSTRUCTOR).next().ok_or(Miss::Unknown)?.clone(),
            ))
        }
        "serializer" => crate::libraries::descriptors::serializer(m, ty.clone()),
        _ => {
            return ty.class.as_ref().map_or(Err(Miss::Absent), |class| {
                declared_annotations(m, class, &class.modifiers, name, a)
            });
        }
    })
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    match (m.special_in(this).cloned(), m.tag(this), name) {
        (Some(Special::Type(ty)), ..) => call_type(m, this, &ty, name, a),
        (Some(Special::Member(class, method)), ..) => call_member(m, &class, &method, name, a),
        (_, "Annotation", _) if a.len() == 0 => element(m, this, name),
        (_, "Variable", "getName") => Ok(m.get(this, "name")),
        (_, "Variable", "getType") if !m.runtime.program.is_kotlin_at(m.place) => {
            Ok(m.send(&m.get(this, "type"), "getRawType", &[])?)
        }
        (
            _,
            "Variable",
            "getType" | "getReturnType" | "getGenericType" | "getParameterizedType",
        ) => Ok(m.get(this, "type")),
        (_, "Variable", "getModifiers") => Ok(m.get(this, "modifiers")),
        (_, "Variable", "isSynthetic") => Ok(false.into()),
        (_, "Variable", "isOptional") => Ok(m.get(this, name)),
        (_, "Variable", _) if name.contains("Annotation") => {
            super::lists::certain_items(m, &m.get(this, "annotations"))
                .and_then(|annotations| annotated(m, annotations, name, a))
        }
        _ => Err(Miss::Absent),
    }
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let program = m.runtime.program.clone();
    Ok(match name {
        "Class.forName" => {
            let name = a.text(0)?;
            match program.class(&name.replace('$', ".")) {
                Some(class) => classes::initialized(m, &class)
                    .map(|_| m.special(Special::Type(Type::of(&class))))?,
                None if name.starts_with("java.") => m.special(Special::Type(Type::library(&name))),
                None => return Err(Miss::Unknown),
            }
        }
        "Modifier.isStatic" | "Modifier.isTransient" => {
            let (_, bit) = MODIFIER_BITS[usize::from(name.ends_with("Transient"))];
            (a.index(0)? as i64 & bit != 0).into()
        }
        "Enum.valueOf" => {
            let class = m.type_in(&a.get(0)).and_then(|ty| ty.class).ok_or(Miss::Unknown)?;
            classes::generated_static(m, &class, "valueOf", &Args::of(&[a.get(1)]))?
        }
        "ServiceLoader.load" => {
            let ty = m.type_in(&a.get(0)).ok_or(Miss::Unknown)?;
            let ending = format!("META-INF/services/{}", ty.name);
            let files = program.packages.iter().flat_map(|package| {
                package
                    .files
                    .keys()
                    .filter(|path| path.ends_with(&ending) && !path.contains("test/"))
                    .filter_map(|path| package.text(path))
            });
            let mut found = Vec::new();
            for line in files
                .flat_map(str::lines)
                .filter_map(|line| line.split('#').next())
                .map(str::trim)
                .filter(|line| !line.is_empty())
            {
                let ty = program
                    .class(&line.replace('$', "."))
                    .as_ref()
                    .map_or_else(|| Type::library(line), Type::of);
                found.push(classes::new(m, &Context::outside(), &ty, Args::default())?);
            }
            // An annotation processor may write the file, and other modules may add to it.
            if found.is_empty() || !program.build.missing_modules.is_empty() {
                found.push(Value::any_entries(&unmodelled::missing_library(
                    m,
                    last_segment(&ty.name),
                )));
            }
            m.list("Services", found)
        }
        "AopUtils.getTargetClass"
        | "ClassUtils.getUserClass"
        | "AopProxyUtils.ultimateTargetClass" => class_of(m, &a.get(0)),
        _ => return Err(Miss::Absent),
    })
}
