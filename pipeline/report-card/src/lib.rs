//! The report card: how well a server describes itself to a model, what that costs in tokens, and
//! whether its text tries to steer the model. It does no I/O, so the same rules run in the
//! pipeline, the CLI and a browser.
//!
//! ```
//! use mcp_passport_report_card::{Subject, grade};
//!
//! let tools = [serde_json::json!({"name": "add", "inputSchema": {"type": "object"}})];
//! let card = grade(&Subject { server: "calculator", tools: &tools, ..Subject::default() });
//! assert_eq!((card.score, card.grade), (Some(65), Some('D')));
//! ```

mod card;
mod conduct;
mod extras;
pub mod fuzz;
mod lint;
mod lists;
mod overlap;
mod poisoning;
mod release;
pub mod render;
mod rules;
mod text;
mod tokens;
mod words;

pub use card::{Card, Counts, Issue, Subject, ToolCard, grade};
pub use conduct::{CodeFinding, Effects, Vulnerability};
pub use lists::Lists;
pub use poisoning::{Finding, Risk, find_poisoning};
pub use release::{grade_passport, grade_release};
pub use rules::{RULES, Rule, Scope, Severity};
pub use tokens::{TOKEN_METHOD, count_tokens, tool_tokens};
