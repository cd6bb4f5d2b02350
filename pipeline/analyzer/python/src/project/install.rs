//! Whether the package starts with the libraries that an installer would choose.

use mcp_passport_manifest::python::normalize;

use super::{Presence, Project};
use crate::engine::{FreshInstall, Run, Starts};
use crate::libraries::{Installation, Model, allows};

/// Something in the way, and the requirement that removes it.
struct Obstacle {
    is_certain: bool,
    cause: String,
    constraint: Option<String>,
}

impl Project {
    pub fn install_obstacle(&self, run: &Run) -> Option<FreshInstall> {
        let mut obstacles = self.absent_parts();
        obstacles.extend(self.unstated_bounds());
        obstacles.extend(self.missing_libraries(run));
        let first = obstacles.first()?;
        let mut constraints = Vec::new();
        for constraint in obstacles.iter().filter_map(|it| it.constraint.clone()) {
            if !constraints.contains(&constraint) {
                constraints.push(constraint);
            }
        }
        let starts = if first.is_certain { Starts::No } else { Starts::Unknown };
        Some(FreshInstall { starts, cause: Some(first.cause.clone()), constraints })
    }

    fn used_models(&self) -> Vec<&Model> {
        self.imported_models.borrow().iter().map(|at| &self.models[*at]).collect()
    }

    /// An obstacle if a fresh install has a version outside a range that the run had to keep to.
    fn outside(&self, package: &str, range: &str, fault: &str) -> Option<Obstacle> {
        let model = self.models.iter().find(|model| model.package == package)?;
        let fresh = Installation { is_fresh: true, ..self.fitted() }.choose(model)?.version;
        let is_kept = allows(range, &self.model_version(package)?);
        (is_kept && !allows(range, &fresh)).then(|| Obstacle {
            is_certain: true,
            cause: format!("it brings {package} {fresh}, which {fault}"),
            constraint: Some(format!("{package}{range}")),
        })
    }

    fn absent_parts(&self) -> Vec<Obstacle> {
        let absences = self.absences();
        let obstacles = absences.iter().filter_map(|it| {
            self.outside(&it.distribution, &it.specifier, &format!("lacks `{}`", it.name))
        });
        obstacles.collect()
    }

    fn unstated_bounds(&self) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        for model in self.used_models() {
            let Some(version) = self.model_version(&model.package) else { continue };
            for bound in model.requires.iter().filter(|it| allows(&it.when, &version)) {
                let Some(otherwise) = &bound.otherwise else { continue };
                let fault = format!("{} {version} {otherwise}", model.package);
                obstacles.extend(self.outside(&bound.package, &bound.specifier, &fault));
            }
        }
        obstacles
    }

    /// Another dependency may bring these along, so none is a certain obstacle.
    fn missing_libraries(&self, run: &Run) -> Vec<Obstacle> {
        let doubt = |cause, constraint| Obstacle { is_certain: false, cause, constraint };
        let sdks: Vec<&Model> =
            self.used_models().into_iter().filter(|it| it.role == "sdk").collect();
        let mut obstacles = Vec::new();
        if let Some(sdk) =
            sdks.first().filter(|_| !sdks.iter().any(|it| self.declares(&it.package)))
        {
            let declared = sdks.iter().find_map(|it| self.manifest.dependencies.get(&it.package));
            let extra = declared.and_then(|it| it.group.as_deref()).filter(|it| !it.is_empty());
            obstacles.push(match extra {
                Some(extra) => doubt(
                    format!("its SDK is installed only with the extra `{extra}`"),
                    Some(format!("{}[{extra}]", normalize(&self.package().name))),
                ),
                None => {
                    let cause = format!("it imports {}, which it does not declare", sdk.package);
                    doubt(cause, Some(sdk.package.clone()))
                }
            });
        }
        for name in &run.seen.imported_dependencies {
            if !matches!(self.presence(&name.replace('-', "_")), Presence::Installed(_))
                && !self.declares(name)
            {
                obstacles
                    .push(doubt(format!("it may import {name}, which it does not require"), None));
            }
        }
        obstacles
    }
}
