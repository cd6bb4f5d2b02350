//! Spring's container: which beans there are, and building them.

use crate::runtime::{Context, classes, names, operators, overloads, unmodelled};
use std::cell::RefCell;

use super::configuration::{Configuration, convert};
use crate::builtins::reflection::Annotations;
use crate::builtins::{lists, streams};
use crate::prelude::*;
use crate::runtime::overloads::Candidate;
use crate::runtime::types::{self, Fit, basic};
use crate::syntax::{CONSTRUCTOR, Modifiers, Parameter, TypeName};

const STEREOTYPES: &[&str] = &[
    "Component",
    "Service",
    "Repository",
    "Controller",
    "RestController",
    "Configuration",
    "SpringBootApplication",
    "SpringBootConfiguration",
    "AutoConfiguration",
    "Named",
    "ConfigurationProperties",
];
/// One bean may not use up the whole run.
const STEPS_PER_BEAN: u64 = 1_000_000;

pub struct Bean {
    pub name: Str,
    /// `?` where Kotlin infers it.
    pub ty: Type,
    /// The component, or the class of the factory method.
    pub class: Rc<Class>,
    pub factory: Option<(usize, Rc<Method>)>,
    /// Why it may not exist.
    pub guard: Option<Rc<Cause>>,
    value: RefCell<Option<Value>>,
}

pub struct Container {
    pub configuration: Configuration,
    pub beans: Vec<Bean>,
    /// Why there may be more beans.
    pub doubts: Vec<Rc<Cause>>,
    /// The server that Spring AI adds.
    pub server: Value,
}

pub fn elements(m: &mut Machine, value: Option<Value>) -> Flow<Vec<Value>> {
    match value {
        Some(list) if m.is_list(&list) => m.items(&list),
        other => Ok(Vec::from_iter(other)),
    }
}

/// The prefix of the settings that are bound to a bean, if any are.
fn prefix(m: &mut Machine, class: &Class, modifiers: &Modifiers) -> Flow<Option<Str>> {
    let annotations = Annotations::of(m, class, modifiers)?;
    Ok(["prefix", "value"].iter().find_map(|element| {
        annotations.value(m, "ConfigurationProperties", element)?.as_str().cloned()
    }))
}

fn is_component(m: &Machine, class: &Class, depth: u32) -> bool {
    class
        .modifiers
        .annotations
        .iter()
        .map(|written| m.runtime.program.meaning(&Site::of(class), &written.name))
        .any(|ty| match &ty.class {
            Some(own) => depth < 3 && is_component(m, own, depth + 1),
            None => STEREOTYPES.contains(&ty.short()),
        })
}

impl Container {
    /// Finds the components in the packages that the application scans.
    pub fn scan(
        m: &mut Machine,
        application: &Rc<Class>,
        configuration: Configuration,
        server: Value,
    ) -> Flow<Self> {
        let mut container =
            Container { configuration, beans: Vec::new(), doubts: Vec::new(), server };
        let program = m.runtime.program.clone();
        let annotations = Annotations::of(m, application, &application.modifiers)?;
        let mut packages = Vec::new();
        for (name, element) in [
            ("SpringBootApplication", "scanBasePackages"),
            ("SpringBootApplication", "scanBasePackageClasses"),
            ("ComponentScan", "value"),
            ("ComponentScan", "basePackages"),
            ("ComponentScan", "basePackageClasses"),
        ] {
            let given = annotations.value(m, name, element);
            packages.extend(elements(m, given)?.iter().filter_map(|value| {
                value
                    .as_str()
                    .map(ToString::to_string)
                    .or_else(|| Some(m.type_in(value)?.class?.unit.package.clone()))
            }));
        }
        if packages.is_empty() {
            packages.push(application.unit.package.clone());
        }
        let filter = annotations.value(m, "ComponentScan", "excludeFilters").map(|_| {
            m.cause(cause::UNMODELLED_FEATURE, "a filter on the component scan is not modelled")
        });
        for source in program.files.iter().filter(|file| file.mentions("PropertySource")) {
            for class in &program.read(source).classes {
                let annotations = Annotations::of(m, class, &class.modifiers)?;
                let given = annotations.value(m, "PropertySource", "value");
                for location in elements(m, given)?.iter().rev().filter_map(Value::as_str) {
                    container.configuration.add_below(m, location)?;
                }
            }
        }
        container.add(m, application, None)?;
        let is_scanned = |package: &str| {
            packages.iter().any(|base| {
                base.is_empty()
                    || package
                        .strip_prefix(base.trim_end_matches(".*"))
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            })
        };
        for source in program.files.iter().filter(|file| {
            is_scanned(&file.package)
                && (file.mentions("springframework")
                    || file.mentions("inject")
                    || file.mentions("Mcp"))
        }) {
            let file = program.read(source);
            container.doubts.extend(file.damage.map(|place| unmodelled::damaged(m, place)));
            for class in file.classes.iter().filter(|class| {
                !matches!(class.kind, ClassKind::Interface | ClassKind::Annotation)
                    && !class.modifiers.has("abstract")
                    && !class.modifiers.has("inner")
            }) {
                if is_component(m, class, 0) {
                    container.add(m, class, filter.clone())?;
                }
            }
        }
        container.doubts.extend(
            program
                .build
                .missing_modules
                .iter()
                .map(|module| unmodelled::missing_module(m, module)),
        );
        Ok(container)
    }

