//! The type of an expression, where declarations near it make it evident.

use super::Lowerer;
use crate::engine::Value;
use crate::project::MODELS;
use crate::project::types::{Category, Form, Ty};
use crate::runtime::View;
use crate::syntax::literals;
use crate::syntax::names::simple_name;
use crate::syntax::tree::Syntax;

/// Each link of a chain asks about those before it, so the search is cut short.
const DEEPEST_SEARCH: u32 = 5;
/// An operator gives the first of these that either operand has.
const PROMOTIONS: [&str; 7] =
    ["String", "Decimal", "Double", "Single", "UInt64", "Int64", "UInt32"];
const KEEP_ELEMENTS: &[&str] = &[
    "Where",
    "Distinct",
    "Skip",
    "Take",
    "Order",
    "OrderDescending",
    "OrderBy",
    "OrderByDescending",
    "ThenBy",
    "ThenByDescending",
];

fn number_type(literal: &str) -> &'static str {
    let has = |letter: char| literal.contains([letter, letter.to_ascii_uppercase()]);
    match literals::number(literal) {
        Some(Value::Int(_)) if has('u') && has('l') => "UInt64",
        Some(Value::Int(number)) if has('l') || u32::try_from(number).is_err() => "Int64",
        Some(Value::Int(number)) if has('u') || i32::try_from(number).is_err() => "UInt32",
        Some(Value::Int(_)) => "Int32",
        _ if has('m') => "Decimal",
        _ if has('f') => "Single",
        _ => "Double",
    }
}

fn promoted(left: Option<Ty>, right: Option<Ty>) -> Option<Ty> {
    let has = |name: &str| left.iter().chain(&right).any(|ty| ty.is(name));
    let is_plain =
        |ty: &Option<Ty>| ty.as_ref().is_some_and(|ty| ty.is_primitive() && !ty.is_annotated());
    let name = PROMOTIONS.into_iter().find(|name| has(name)).unwrap_or("Int32");
    (name == "String" || (is_plain(&left) && is_plain(&right))).then(|| Ty::external(name))
}

fn common_type(a: Ty, b: Ty) -> Option<Ty> {
    if a.key() == b.key() {
        Some(if b.is_annotated() { b } else { a })
    } else {
        promoted(Some(a), Some(b)).filter(|ty| !ty.is("String"))
    }
}

/// What a `foreach` over a type gives.
pub fn element_type(sequence: &Ty) -> Option<Ty> {
    if sequence.is("String") {
        Some(Ty::external("Char"))
    } else {
        sequence.arguments.first().filter(|_| sequence.is_list()).cloned()
    }
}

impl Lowerer {
    /// The models declare their types loosely, so theirs are never evident.
    pub fn evident_type(&self, node: &Syntax) -> Option<Ty> {
        if self.scope.unit == MODELS { None } else { self.search_type(Some(node.clone()), 0) }
    }

    /// None for a type through which every member is the one that its name finds.
    fn view_through(&self, class: Ty, is_base: bool) -> Option<View> {
        let is_open = class.is_own()
            && self.program.category(&class) == Some(Category::Class)
            && !self.program.members(class.id()?).is_sealed;
        (is_open || self.program.is_interface(&class)).then_some(View { class, is_base })
    }

    pub fn own_view(&self) -> Option<View> {
        self.view_through(self.program.open_type(self.scope.owner?), false)
    }

    /// The class through which a simple name or a member access reaches its member.
    pub fn view(&self, access: &Syntax) -> Option<View> {
        match access.field("expression") {
            _ if access.kind() == "identifier" => self.own_view(),
            Some(before) if before.text() == "base" => self.view_through(
                self.program.base_class(&self.program.open_type(self.scope.owner?))?,
                true,
            ),
            _ if self.scope.unit == MODELS => None,
            before => match before.and_then(|before| self.evident_type(&before)) {
                Some(class) => self.view_through(class, false),
                None => Some(View { class: Ty::inferred(), is_base: false }),
            },
        }
    }

