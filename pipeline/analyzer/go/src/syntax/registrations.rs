//! Tool definitions as they stand in the source: weaker evidence, for those that no run reaches.

use std::rc::Rc;

use mcp_passport_analyzer_engine::front_end::Registration;

use super::{Syntax, unparenthesized};
use crate::project::resolve::{Meaning, Scope, instantiation};
use crate::project::{File, Member, Program};

const MOST_CONSTANT_STEPS: u32 = 40;

pub fn may_be_in(text: &str) -> bool {
    ["NewTool", "Tool{", "RegisterTool("].iter().any(|sign| text.contains(sign))
}

pub fn find(program: &Program, file: &Rc<File>) -> Vec<Registration> {
    let scope = Scope::of(file.clone());
    let mut found = Vec::new();
    let mut pending = vec![&file.root];
    while let Some(node) = pending.pop() {
        pending.extend(node.children.iter().rev());
        let Some((name, description)) = definition(program, &scope, node) else { continue };
        let text = |node| constant(program, &scope, node, MOST_CONSTANT_STEPS);
        if let Some(name) =
            text(name).filter(|name| !name.is_empty() && !name.contains(char::is_whitespace))
        {
            found.push(Registration {
                name,
                description: description.and_then(text),
                place: file.place(node),
            });
        }
    }
    found
}

/// The expressions for the name and description, if the node defines a tool.
fn definition<'a>(
    program: &Program,
    scope: &Scope,
    node: &'a Syntax,
) -> Option<(&'a Syntax, Option<&'a Syntax>)> {
    let subject = node.child(if node.kind == "composite_literal" { "type" } else { "function" })?;
    let subject = instantiation(subject).map_or(subject, |(name, _)| name);
    let arguments = node.list("arguments");
    let is_sdk = || {
        let owner = subject.children.first().and_then(|owner| program.meaning(scope, owner));
        matches!(owner, Some(Meaning::Import(path, _)) if path.contains("mcp") && crate::project::manifest::within(&path, &program.manifest().module).is_none())
    };
    match subject.children.last().unwrap_or(subject).text() {
        "Tool" if node.kind == "composite_literal" => {
            let field = |name: &str| {
                node.list("body").iter().find(|entry| entry.text_of("key") == name)?.child("value")
            };
            // A package's own type counts if it has a schema as the protocol names it.
            Some((
                field("Name").filter(|_| is_sdk() || field("InputSchema").is_some())?,
                field("Description"),
            ))
        }
        "NewTool" | "NewToolWithRawSchema" if is_sdk() => {
            let option = arguments
                .iter()
                .find(|option| option.text_of("function").ends_with(".WithDescription"));
            Some((
                arguments.first()?,
                option.map_or(arguments.get(1), |option| option.list("arguments").first()),
            ))
        }
        "RegisterTool" if arguments.len() == 3 => Some((&arguments[0], Some(&arguments[1]))),
        _ => None,
    }
}

/// The text of a literal, a package's constant, or a sum of these.
fn constant(program: &Program, scope: &Scope, node: &Syntax, steps: u32) -> Option<String> {
    let node = unparenthesized(node);
    let steps = steps.checked_sub(1)?;
    match (program.meaning(scope, node), &node.children[..]) {
        (Some(Meaning::Member(Member::Global(globals, slot))), _) if globals.iota.is_some() => {
            let value = globals.source.list("value").get((slot - globals.first_slot) as usize)?;
            constant(program, &Scope::of(globals.file.clone()), value, steps / 2)
        }
        (_, [left, right]) if node.token == "+" => {
            Some(constant(program, scope, left, steps)? + &constant(program, scope, right, steps)?)
        }
        _ => node.string(),
    }
}