    /// Whether the conditions on a bean hold: a boolean, or an unknown.
    fn condition(&self, m: &mut Machine, annotations: &Annotations) -> Flow {
        let mut results = Vec::new();
        for (ty, annotation) in &annotations.0 {
            match ty.simple() {
                "ConditionalOnProperty" | "ConditionalOnBooleanProperty" => {
                    let prefix = m
                        .get(annotation, "prefix")
                        .as_str()
                        .map_or(String::new(), |prefix| prefix.trim_end_matches('.').to_owned());
                    let given = ["name", "value"]
                        .map(|element| m.get(annotation, element))
                        .into_iter()
                        .find(|value| !value.is_nullish());
                    for name in elements(m, given)? {
                        let value = name.as_str().map_or(Ok(name.clone()), |name| {
                            self.configuration.switch(m, &crate::syntax::qualified(&prefix, name))
                        })?;
                        results.push(match m.get(annotation, "havingValue") {
                            _ if value.is_nullish() => {
                                matches!(m.get(annotation, "matchIfMissing"), Value::Bool(true))
                                    .into()
                            }
                            Value::Null if ty.simple() == "ConditionalOnProperty" => m
                                .send(&value, "equalsIgnoreCase", &["false".into()])
                                .and_then(|is_off| m.negate(is_off))?,
                            Value::Null => m.send(&value, "equalsIgnoreCase", &["true".into()])?,
                            wanted => crate::builtins::text::to_text(m, &wanted)
                                .and_then(|wanted| m.send(&value, "equalsIgnoreCase", &[wanted]))?,
                        });
                    }
                }
                "Profile" => {
                    let profiles = elements(m, Some(m.get(annotation, "value")))?;
                    profiles
                        .iter()
                        .filter_map(Value::as_str)
                        .for_each(|profile| super::configuration::suggest_profile(m, profile));
                    let holds: Option<Vec<bool>> = profiles
                        .iter()
                        .map(|profile| self.configuration.has_profile(profile.as_str()?))
                        .collect();
                    results.push(holds.filter(|_| self.configuration.doubt.is_none()).map_or_else(
                        || m.unmodelled("a choice of profiles"),
                        |holds| holds.contains(&true).into(),
                    ));
                }
                name if name.starts_with("Conditional") => {
                    results.push(m.unmodelled(&format!("`@{name}`")))
                }
                _ => {}
            }
        }
        let failed = results.iter().find(|result| matches!(result, Value::Bool(false)));
        Ok(failed
            .or(results.iter().find(|result| result.doubt().is_some()))
            .cloned()
            .unwrap_or(true.into()))
    }

