//! The least that a server needs, for ToolHive and for Docker's MCP gateway. A profile is given
//! only where every effect is known: any other would be a guess.

use std::collections::BTreeSet;

use mcp_passport_model::text::names_a_secret;
use mcp_passport_model::{EffectKind, Json, Object};
use mcp_passport_workstation::hazards::is_this_machine;
use serde_json::json;

use super::{Export, slug};
use crate::scan::Server;

const USUAL_PORT: u16 = 443;

#[derive(Default)]
struct Needs {
    hosts: BTreeSet<(String, u16)>,
    read: BTreeSet<String>,
    write: BTreeSet<String>,
    /// It also uses files whose paths the caller, the home folder or the working folder decides.
    has_open_paths: bool,
}

fn needs(server: &Server) -> Result<Needs, String> {
    let release = server.known.release.as_ref().ok_or("no passport of it is at hand")?;
    if !server.known.passport.as_ref().is_some_and(|passport| passport.is_certain) {
        return Err("the config does not pin it to one public release".into());
    }
    if !release.knows_effects() {
        return Err("not all of its effects are known".into());
    }
    let mut needs = Needs::default();
    for actor in release.actors() {
        for effect in actor.effects {
            let known =
                |is_plain: fn(&str) -> bool| effect.target.as_deref().filter(|it| is_plain(it));
            let mut mount =
                |paths: fn(&mut Needs) -> &mut BTreeSet<String>| match known(is_mountable) {
                    Some(path) => _ = paths(&mut needs).insert(path.to_owned()),
                    None => needs.has_open_paths = true,
                };
            match effect.kind {
                EffectKind::FileRead => mount(|needs| &mut needs.read),
                EffectKind::FileWrite => mount(|needs| &mut needs.write),
                EffectKind::Network => {
                    let why = || format!("{} reaches {}", actor.label(), effect.place());
                    needs.hosts.insert(known(is_fixed_host).and_then(address).ok_or_else(why)?);
                }
                EffectKind::Process | EffectKind::Code => {
                    return Err(format!("{} runs other code", actor.label()));
                }
                EffectKind::Environment | EffectKind::Sql => {}
            }
        }
    }
    needs.read.retain(|path| !needs.write.contains(path));
    Ok(needs)
}

fn is_fixed_host(target: &str) -> bool {
    target.starts_with(|c: char| c.is_ascii_alphanumeric())
        && target.chars().all(|c| c.is_ascii_alphanumeric() || ".-:".contains(c))
}

/// A container's loopback is not the machine's.
fn address(target: &str) -> Option<(String, u16)> {
    let (host, port) = match target.split_once(':') {
        Some((host, port)) => (host, port.parse().ok()?),
        None => (target, USUAL_PORT),
    };
    (!is_this_machine(host)).then(|| (host.to_owned(), port))
}

fn is_mountable(path: &str) -> bool {
    let is_own = ["/dev/", "/proc/", "/sys/"].iter().any(|it| path.starts_with(it));
    path.len() > 1
        && path.starts_with('/')
        && !is_own
        && !path.contains("..")
        && path.chars().all(|c| c.is_alphanumeric() || "/._- ".contains(c))
}

impl Export {
    /// Each server's needs under a name of its own.
    fn needs<'a>(&mut self, servers: &[&'a Server]) -> Vec<(String, &'a Server, Needs)> {
        let mut named: Vec<(String, &Server, Needs)> = Vec::new();
        for (server, needs) in self.each(servers, needs) {
            let shown = &server.shown;
            let plain = slug(&shown.name).to_lowercase();
            let numbered = (2..).map(|number| format!("{plain}-{number}"));
            let is_free = |name: &String| named.iter().all(|(taken, ..)| taken != name);
            let name =
                [plain.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
            let note = "it uses paths that are not fixed; mount the folders that it may see";
            self.notes.extend(needs.has_open_paths.then(|| format!("{}: {note}", shown.id)));
            named.push((name, server, needs));
        }
        named
    }
}

pub fn toolhive(servers: &[&Server]) -> Export {
    let mut export = Export::default();
    for (name, _, Needs { hosts, read, write, .. }) in export.needs(servers) {
        let (hosts, ports): (BTreeSet<_>, BTreeSet<_>) = hosts.into_iter().unzip();
        let outbound =
            json!({"insecure_allow_all": false, "allow_host": hosts, "allow_port": ports});
        let profile =
            json!({"name": name, "read": read, "write": write, "network": {"outbound": outbound}});
        export.files.insert(format!("{name}.json"), profile);
    }
    export
}

pub fn docker(servers: &[&Server]) -> Export {
    let mut export = Export::default();
    let mut registry = Object::new();
    for (name, server, Needs { hosts, read, write, .. }) in export.needs(servers) {
        let Some(package) = &server.shown.package else { continue };
        let version = package.version.as_deref().unwrap_or_default();
        let image = if package.ecosystem == "docker" {
            format!("{}@{version}", package.name)
        } else {
            export
                .notes
                .push(format!("{}: fill in an image that holds {package}", server.shown.id));
            format!("<image of {package}>")
        };
        let read = read.iter().map(|path| format!("{path}:{path}:ro"));
        let volumes = read.chain(write.iter().map(|path| format!("{path}:{path}:rw")));
        let secrets = server.shown.env.keys().filter(|variable| names_a_secret(variable));
        let secret =
            |env: &String| json!({"name": format!("{name}.{}", env.to_lowercase()), "env": env});
        let addresses = hosts.iter().map(|(host, port)| format!("{host}:{port}"));
        let entry = json!({
            "name": name, "type": "server", "image": image,
            "disableNetwork": hosts.is_empty(),
            "allowHosts": addresses.collect::<Json>(),
            "volumes": volumes.collect::<Json>(),
            "secrets": secrets.map(secret).collect::<Json>(),
        });
        registry.insert(name, entry);
    }
    // JSON is YAML too.
    export.files.insert("catalog.yaml".into(), json!({ "name": "allowed", "registry": registry }));
    export
}
