// Hands the pasted list to the WebAssembly grader and shows its card. A server's text only ever becomes text nodes.
/* global element, badge */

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

const pageLoaded = new Promise((resolve) => addEventListener("load", resolve));
/** @type {Grader | undefined} */
let grader;

/** module.js has the module, compressed and in Base64. @returns {Promise<Grader>} */
async function startGrader() {
  await pageLoaded;
  const text = Reflect.get(globalThis, "graderModule");
  if (!text) throw new Error("the grader did not load");
  const packed = new Blob([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))]);
  const module = new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
  const { instance } = await WebAssembly.instantiate(await module.arrayBuffer());
  return /** @type {Grader} */ (instance.exports);
}

/** @param {string} list @returns {Promise<Card>} */
async function grade(list) {
  const input = new TextEncoder().encode(list);
  if (input.length > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES >> 20} MiB`);
  grader ??= await startGrader();
  // Each call may grow the memory, which replaces its buffer.
  const address = grader.reserve(input.length);
  new Uint8Array(grader.memory.buffer).set(input, address);
  const length = grader.grade_buffer();
  const output = new Uint8Array(grader.memory.buffer, grader.buffer_address(), length);
  const answer = JSON.parse(new TextDecoder().decode(output));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** @param {string} heading @param {Issue[]} issues @returns {HTMLElement[]} */
function section(heading, issues) {
  const cards = issues.map(({ rule, severity, message, fix }) =>
    element(
      "div",
      { className: "card" },
      element("strong", {}, rule),
      badge(severity),
      element("p", {}, message),
      element("p", { className: "muted" }, `Fix: ${fix}`),
    ),
  );
  return cards.length ? [element("h2", {}, heading), ...cards] : [];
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
  document.querySelector("#status")?.replaceChildren(element("span", {}, status));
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
