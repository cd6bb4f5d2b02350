// The data of a server's page, for the type checker. `src/site/` writes it.

/**
 * @typedef {{[keyword: string]: unknown}} Schema
 * @typedef {[path: string, reason: string]} Gap
 * @typedef {[name: string, description: string | null]} Item A prompt or a resource.
 * @typedef {{at: number, isComplete: boolean, isConfirmed: boolean, guard: string | null, gaps: Gap[]}} ToolEntry
 * @typedef {ToolEntry & {name: string, definition: Schema}} ToolVariant
 *
 * @typedef {[kind: string, target: string | null, parameters: string[]]} Effect
 * @typedef {{server: string | null, tool: string | null}} Origin No tool is the start-up.
 * @typedef {Origin & {effects: Effect[], isComplete: boolean, gaps: string[]}} Actor
 * @typedef {Origin & Record<"rule" | "severity" | "message" | "calls", string>} Finding
 * @typedef {{severity: string, isMalware: boolean, text: string}} Advisory
 * @typedef {{actors: Actor[], knowsEffects: boolean, findings: Finding[], advisories: Advisory[] | null}} Risks
 *
 * @typedef {Record<"rule" | "severity" | "message" | "kind" | "name" | "path" | "evidence", string>} Poisoning
 * @typedef {Record<"rule" | "title" | "fix", string> & {points: number, tools: number, examples: string[]}} Deduction
 * @typedef {{
 *   grade: string | null, score: number | null, tokens: number | null, poisoning: Poisoning[],
 *   deductions: Deduction[],
 * }} ReportCard
 *
 * @typedef {{same?: string, removed?: string, added?: string}} Words
 * @typedef {Record<"id" | "subject" | "name" | "path" | "kind" | "class" | "severity", string> & {
 *   server: string | null, flags: string[], source: string | null, sides: [old: boolean, new: boolean],
 *   words: Words[],
 * }} Change
 *
 * @typedef {{
 *   variables: [name: string, isRequired: boolean][], arguments: string[], files: string[],
 *   freshInstall: {starts: string, cause: string | null, constraints: string[]} | null,
 *   installScripts: string[], address: string | null, headers: string[],
 * }} Needs
 * @typedef {{
 *   version: string, date: string | null, withdrawal: {kind: string, reason: string} | null,
 *   status: string, isImported: boolean, reason: string | null, gaps: Gap[], assumptions: string[],
 *   hash: string | null, instructions: string | null, needs: Needs, card: ReportCard | null,
 *   tools: ToolEntry[], knowsDefaultTools: boolean, mayHideTools: boolean,
 *   removals: {guard: string, tools: string[]}[], prompts: Item[], resources: Item[],
 *   otherServers: {name: string, tools: string[], isWhole: boolean}[], risks: Risks,
 *   previous: string | null, changes: Change[], notCompared: string[], caveats: string[],
 * }} Release
 *
 * @typedef {{definitions: Schema[], releases: Release[]}} Stretch
 * @typedef {Stretch & {
 *   name: string, purl: string, latest: string, history: string[][], configs: Record<string, string>,
 *   info: Record<"description" | "license" | "repository_url" | "homepage_url", string | null>
 *     & {related: string[]},
 * }} Server
 * @typedef {[name: string, purl: string, basis: string, percent: number]} Clone
 *
 * @typedef {object} ServerPage
 * @property {Server} server
 * @property {Release} release The one that the page is about.
 * @property {ToolVariant[]} tools
 * @property {URLSearchParams} state The address.
 */
