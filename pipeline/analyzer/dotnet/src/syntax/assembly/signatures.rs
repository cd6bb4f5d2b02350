//! Types and methods as signatures and tokens name them.

use super::declarations::{Assembly, member_name};
use super::image::{
    Cursor, FIELD, MEMBER_REF, METHOD, METHOD_SPEC, TYPE_DEF, TYPE_REF, TYPE_SPEC, Token,
};
use crate::engine::Str;
use crate::project::types::{Form, Ty};
use crate::project::{MODELS, Program};

const DEEPEST_TYPE: u32 = 32;
/// The names of the element types from `VOID` (1) to `STRING` (14).
pub const PRIMITIVES: [&str; 14] = [
    "Void", "Boolean", "Char", "SByte", "Byte", "Int16", "UInt16", "Int32", "UInt32", "Int64",
    "UInt64", "Single", "Double", "String",
];

pub struct Signature {
    pub has_this: bool,
    pub returns: Ty,
    pub parameters: Vec<Ty>,
}

/// A method or field that an instruction or attribute refers to.
pub struct Member {
    pub owner: Ty,
    pub name: Str,
    /// Its row, when this assembly declares it and the token says so.
    pub row: Option<u32>,
    pub signature: Signature,
    pub type_arguments: Vec<Ty>,
}

/// Type parameters are named by position: `!0` for a type's and `!!0` for a method's.
pub fn parameter_names(prefix: &str, count: u32) -> Vec<Str> {
    (0..count.min(64)).map(|at| format!("{prefix}{at}").into()).collect()
}

pub fn without_arity(name: &str) -> &str {
    name.rsplit_once('`')
        .filter(|(_, arity)| arity.parse::<u8>().is_ok())
        .map_or(name, |(name, _)| name)
}

pub fn find_type(program: &Program, full_name: &str, arguments: Vec<Ty>) -> Ty {
    let name = full_name.rsplit('.').next().unwrap_or(full_name);
    let mut own: Vec<_> =
        program.named(name).into_iter().map(|id| (id, program.definition(id))).collect();
    own.retain(|(_, found)| found.unit != MODELS && found.full_name == full_name);
    match own.iter().find(|(_, found)| found.parameters.len() == arguments.len()).or(own.first()) {
        Some((id, _)) => program.ty(*id, arguments),
        None if matches!(
            full_name.split('.').next().unwrap_or(""),
            "System" | "Microsoft" | "ModelContextProtocol"
        ) =>
        {
            program.library_type(name, arguments)
        }
        None if name.ends_with("Attribute")
            || program.library_type(name, Vec::new()).id().is_some() =>
        {
            Ty::new(full_name, Form::External, arguments)
        }
        None => Ty::new(name, Form::External, arguments),
    }
}

pub struct Decoder<'a> {
    pub program: &'a Program,
    pub assembly: &'a Assembly,
}

