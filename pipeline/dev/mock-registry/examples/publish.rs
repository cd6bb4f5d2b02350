//! usage: publish WORLD.json
//!
//! Serves the file's `releases` and its `official` entries until standard input closes, and prints
//! the endpoints, each as `NAME=URL`, on one line. A release has a `source`, `name`, `version` and
//! `files` by path, and may have a `description`, `downloads` and a reason why it is `withdrawn`.

#![allow(clippy::print_stdout, reason = "a tool for developers")]

use std::error::Error;
use std::{env, fs, io};

use mcp_passport_mock_registry::{Mock, World};
use serde_json::Value as Json;

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("usage: publish WORLD.json")?;
    let listed: Json = serde_json::from_slice(&fs::read(path)?)?;
    let items = |key: &str| listed[key].as_array().into_iter().flatten();
    let mut world = World::default();
    items("releases").for_each(|release| publish(&mut world, release));
    items("official").for_each(|server| world.register(server.clone(), "active"));
    let mock = Mock::start(world);
    println!("{}", mock.endpoints().join(" "));
    io::read_to_string(io::stdin())?;
    Ok(())
}

fn publish(world: &mut World, release: &Json) {
    let text = |value: &Json| value.as_str().unwrap_or_default().to_owned();
    let [source, name, version] = ["source", "name", "version"].map(|key| text(&release[key]));
    let files = release["files"].as_object().into_iter().flatten();
    let files = Vec::from_iter(files.map(|(path, content)| (path.clone(), text(content))));
    let package = world.publish_files(&source, &name, &version, &files);
    package.description = text(&release["description"]);
    package.downloads = release["downloads"].as_u64().unwrap_or_default();
    if let Some(published) = package.releases.last_mut() {
        published.yanked = release["withdrawn"].as_str().map(Into::into);
    }
}
