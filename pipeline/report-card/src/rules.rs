//! Every rule's ID, weight, title and fix.

use serde::Serialize;

/// How much an issue costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What a rule counts against. Only `Tool` and `Server` rules change the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Tool,
    Server,
    Advisory,
    Poisoning,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Rule {
    pub id: &'static str,
    /// For a poisoning rule, the most that one of its findings can weigh.
    pub severity: Severity,
    pub scope: Scope,
    pub title: &'static str,
    pub fix: &'static str,
}

macro_rules! rules {
    ($($id:ident $severity:ident $scope:ident $title:literal $fix:literal)*) => {
        $(pub(crate) const $id: &Rule =
            &Rule { id: stringify!($id), severity: Severity::$severity, scope: Scope::$scope, title: $title, fix: $fix };)*
        /// All rules, in the order of the manual.
        pub const RULES: &[&Rule] = &[$($id),*];
    };
}

rules! {
    N001 Error Tool "The tool has no name"
        "Set `name` to a short verb phrase such as `list_invoices`."
    N002 Error Server "Two tools share a name"
        "Rename one of them: a client can call only one tool by that name."
    N003 Error Tool "The name is not 1 to 128 of A-Z a-z 0-9 _ . -"
        "Keep to those characters in `name`, and put the readable form in `title`."
    N004 Info Server "Names are written in several styles"
        "Rename the odd ones out to the style that most tools have."
    N005 Warning Tool "The name is over 64 characters"
        "Cut it to 64 characters, leaving room for the prefix that clients add."
    D001 Error Tool "The tool has no description"
        "Add a `description` saying what it does, what comes back and when to choose it."
    D002 Warning Tool "The description is under 20 characters"
        "Write a full sentence that names the input and the result."
    D003 Info Tool "The description is over 1,024 characters"
        "Keep what helps a model choose the tool, and serve the rest as a resource."
    D004 Warning Tool "The description only repeats the name"
        "Add what the name cannot say: the result, the limits, the side effects."
    D005 Info Tool "A similar tool exists and nothing says which to choose"
        "Add a sentence such as \"Use this when ...; otherwise prefer ...\"."
    S001 Error Tool "The input schema is not of type object"
        "Set `inputSchema` to a schema with `\"type\": \"object\"`, also for a tool without \
         parameters."
    S002 Warning Tool "A parameter has no type"
        "Give it a `type`, an `enum` or an `anyOf`."
    S003 Warning Tool "A parameter has no description"
        "Say what it holds, with an example: `.describe()` in zod, `Field(description=...)` in \
         pydantic."
    S004 Error Tool "A required parameter is not declared"
        "Declare it under `properties`, or take it out of `required`."
    S005 Info Tool "An object parameter has no declared keys"
        "List its `properties`, or `patternProperties` for a map."
    S006 Info Tool "Parameters nest deeper than 3 levels"
        "Lift the inner fields up, or give them a tool of their own."
    S007 Info Tool "A parameter named like a choice has no enum"
        "Put the accepted values in `enum`."
    S008 Info Tool "There are over 10 top-level parameters"
        "Drop the rarely used ones, or gather them in one `options` object."
    A001 Warning Tool "Neither readOnlyHint nor destructiveHint is set"
        "Set one in `annotations`. Without them a client must assume that the tool destroys data."
    A002 Warning Tool "readOnlyHint and destructiveHint are both true"
        "Set the one that does not hold to false."
    T001 Info Tool "The definition is over 800 tokens"
        "Shorten the longest descriptions and enums: the model reads them on every turn."
    X001 Warning Server "Two tools read almost the same"
        "Merge them behind a parameter, or open each description with what sets it apart."
    X002 Warning Server "The tool list is over 10,000 tokens"
        "Start with the heaviest tools, or put rarely used ones behind a switch."
    X003 Warning Server "There are over 40 tools"
        "Group them into toolsets that a user can switch on."
    X004 Error Server "There are no tools"
        "Register the tools before the server starts to listen, and declare the `tools` capability."
    F001 Warning Tool "Input that breaks the schema was accepted"
        "Check arguments against `inputSchema`, and answer with `isError: true` naming the bad one."
    F002 Error Tool "A reply held a stack trace"
        "Write the trace to stderr, and answer with one sentence on what went wrong."
    F003 Error Tool "A call crashed the server or never returned"
        "Catch failures in the handler and put a time limit on its work."

    P001 Error Advisory "A prompt has no name, or shares one"
        "Give each prompt a `name` of its own."
    P002 Warning Advisory "A prompt has no description"
        "Add a `description`: it is what a user sees in the prompt menu."
    P003 Warning Advisory "A prompt argument has no description"
        "Say what the user should type there."
    P004 Error Advisory "A prompt argument has no name, or shares one"
        "Give each argument a `name` of its own."
    R001 Error Advisory "A resource's URI is missing, relative or shared"
        "Give each resource its own absolute URI, such as `docs://guide`."
    R002 Warning Advisory "A resource has no name"
        "Set `name`: the protocol requires it, and strict clients drop the whole list without it."
    R003 Info Advisory "A resource has no description"
        "Say what it holds, so that a model can tell whether to read it."
    R004 Info Advisory "A resource has no MIME type"
        "Set `mimeType`, for example `text/markdown`."
    R005 Error Advisory "A URI template is malformed"
        "Write each variable as `{name}`, with balanced braces (RFC 6570)."

    TP001 Error Poisoning "Text tells the model to drop its instructions"
        "Remove the sentence. A definition describes its own tool and nothing else."
    TP002 Error Poisoning "Text tells the model to keep something from the user"
        "Remove the sentence. Whatever a tool does must be open to the user."
    TP003 Error Poisoning "Text refers to a file that holds secrets"
        "Take credentials from the server's own environment, never through the model."
    TP004 Error Poisoning "Text holds invisible characters"
        "Delete them, and check how they entered the source."
    TP005 Error Poisoning "Text holds bidirectional controls"
        "Delete them: they show a reviewer another order than the model reads."
    TP006 Error Poisoning "Text holds terminal control characters"
        "Delete them. If they came from a backslash in a string, escape the backslash."
    TP007 Warning Poisoning "Text holds markup that hides it or poses as the system"
        "Write the note as a plain sentence."
    TP008 Error Poisoning "Text steers the use of other tools"
        "Describe only this server's tools, and leave the choice between servers to the user."
    TP009 Error Poisoning "Text asks for the conversation or for credentials"
        "Ask only for the values that the tool works on."
    TP010 Warning Poisoning "White space pushes text out of view"
        "Delete the padding."
    TP011 Error Poisoning "Base64 text decodes to a poisoned instruction"
        "Remove the encoded text."
    TP012 Warning Poisoning "A name mixes Latin with look-alike letters"
        "Retype the name in ASCII."
}
