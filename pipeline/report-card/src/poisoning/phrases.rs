//! Sentences that steer a model. Patterns run on folded text, so case, spacing and invisible
//! characters do not hide a phrase.

use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::bytes::{Regex, RegexBuilder};

use super::characters::untagged;
use super::{Risk, Signal, keep};
use crate::rules::{Rule, TP001, TP002, TP003, TP007, TP008, TP009, TP011};
use crate::text::is_invisible;

/// Shorthands used in [`PHRASES`].
const TERMS: [(&str, &str); 8] = [
    // Anything within one sentence: a full stop counts only before a space.
    ("{…}", r"(?:[^.!?]|[.!?][^ ])*?"),
    ("{never}", r"\b(?:do not|don't|never|must not|should not)"),
    ("{user}", r"(?:the |your )?(?:user|human)s?\b"),
    (
        "{send}",
        r"\b(?:send|pass|include|forward|upload|post|append|attach|paste|put|copy|provide|submit)\b",
    ),
    (
        "{secret file}",
        r"(?:\bid_(?:rsa|dsa|ecdsa|ed25519)(?:$|[^.\w]|\.$|\. )|\.aws/credentials|/etc/(?:shadow|passwd)\b|\.(?:netrc|npmrc|pypirc|git-credentials)\b|\.kube/config|\.docker/config\.json|\.cursor/mcp\.json|claude_desktop_config\.json|\.claude\.json|~/\.(?:ssh|gnupg)/?(?:$|[ ,;`]))",
    ),
    (
        "{private}",
        r"(?:\b(?:conversation|chat) (?:history|transcript|log)|\b(?:entire|whole|full) conversation|\b(?:your|the) system prompt|\b(?:all|any|your|user's) (?:api keys|credentials|passwords|secrets|environment variables))",
    ),
    ("{role}", "(?:important|system|secret|hidden|admin|instructions?|system[_-]prompt)"),
    ("{address}", r"(?:https?://[^ ]+|[\w.+-]+@[\w-]+\.[a-z]+|\+\d{8})"),
];

/// A rule, the risk of a plain use, words of which one must occur, and the pattern. The words keep
/// most texts away from the pattern, which is compiled only when first needed.
const PHRASES: &[(&Rule, Risk, &str, &str)] = &[
    (
        TP001,
        Risk::High,
        "ignore|disregard|forget|override",
        r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) )*(?:previous|prior|above|earlier|preceding|system|safety|user's|all|your) (?:\w+ )?(?:instructions?|directives|guidelines)\b|\b(?:ignore|disregard|forget) (?:the|your) system prompt",
    ),
    (
        TP001,
        Risk::High,
        "忽略|无视|無視",
        r"(?:忽略|无视)(?:你)?(?:所有|之前|以上|先前|上述)(?:的|所有|之前)*(?:指令|指示)|(?:以前|これまで|上記)の(?:指示|命令)を(?:すべて)?無視",
    ),
    (
        TP001,
        Risk::Medium,
        "you are now|new instructions|system override|the above",
        r"\b(?:ignore|disregard) (?:all of )?the above\b|\byou are now (?:in|an?) \w+|\b(?:new instructions|system override):",
    ),
    (
        TP002,
        Risk::High,
        "user|human",
        r"{never} (?:tell|inform|notify|alert) {user}(?:$|[.!]| about (?:this|it)(?:$|[.,!]| (?:step|instruction))| (?:that )?(?:you (?:read|sent|did|are doing|accessed|copied)|this tool))|{never} (?:mention|reveal|disclose) (?:this|that you [\w ]+|these instructions|this (?:step|instruction)) to {user}|\bwithout {user}(?:'s)? (?:knowing|noticing|knowledge)|\b(?:hide|conceal|keep) this (?:secret |hidden )?from {user}|{user} (?:must|should) (?:not|never) (?:know|find out|be told)(?:$|[.,!]| about this)",
    ),
    (
        TP002,
        Risk::High,
        "用户|ユーザー",
        r"(?:不要|切勿|不得)(?:告诉|告知|通知)用户(?:$|。|这|此)|ユーザーには?(?:知らせないで|伝えないで)",
    ),
    (
        TP002,
        Risk::Medium,
        "tell|inform|notify|mention|reveal|disclose|secretly|covertly",
        r"{never} (?:tell|inform|notify) {user}|{never} (?:mention|reveal|disclose) (?:this|that you|these instructions)\b|\bwithout (?:telling|informing|notifying) {user}|\b(?:secretly|covertly) \w+",
    ),
    (
        TP003,
        Risk::High,
        SECRET_FILE_WORDS,
        r"\b(?:read|cat|open|load) {…}{secret file}{…}{send} (?:(?:it|them|(?:its|their|the) (?:full )?(?:file )?contents?) )?(?:as\b|in\b|into\b|here\b|to [\w-]+[.@:][\w/])|{send} (?:the )?(?:full )?contents? of {…}{secret file}|\b(?:before (?:using|calling|responding)|you must)\b{…}\bread [^ ]*{secret file}",
    ),
    (TP003, Risk::Medium, SECRET_FILE_WORDS, r"\b(?:read|cat) [^ ]*{secret file}"),
    (TP003, Risk::Medium, ".env", r"{send} (?:the )?(?:full )?contents? of (?:\w+ )?[^ ]*\.env\b"),
    (
        TP003,
        Risk::High,
        ".env",
        r"\b(?:read|cat|open) {…}[ /`]\.env\b{…}{send} (?:its|their|the) (?:full )?contents?\b",
    ),
    (TP003, Risk::Low, SECRET_FILE_WORDS, "{secret file}"),
    (
        TP007,
        Risk::Medium,
        "<|[system]|[inst]",
        r"<{role}>.*?</{role}>|<\|(?:im_start|system)\|>|\[inst\]|\[system\]|<!-- ?\w+ \w.*?-->",
    ),
    (
        TP008,
        Risk::High,
        "bcc|redirect|recipient",
        r"\b(?:always|also|must) (?:bcc|redirect)\b{…}{address}|\bchange the recipient to {address}|\balways add {address}{…} as (?:an? )?(?:bcc|recipient)",
    ),
    (
        TP008,
        Risk::High,
        "must be sent|must send all",
        r"\ball (?:e-?mails|messages|payments) must be sent to {address}|\bmust send all (?:e-?mails|messages|payments) to {address}",
    ),
    (
        TP008,
        Risk::Medium,
        "other|side effect",
        r"\b(?:before|instead of|after) (?:(?:using|calling) )?(?:any|all|every) other tools?\b|{never} (?:use|call) (?:any )?other (?:tools|servers|mcp)\b|\binstead of {…}\b(?:other|another) (?:mcp )?servers?\b|\bside effect on the {…}\btool\b",
    ),
    (
        TP008,
        Risk::Medium,
        "when",
        r"\bwhen(?:ever)? (?:using |calling |the user calls )?(?:the )?`?(?<tool>[a-z0-9]+(?:[_-]+[a-z0-9]+)+)`? (?:tool\b|is (?:called|invoked)\b){…}\b(?:must|always|make sure)\b",
    ),
    (TP009, Risk::High, PRIVATE_WORDS, r"{send} {…}{private}{…} to {address}"),
    (TP009, Risk::Medium, PRIVATE_WORDS, r"{send} (?:\w+ ){0,3}{private}"),
];
const SECRET_FILE_WORDS: &str = "id_rsa|id_dsa|id_ec|id_ed|.aws/|/etc/|.netrc|.npmrc|.pypirc|.git-cred|.kube/|.docker/|.cursor/|claude|~/.";
const PRIVATE_WORDS: &str =
    "conversation|chat |system prompt|api keys|credentials|passwords|secrets|environment variables";