    fn add(&mut self, m: &mut Machine, class: &Rc<Class>, guard: Option<Rc<Cause>>) -> Flow<()> {
        if self.beans.iter().any(|bean| bean.factory.is_none() && bean.class.name == class.name) {
            return Ok(());
        }
        m.place = class.place;
        let annotations = Annotations::of(m, class, &class.modifiers)?;
        let holds = self.condition(m, &annotations)?;
        if matches!(holds, Value::Bool(false)) {
            return Ok(());
        }
        let guard = guard.or(holds.doubt().cloned());
        let owner = self.beans.len();
        let simple = class.simple_name();
        let given = ["Component", "Service"]
            .iter()
            .find_map(|name| annotations.value(m, name, "value")?.as_str().cloned());
        let name = given.unwrap_or_else(|| {
            simple
                .chars()
                .take(1)
                .flat_map(char::to_lowercase)
                .chain(simple.chars().skip(1))
                .collect::<String>()
                .into()
        });
        self.beans.push(Bean {
            name,
            ty: Type::of(class),
            class: class.clone(),
            factory: None,
            guard: guard.clone(),
            value: RefCell::default(),
        });
        let program = m.runtime.program.clone();
        for class in &program.lineage(class).0 {
            for method in class.methods.iter().filter(|method| method.modifiers.is_marked("Bean")) {
                m.place = method.place;
                let annotations = Annotations::of(m, class, &method.modifiers)?;
                let holds = self.condition(m, &annotations)?;
                let ty = method
                    .result
                    .as_ref()
                    .map_or(Type::library("?"), |ty| program.resolve(&Site::of(class), ty));
                let name = ["value", "name"]
                    .iter()
                    .find_map(|element| annotations.value(m, "Bean", element)?.as_str().cloned())
                    .unwrap_or(method.name.clone());
                if !matches!(holds, Value::Bool(false)) {
                    self.beans.push(Bean {
                        name,
                        ty,
                        class: class.clone(),
                        factory: Some((owner, method.clone())),
                        guard: guard.clone().or(holds.doubt().cloned()),
                        value: RefCell::default(),
                    });
                }
            }
        }
        for name in ["Import", "EnableConfigurationProperties"] {
            let given = annotations.value(m, name, "value");
            for class in elements(m, given)?
                .iter()
                .filter_map(|value| m.type_in(value)?.class)
                .collect::<Vec<_>>()
            {
                m.deeper(|m| self.add(m, &class, guard.clone()).map(|()| Value::Null))?;
            }
        }
        Ok(())
    }

    /// A bean that cannot be built is unknown, or has unknown fields: that seldom bears on the
    /// lists.
    pub fn value(&self, m: &mut Machine, bean: &Bean) -> Flow {
        if let Some(value) = bean.value.borrow().clone() {
            return Ok(value);
        }
        m.spend(1)?;
        let place = bean.factory.as_ref().map_or(bean.class.place, |(_, method)| method.place);
        m.place = place;
        let early = if bean.factory.is_some() {
            m.unmodelled("a bean that needs itself")
        } else {
            m.on_all_paths(|m| Ok(classes::allocate(m, &Context::outside(), &bean.class)))?
        };
        bean.value.replace(Some(early.clone()));
        m.refuel(STEPS_PER_BEAN.min(Machine::RUN_STEPS.saturating_sub(m.steps())));
        let result = m.set_up_if(bean.guard.clone(), |m| m.deeper(|m| self.build(m, bean, &early)));
        m.refuel(Machine::RUN_STEPS.saturating_sub(m.steps()));
        let value = result.unwrap_or_else(|signal| {
            classes::leave_unfinished(m, &early);
            m.place = place;
            let reason = if let Signal::Throw(error) = signal {
                <crate::runtime::Jvm as mcp_passport_analyzer_engine::Language>::describe_error(
                    m, &error,
                )
            } else {
                "it does not finish".to_owned()
            };
            if bean.factory.is_some() {
                m.unknown(
                    cause::ERROR,
                    format!("building the bean `{}` fails: {reason}", bean.name),
                )
            } else {
                early.clone()
            }
        });
        bean.value.replace(Some(value.clone()));
        Ok(value)
    }

    fn arguments(
        &self,
        m: &mut Machine,
        bean: &Bean,
        class: &Class,
        parameters: &[Parameter],
    ) -> Flow<Args> {
        let mut args = Args::default();
        for parameter in parameters {
            let value = self.inject(
                m,
                bean,
                class,
                &parameter.name,
                parameter.ty.as_ref(),
                &parameter.modifiers,
            )?;
            args.named.push((parameter.name.clone(), value));
        }
        Ok(args)
    }

    pub fn run(
        &self,
        m: &mut Machine,
        bean: &Bean,
        class: &Rc<Class>,
        method: &Rc<Method>,
        this: &Value,
    ) -> Flow {
        let args = self.arguments(m, bean, class, &method.parameters)?;
        overloads::run(m, &Candidate::new(class, method, this), None, args)
    }

