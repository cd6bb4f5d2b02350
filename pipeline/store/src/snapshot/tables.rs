//! A snapshot's Parquet tables. The doc comments here are the data dictionary.

use crate::table::{Column, Row};
use crate::{JsonText, Timestamp, table};
use mcp_passport_model::{PackageInfo, Release};
use serde::{Deserialize, Serialize};

const fn described<R: Row>() -> (&'static str, &'static str, &'static [Column]) {
    (R::TABLE, R::DOC, R::COLUMNS)
}

/// Each table's name, description and columns.
pub const TABLES: &[(&str, &str, &[Column])] = &[
    described::<PackageRow>(),
    described::<ReleaseRow>(),
    described::<ToolRow>(),
    described::<ReleaseToolRow>(),
    described::<ParameterRow>(),
    described::<PromptRow>(),
    described::<ResourceRow>(),
    described::<VariableRow>(),
    described::<DependencyRow>(),
    described::<SimilarRow>(),
    described::<ReportCardRow>(),
    described::<PoisoningRow>(),
    described::<ChangeRow>(),
    described::<super::EffectRow>(),
    described::<super::FindingRow>(),
    described::<super::AdvisoryRow>(),
    described::<super::AdvisoryRecordRow>(),
    described::<GapRow>(),
    described::<OfficialRow>(),
    described::<QuarantineRow>(),
];

/// All that a snapshot knows of a release. With the `tools` table it is enough to go on from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReleaseRecord {
    pub package_name: String,
    /// As of this release.
    pub package: PackageInfo,
    /// Folded.
    pub release: Release,
    /// A `Sketch` of its source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_sketch: Option<String>,
    /// For a package in a repository or an image's source: the purl that its manifest claims.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest_purl: Option<String>,
}

table! {
    pub struct LaunchValue {
        /// The `bin` or console script name.
        command: Option<String>,
        /// The file that runs.
        file: String,
        /// `<value>` stands for an argument that the user chooses.
        args: Vec<String>,
        /// Variables that must hold a particular value.
        env: Vec<SettingValue>,
    }

    pub struct SettingValue {
        /// The variable's name.
        name: String,
        /// What it must hold.
        value: String,
    }

    pub struct LibraryValue {
        /// The library's name.
        name: String,
        /// The version that analysis modelled.
        version: Option<String>,
        /// `sdk`, `schema` or `support`.
        role: String,
        /// What that version was taken from.
        chosen_by: String,
    }

    pub struct ProvenanceValue {
        /// The predicate type, or the name of the trusted publisher.
        kind: String,
        /// Where it says that the release was built from.
        repository: Option<String>,
        /// The commit there.
        commit: Option<String>,
        /// The workflow that built it.
        workflow: Option<String>,
    }
}

