//! Custom attributes and constants.

use super::image::{CUSTOM_ATTRIBUTE, Cursor, Token, utf16};
use super::signatures::{Decoder, PRIMITIVES, find_type, without_arity};
use crate::engine::{Place, Value, cause};
use crate::project::types::{Attribute, Code, Node, Nullability, Ty, lazy};
use crate::runtime::{self, Machine};

#[derive(Clone)]
enum Constant {
    Plain(Value),
    Type(Ty),
    Typed(Value, Ty),
    List(Vec<Constant>),
}

impl Constant {
    fn value(&self, m: &mut Machine) -> crate::engine::Flow {
        match self {
            Constant::Plain(value) => Ok(value.clone()),
            Constant::Type(ty) => Ok(runtime::type_info(m, ty)),
            Constant::Typed(value, ty) => runtime::convert(m, value.clone(), ty),
            Constant::List(items) => items
                .iter()
                .map(|item| item.value(m))
                .collect::<Result<_, _>>()
                .map(|items| runtime::list(m, items)),
        }
    }

    fn code(self) -> Code {
        lazy(move || {
            let constant = self.clone();
            Node::custom(move |m, _| constant.value(m))
        })
    }
}

pub fn unreadable(place: Place) -> Code {
    lazy(move || Node::unknown(cause::SYNTAX, "the metadata cannot be read", place))
}

pub fn float(bits: u64) -> Value {
    // A float is written as its own shortest digits, not as those of the double that it equals.
    Value::Float(f32::from_bits(bits as u32).to_string().parse().unwrap_or(f64::NAN))
}

fn primitive(name: &str, cursor: &mut Cursor) -> Option<Value> {
    Some(match name {
        "Boolean" => Value::Bool(cursor.byte()? != 0),
        "Char" => utf16(cursor.take(2)?)?.into(),
        "SByte" => Value::Int(cursor.signed(1)?),
        "Int16" => Value::Int(cursor.signed(2)?),
        "Int32" => Value::Int(cursor.signed(4)?),
        "Int64" => Value::Int(cursor.signed(8)?),
        "Byte" => Value::Int(cursor.unsigned(1)? as i64),
        "UInt16" => Value::Int(cursor.unsigned(2)? as i64),
        "UInt32" => Value::Int(cursor.unsigned(4)? as i64),
        "UInt64" => Value::Int(cursor.unsigned(8)?.try_into().ok()?),
        "Single" => float(cursor.unsigned(4)?),
        "Double" => Value::Float(f64::from_bits(cursor.unsigned(8)?)),
        _ => return None,
    })
}

/// A row of the table of constants.
pub fn constant(element_type: u32, mut cursor: Cursor) -> Option<Value> {
    match PRIMITIVES.get((element_type as usize & 0xff).checked_sub(1)?) {
        Some(&"String") => utf16(cursor.0).map(Value::from),
        Some(name) => primitive(name, &mut cursor),
        None => Some(Value::Null),
    }
}

fn text<'a>(cursor: &mut Cursor<'a>) -> Option<Option<&'a str>> {
    if cursor.0.first() == Some(&0xff) {
        cursor.byte().map(|_| None)
    } else {
        std::str::from_utf8(cursor.counted()?).ok().map(Some)
    }
}

