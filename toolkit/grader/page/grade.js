// Hands the pasted list to the WebAssembly grader and shows its card. A server's text only ever becomes text nodes.

/** @typedef {{rule: string, severity: string, message: string, fix: string}} Issue */
/** @typedef {Issue & {kind: string, name: string, path: string, evidence: string}} Finding */
/** @typedef {{name: string, score: number, tokens: number, issues: Issue[]}} Tool */
/**
 * @typedef {{grade: string, score: number, total_tokens: number, tools: Tool[], server_issues: Issue[],
 *   advisories: Issue[], poisoning: Finding[]}} Card
 */
/**
 * @typedef {{memory: WebAssembly.Memory, reserve(length: number): number, buffer_address(): number,
 *   grade_buffer(): number}} Grader
 */

const MOST_BYTES = 16 << 20;

/** @type {Grader | undefined} */
let grader;

/** @returns {Promise<Grader>} */
async function load() {
  const response = await fetch("grader.wasm");
  if (!response.ok) throw new Error(`the grader did not load (HTTP ${response.status})`);
  const { instance } = await WebAssembly.instantiate(await response.arrayBuffer());
  return /** @type {Grader} */ (instance.exports);
}

/** @param {string} list @returns {Promise<Card>} */
async function grade(list) {
  const input = new TextEncoder().encode(list);
  if (input.length > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES >> 20} MiB`);
  grader ??= await load();
  // Each call may grow the memory, which replaces its buffer.
  const address = grader.reserve(input.length);
  new Uint8Array(grader.memory.buffer).set(input, address);
  const length = grader.grade_buffer();
  const output = new Uint8Array(grader.memory.buffer, grader.buffer_address(), length);
  const answer = JSON.parse(new TextDecoder().decode(output));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** @param {string} text @returns {string} */
function visible(text) {
  const hidden = /[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
  return text.replace(hidden, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** @param {string} tag @param {...(string | Node)} children @returns {HTMLElement} */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

/** @param {string} heading @param {Issue[]} issues @returns {HTMLElement[]} */
function section(heading, issues) {
  const list = element("ul");
  for (const { rule, severity, message, fix } of issues) {
    const item = element(
      "li",
      element("b", `${rule} ${severity} `),
      message,
      element("small", `Fix: ${fix}`),
    );
    item.className = severity;
    list.append(item);
  }
  return issues.length ? [element("h2", heading), list] : [];
}

/** @param {Card} card @returns {HTMLElement[]} */
function sections(card) {
  const poisoning = card.poisoning.map((finding) => ({
    ...finding,
    message: `${finding.message} (${finding.kind} ${finding.name}${finding.path}): ${finding.evidence}`,
  }));
  const worstFirst = [...card.tools].sort((a, b) => a.score - b.score);
  return [
    ...section("Poisoning (not scored)", poisoning),
    ...section("Server", card.server_issues),
    ...worstFirst.flatMap((tool) =>
      section(`${tool.name} (${tool.score}/100, ${tool.tokens} tokens)`, tool.issues),
    ),
    ...section("Prompts and resources (not scored)", card.advisories),
  ];
}

/** @param {string} status @param {HTMLElement[]} [card] @returns {void} */
function show(status, card = []) {
  document.querySelector("#status")?.replaceChildren(visible(status));
  document.querySelector("#card")?.replaceChildren(...card);
}

document.querySelector("form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  show("Grading…");
  try {
    const card = await grade(document.querySelector("textarea")?.value ?? "");
    show(`Grade ${card.grade} (${card.score}/100), ${card.total_tokens} tokens`, sections(card));
  } catch (error) {
    show(`Not graded: ${error instanceof Error ? error.message : error}`);
  }
});