impl Decoder<'_> {
    pub fn type_of(&self, token: Token) -> Option<Ty> {
        self.named_type(token, Vec::new(), 0)
    }

    fn named_type(&self, token: Token, arguments: Vec<Ty>, depth: u32) -> Option<Ty> {
        let image = &self.assembly.image;
        match token.0 {
            TYPE_DEF => {
                let id = self.assembly.type_id(token.1)?;
                // The compiler adds its own copies of attributes, and of helpers for collection
                // expressions.
                let definition = self.program.definition(id);
                let is_embedded = definition.namespace.starts_with("System.")
                    || definition.name.starts_with("<>f__Anonymous");
                Some(if is_embedded {
                    Ty::new(&definition.name, Form::External, arguments)
                } else {
                    self.program.ty(id, arguments)
                })
            }
            TYPE_REF => {
                let mut names = vec![without_arity(image.text(token, 1)?)];
                let mut row = token;
                while let Some(outer @ (TYPE_REF, _)) =
                    image.link(row, 0).filter(|_| names.len() < DEEPEST_TYPE as usize)
                {
                    names.push(without_arity(image.text(outer, 1)?));
                    row = outer;
                }
                names.extend(image.text(row, 2).filter(|namespace| !namespace.is_empty()));
                names.reverse();
                Some(find_type(self.program, &names.join("."), arguments))
            }
            TYPE_SPEC if depth == 0 => self.read_type(&mut image.blob(token, 0)?, 1),
            _ => None,
        }
    }

    pub fn read_type(&self, cursor: &mut Cursor, depth: u32) -> Option<Ty> {
        let inner = |cursor: &mut Cursor| {
            self.read_type(cursor, (depth < DEEPEST_TYPE).then_some(depth + 1)?)
        };
        let token = |cursor: &mut Cursor| {
            cursor
                .compressed()
                .and_then(|bits| Some((*[TYPE_DEF, TYPE_REF].get(bits as usize & 3)?, bits >> 2)))
        };
        match cursor.byte()? {
            code @ 1..=14 => {
                Some(self.program.library_type(PRIMITIVES[usize::from(code) - 1], Vec::new()))
            }
            0x1c => Some(self.program.library_type("Object", Vec::new())),
            0x16 | 0x18 | 0x19 => Some(Ty::external("IntPtr")),
            0x0f | 0x10 | 0x45 => inner(cursor),
            0x11 | 0x12 => self.named_type(token(cursor)?, Vec::new(), 1),
            0x13 => {
                Some(Ty::new(&format!("!{}", cursor.compressed()?), Form::Parameter, Vec::new()))
            }
            0x1e => {
                Some(Ty::new(&format!("!!{}", cursor.compressed()?), Form::Parameter, Vec::new()))
            }
            0x1d => inner(cursor).map(Ty::array),
            0x1f | 0x20 => cursor.compressed().and_then(|_| inner(cursor)),
            0x14 => {
                let _element_and_rank = (inner(cursor)?, cursor.compressed()?);
                for _sizes_then_bounds in 0..2 {
                    (0..cursor.compressed()?).try_for_each(|_| cursor.compressed().map(drop))?;
                }
                Some(Ty::external("MultiArray"))
            }
            0x15 => {
                let generic = cursor.byte().and_then(|_| token(cursor))?;
                let arguments =
                    (0..cursor.compressed()?).map(|_| inner(cursor)).collect::<Option<_>>()?;
                self.named_type(generic, arguments, 1)
            }
            _ => None,
        }
    }

    /// A counted list of types after a marker: local variables, or a method's type arguments.
    pub fn read_types(&self, mut cursor: Cursor) -> Option<Vec<Ty>> {
        cursor.byte()?;
        (0..cursor.compressed()?).map(|_| self.read_type(&mut cursor, 0)).collect()
    }

    /// A method's, property's or field's signature.
    pub fn signature(&self, mut cursor: Cursor) -> Option<Signature> {
        let convention = cursor.byte()?;
        if convention & 0x10 != 0 {
            cursor.compressed()?;
        }
        let count = if convention == 6 { 0 } else { cursor.compressed()? };
        let returns = self.read_type(&mut cursor, 0)?;
        let parameters =
            (0..count).map(|_| self.read_type(&mut cursor, 0)).collect::<Option<_>>()?;
        Some(Signature { has_this: convention & 0x20 != 0, returns, parameters })
    }

    pub fn member(&self, token: Token) -> Option<Member> {
        let image = &self.assembly.image;
        let (owner, name, blob) = match token.0 {
            METHOD_SPEC => {
                return Some(Member {
                    type_arguments: self.read_types(image.blob(token, 1)?)?,
                    ..self.member(image.link(token, 0)?)?
                });
            }
            METHOD => ((TYPE_DEF, self.assembly.owner_of(token)?), 3, 4),
            FIELD => ((TYPE_DEF, self.assembly.owner_of(token)?), 1, 2),
            MEMBER_REF => (image.link(token, 0)?, 1, 2),
            _ => return None,
        };
        Some(Member {
            owner: self.type_of(owner)?,
            name: member_name(image.text(token, name)?).into(),
            row: (token.0 == METHOD).then_some(token.1),
            signature: self.signature(image.blob(token, blob)?)?,
            type_arguments: Vec::new(),
        })
    }
}
