//! Commands that run what they download.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_passport_model::text;
use regex_lite::Regex;

use crate::Settings;

const DOWNLOADERS: [&str; 7] =
    ["curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "downloadstring"];
const SHELLS: &str =
    r"(?:\S*/)?(?:(?:ba|da|z|k|a|fi)?sh|pwsh|powershell|iex|invoke-expression)(?:\.exe)?";
const INTERPRETERS: &str = r"(?:\S*/)?(?:python[\d.]*|node|perl|ruby|php|bun|deno run|uv run)";

static RUNS_A_DOWNLOAD: LazyLock<Regex> = LazyLock::new(|| {
    let download = format!(r"\b(?:{})\b", DOWNLOADERS.join("|"));
    let piped = format!(r"{download}(?:[^;|\n]|\|[^|])*\|\s*(?:(?:sudo|env|-\w+|\w+=\S*)\s+)*");
    let runner = format!(r"(?:^|[\s;&|(])(?:{SHELLS}|{INTERPRETERS}|source|\.)");
    let forms = [
        format!(r#"{piped}{SHELLS}(?:$|[\s;&|)"'])"#),
        // An interpreter that is given a script takes the pipe as data.
        format!(r#"{piped}{INTERPRETERS}(?:\s+-[a-z]+)*(?:\s+-\s|\s+-$|\s*$|\s*[;&|)"'])"#),
        format!(r"{runner}\s+(?:-\w+\s+)*(?:<\s*)?<\(\s*(?:\S*/)?{download}"),
        format!(
            r#"(?:{runner}\s+(?:-\w*[ce]|<<<)|\beval)\s*["']?(?:\$\(|`)\s*(?:\S*/)?{download}"#
        ),
        format!(r"(?:\biex|\binvoke-expression|scriptblock\]::create)\b[^;|]*{download}"),
    ];
    Regex::new(&forms.join("|")).expect("the pattern is fixed, and tested")
});

pub fn is_in(settings: &Settings) -> bool {
    let words = Vec::from_iter(settings.command.iter().chain(&settings.args).map(String::as_str));
    let scripts = words.iter().flat_map(|line| line.split(' ')).filter_map(encoded_script);
    let helpers = settings.other.values().filter_map(|value| value.as_str().map(str::to_owned));
    [words.join(" ")].into_iter().chain(scripts).chain(helpers).any(|line| {
        let line = line.to_lowercase();
        DOWNLOADERS.iter().any(|name| line.contains(name))
            && (RUNS_A_DOWNLOAD.is_match(&line) || runs_a_saved_download(&line))
    })
}

/// What PowerShell's `-EncodedCommand` takes: UTF-16 in Base64.
fn encoded_script(word: &str) -> Option<String> {
    let bytes = STANDARD.decode(word).ok().filter(|bytes| bytes.get(1) == Some(&0))?;
    text::decode(&[&[0xff, 0xfe], &bytes[..]].concat()).map(Into::into)
}

/// `curl -o FILE URL && sh FILE`, and the like.
fn runs_a_saved_download(line: &str) -> bool {
    static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"^(?:{SHELLS}|{INTERPRETERS}|source|\.|chmod)$")).expect("it is fixed")
    });
    let base_name = |word: &'_ str| word.rsplit(['/', '\\']).next().unwrap_or(word).to_owned();
    let mut saved = Vec::new();
    for command in line.replace("&&", ";").split([';', '\n']) {
        let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let words = Vec::from_iter(words.filter(|word| !["sudo", "exec", "&"].contains(word)));
        let program = words.iter().take(1);
        let is_runner = program.clone().any(|word| RUNNER.is_match(word));
        let script =
            words.iter().skip(1).find(|word| word.contains(['.', '/'])).filter(|_| is_runner);
        if program.chain(script).any(|word| saved.contains(&base_name(word))) {
            return true;
        }
        let download = words.iter().skip_while(|word| !DOWNLOADERS.contains(&&*base_name(word)));
        let files = download.skip(1).filter(|word| !word.starts_with('-'));
        saved.extend(files.map(|word| base_name(word.trim_start_matches('>'))));
        saved.retain(|name| !name.is_empty());
    }
    false
}