table! {
    /// One row per package, sorted by `purl`.
    pub struct PackageRow in "packages" {
        /// The package URL, without a version.
        purl: String,
        /// The purl type.
        ecosystem: String,
        /// As the latest release's manifest spells it.
        name: String,
        /// The package's key in `passports.json.gz`.
        passport_key: String,
        /// The version that an unpinned install gets.
        latest_version: String,
        /// How many releases the dataset holds.
        release_count: i64,
        /// From the registry or the manifest, like the columns below.
        description: Option<String>,
        /// Without an e-mail address.
        author: Option<String>,
        /// As stated; usually an SPDX expression.
        license: Option<String>,
        /// As stated, without credentials.
        repository_url: Option<String>,
        /// As stated, without credentials.
        homepage_url: Option<String>,
        /// As stated.
        keywords: Vec<String>,
        /// Other names, among them the folder of a source tree.
        aliases: Vec<String>,
        /// The sources that listed it.
        sources: Vec<String>,
        /// Where the registry offers a count.
        downloads: Option<i64>,
        /// What `downloads` covers: `last_month` or `all_time`.
        downloads_period: Option<String>,
        /// For a GitHub repository.
        stars: Option<i64>,
        /// The same server elsewhere: named by one official entry, or with the same stated
        /// repository and toolset.
        related: Vec<String>,
    }

    /// One row per release, sorted by `purl` and `ordinal`.
    pub struct ReleaseRow in "releases" {
        /// The package.
        purl: String,
        /// As the manifest or registry spells it.
        version: String,
        /// The release's place in its ecosystem's version order, from 0 for the oldest.
        ordinal: i64,
        /// Whether this is the package's `latest_version`.
        is_latest: bool,
        /// Where the source states one.
        released_at: Option<Timestamp>,
        /// `complete`, `partial`, `no_tools`, `not_a_server`, `remote_only`, `binary_only`,
        /// `unavailable`, `refused`, `failed` or `pending`.
        status: String,
        /// Why the status is not `complete`.
        status_reason: Option<String>,
        /// The programming language.
        language: Option<String>,
        /// The MCP SDK that the server is built on.
        sdk: Option<String>,
        /// The SDK version that analysis modelled.
        sdk_version: Option<String>,
        /// The range of SDK versions that the manifest asks for; null if it does not name the SDK.
        sdk_requirement: Option<String>,
        /// The libraries that analysis modelled.
        libraries: Vec<LibraryValue>,
        /// How the server is started; null if that is not known.
        launch: Option<LaunchValue>,
        /// The conditions under which the result holds.
        assumptions: Vec<String>,
        /// What the registry's attestation says of the build. Its signature is not checked.
        provenance: Option<ProvenanceValue>,
        /// Those found, the default first.
        transports: Vec<String>,
        /// Default tools found; the whole list only if `toolset_contract_hash` is set.
        tool_count: i64,
        /// Default tools that are complete.
        complete_tool_count: i64,
        /// Tools behind a guard.
        conditional_tool_count: i64,
        /// Over the default tools; null unless all are known.
        toolset_contract_hash: Option<String>,
        /// mcp-fingerprints' hash of the default tools found.
        toolset_canonical_hash: String,
        /// What the server tells clients at initialization.
        instructions: Option<String>,
        /// Requirements by package name.
        dependencies: JsonText,
        /// The hooks that run a command when the package is installed.
        install_hooks: Vec<String>,
        /// The reason, possibly empty, if it is yanked or deprecated.
        withdrawn: Option<String>,
        /// The SHA-256 of the archive, or of the files read from a tree or script.
        artifact_digest: Option<String>,
        /// Other readable archives seen under this version.
        other_digests: Vec<String>,
        /// Which of the release's files was downloaded; null for a local input.
        artifact_file: Option<String>,
        /// For a package in a repository or an image's source: the purl that its manifest claims.
        manifest_purl: Option<String>,
        /// What the registry states for that file.
        registry_digests: Vec<String>,
        /// Dependencies whose source analysis asked for and did not get.
        unmet_needs: Vec<String>,
        /// Whether it came from a passport file and not from source.
        imported: bool,
        /// The release that `changes` compares it with.
        previous_version: Option<String>,
        /// Whether that comparison left nothing out, so that no row in `changes` means no change.
        fully_compared: bool,
        /// The analyzer that gave this result.
        analyzer_version: Option<i64>,
        /// The whole release, with its tools by `tool_id`.
        record: JsonText,
    }

    /// One row per dependency that each release's manifest declares, sorted by `purl` and version
    /// order. A release whose source was not read has none.
    pub struct DependencyRow in "dependencies" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// For an alias, the package behind it.
        name: String,
        /// As the manifest states it; it may be empty.
        requirement: String,
        /// Null unless the manifest takes it from its ecosystem's registry.
        dependency_purl: Option<String>,
        /// Whether it is the MCP SDK that the server is built on.
        is_sdk: bool,
    }

    /// For each server, up to five near-clones by each basis, sorted by `basis`, `purl` and falling
    /// `similarity`. A missing row does not show that two packages differ.
    pub struct SimilarRow in "similar" {
        /// `toolset`: the words of tools' and parameters' names and descriptions. `code`: the
        /// statements of source files under 256 KiB.
        basis: String,
        /// The package.
        purl: String,
        /// Its latest release that has tools.
        version: String,
        /// The near-clone.
        other_purl: String,
        /// Its latest release that has tools.
        other_version: String,
        /// What both have, as a share of what either has, from 0.6 to 1. It is an estimate with a
        /// standard error of up to 0.06, so 1 does not mean equal.
        similarity: f64,
        /// The first purl among all packages that chains of near-clones lead to.
        family: String,
    }

    /// One row per release whose default tools are all known, sorted by `purl`.
    pub struct ReportCardRow in "report_cards" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// From 0 to 100, as `mcp-passport check` gives it.
        score: i64,
        /// `A`, `B`, `C`, `D` or `F`.
        grade: String,
        /// The o200k_base tokens of the default tools' names, descriptions and input schemas.
        tokens: i64,
    }

    /// One row per finding of a poisoning rule in each release, sorted by `purl`. A finding is a
    /// lead, not a verdict.
    pub struct PoisoningRow in "poisoning" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// As `mcp-passport rules` lists it.
        rule: String,
        /// `low`, `medium` or `high`.
        severity: String,
        /// `tool`, `prompt`, `resource` or `instructions`.
        subject: String,
        /// The item's name.
        name: String,
        /// A JSON pointer into its definition.
        path: String,
        /// The words that fired the rule, or what hidden characters spell.
        evidence: String,
    }

    /// One row per distinct tool definition, in the order of the first package that has each.
    pub struct ToolRow in "tools" {
        /// The SHA-256 of `definition`.
        tool_id: String,
        /// The tool's name.
        name: String,
        /// From the tool or its annotations.
        title: Option<String>,
        /// Empty if it has none.
        description: String,
        /// Null if not stated, like the three hints below.
        read_only_hint: Option<bool>,
        /// Whether it may destroy data.
        destructive_hint: Option<bool>,
        /// Whether a repeated call changes nothing more.
        idempotent_hint: Option<bool>,
        /// Whether it reaches beyond a closed domain.
        open_world_hint: Option<bool>,
        /// Top-level parameters.
        parameter_count: i64,
        /// Whether it declares one.
        has_output_schema: bool,
        /// mcp-fingerprints' hash.
        canonical_hash: String,
        /// mcp-fingerprints' hash of the description.
        description_hash: Option<String>,
        /// As the server would send it, less what `gaps` names.
        definition: JsonText,
    }

    /// One row per tool of each release, sorted by `purl`, version order and `name`.
    pub struct ReleaseToolRow in "release_tools" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// The tool's name.
        name: String,
        /// Its row in `tools`.
        tool_id: String,
        /// Null unless `complete`.
        contract_hash: Option<String>,
        /// Nothing in the contract form is unknown.
        complete: bool,
        /// The guard in words; null for a default tool.
        conditional: Option<String>,
        /// `evaluated`, `manifest`, `unreached`, `readme` or `imported`.
        evidence: String,
        /// Where it is registered.
        file: Option<String>,
        /// The line in `file`.
        line: Option<i64>,
    }

    /// One row per top-level parameter of each distinct tool, in the order of `tools` and by `name`.
    pub struct ParameterRow in "parameters" {
        /// Its row in `tools`.
        tool_id: String,
        /// The parameter's name.
        name: String,
        /// The JSON types that it or its direct alternatives name.
        types: Vec<String>,
        /// Whether the input schema requires it.
        required: bool,
        /// Null if it has none.
        description: Option<String>,
        /// Null if it has none.
        default_value: Option<JsonText>,
        /// The values of its `enum`.
        choices: Option<JsonText>,
        /// Its whole schema.
        schema: JsonText,
    }

    /// One row per prompt of each release, sorted by `purl`, version order and `name`.
    pub struct PromptRow in "prompts" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// The prompt's name.
        name: String,
        /// Empty if it has none.
        description: String,
        /// The names of its arguments.
        arguments: Vec<String>,
        /// Nothing in it is unknown.
        complete: bool,
        /// The guard in words; null for a default prompt.
        conditional: Option<String>,
        /// As the server would send it.
        definition: JsonText,
    }

    /// One row per resource or resource template of each release, sorted by `purl`, version order
    /// and `uri`.
    pub struct ResourceRow in "resources" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// The URI or URI template.
        uri: String,
        /// Whether `uri` is a template.
        is_template: bool,
        /// The resource's name.
        name: Option<String>,
        /// Empty if it has none.
        description: String,
        /// Null if not stated.
        mime_type: Option<String>,
        /// Nothing in it is unknown.
        complete: bool,
        /// The guard in words; null for a default resource.
        conditional: Option<String>,
        /// As the server would send it.
        definition: JsonText,
    }

    /// One row per variable that each release reads while starting, sorted by `purl` and version
    /// order.
    pub struct VariableRow in "environment_variables" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// The variable's name.
        name: String,
        /// The server does not start, or lists no tools, without it.
        required: bool,
        /// Its name suggests a credential.
        secret: bool,
    }

    /// One row per change that a release made to the one before it, sorted by `purl` and version
    /// order.
    pub struct ChangeRow in "changes" {
        /// The package.
        purl: String,
        /// The release that made the change.
        version: String,
        /// The release that it is compared with; null for a change of content under one version.
        previous_version: Option<String>,
        /// When `version` was released.
        released_at: Option<Timestamp>,
        /// `tool`, `prompt`, `resource`, `instructions`, `startup` or `package`.
        subject: String,
        /// The item's name or URI, a variable's or dependency's name, or an install hook.
        name: String,
        /// A JSON pointer into the definition.
        path: String,
        /// What changed, such as `added`, `description`, `hint`, `effect`, `code` or `files`.
        kind: String,
        /// `breaking`, `additive`, `textual` or `internal`.
        class: String,
        /// `low`, `medium`, `high` or `critical`.
        severity: String,
        /// What a supply-chain review should look at, such as `gains_instructions`.
        flags: Vec<String>,
        /// Null if there was nothing.
        old_value: Option<JsonText>,
        /// Null if there is nothing.
        new_value: Option<JsonText>,
    }

    /// One row per thing that is not known, sorted by `purl` and version order.
    pub struct GapRow in "gaps" {
        /// The package.
        purl: String,
        /// The release.
        version: String,
        /// `release`, `tool`, `prompt` or `resource`.
        subject: String,
        /// The item's name or URI; null for the release.
        name: Option<String>,
        /// A JSON pointer into the definition, or the list that may hold more.
        path: String,
        /// A short, stable name to count by.
        cause: String,
        /// In words.
        reason: String,
        /// Where the unknown value arose.
        file: Option<String>,
        /// The line in `file`.
        line: Option<i64>,
    }

    /// One row per package or remote URL of each entry of the official MCP registry, sorted by
    /// `name` and `version`.
    pub struct OfficialRow in "official_index" {
        /// The server's name there.
        name: String,
        /// The entry's version.
        version: String,
        /// `package` or `remote`.
        kind: String,
        /// A purl without a version, or a URL that may hold variables in braces. Compare NuGet's
        /// and Cargo's without case.
        target: String,
        /// `active`, `deprecated` or `deleted`.
        status: String,
        /// As stated.
        description: Option<String>,
        /// As stated.
        repository_url: Option<String>,
        /// When the entry was published.
        published_at: Option<Timestamp>,
    }

    /// One row per record that `validate` kept out, sorted by `subject` and `key`.
    pub struct QuarantineRow in "quarantine" {
        /// `releases`, `contracts`, `tools` or `imports`.
        subject: String,
        /// The purl with its version, the tool id, or the imported file.
        key: String,
        /// What was wrong.
        reason: String,
    }
}