    fn build(&self, m: &mut Machine, bean: &Bean, object: &Value) -> Flow {
        if let Some((owner, method)) = &bean.factory {
            let this = self.value(m, &self.beans[*owner])?;
            let value = self.run(m, bean, &bean.class, method, &this)?;
            return self.finish(m, bean, &value, &method.modifiers);
        }
        let constructors: Vec<_> = bean.class.methods_named(CONSTRUCTOR).collect();
        let marked = constructors.iter().find(|method| {
            method.modifiers.is_marked("Autowired") || method.modifiers.is_marked("Inject")
        });
        let chosen = marked
            .or(constructors.iter().find(|method| method.parameters.is_empty()))
            .or(constructors.first());
        classes::initialized(m, &bean.class)?;
        match chosen {
            Some(method) if let Some(prefix) = prefix(m, &bean.class, &bean.class.modifiers)? => {
                let args = self.configuration.arguments(m, &prefix, &bean.class, method)?;
                overloads::run(m, &Candidate::new(&bean.class, method, object), None, args)?;
            }
            Some(method) => {
                self.run(m, bean, &bean.class, method, object)?;
            }
            None => {}
        }
        self.finish(m, bean, object, &bean.class.modifiers)
    }

    fn finish(&self, m: &mut Machine, bean: &Bean, object: &Value, modifiers: &Modifiers) -> Flow {
        let Some(own) = m.class_of(object) else { return Ok(object.clone()) };
        let lineage = m.runtime.program.lineage(&own);
        if let Some(prefix) = prefix(m, &bean.class, modifiers)? {
            self.configuration.bind(m, &prefix, object)?;
        }
        let is_injected = |modifiers: &Modifiers| {
            ["Autowired", "Inject", "Resource", "Value"]
                .iter()
                .any(|name| modifiers.is_marked(name))
        };
        for class in &lineage.0 {
            for field in class.fields.iter().filter(|field| {
                !field.modifiers.has("static")
                    && !field.modifiers.has(crate::syntax::kotlin::PROPERTY)
            }) {
                if is_injected(&field.modifiers) {
                    let value = self.inject(
                        m,
                        bean,
                        class,
                        &field.name,
                        field.ty.as_ref(),
                        &field.modifiers,
                    )?;
                    names::store(m, object, class, field, value)?;
                }
            }
        }
        let is_setter = |method: &Method| {
            !method.name.starts_with('<')
                && (is_injected(&method.modifiers)
                    || method.name.as_str() == "setApplicationContext")
        };
        let is_hook = |method: &Method| {
            method.modifiers.is_marked("PostConstruct")
                || method.name.as_str() == "afterPropertiesSet"
        };
        for wanted in [&is_setter as &dyn Fn(&Method) -> bool, &is_hook] {
            for class in lineage.0.iter().rev() {
                class
                    .methods
                    .iter()
                    .filter(|method| wanted(method))
                    .try_for_each(|method| self.run(m, bean, class, method, object).map(drop))?;
            }
        }
        Ok(object.clone())
    }

    fn is_of_type(&self, m: &mut Machine, bean: &Bean, ty: &Type) -> Flow<bool> {
        Ok(match &bean.ty.class {
            _ if ty.short() == "Object" => true,
            Some(class) => types::class_fit(m, class, ty) >= Fit::Inherits,
            None if bean.ty.name.as_str() == "?" => {
                self.value(m, bean).map(|value| types::fit(m, &value, ty) >= Fit::Inherits)?
            }
            None if ty.arguments.is_empty() => {
                ty.class.is_none()
                    && (bean.ty.simple() == ty.simple()
                        || (ty.simple().starts_with("ToolCallback")
                            && bean.ty.simple().ends_with(ty.simple())))
            }
            None => {
                bean.ty.simple() == ty.simple()
                    && bean.ty.argument(0).simple() == ty.argument(0).simple()
            }
        })
    }

    /// The names and values of the beans that suit. A bean that may not exist is a `Maybe`.
    pub fn select(
        &self,
        m: &mut Machine,
        asker: Option<&Bean>,
        suits: &dyn Fn(&mut Machine, &Bean) -> Flow<bool>,
    ) -> Flow<Vec<(Str, Value)>> {
        let mut found = Vec::new();
        for bean in
            self.beans.iter().filter(|bean| asker.is_none_or(|asker| !std::ptr::eq(*bean, asker)))
        {
            if suits(m, bean)? {
                let value = self.value(m, bean)?;
                found.push((
                    bean.name.clone(),
                    bean.guard.as_ref().map_or(value.clone(), |guard| value.maybe(guard)),
                ));
            }
        }
        Ok(found)
    }