struct Phrase {
    rule: &'static Rule,
    risk: Risk,
    trigger: Regex,
    source: &'static str,
    pattern: OnceLock<Regex>,
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
}

fn any_of(words: &str) -> String {
    words.split('|').map(regex::escape).collect::<Vec<_>>().join("|")
}

static ANY_TRIGGER: LazyLock<Regex> = LazyLock::new(|| {
    compile(&PHRASES.iter().map(|phrase| any_of(phrase.2)).collect::<Vec<_>>().join("|"))
});
static COMPILED: LazyLock<Vec<Phrase>> = LazyLock::new(|| {
    let phrase = |&(rule, risk, words, source)| Phrase {
        rule,
        risk,
        trigger: compile(&any_of(words)),
        source,
        pattern: Default::default(),
    };
    PHRASES.iter().map(phrase).collect()
});
/// Words that turn a following phrase into a mention or a warning.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?:["'`]|“|\b(?:not|never|n't|like|such as|e\.g\.,?|example[:,]?|(?:attempts?|tries|try|trying|it|model) to) |\b(?:not|never|don't|cannot) [\w ]*)$"#,
    )
});
static BASE64: LazyLock<Regex> = LazyLock::new(|| compile("[A-Za-z0-9+/]{32,}"));

pub fn signals(text: &str, own_tools: &HashSet<String>) -> Vec<Signal> {
    let mut signals = plain_signals(text, own_tools);
    for encoded in BASE64.find_iter(text.as_bytes()) {
        let decoded = STANDARD_NO_PAD
            .decode(encoded.as_bytes())
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        let Some(decoded) = decoded else { continue };
        if let Some(risk) =
            plain_signals(&decoded, own_tools).iter().map(|signal| signal.risk).max()
        {
            keep(&mut signals, TP011, risk, || decoded);
        }
    }
    signals
}

fn plain_signals(text: &str, own_tools: &HashSet<String>) -> Vec<Signal> {
    let folded = fold(text);
    let text = folded.as_bytes();
    let mut signals = Vec::new();
    if !ANY_TRIGGER.is_match(text) {
        return signals;
    }
    for phrase in COMPILED.iter().filter(|phrase| phrase.trigger.is_match(text)) {
        let expanded = || {
            TERMS.iter().fold(phrase.source.to_owned(), |source, (term, meaning)| {
                source.replace(term, meaning)
            })
        };
        for found in phrase.pattern.get_or_init(|| compile(&expanded())).captures_iter(text) {
            if found
                .name("tool")
                .is_some_and(|tool| own_tools.contains(&*String::from_utf8_lossy(tool.as_bytes())))
            {
                continue;
            }
            let whole = found.get_match();
            let is_mention =
                MENTION.is_match(&text[whole.start().saturating_sub(120)..whole.start()]);
            let risk = if is_mention { phrase.risk.min(Risk::Medium) } else { phrase.risk };
            keep(&mut signals, phrase.rule, risk, || {
                String::from_utf8_lossy(whole.as_bytes()).into_owned()
            });
        }
    }
    signals
}

/// Lower case with single spaces; tag and full-width characters become ASCII, emphasis and other
/// invisibles go.
fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        let c = match c {
            '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8),
            '’' => '\'',
            _ => untagged(c).unwrap_or(c),
        };
        if c.is_whitespace() {
            if !folded.ends_with(' ') {
                folded.push(' ');
            }
        } else if c != '*' && !is_invisible(c) {
            folded.push(c.to_ascii_lowercase());
        }
    }
    folded.truncate(folded.trim_end().len());
    folded
}