    fn search_type(&self, node: Option<Syntax>, depth: u32) -> Option<Ty> {
        let node = node.filter(|_| depth < DEEPEST_SEARCH)?;
        let inner = |node: Option<Syntax>| self.search_type(node, depth + 1);
        let ty = match node.kind() {
            "character_literal" => Ty::external("Char"),
            "boolean_literal" | "is_expression" | "is_pattern_expression" => {
                Ty::external("Boolean")
            }
            "prefix_unary_expression" if node.has("!") => Ty::external("Boolean"),
            "postfix_unary_expression" => inner(node.first())?,
            "as_expression" => self.ty(node.field("right")),
            "await_expression" => {
                let task =
                    inner(node.children().last()).filter(|ty| ty.is_any(&["Task", "ValueTask"]))?;
                task.arguments.first()?.clone()
            }
            "string_literal" | "verbatim_string_literal" | "interpolated_string_expression" => {
                Ty::external("String")
            }
            "integer_literal" | "real_literal" => Ty::external(number_type(node.text())),
            "parenthesized_expression" | "argument" => inner(node.children().last())?,
            "prefix_unary_expression" if node.has("-") => {
                inner(node.first()).filter(|ty| ty.is_real() || ty.is_any(&["Int32", "Int64"]))?
            }
            "cast_expression" | "object_creation_expression" | "array_creation_expression" => {
                self.ty(node.field("type"))
            }
            "implicit_array_creation_expression" => {
                let mut types = node
                    .child("initializer_expression")?
                    .children()
                    .map(|item| inner(Some(item)).filter(Ty::is_primitive));
                let first = types.next()??;
                Ty::array(types.try_fold(first, |common, next| common_type(common, next?))?)
            }
            "this" => self.program.open_type(self.scope.owner?),
            "identifier" => match self.variable(node.word()) {
                Some(variable) => variable.ty,
                None => self.field_type(&self.find_member(node.word())?.0, node.word())?,
            },
            "member_access_expression" => {
                self.field_type(&self.owner_type(&node, depth)?, &node.name())?
            }
            "element_access_expression"
                if inner(node.field("expression"))
                    .is_some_and(|ty| ty.is_any(&["JsonObject", "JsonArray", "JsonNode"])) =>
            {
                Ty::external("JsonNode")
            }
            "element_access_expression" => {
                inner(node.field("subscript")?.first()).filter(Ty::is_integer)?;
                element_type(&inner(node.field("expression"))?)?
            }
            "invocation_expression" => self.result_type(&node.field("function")?, depth)?,
            "binary_expression" => match node.field("operator")?.kind() {
                "+" | "-" | "*" | "/" | "%" => {
                    promoted(inner(node.field("left")), inner(node.field("right")))?
                }
                "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => Ty::external("Boolean"),
                "<<" | ">>" => promoted(inner(node.field("left")), Some(Ty::external("Int32")))?,
                _ => return None,
            },
            "conditional_expression" => {
                common_type(inner(node.field("consequence"))?, inner(node.field("alternative"))?)?
            }
            _ => return None,
        };
        (ty.form != Form::Parameter).then_some(ty)
    }

    fn owner_type(&self, access: &Syntax, depth: u32) -> Option<Ty> {
        let before = access.field("expression")?;
        self.as_type(&before).or_else(|| self.search_type(Some(before), depth + 1))
    }

    /// Leaves out types that mention type parameters, whose names mean nothing here.
    fn field_type(&self, owner: &Ty, name: &str) -> Option<Ty> {
        let owners = self
            .program
            .ancestry(owner)
            .into_iter()
            .filter(|owner| owner.is_own() || owner.is_primitive());
        let mut fields = owners.filter_map(|owner| {
            self.program
                .members(owner.id()?)
                .fields
                .iter()
                .find(|field| *field.name == *name)
                .map(|field| field.ty.clone())
        });
        fields.next().filter(|ty| !ty.is_open())
    }

    /// That of a query, or of the package's own methods when all the overloads agree.
    fn result_type(&self, function: &Syntax, depth: u32) -> Option<Ty> {
        let (owner, name) = match function.kind() {
            "identifier" if self.variable(function.word()).is_none() => {
                (self.find_member(function.word())?.0, simple_name(function))
            }
            "member_access_expression" => {
                (self.owner_type(function, depth)?, simple_name(&function.field("name")?))
            }
            _ => return None,
        };
        if owner.is_list() && KEEP_ELEMENTS.contains(&name.as_str()) {
            return Some(Ty::new("IEnumerable", Form::External, vec![element_type(&owner)?]));
        }
        let mut results = Vec::new();
        for id in
            self.program.ancestry(&owner).iter().filter(|owner| owner.is_own()).filter_map(Ty::id)
        {
            let members = self.program.members(id);
            results.extend(
                members
                    .methods
                    .iter()
                    .filter(|method| *method.name == *name)
                    .map(|method| method.returns.clone()),
            );
        }
        let first = results.pop().filter(|ty| !ty.is_open())?;
        results.iter().all(|other| other.key() == first.key()).then_some(first)
    }
}
