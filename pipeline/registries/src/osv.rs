//! OSV's dumps: one zip of advisories for each ecosystem.

use crate::{Body, Registries, Result, Service, text};

const MOST_DUMP_BYTES: usize = 2 << 30;

pub static OSV: Service = Service::apart("osv", "advisories")
    .paced(2.0, 1)
    .built_in("https://osv-vulnerabilities.storage.googleapis.com");

/// The purl type for OSV's name of an ecosystem. Maven's may name a repository after a colon, and
/// Cargo's is its registry's address.
pub fn osv_ecosystem(name: &str) -> Option<&'static str> {
    match name.split([':', '.']).next()?.to_lowercase().as_str() {
        "npm" => Some("npm"),
        "pypi" => Some("pypi"),
        "crates" => Some("cargo"),
        "go" => Some("golang"),
        "maven" => Some("maven"),
        "nuget" => Some("nuget"),
        _ => None,
    }
}

impl Registries {
    /// OSV's names for the ecosystems that a passport may have.
    pub async fn osv_ecosystems(&self) -> Result<Vec<String>> {
        let listed = self.client.get(OSV.name, "/ecosystems.txt")?.text().await?;
        let names = listed.lines().map(str::trim);
        let ours = names.filter(|name| !name.contains(':') && osv_ecosystem(name).is_some());
        Ok(ours.map(str::to_owned).collect())
    }

    /// A dump with its validator, unless `validator` shows that it has not changed.
    pub async fn osv_dump(
        &self,
        ecosystem: &str,
        validator: Option<&str>,
    ) -> Result<Option<(Body, Option<String>)>> {
        let request =
            self.client.get(OSV.name, &format!("/{}/all.zip", text::encode(ecosystem)))?;
        let reply = request.unless(validator).limit(MOST_DUMP_BYTES).send().await?;
        let validator = reply.validator();
        Ok((!reply.is_unchanged()).then_some((reply.body, validator)))
    }
}
