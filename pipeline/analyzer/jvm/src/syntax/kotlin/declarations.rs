//! Parses Kotlin's imports, types, functions, properties and classes.

use super::tokens::Lexeme;
use super::{DELEGATE, Kotlin, PROPERTY, READ_ONLY_PROPERTY};
use crate::syntax::*;

const MODIFIERS: &[&str] = &[
    "public",
    "private",
    "protected",
    "internal",
    "abstract",
    "final",
    "open",
    "override",
    "lateinit",
    "const",
    "enum",
    "sealed",
    "annotation",
    "data",
    "inner",
    "value",
    "tailrec",
    "operator",
    "infix",
    "inline",
    "external",
    "suspend",
    "vararg",
    "noinline",
    "crossinline",
    "expect",
    "actual",
    "companion",
];

impl Kotlin<'_> {
    fn path(&mut self) -> Option<String> {
        let mut path = self.name()?.to_string();
        while self.sees(".") && self.is_name(1) {
            self.at += 1;
            path = format!("{path}.{}", self.name()?);
        }
        Some(path)
    }

    pub fn header(&mut self, unit: &mut Unit) -> Option<()> {
        while self.sees("@") && self.word(1) == "file" {
            self.annotations()?;
        }
        if self.eat("package") {
            unit.package = self.path()?;
        }
        loop {
            while self.eat(";") {}
            self.expect("import")?;
            let path = self.path()?;
            if self.eat(".") && self.eat("*") {
                unit.wildcards.push(path);
            } else {
                let alias = if self.eat("as") {
                    self.name()?.to_string()
                } else {
                    last_segment(&path).to_owned()
                };
                unit.imports.push((alias, path));
            }
        }
    }

    pub fn new_class(&self, name: &str, kind: ClassKind) -> Class {
        let name = qualified(self.owner.as_deref().unwrap_or(&self.unit.package), name);
        Class::new(name, self.owner.clone(), &self.unit, kind, self.place())
    }

    pub fn annotations(&mut self) -> Option<Vec<Annotation>> {
        self.expect("@")?;
        let is_on_member = self.word(1) == ":" && matches!(self.word(0), "field" | "get");
        if self.word(1) == ":" {
            self.at += 2;
        }
        let is_group = self.eat("[");
        let mut found = Vec::new();
        loop {
            let name = self.path()?.into();
            let has_arguments = self.sees("(") && !self.peek().follows_space;
            found.push(Annotation {
                name,
                is_on_member,
                arguments: if has_arguments { self.arguments()? } else { Vec::new() },
            });
            if !is_group || self.eat("]") {
                return Some(found);
            }
        }
    }

    pub fn modifiers(&mut self) -> Option<Modifiers> {
        let mut modifiers = Modifiers::default();
        loop {
            let word = self.word(0);
            let is_modifier = (self.is_name(1) || self.word(1) == "@") && MODIFIERS.contains(&word);
            if word == "@" {
                modifiers.annotations.extend(self.annotations()?);
            } else if self.attempt(Self::context_parameters).is_some() {
                continue;
            } else if (is_modifier && !matches!(self.word(1), "in" | "is" | "as" | "to"))
                || (word == "fun" && self.word(1) == "interface")
            {
                modifiers.words.push(word.to_owned());
                self.at += 1;
            } else {
                return Some(modifiers);
            }
        }
    }

    /// They are passed over, so their names are unknown.
    fn context_parameters(&mut self) -> Option<()> {
        self.expect("context")?;
        self.list("(", ")", |parser| {
            parser.at += if parser.word(1) == ":" { 2 } else { 0 };
            parser.type_name()
        })?;
        (self.is_name(0) || matches!(self.word(0), "@" | "(")).then_some(())
    }

    pub fn type_arguments(&mut self) -> Option<Vec<TypeName>> {
        self.list("<", ">", |parser| {
            if matches!(parser.word(0), "in" | "out")
                && (parser.is_name(1) || parser.word(1) == "(")
            {
                parser.at += 1;
            }
            if parser.eat("*") { Some(TypeName::plain("Any")) } else { parser.type_name() }
        })
    }

    pub fn type_name(&mut self) -> Option<TypeName> {
        self.nested(|parser| {
            while parser.eat("suspend")
                || parser.attempt(Self::context_parameters).is_some()
                || (parser.sees("@") && parser.annotations().is_some())
            {}
            let receiver = if parser.sees("(") { None } else { Some(parser.simple_type()?) };
            if receiver.is_some() && !(parser.word(1) == "(" && parser.eat(".")) {
                return if parser.eat("&") { parser.type_name().and(receiver) } else { receiver };
            }
            let mut inner = parser.list("(", ")", |parser| {
                parser.at += if parser.word(1) == ":" { 2 } else { 0 };
                parser.type_name()
            })?;
            if !parser.eat("->") {
                let only = inner.pop()?;
                return Some(TypeName { is_nullable: parser.eat("?") || only.is_nullable, ..only });
            }
            let has_receiver = receiver.is_some();
            let arguments =
                receiver.into_iter().chain(inner).chain([parser.type_name()?]).collect();
            Some(TypeName { has_receiver, ..TypeName::new(FUNCTION, arguments) })
        })
    }

    fn simple_type(&mut self) -> Option<TypeName> {
        let mut ty = TypeName::plain(&self.path()?);
        ty.arguments = self.attempt(Self::type_arguments).unwrap_or_default();
        ty.is_nullable = self.eat("?");
        Some(ty)
    }

    pub fn declared_type(&mut self) -> Option<Option<TypeName>> {
        if self.eat(":") { self.type_name().map(Some) } else { Some(None) }
    }

    fn type_parameters(&mut self) -> Option<Vec<Str>> {
        if !self.sees("<") {
            return Some(Vec::new());
        }
        self.list("<", ">", |parser| {
            parser.modifiers()?;
            while parser.is_name(1) {
                parser.at += 1;
            }
            parser.name().filter(|_| parser.declared_type().is_some())
        })
    }

    fn constraints(&mut self) -> Option<()> {
        let mut goes_on = self.word(2) == ":" && self.eat("where");
        while goes_on {
            self.name().and(self.declared_type())?;
            goes_on = self.eat(",");
        }
        Some(())
    }

    fn parameters(&mut self) -> Option<Vec<Parameter>> {
        self.list("(", ")", |parser| {
            let mut modifiers = parser.modifiers()?;
            modifiers.words.extend(parser.sees("val").then(|| READ_ONLY_PROPERTY.to_owned()));
            if parser.eat("val") || parser.eat("var") {
                modifiers.words.push(PROPERTY.to_owned());
            }
            let name = parser.name()?;
            let ty = parser.declared_type()?;
            let default = if parser.eat("=") { Some(parser.expression()?) } else { None };
            Some(Parameter { name, ty, is_variadic: modifiers.has("vararg"), modifiers, default })
        })
    }

    /// The name of a function or property, and the type before it.
    fn receiver_and_name(&mut self) -> Option<(Option<TypeName>, Str)> {
        let ty = if self.sees("(") { self.type_name()? } else { self.simple_type()? };
        let is_nullable = self.eat("?.");
        if is_nullable || self.eat(".") {
            return Some((Some(TypeName { is_nullable, ..ty }), self.name().unwrap_or("".into())));
        }
        Some(ty.name.rsplit_once('.').map_or((None, ty.name.clone()), |(receiver, name)| {
            (Some(TypeName::plain(receiver)), name.into())
        }))
    }

    fn function_body(&mut self) -> Option<Option<Expr>> {
        Some(match self.word(0) {
            "=" => Some(self.expect("=").and_then(|()| self.expression())?),
            "{" => Some(Expr::Run(vec![self.block()?, Expr::NULL])),
            _ => None,
        })
    }

    pub fn function(&mut self, modifiers: Modifiers, is_named: bool) -> Option<Method> {
        let place = self.place();
        self.expect("fun")?;
        let type_parameters = self.type_parameters()?;
        let (receiver, name) =
            if is_named || !self.sees("(") { self.receiver_and_name()? } else { (None, "".into()) };
        let parameters = self.parameters()?;
        let result = self.declared_type()?;
        self.constraints()?;
        Some(Method {
            name,
            modifiers,
            type_parameters,
            receiver,
            parameters,
            result,
            body: self.function_body()?,
            place,
        })
    }

    fn property(
        &mut self,
        class: &mut Class,
        mut modifiers: Modifiers,
        code: &mut Vec<Expr>,
    ) -> Option<()> {
        modifiers.words.extend(self.sees("val").then(|| READ_ONLY_PROPERTY.to_owned()));
        self.at += 1;
        let type_parameters = self.type_parameters()?;
        let (receiver, name) = self.receiver_and_name()?;
        let mut field =
            Field::new(&class.name, name.clone(), self.declared_type()?, modifiers.clone());
        self.constraints()?;
        field.is_delegated = self.eat("by");
        field.has_initializer = field.is_delegated || self.eat("=");
        let value = if field.has_initializer { Some(self.expression()?) } else { None };
        while let Some(word) = self.attempt(|parser| {
            parser.eat(";");
            parser.modifiers()?;
            parser.name().filter(|word| matches!(word.as_str(), "get" | "set"))
        }) {
            if self.sees("(") {
                let place = self.place();
                let parameters = self.parameters()?;
                let _ = self.declared_type()?;
                let mut accessor = Method {
                    modifiers: modifiers.clone(),
                    receiver: receiver.clone(),
                    type_parameters: type_parameters.clone(),
                    ..Method::new(&name, parameters, self.function_body()?, place)
                };
                accessor.modifiers.words.push(PROPERTY.to_owned());
                *(if word.as_str() == "get" { &mut field.getter } else { &mut field.setter }) =
                    Some(Rc::new(accessor));
            }
        }
        if receiver.is_some() {
            class.methods.extend(field.getter);
        } else {
            code.extend(value.map(|value| Expr::assign(Expr::OwnField(name), value)));
            class.fields.push(Rc::new(field));
        }
        Some(())
    }

    pub fn members(&mut self, class: &mut Class, code: &mut Vec<Expr>) {
        while !self.sees("}") && self.peek().lexeme != Lexeme::End {
            if !self.eat(";") && self.attempt(|parser| parser.member(class, code)).is_none() {
                self.file.damage = self.file.damage.or(Some(self.place()));
                self.recover();
            }
        }
    }

    fn member(&mut self, class: &mut Class, code: &mut Vec<Expr>) -> Option<()> {
        let mut modifiers = self.modifiers()?;
        if class.kind == ClassKind::Facade {
            modifiers.words.push("static".to_owned());
        }
        match self.word(0) {
            "fun" => class.methods.push(Rc::new(self.function(modifiers, true)?)),
            "val" | "var" => self.property(class, modifiers, code)?,
            "init" => code.push(self.expect("init").and_then(|()| self.block())?),
            "typealias" => {
                self.at += 1;
                let name = self.name()?;
                let _ = self.type_parameters()?;
                let () = self.expect("=")?;
                let alias =
                    (qualified(&self.unit.package, &name), self.type_name()?, self.unit.clone());
                self.file.aliases.push(alias);
            }
            "constructor" => {
                let place = self.place();
                self.at += 1;
                let parameters = self.parameters()?;
                let (word, arguments) = if self.eat(":") {
                    (self.name()?, self.arguments()?)
                } else {
                    ("".into(), Vec::new())
                };
                let mut body = match word.as_str() {
                    "this" => vec![Expr::call(Target::OwnConstructor, "", arguments, place)],
                    _ => vec![
                        Expr::call(Target::SuperConstructor, "", arguments, place),
                        Expr::This(None).method(
                            &format!("<fields of {}>", class.name),
                            Vec::new(),
                            place,
                        ),
                    ],
                };
                body.extend(self.function_body()?);
                class.methods.push(Rc::new(Method {
                    modifiers,
                    ..Method::new(CONSTRUCTOR, parameters, Some(Expr::Block(body)), place)
                }));
            }
            _ => {
                let is_companion = modifiers.has("companion");
                let name = self.class(modifiers)?;
                class.companion = is_companion.then_some(name).or(class.companion.take());
            }
        }
        Some(())
    }

    /// Reads a class or object, and gives its name.
    pub fn class(&mut self, modifiers: Modifiers) -> Option<Str> {
        let kind = match self.word(0) {
            "class" if modifiers.has("enum") => ClassKind::Enum,
            "class" if modifiers.has("annotation") => ClassKind::Annotation,
            "class" => ClassKind::Class,
            "interface" => ClassKind::Interface,
            "object" if modifiers.has("anonymous") => ClassKind::Class,
            "object" => ClassKind::Singleton,
            _ => return None,
        };
        self.at += 1;
        let name = match modifiers.has("anonymous") {
            true => self.peek().offset.to_string().into(),
            false
                if modifiers.has("companion") && (self.peek().starts_line || !self.is_name(0)) =>
            {
                "Companion".into()
            }
            false => self.name()?,
        };
        let mut class = Class { modifiers, ..self.new_class(&name, kind) };
        class.type_parameters = self.type_parameters()?;
        let outer = self.owner.replace(class.name.clone());
        self.attempt(|parser| parser.modifiers().and_then(|_| parser.expect("constructor")));
        let primary = if self.sees("(") && !self.peek().starts_line {
            Some(self.parameters()?)
        } else {
            None
        };
        let mut start = Vec::new();
        let mut code = Vec::new();
        let mut goes_on = self.eat(":");
        while goes_on {
            class.supertypes.push(self.type_name()?);
            if self.sees("(") && !self.peek().starts_line {
                class.supertypes.rotate_right(1);
                start.push(Expr::call(
                    Target::SuperConstructor,
                    "",
                    self.arguments()?,
                    class.place,
                ));
            } else if self.eat("by") {
                let before = std::mem::replace(&mut self.forbids_lambda, true);
                code.push(Expr::assign(Expr::OwnField(DELEGATE.into()), self.expression()?));
                self.forbids_lambda = before;
            }
            goes_on = self.eat(",");
        }
        self.constraints()?;
        for parameter in
            primary.iter().flatten().filter(|parameter| parameter.modifiers.has(PROPERTY))
        {
            let ty =
                parameter.ty.clone().map(|ty| if parameter.is_variadic { ty.array() } else { ty });
            let field =
                Field::new(&class.name, parameter.name.clone(), ty, parameter.modifiers.clone());
            class
                .fields
                .push(Rc::new(Field { has_initializer: parameter.default.is_some(), ..field }));
            code.push(Expr::assign(
                Expr::OwnField(parameter.name.clone()),
                Expr::Name(parameter.name.clone()),
            ));
        }
        self.class_body(class, primary, start, code, outer)
    }

    fn class_body(
        &mut self,
        mut class: Class,
        primary: Option<Vec<Parameter>>,
        start: Vec<Expr>,
        mut code: Vec<Expr>,
        outer: Option<Str>,
    ) -> Option<Str> {
        if self.eat("{") {
            self.enclosed(false, |parser| {
                if class.kind == ClassKind::Enum {
                    parser.enum_constants(&mut class)?;
                }
                parser.members(&mut class, &mut code);
                parser.expect("}")
            })?;
        }
        if primary.is_some() || class.methods_named(CONSTRUCTOR).next().is_none() {
            class.add_constructor(primary.unwrap_or_default(), [start, code].concat());
            class.methods.rotate_right(1);
        } else {
            class.methods.push(Rc::new(Method::new(
                &format!("<fields of {}>", class.name),
                Vec::new(),
                Some(Expr::Block(code)),
                class.place,
            )));
        }
        self.owner = outer;
        let name = class.name.clone();
        self.file.classes.push(Rc::new(class));
        Some(name)
    }

    fn enum_constants(&mut self, class: &mut Class) -> Option<()> {
        let mut code = Vec::new();
        while !self.sees(";") && !self.sees("}") {
            let modifiers = self.modifiers()?;
            let place = self.place();
            let name = self.name()?;
            let mut arguments = if self.sees("(") { self.arguments()? } else { Vec::new() };
            let mut own = class.name.clone();
            if self.sees("{") {
                let body = Class {
                    supertypes: vec![TypeName::plain(&class.name)],
                    ..self.new_class(&place.offset.to_string(), ClassKind::Class)
                };
                let start = vec![Expr::call(
                    Target::SuperConstructor,
                    "",
                    std::mem::take(&mut arguments),
                    place,
                )];
                let outer = self.owner.replace(body.name.clone());
                own = self.class_body(body, None, start, Vec::new(), outer)?;
            }
            code.push(Expr::enum_constant(&name, &own, arguments, place));
            class.fields.push(Rc::new(Field::new(
                &class.name,
                name.clone(),
                None,
                Modifiers::of(&["static"]),
            )));
            class.constants.push((name, modifiers));
            self.eat(",");
        }
        class.set_initializer(code);
        Some(())
    }
}
