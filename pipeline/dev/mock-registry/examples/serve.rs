//! usage: serve RELEASES ONE_IN
//!
//! Serves this many releases until standard input closes, and prints the endpoints, each as
//! `NAME=URL`, on one line.
//! One package in `ONE_IN` is a server, from npm and PyPI in turn. The rest are npm packages with
//! no code to analyse.

#![allow(clippy::print_stderr, clippy::print_stdout, reason = "a tool for developers")]

use mcp_passport_mock_registry::{Mock, World};

const RELEASES_PER_PACKAGE: usize = 5;

fn main() {
    let numbers: Vec<usize> =
        std::env::args().skip(1).filter_map(|number| number.parse().ok()).collect();
    let [releases, one_in] = numbers[..] else { panic!("usage: serve RELEASES ONE_IN") };
    let mut world = World::default();
    for index in 0..releases {
        let package = index / RELEASES_PER_PACKAGE;
        let name = format!("server-{package}-mcp");
        let version = format!("1.{}.0", index % RELEASES_PER_PACKAGE);
        if package.is_multiple_of(one_in) {
            let source = ["npm", "pypi"][package / one_in % 2];
            world.publish(source, &name, &version, &format!("Greets in the manner of {index}."));
        } else {
            let manifest = format!(r#"{{"name": "{name}", "version": "{version}"}}"#);
            world.publish_files("npm", &name, &version, &[("package.json".into(), manifest)]);
        }
    }
    let mock = Mock::start(world);
    mock.keep_no_log();
    println!("{}", mock.endpoints().join(" "));
    _ = std::io::read_to_string(std::io::stdin());
}
