//! Turns metadata into the type model.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::attributes::{self, unreadable};
use super::image::{
    CONSTANT, CUSTOM_ATTRIBUTE, FIELD, GENERIC_PARAM, INTERFACE_IMPL, Image, METHOD, NESTED_CLASS,
    PARAM, PROPERTY, PROPERTY_MAP, TYPE_DEF, TYPE_REF, Token,
};
use super::signatures::{Decoder, parameter_names, without_arity};
use crate::engine::{Function, Place};
use crate::lower::il;
use crate::project::Program;
use crate::project::types::{
    Attribute, Category, Code, Field, Members, Method, Modifiers, Nullability, Origin, Parameter,
    Ty, TypeDef, TypeId, constant,
};

/// The tables whose rows describe another row, and the column that names it.
const DESCRIBING: [(usize, usize); 6] = [
    (CUSTOM_ATTRIBUTE, 0),
    (CONSTANT, 1),
    (INTERFACE_IMPL, 0),
    (PROPERTY_MAP, 0),
    (NESTED_CLASS, 0),
    (GENERIC_PARAM, 2),
];
const DEEPEST_NESTING: usize = 64;

pub struct Assembly {
    pub image: Image,
    pub unit: usize,
    pub place: Place,
    about: FxHashMap<(usize, Token), Vec<u32>>,
    type_ids: RefCell<Vec<TypeId>>,
}

impl Assembly {
    pub fn new(image: Image, unit: usize, place: Place) -> Assembly {
        let mut about: FxHashMap<_, Vec<u32>> = FxHashMap::default();
        for (table, column) in DESCRIBING {
            for row in image.rows(table) {
                image
                    .link((table, row), column)
                    .into_iter()
                    .for_each(|parent| about.entry((table, parent)).or_default().push(row));
            }
        }
        Assembly { image, unit, place, about, type_ids: RefCell::default() }
    }

    pub(super) fn rows_about(&self, table: usize, parent: Token) -> &[u32] {
        self.about.get(&(table, parent)).map_or(&[], Vec::as_slice)
    }

    pub fn types(&self) -> Vec<TypeId> {
        self.type_ids.borrow().clone()
    }

    pub(super) fn type_id(&self, row: u32) -> Option<TypeId> {
        self.type_ids.borrow().get((row as usize).checked_sub(1)?).copied()
    }

    /// The row of the type that declares a method or field.
    pub(super) fn owner_of(&self, (table, member): Token) -> Option<u32> {
        let column = if table == FIELD { 4 } else { 5 };
        let mut rows = self.image.rows(TYPE_DEF);
        while rows.len() > 1 {
            let middle = rows.start.midpoint(rows.end);
            rows = if self.image.number((TYPE_DEF, middle), column)? <= member {
                middle..rows.end
            } else {
                rows.start..middle
            };
        }
        rows.next()
    }

    /// A type's row, then those of the types around it.
    fn nesting(&self, row: u32) -> impl Iterator<Item = u32> {
        let outer = |row: &u32| {
            self.image.number(
                (NESTED_CLASS, *self.rows_about(NESTED_CLASS, (TYPE_DEF, *row)).first()?),
                1,
            )
        };
        std::iter::successors(Some(row), outer).take(DEEPEST_NESTING)
    }

    pub fn declare(&self, program: &Program) {
        let text = |row, column| self.image.text((TYPE_DEF, row), column).unwrap_or("");
        for row in self.image.rows(TYPE_DEF) {
            let namespace = text(self.nesting(row).last().unwrap_or(row), 2);
            let mut names: Vec<&str> =
                self.nesting(row).map(|row| without_arity(text(row, 1))).collect();
            names.extend(Some(namespace).filter(|namespace| !namespace.is_empty()));
            names.reverse();
            let base = self
                .image
                .link((TYPE_DEF, row), 3)
                .filter(|base| base.0 == TYPE_REF)
                .and_then(|base| self.image.text(base, 1));
            let category = match base {
                _ if self
                    .image
                    .number((TYPE_DEF, row), 0)
                    .is_some_and(|flags| flags & 0x20 != 0) =>
                {
                    Category::Interface
                }
                Some("Enum") => Category::Enum,
                Some("ValueType") => Category::Struct,
                Some("MulticastDelegate") => Category::Delegate,
                _ => Category::Class,
            };
            let id = program.add(TypeDef {
                name: without_arity(text(row, 1)).into(),
                namespace: namespace.to_owned(),
                full_name: names.join("."),
                outer: self.nesting(row).nth(1).and_then(|outer| self.type_id(outer)),
                unit: self.unit,
                category,
                parameters: parameter_names(
                    "!",
                    self.rows_about(GENERIC_PARAM, (TYPE_DEF, row)).len() as u32,
                ),
                origin: Origin::Metadata(row),
                members: OnceCell::new(),
            });
            self.type_ids.borrow_mut().push(id);
        }
    }

