//! Items: functions, constants, types, traits and `impl` blocks.

use std::cell::OnceCell;
use std::rc::Rc;

use super::program::ModuleId;
use super::types::Ty;
use crate::engine::Function;
use crate::runtime::Rust;
use crate::syntax::Syntax;
use crate::syntax::attributes::{Attributes, Configuration};

pub struct Item {
    pub name: String,
    pub syntax: Syntax,
    pub attributes: Attributes,
    pub module: ModuleId,
    /// Whether a library model declares it.
    pub is_model: bool,
    /// The items of an `impl` or a trait.
    pub members: Vec<Rc<Item>>,
    /// Set when a macro without a model, or broken syntax, may hide further members.
    pub is_open: bool,
    /// An enum's variants. A struct has one.
    pub variants: Vec<Variant>,
    pub function: OnceCell<Rc<Function<Rust>>>,
    /// The type that an `impl` is for, once that is known to be a declared one.
    pub target: OnceCell<Ty>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Unit,
    Tuple,
    Named,
}

pub struct Variant {
    pub name: String,
    pub attributes: Attributes,
    pub style: Style,
    pub fields: Vec<Field>,
    pub discriminant: Option<Syntax>,
}

pub struct Field {
    /// A tuple's fields are named by position.
    pub name: String,
    /// Whether it is written with `r#`.
    pub is_raw: bool,
    pub attributes: Attributes,
    pub ty: Syntax,
}

impl Variant {
    pub fn read(attributes: Attributes, syntax: &Syntax, configuration: &Configuration) -> Self {
        let body = syntax.field("body");
        let style = match body.map(Syntax::kind) {
            None => Style::Unit,
            Some("field_declaration_list") => Style::Named,
            Some(_) => Style::Tuple,
        };
        let members = body.map(|body| configuration.members(body)).unwrap_or_default();
        let field = |(position, (attributes, node)): (usize, (Attributes, Syntax))| match style {
            Style::Named => {
                let is_raw = node.field("name")?.text().starts_with("r#");
                let name = node.field_name("name").to_owned();
                Some(Field { name, is_raw, attributes, ty: node.field("type")?.clone() })
            }
            _ => Some(Field { name: position.to_string(), is_raw: false, attributes, ty: node }),
        };
        let fields = members.into_iter().enumerate().filter_map(field).collect();
        let name = syntax.field_name("name").to_owned();
        let discriminant = syntax.field("value").cloned();
        Variant { name, attributes, style, fields, discriminant }
    }

    /// A tuple of one field.
    pub fn newtype(&self) -> Option<&Field> {
        self.fields.first().filter(|_| self.style == Style::Tuple && self.fields.len() == 1)
    }
}

impl Item {
    pub fn kind(&self) -> &'static str {
        self.syntax.kind()
    }

    pub fn is_enum(&self) -> bool {
        self.kind() == "enum_item"
    }

    pub fn member(&self, name: &str) -> Option<&Rc<Item>> {
        self.members.iter().find(|member| member.name == name)
    }

    pub fn variant(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|variant| self.is_enum() && variant.name == name)
    }

    /// The name of the trait that an `impl` is of, or that this is.
    pub fn trait_name(&self) -> Option<&str> {
        if self.kind() == "trait_item" {
            Some(&self.name)
        } else {
            self.syntax.field("trait").map(Syntax::last_name)
        }
    }

    /// The type and const parameters.
    pub fn generics(&self) -> impl Iterator<Item = &Syntax> {
        let parameters = self.syntax.field("type_parameters").into_iter().flat_map(Syntax::named);
        parameters
            .filter(|parameter| matches!(parameter.kind(), "type_parameter" | "const_parameter"))
    }

    /// Each bound, with the name of the type parameter that it is on.
    pub fn bounds(&self) -> Vec<(&str, &Syntax)> {
        let predicates = self.syntax.child("where_clause").into_iter().flat_map(Syntax::named);
        let mut bounds = Vec::new();
        for owner in self.generics().chain(predicates) {
            let name = owner.field("name").or(owner.field("left")).map_or("", Syntax::name);
            bounds.extend(
                owner
                    .field("bounds")
                    .into_iter()
                    .flat_map(Syntax::named)
                    .map(|bound| (name, bound)),
            );
        }
        bounds
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Syntax> {
        let parameters = self.syntax.field("parameters").into_iter().flat_map(Syntax::named);
        parameters.filter(|parameter| parameter.kind() != "attribute_item")
    }

    pub fn takes_self(&self) -> bool {
        let first = self.parameters().next();
        first.is_some_and(|first| {
            first.kind() == "self_parameter" || first.field_name("pattern") == "self"
        })
    }
}
