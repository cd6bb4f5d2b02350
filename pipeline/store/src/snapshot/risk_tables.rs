//! A snapshot's tables of effects and advisories. The doc comments are the data dictionary.

use crate::{JsonText, Timestamp, table};

table! {
    /// One row per effect of each tool and start-up, sorted by `purl` and version order. One with
    /// no known effect has a row without a `kind`, and one that was not analysed has none.
    pub struct EffectRow in "effects" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// Its server's command or file; null for the release's main server.
        server: Option<String>,
        /// The tool's name; null for start-up and install hooks.
        tool: Option<String>,
        /// `network`, `process`, `file_read`, `file_write`, `environment`, `sql` or `code`.
        kind: Option<String>,
        /// The host, program, path or variable, as far as known at the default settings.
        target: Option<String>,
        /// The tool's parameters that reach it.
        parameters: Vec<String>,
        /// The HTTP method or SQL verb, `shell`, `delete`, or an install hook's name.
        operation: Option<String>,
        /// The variables and credential files that reach it; `*` is the whole environment.
        secrets: Vec<String>,
        /// The hard-coded e-mail addresses and hosts in what is sent.
        addresses: Vec<String>,
        /// Where it happens.
        file: Option<String>,
        /// The line in `file`.
        line: Option<i64>,
        /// The tool or start-up can do nothing but what its rows say.
        effects_complete: bool,
        /// Of the code that a call of the tool can reach.
        code_hash: Option<String>,
    }

    /// One row per finding in the code of each tool and start-up, sorted by `purl` and version
    /// order. A finding is a lead to read, not a proof.
    pub struct FindingRow in "findings" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// Its server's command or file; null for the release's main server.
        server: Option<String>,
        /// The tool's name; null for start-up and install hooks.
        tool: Option<String>,
        /// Such as `command_injection` or `hint_contradicted`.
        rule: String,
        /// `low`, `medium` or `high`.
        severity: String,
        /// In words.
        message: String,
        /// The tool's parameters that it is about.
        parameters: Vec<String>,
        /// From the handler to the effect, each as `FILE:LINE`.
        calls: Vec<String>,
    }

    /// One row per advisory that applies to each release, sorted by `purl` and version order.
    /// Only the ecosystems in `advisory_records` were checked.
    pub struct AdvisoryRow in "advisories" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// The OSV id.
        id: String,
        /// Its other ids, such as a CVE's.
        aliases: Vec<String>,
        /// As published.
        summary: String,
        /// `low`, `medium`, `high` or `critical`; null if no record rates it.
        severity: Option<String>,
        /// The package itself is reported as malware.
        malicious: bool,
        /// The first later version that is named as fixed.
        fixed_in: Option<String>,
        /// When it was published.
        published_at: Option<Timestamp>,
    }

    /// One row per package of each OSV record that was read, in the dataset or not, sorted by
    /// `purl` and `id`. Later runs and `scan` go on from it.
    pub struct AdvisoryRecordRow in "advisory_records" {
        /// The package; NuGet's and Cargo's in lower case, and Cargo's with `-` for `_`.
        purl: String,
        /// The OSV id.
        id: String,
        /// Of two records with one id, the later counts.
        modified_at: Option<Timestamp>,
        /// The advisory as a passport has it; null if the record is withdrawn.
        advisory: Option<JsonText>,
    }
}
