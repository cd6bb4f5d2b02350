//! The process and its surroundings, servers, and unknowns.

use super::format;
use crate::Machine;
use crate::engine::{Native, Signal, Type, Value, host};
use crate::project::manifest;
use crate::project::types::STRINGS;
use crate::runtime::access::{self, Location};
use crate::runtime::values::{self, plain};
use crate::runtime::{Go, SILENT, goroutines, operators, unmodelled};

/// What was said this recently explains a failing exit.
const RECENT_STEPS: u64 = 3_000;
const MOST_LAST_WORDS: usize = 3;

pub fn function(name: &str) -> Option<Native<Go>> {
    let shared = |name: &str| {
        host::functions::<Go>()
            .into_iter()
            .find(|(known, _)| *known == name)
            .map(|(_, native)| native)
    };
    Some(match name {
        "Unknown" => shared("unknown")?,
        "UnknownText" => shared("unknown_text")?,
        "RegisterServer" => shared("register_server")?,
        "NoteTransport" => shared("note_transport")?,
        "NoteClient" => shared("note_client")?,
        "NoteProcess" => shared("note_process")?,
        "ExpectsConversation" => shared("expects_conversation")?,
        "ReadRequest" => shared("read_request")?,
        "NoteMessage" => shared("note_message")?,
        "Converse" => shared("converse")?,
        "Defer" => shared("defer")?,
        "NoteCall" => shared("note_call")?,
        "MayHaveFiles" => shared("may_have_files")?,
        "OfferFlag" => shared("offer_flag")?,
        "StandingFor" => shared("standing_for")?,
        "Offer" => |m, a| {
            m.runtime.goroutines.offers.push(a.get(0));
            Ok(Value::Null)
        },
        "Suggest" => |m, a| {
            m.seen.suggested_arguments.extend(
                a.positional
                    .iter()
                    .map(|word| word.as_str().map(ToString::to_string))
                    .collect::<Option<Vec<_>>>(),
            );
            Ok(Value::Null)
        },
        "Serve" => |m, mut a| {
            a.positional[0] = values::assumed(a.get(0));
            host::serve(m, a)
        },
        "IsUnknown" => |m, a| Ok(plain(m, &a.get(0)).doubt().is_some().into()),
        "IsUserText" => |m, a| {
            Ok(plain(m, &a.get(0))
                .as_unknown()
                .is_some_and(|text| operators::is_user_text(text))
                .into())
        },
        "Like" => |m, a| Ok(plain(m, &a.get(0)).doubt().map_or(Value::Null, values::unknown)),
        "Doubt" => |m, a| {
            if let Some(Location::Whole(id)) = access::target(m, &a.get(0)) {
                m.heap.edit(id).open = plain(m, &a.get(1)).doubt().cloned();
            }
            Ok(Value::Null)
        },
        "Forget" => |m, a| {
            plain(m, &a.get(1))
                .doubt()
                .into_iter()
                .for_each(|cause| unmodelled::forget_target(m, &a.get(0), cause));
            Ok(Value::Null)
        },
        "Since" => |m, a| {
            let [library, release] =
                [0, 1].map(|at| a.get(at).as_str().map(ToString::to_string).unwrap_or_default());
            Ok((m.runtime.program.version_of(&library) >= manifest::version(&release)).into())
        },
        "Getenv" => |m, a| match plain(m, &a.get(0)) {
            Value::Str(name) => {
                let value = m.read_variable(&name);
                let pair = match value.as_unknown() {
                    Some(unknown) if value.may_be_unset() => {
                        vec![unknown.derive(Type::Text), unknown.derive(Type::Bool)]
                    }
                    _ if value.is_nullish() => vec!["".into(), false.into()],
                    _ => vec![value, true.into()],
                };
                Ok(values::tuple(m, pair))
            }
            other => Ok(other.doubt().map_or(Value::Null, values::unknown)),
        },
        "Arguments" => |m, _| {
            let arguments = m.read_arguments();
            Ok(values::list(m, STRINGS, arguments))
        },
        "Sketch" => |m, a| {
            let text = plain(m, &a.get(0));
            Ok(text.as_unknown().map_or(text.clone(), |unknown| unknown.sketch().into()))
        },
        "IsUserFile" => |m, a| {
            let path = a.get(0).as_str().map(ToString::to_string).filter(|path| !path.is_empty());
            Ok(path.and_then(|path| m.user_file(&path)).is_some().into())
        },
        "IsShipped" => |m, a| {
            let path = a.get(0).as_str().and_then(|path| manifest::join("", path));
            Ok(path
                .is_some_and(|path| m.runtime.program.releases[0].files.contains_key(&path))
                .into())
        },
        "Say" => |m, a| {
            m.note_message(&a.get(0))?;
            note_words(m, &a.positional);
            Ok(Value::Null)
        },
        "Exit" => {
            |m, a| Err(if matches!(a.get(0), Value::Int(0)) { Signal::Exit(true) } else { fail(m) })
        }
        "Park" => |m, _| goroutines::block(m),
        "Listen" => |m, _| goroutines::listen(m),
        "Wait" => |m, _| goroutines::wait(m),
        "Sleep" => |m, _| goroutines::sleep(m),
        "Release" => |m, a| {
            a.get(0).objects().for_each(|id| goroutines::release(m, id));
            Ok(Value::Null)
        },
        "Acquire" => |m, a| {
            a.get(0).objects().for_each(|id| goroutines::acquire(m, id, usize::MAX));
            Ok(Value::Null)
        },
        "Silence" => |m, a| {
            values::mark(m, &a.get(0), SILENT);
            Ok(Value::Null)
        },
        _ => return None,
    })
}

pub fn note_words(m: &mut Machine, said: &[Value]) {
    let step = m.steps();
    let texts = said.iter().filter_map(|value| match value {
        Value::Str(text) => Some(text.to_string()),
        Value::Unknown(unknown) => matches!(unknown.hint, crate::engine::Hint::Sketch(_))
            .then(|| unknown.sketch().to_owned()),
        _ => None,
    });
    let line = texts.collect::<Vec<_>>().join(" ").trim().to_owned();
    let words = &mut m.runtime.last_words;
    // An error is often wrapped and then logged, and only the fullest text is worth keeping.
    words.retain(|(_, earlier)| !line.contains(earlier.as_str()));
    if words.len() >= MOST_LAST_WORDS {
        words.remove(0);
    }
    words.extend((!line.is_empty()).then_some((step, line)));
}

/// Exits with an error, blaming what was last said.
pub fn fail(m: &mut Machine) -> Signal {
    let recent = m.runtime.last_words.iter().filter(|(step, _)| m.steps() - step < RECENT_STEPS);
    let words = recent.map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("; ");
    if !words.is_empty() {
        let words = Value::from(format::shortened(words));
        m.throw(words.clone());
        m.note_caught(&words);
    }
    Signal::Exit(false)
}