    pub fn of_type(
        &self,
        m: &mut Machine,
        asker: Option<&Bean>,
        ty: &Type,
    ) -> Flow<Vec<(Str, Value)>> {
        self.select(m, asker, &|m, bean| self.is_of_type(m, bean, ty))
    }

    /// Beans as a list, in an order that is not modelled.
    pub fn listed(&self, m: &mut Machine, found: Vec<(Str, Value)>) -> Value {
        let list = m.list(
            "List",
            found
                .into_iter()
                .map(|(_, value)| value)
                .chain(self.doubts.iter().map(Value::any_entries))
                .collect(),
        );
        lists::flagged(m, list, crate::builtins::UNORDERED, true)
    }

    pub fn by_name(&self, m: &mut Machine, found: Vec<(Str, Value)>) -> Value {
        let map =
            m.map("Map", found.into_iter().map(|(name, value)| (name.into(), value)).collect());
        if let Some(id) = map.as_object() {
            m.heap.edit(id).open = self.doubts.first().cloned();
        }
        lists::flagged(m, map, crate::builtins::UNORDERED, true)
    }

    fn inject(
        &self,
        m: &mut Machine,
        asker: &Bean,
        class: &Class,
        name: &str,
        ty: Option<&TypeName>,
        modifiers: &Modifiers,
    ) -> Flow {
        let ty =
            ty.map_or(Type::library("?"), |ty| m.runtime.program.resolve(&Site::of(class), ty));
        let annotations = Annotations::of(m, class, modifiers)?;
        if let Some(Value::Str(text)) = annotations.value(m, "Value", "value") {
            if ty.simple() == "Resource" {
                return Ok(crate::builtins::stdio::resource(m, &text));
            }
            return self.configuration.expand(m, &text).map(|value| convert(m, value, &ty));
        }
        let qualifier = annotations.value(m, "Qualifier", "value");
        self.find(m, Some(asker), &ty, &qualifier.unwrap_or(name.into()))
    }

    pub fn find(&self, m: &mut Machine, asker: Option<&Bean>, ty: &Type, name: &Value) -> Flow {
        match (basic(ty.short()), ty.short()) {
            ("List" | "Set" | "Collection" | "[]", _) | (_, "ObjectProvider" | "Optional")
                if ty.argument(0).class.is_some()
                    || ty.argument(0).simple().starts_with("Tool")
                    || ty.argument(0).simple() == "Object" =>
            {
                let found = self.of_type(m, asker, &ty.argument(0))?;
                if !found.is_empty() || basic(ty.short()).is_empty() {
                    let list = self.listed(m, found);
                    return if ty.short() == "Optional" {
                        streams::gather(m, &list, |_, item| Ok(vec![item]))
                            .map(|items| m.list("Optional", items))
                    } else {
                        Ok(list)
                    };
                }
            }
            ("Map", _) if ty.argument(1).class.is_some() => {
                return self.of_type(m, asker, &ty.argument(1)).map(|found| self.by_name(m, found));
            }
            (_, "Environment" | "ConfigurableEnvironment") => {
                return Ok(m.singleton("SpringEnvironment"));
            }
            (_, short)
                if short.ends_with("ApplicationContext") || short.ends_with("BeanFactory") =>
            {
                return Ok(m.singleton("ApplicationContext"));
            }
            _ => {}
        }
        let mut found = self.of_type(m, asker, ty)?;
        if found.len() > 1 {
            found.retain(|(own, _)| {
                matches!(operators::same(m, &own.clone().into(), name), Value::Bool(true))
            });
        }
        Ok(match (found.pop(), ty.short()) {
            (Some((_, Value::Maybe(maybe))), _) if maybe.value.as_object().is_none() => {
                maybe.value.clone()
            }
            (Some((_, value)), _) => value.present(),
            (_, "ObjectMapper" | "JsonMapper") => m.library_object(
                "Mapper",
                &[(
                    "custom",
                    if self.configuration.has_prefix("spring.jackson") {
                        true.into()
                    } else {
                        Value::Null
                    },
                )],
            ),
            (_, server) if server.starts_with("Mcp") && server.ends_with("Server") => {
                self.server.clone()
            }
            _ => unmodelled::of_type(
                &Unknown::new(unmodelled::missing_library(m, &ty.name), Sort::Any),
                ty,
            ),
        })
    }
}