    pub fn method(&self, program: &Program, row: u32) -> Option<Rc<Method>> {
        let owner = self.owner_of((METHOD, row))?;
        let position = row.checked_sub(self.image.owned((TYPE_DEF, owner), 5)?.start)?;
        program.members(self.type_id(owner)?).methods.get(position as usize).cloned()
    }
}

pub fn entry_point(program: &Program, assembly: &Assembly) -> Option<Rc<Method>> {
    assembly.method(program, assembly.image.entry_point()?)
}

pub fn members(program: &Program, assembly: &Rc<Assembly>, id: TypeId, row: u32) -> Members {
    let decoder = Decoder { program, assembly };
    let context = assembly
        .nesting(row)
        .find_map(|row| decoder.nullability((TYPE_DEF, row), "NullableContextAttribute"));
    let reader =
        Reader { decoder, assembly, id, context: context.unwrap_or(Nullability::Oblivious) };
    let mut members = Members::default();
    if reader.read(row, &mut members).is_none()
        || members.methods.iter().any(|method| method.is_damaged)
    {
        members.damage = Some(assembly.place);
    }
    members
}

struct Reader<'a> {
    decoder: Decoder<'a>,
    assembly: &'a Rc<Assembly>,
    id: TypeId,
    context: Nullability,
}

fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| *attribute.ty.name == *name)
}

/// An explicit implementation is named after its interface too.
pub(super) fn member_name(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(interface, _)| !interface.is_empty() && !name.starts_with('<'))
        .map_or(name, |(_, name)| name)
}

/// Fields and methods keep these in the same bits.
fn modifiers(flags: u32) -> Modifiers {
    Modifiers {
        is_public: flags & 7 == 6,
        is_private: flags & 7 <= 1,
        is_static: flags & 0x10 != 0,
        ..Modifiers::default()
    }
}

