//! The schema of a class, record or struct: which members System.Text.Json serializes, and how.

use std::rc::Rc;

use super::{Generator, Schema, Site, has};
use crate::engine::{Flow, Str, Value, cause};
use crate::project::types::{CONSTRUCTOR, Category, Field, Form, Method, Nullability, Ty};
use crate::runtime;

const IGNORE_ALWAYS: i64 = 1;

impl Generator<'_> {
    pub(super) fn object(&mut self, ty: &Ty) -> Flow<Schema> {
        let attributes = runtime::type_attributes(&self.program, ty, false);
        if has(&attributes, "JsonDerivedType") {
            return Ok(self.unmodelled("the schema of a polymorphic type"));
        }
        let is_interface = self.program.is_interface(ty);
        let mut owners = self.program.ancestry(ty);
        owners.retain(|base| {
            (is_interface || !self.program.is_interface(base))
                && !base.is_any(&["Object", "ValueType"])
        });
        if let Some(base) = owners.iter().find(|base| !base.is_own()) {
            return Ok(Schema::unknown(runtime::external(self.m, &base.name)));
        }
        let naming = self.setting("Naming")?;
        let includes_fields = self.setting("IncludesFields")?;
        let Some(policy) = naming.as_str().filter(|_| includes_fields.doubt().is_none()) else {
            return Ok(self.unmodelled("the effect of these serializer options"));
        };
        let constructor = self.constructor(ty);
        let mut schema = Schema::of("object");
        let mut properties = Vec::new();
        let mut seen = Vec::<Str>::new();
        for (level, owner) in owners.iter().enumerate() {
            let Some(members) = owner.id().map(|id| self.program.members(id)) else { continue };
            if members.damage.is_some() {
                return Ok(Schema::unknown(self.m.unknown(
                    cause::SYNTAX,
                    format!("the members of {} cannot all be read", owner.name),
                )));
            }
            let mut fields: Vec<&Rc<Field>> =
                members.fields.iter().filter(|field| !field.modifiers.is_static).collect();
            fields.sort_by_key(|field| !field.is_property);
            for field in fields {
                let is_visible = field.modifiers.is_public
                    && (field.is_property || matches!(includes_fields, Value::Bool(true)));
                if !(is_visible || has(&field.attributes, "JsonInclude"))
                    || seen.contains(&field.name)
                    || self.is_inherited(field, &members.fields, &owners[level + 1..])
                {
                    continue;
                }
                seen.push(field.name.clone());
                let condition =
                    self.attribute_value(&field.attributes, "JsonIgnore", "Condition")?;
                if condition.is_some_and(|value| {
                    runtime::enum_number(self.m, &value) == Some(IGNORE_ALWAYS)
                }) || has(&field.attributes, "JsonExtensionData")
                {
                    continue;
                }
                let name =
                    match self.attribute_value(&field.attributes, "JsonPropertyName", "Name")? {
                        Some(Value::Str(name)) => name,
                        Some(unknown) => return Ok(Schema::unknown(unknown)),
                        None => runtime::apply_naming(policy, &field.name).into(),
                    };
                let (site, is_required) = self.site(ty, owner, field, constructor.as_deref())?;
                let is_annotated_required =
                    self.since("10.4.1") && has(&site.attributes, "Required");
                let described = self.describe_at(&["properties", &name], &site)?;
                properties.push((name, described, is_required, is_annotated_required));
            }
        }
        // Those that only a data annotation requires come last.
        schema
            .required
            .extend(properties.iter().filter(|entry| entry.2).map(|entry| entry.0.clone().into()));
        schema.required.extend(
            properties
                .iter()
                .filter(|entry| entry.3 && !entry.2)
                .map(|entry| entry.0.clone().into()),
        );
        if !properties.is_empty() {
            schema = schema.with(
                "properties",
                runtime::map(
                    self.m,
                    properties.into_iter().map(|entry| (entry.0, entry.1)).collect(),
                ),
            );
        }
        let unmapped =
            self.attribute_value(&attributes, "JsonUnmappedMemberHandling", "Handling")?;
        Ok(if unmapped.is_some_and(|value| runtime::enum_number(self.m, &value) == Some(1)) {
            schema.with("additionalProperties", false)
        } else {
            schema
        })
    }

    /// A record's parameter makes no property when a base record has one of that name.
    fn is_inherited(&self, field: &Field, siblings: &[Rc<Field>], bases: &[Ty]) -> bool {
        let captured = runtime::captured_name(&field.name);
        let declares =
            |id| self.program.members(id).fields.iter().any(|other| other.name == field.name);
        siblings.iter().any(|other| other.name == captured)
            && bases.iter().filter_map(Ty::id).any(declares)
    }

    /// The constructor that deserialization would use, if it has parameters.
    fn constructor(&self, ty: &Ty) -> Option<Rc<Method>> {
        let members = self.program.members(ty.id()?);
        let all = || {
            members
                .methods
                .iter()
                .filter(|method| *method.name == *CONSTRUCTOR && !members.is_abstract)
        };
        let public: Vec<_> = all().filter(|method| method.modifiers.is_public).collect();
        let only = (public.len() == 1 && self.program.category(ty) != Some(Category::Struct))
            .then(|| public[0]);
        all().find(|method| has(&method.attributes, "JsonConstructor")).or(only).cloned()
    }

    fn site(
        &mut self,
        whole: &Ty,
        owner: &Ty,
        field: &Field,
        constructor: Option<&Method>,
    ) -> Flow<(Site, bool)> {
        let is_loose = field.ty.form == Form::Parameter
            && owner.id().is_some_and(|id| !self.program.members(id).has_struct_constraint);
        let declared =
            if is_loose { field.ty.with(Nullability::Oblivious) } else { field.ty.clone() };
        let mut site = Site::of(&declared.substitute(&self.program.bindings(owner)));
        // Reflection cannot see what a type argument was annotated with.
        if field.ty.form == Form::Parameter && !self.program.is_value_type(&site.ty) {
            site.ty.nullability = Nullability::Annotated;
        }
        site.property = format!("{}.{}", whole.key(), field.name);
        site.attributes = field.attributes.clone();
        let mut is_required = field.modifiers.is_required || has(&field.attributes, "JsonRequired");
        is_required &= !constructor
            .is_some_and(|method| has(&method.attributes, "SetsRequiredMembers"))
            || has(&field.attributes, "JsonRequired");
        let mut parameters = constructor.iter().flat_map(|method| &method.parameters);
        if let Some(parameter) = parameters.find(|parameter| {
            parameter.name.eq_ignore_ascii_case(&field.name) && parameter.ty.name == field.ty.name
        }) {
            site.attributes.extend(parameter.attributes.iter().cloned());
            is_required |= parameter.default.is_none();
            if parameter.ty.is_annotated() && !is_loose {
                site.ty.nullability = Nullability::Annotated;
            }
            if parameter.default.is_some() {
                site.default =
                    Some(runtime::run(self.m, parameter.default.as_ref(), Value::Null, owner, [])?);
            }
        }
        Ok((site, is_required))
    }
}