impl Decoder<'_> {
    /// Each attribute of a row: its type, its constructor's parameters, and its arguments after the
    /// prolog.
    fn raw_attributes(&self, parent: Token) -> impl Iterator<Item = (Ty, Vec<Ty>, Cursor<'_>)> {
        let image = &self.assembly.image;
        self.assembly.rows_about(CUSTOM_ATTRIBUTE, parent).iter().filter_map(move |&row| {
            let constructor = self.member(image.link((CUSTOM_ATTRIBUTE, row), 1)?)?;
            let arguments = image
                .blob((CUSTOM_ATTRIBUTE, row), 2)
                .and_then(|blob| blob.0.get(2..))
                .unwrap_or_default();
            Some((constructor.owner, constructor.signature.parameters, Cursor(arguments)))
        })
    }

    pub fn attributes(&self, parent: Token) -> Vec<Attribute> {
        let read = |(ty, parameters, mut cursor): (Ty, Vec<Ty>, Cursor)| {
            let mut attribute = Attribute { ty, arguments: Vec::new(), properties: Vec::new() };
            if self.read_arguments(&mut attribute, &parameters, &mut cursor).is_none() {
                // A failure stops the program's evaluation wherever the attribute is read.
                let fail = || {
                    Node::custom(|m, _| {
                        Err(runtime::throw(
                            m,
                            "CustomAttributeFormatException",
                            "an attribute's arguments cannot be read",
                        ))
                    })
                };
                attribute.arguments = vec![(None, lazy(fail))];
            }
            attribute
        };
        self.raw_attributes(parent).map(read).collect()
    }

    fn read_arguments(
        &self,
        attribute: &mut Attribute,
        parameters: &[Ty],
        cursor: &mut Cursor,
    ) -> Option<()> {
        for ty in parameters {
            attribute.arguments.push((None, self.argument(ty, cursor, 0)?.code()));
        }
        for _ in 0..cursor.unsigned(2)? {
            let ty = cursor.byte().and_then(|_| self.tagged_type(cursor))?;
            attribute
                .properties
                .push((text(cursor)??.into(), self.argument(&ty, cursor, 0)?.code()));
        }
        Some(())
    }

    fn tagged_type(&self, cursor: &mut Cursor) -> Option<Ty> {
        let is_array = cursor.0.first() == Some(&0x1d) && cursor.byte().is_some();
        let ty = match cursor.byte()? {
            0x50 => Ty::external("Type"),
            0x51 => Ty::external("Object"),
            0x55 => self.type_by_name(text(cursor)??),
            code => Ty::external(PRIMITIVES.get(usize::from(code).checked_sub(1)?)?),
        };
        Some(if is_array { Ty::array(ty) } else { ty })
    }

    /// Of a generic type, only the first argument is read.
    fn type_by_name(&self, qualified: &str) -> Ty {
        let plain = |name: &str, arguments| {
            let parts: Vec<&str> = name
                .split([',', '[', ']'])
                .next()
                .unwrap_or("")
                .split('+')
                .map(without_arity)
                .collect();
            find_type(self.program, &parts.join("."), arguments)
        };
        match qualified.split_once("`1[") {
            _ if qualified.contains("[]")
                || qualified.matches('`').count() > usize::from(qualified.contains("`1[")) =>
            {
                Ty::inferred()
            }
            Some((generic, argument)) => {
                plain(generic, vec![plain(argument.trim_start_matches('['), Vec::new())])
            }
            None => plain(qualified, Vec::new()),
        }
    }

    fn argument(&self, ty: &Ty, cursor: &mut Cursor, depth: u32) -> Option<Constant> {
        const DEEPEST: u32 = 8;
        Some(match ty.library_name() {
            _ if depth > DEEPEST => return None,
            "String" => Constant::Plain(text(cursor)?.map_or(Value::Null, Value::from)),
            "Type" => text(cursor)?.map_or(Constant::Plain(Value::Null), |name| {
                Constant::Type(self.type_by_name(name))
            }),
            "Object" => self.argument(&self.tagged_type(cursor)?, cursor, depth + 1)?,
            "Array" => match cursor.signed(4)? {
                -1 => Constant::Plain(Value::Null),
                count => Constant::List(
                    (0..count)
                        .map(|_| self.argument(ty.arguments.first()?, cursor, depth + 1))
                        .collect::<Option<_>>()?,
                ),
            },
            name if PRIMITIVES.contains(&name) => Constant::Plain(primitive(name, cursor)?),
            // An enum. Its size is declared elsewhere, and is nearly always that of an `int`.
            _ => Constant::Typed(Value::Int(cursor.signed(4)?), ty.clone()),
        })
    }

    /// What a `Nullable` or `NullableContext` attribute says of the outermost type.
    pub fn nullability(&self, parent: Token, attribute: &str) -> Option<Nullability> {
        let (_, parameters, cursor) =
            self.raw_attributes(parent).find(|(ty, ..)| *ty.name == *attribute)?;
        let flag = cursor.0.get(if parameters.first()?.is("Array") { 4 } else { 0 })?;
        [Nullability::Oblivious, Nullability::NotNull, Nullability::Annotated]
            .get(usize::from(*flag))
            .copied()
    }

    /// A `decimal` default, which the table of constants cannot hold.
    pub fn decimal(&self, parent: Token) -> Option<Value> {
        let (_, _, mut cursor) =
            self.raw_attributes(parent).find(|(ty, ..)| ty.is("DecimalConstantAttribute"))?;
        let scale = cursor.byte()?;
        let sign = if cursor.byte()? == 0 { "" } else { "-" };
        let digits =
            (0..3).try_fold(0, |digits, _| Some(digits << 32 | u128::from(cursor.unsigned(4)?)))?;
        format!("{sign}{digits}e-{scale}").parse().ok().map(Value::Float)
    }
}