impl Reader<'_> {
    fn read(&self, row: u32, members: &mut Members) -> Option<()> {
        let image = &self.assembly.image;
        let this = (TYPE_DEF, row);
        let flags = image.number(this, 0)?;
        members.is_public = matches!(flags & 7, 1 | 2);
        members.is_abstract = flags & 0x80 != 0;
        members.is_sealed = flags & 0x100 != 0;
        let constraints = self
            .assembly
            .rows_about(GENERIC_PARAM, this)
            .iter()
            .filter_map(|&row| image.number((GENERIC_PARAM, row), 1));
        members.has_struct_constraint = constraints.fold(0, |all, flags| all | flags) & 8 != 0;
        members.attributes = self.decoder.attributes(this);
        let interfaces = self
            .assembly
            .rows_about(INTERFACE_IMPL, this)
            .iter()
            .filter_map(|&row| image.link((INTERFACE_IMPL, row), 1));
        for base in image.link(this, 3).into_iter().filter(|base| base.1 != 0).chain(interfaces) {
            members.bases.extend(
                Some(self.decoder.type_of(base)?)
                    .filter(|base| !base.is_any(&["Object", "ValueType", "Enum"])),
            );
        }
        for row in image.owned(this, 5)? {
            let damaged = || Method {
                is_damaged: true,
                ..Method::new("", Some(self.id), self.assembly.place)
            };
            members.methods.push(Rc::new(self.method(row).unwrap_or_else(damaged)));
        }
        members.is_record = members.methods.iter().any(|method| *method.name == *"PrintMembers");
        for row in image.owned(this, 4)? {
            members.fields.push(Rc::new(self.field((FIELD, row))?));
        }
        for &map in self.assembly.rows_about(PROPERTY_MAP, this) {
            for row in image.owned((PROPERTY_MAP, map), 1)? {
                let property = self.property((PROPERTY, row), &members.methods)?;
                members.fields.extend(property.map(Rc::new));
            }
        }
        Some(())
    }

    fn annotated(&self, ty: Ty, row: Token, context: Nullability) -> Ty {
        if self.decoder.program.is_value_type(&ty) || ty.is_annotated() {
            return ty;
        }
        ty.with(self.decoder.nullability(row, "NullableAttribute").unwrap_or(context))
    }

    fn constant(&self, parent: Token) -> Option<Code> {
        let image = &self.assembly.image;
        let Some(&row) = self.assembly.rows_about(CONSTANT, parent).first() else {
            return self.decoder.decimal(parent).map(constant);
        };
        let value = image
            .number((CONSTANT, row), 0)
            .zip(image.blob((CONSTANT, row), 2))
            .and_then(|(ty, blob)| attributes::constant(ty, blob));
        Some(value.map_or_else(|| unreadable(self.assembly.place), constant))
    }

    fn field(&self, row: Token) -> Option<Field> {
        let image = &self.assembly.image;
        let attributes = self.decoder.attributes(row);
        let flags = image.number(row, 0)?;
        let modifiers = Modifiers {
            is_constant: flags & 0x40 != 0,
            is_required: has(&attributes, "RequiredMemberAttribute"),
            ..modifiers(flags)
        };
        let ty =
            self.annotated(self.decoder.signature(image.blob(row, 2)?)?.returns, row, self.context);
        Some(Field {
            initial: self.constant(row),
            ..Field::new(image.text(row, 1)?, ty, modifiers, attributes)
        })
    }

    /// The inner None is an indexer.
    fn property(&self, row: Token, methods: &[Rc<Method>]) -> Option<Option<Field>> {
        let image = &self.assembly.image;
        let attributes = self.decoder.attributes(row);
        let name = member_name(image.text(row, 1)?);
        let signature = self.decoder.signature(image.blob(row, 2)?)?;
        let accessor = |prefix: &str| {
            methods.iter().find(|method| method.name.strip_prefix(prefix) == Some(name))
        };
        let getter = accessor("get_");
        let setter = accessor("set_");
        let Some(either) = getter.or(setter).filter(|_| signature.parameters.is_empty()) else {
            return Some(None);
        };
        let modifiers = Modifiers {
            is_required: has(&attributes, "RequiredMemberAttribute"),
            ..either.modifiers
        };
        Some(Some(Field {
            is_property: true,
            can_write: setter.is_some(),
            getter: getter.and_then(|method| method.body.clone()),
            setter: setter.and_then(|method| method.body.clone()),
            ..Field::new(
                name,
                self.annotated(signature.returns, row, self.context),
                modifiers,
                attributes,
            )
        }))
    }

    fn method(&self, row: u32) -> Option<Method> {
        let image = &self.assembly.image;
        let this = (METHOD, row);
        let flags = image.number(this, 2)?;
        let signature = self.decoder.signature(image.blob(this, 4)?)?;
        let context =
            self.decoder.nullability(this, "NullableContextAttribute").unwrap_or(self.context);
        let name = image.text(this, 3)?;
        let mut method = Method::new(member_name(name), Some(self.id), self.assembly.place);
        method.modifiers = Modifiers {
            is_override: flags & 0x140 == 0x40,
            is_explicit: *method.name != *name,
            ..modifiers(flags)
        };
        method.attributes = self.decoder.attributes(this);
        method.type_parameters =
            parameter_names("!!", self.assembly.rows_about(GENERIC_PARAM, this).len() as u32);
        method.returns = signature.returns;
        let parameter = |ty| Parameter::new("", ty);
        method.parameters = signature.parameters.into_iter().map(parameter).collect();
        for row in image.owned(this, 5)?.take(method.parameters.len() + 1).map(|row| (PARAM, row)) {
            let Some(position) = image.number(row, 1)?.checked_sub(1) else {
                method.return_attributes = self.decoder.attributes(row);
                continue;
            };
            let parameter = method.parameters.get_mut(position as usize)?;
            parameter.name = image.text(row, 2)?.into();
            parameter.ty = self.annotated(parameter.ty.clone(), row, context);
            parameter.attributes = self.decoder.attributes(row);
            parameter.default = self.constant(row);
        }
        if image.number(this, 0)? != 0 {
            let program = self.decoder.program.this.clone();
            let assembly = self.assembly.clone();
            let lower = move || {
                il::lower(
                    &Decoder {
                        program: &program.upgrade().expect("the program outlives its runs"),
                        assembly: &assembly,
                    },
                    row,
                )
            };
            method.body = Some(Function::new((), lower));
        }
        Some(method)
    }
}
