// Ranks packages by words. `search/by_words.rs` of the catalog crate takes the same steps in the same
// order and explains them, and a browser test holds the two to one result.
/* global load, hashed */
/* exported rank */

/**
 * @typedef {object} Rules
 * @property {{typo: number, synonym: number, pair: number}} shares
 * @property {number} exactName
 * @property {number} mostWords
 * @property {[shortest: number, longest: number]} typoLengths
 * @property {string} smallWords
 * @property {[ending: string, replacement: string, shortest: number][][]} endings
 * @property {string[]} synonyms
 *
 * @typedef {{pieces: string[], prominence: string, rules: Rules}} Index
 * @typedef {{id: number, weight: number}} Posting
 * @typedef {{share: number, postings: Posting[]}} Reading
 */

const FIRST_CODE = 48;
const UNIT = 100 * 100 * 255;
const MAX_WORD_BYTES = 40;
const CJK = "\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\uf900-\\ufaff\\u{20000}-\\u{3ffff}";
const LETTER = "[\\p{Alphabetic}\\p{N}]";
const RUNS = new RegExp(`((?:(?=[${CJK}])${LETTER})+)|(?:(?![${CJK}])${LETTER})+`, "gu");
const ASCII = /^\p{ASCII}*$/u;

/**
 * The numbers of the packages that match and pass every filter: how many, and the best in order.
 * @param {Index} index
 * @param {string} query
 * @param {[name: string, values: string[]][]} filters
 * @param {number} limit
 */
async function rank(index, query, filters, limit) {
  const [scores, passes] = await Promise.all([
    query.trim() ? wordScores(index, query) : prominences(index),
    Promise.all(filters.map(([name, values]) => passing(index, name, values))),
  ]);
  const found = [];
  for (let id = 0; id < scores.length; id++)
    if (scores[id] > 0 && passes.every((passed) => passed[id])) found.push(id);
  // Sorting numbers is quick, and leaves few to sort by comparison.
  const least = new Float64Array(found.map((id) => scores[id])).sort().at(-limit) ?? 0;
  const best = found.filter((id) => scores[id] >= least).sort((a, b) => scores[b] - scores[a]);
  return { total: found.length, best: best.slice(0, limit) };
}

/** @param {Index} index */
function prominences({ prominence }) {
  return new Float64Array(prominence.length).map((_, id) => prominence.charCodeAt(id) - FIRST_CODE);
}

/**
 * @param {Index} index
 * @param {string} name
 * @param {string[]} values
 */
async function passing(index, name, values) {
  const passes = new Uint8Array(index.prominence.length);
  const terms = values.map((value) => `${name}=${value.trim().toLowerCase()}`);
  for (const postings of await Promise.all(terms.map((term) => postingsOf(index, term))))
    for (const { id } of postings) passes[id] = 1;
  return passes;
}

/**
 * @param {Index} index
 * @param {string} query
 */
async function wordScores(index, query) {
  const { rules } = index;
  const words = tellingWords(rules, query);
  const stems = words.map((word) => stem(rules, word));
  const pairs = stems.slice(1).map((second, at) => [stems[at], second].sort().join("+"));
  const [readings, paired, named] = await Promise.all([
    Promise.all(words.map((_, at) => readingsOf(index, words, at))),
    Promise.all(pairs.map((pair) => postingsOf(index, pair))),
    postingsOf(index, `name=${query.trim().toLowerCase().replace(/[_.]/g, "-")}`),
  ]);
  const scores = new Float64Array(index.prominence.length);
  const matched = new Uint8Array(scores.length);
  for (const best of readings.map((ofWord) => bestMatches(index, ofWord))) {
    for (let id = 0; id < best.length; id++) {
      scores[id] += best[id];
      matched[id] += Math.sign(best[id]);
    }
  }
  for (const postings of paired) {
    const worth = rules.shares.pair * rarity(index, postings.length);
    for (const { id, weight } of postings) scores[id] += worth * weight;
  }
  for (const { id } of named) scores[id] += rules.exactName;
  return prominences(index).map((prominence, id) => {
    const coverage = (1 + matched[id] / Math.max(words.length, 1)) / 2;
    return (scores[id] * coverage * prominence) / UNIT;
  });
}

/**
 * @param {Index} index
 * @param {string[]} words
 * @param {number} at
 * @returns {Promise<Reading[]>}
 */
async function readingsOf(index, words, at) {
  const { rules } = index;
  const own = stem(rules, words[at]);
  const around = words.slice(Math.max(at - 1, 0), at + 2);
  const joined = around.slice(1).map((second, first) => stem(rules, around[first] + second));
  /** @type {(share: number) => (term: string) => Promise<Reading>} */
  const read = (share) => async (term) => ({ share, postings: await postingsOf(index, term) });
  const readings = await Promise.all([
    ...[own, ...joined].map(read(1)),
    ...synonyms(rules, own).map(read(rules.shares.synonym)),
  ]);
  if (readings.some(({ postings }) => postings.length)) return readings;
  const known = await wholeWordsAmong(index, corrections(rules, words[at]));
  for (const { share, postings } of await Promise.all(known.map(read(rules.shares.typo))))
    readings.push({ share, postings: postings.filter(({ weight }) => weight % 2) });
  return readings;
}

/**
 * @param {Index} index
 * @param {Reading[]} readings
 */
function bestMatches(index, readings) {
  const best = new Float64Array(index.prominence.length);
  for (const { share, postings } of readings) {
    const worth = share * rarity(index, Math.max(postings.length, readings[0].postings.length));
    for (const { id, weight } of postings) best[id] = Math.max(best[id], worth * weight);
  }
  return best;
}

/**
 * @param {Index} index
 * @param {number} holders
 */
function rarity({ prominence }, holders) {
  return Math.ceil(100 * Math.log((prominence.length + 1) / (holders + 0.5)));
}

/**
 * @param {Index} index
 * @param {string} term
 * @returns {Promise<Posting[]>}
 */
async function postingsOf(index, term) {
  const piece = `terms/${hashed(term).slice(-2)}`;
  /** @type {[string, number[]][]} */
  const lists = index.pieces.includes(piece) ? await load(piece) : [];
  const numbers = lists.find(([listed]) => listed === term)?.[1] ?? [];
  let id = 0;
  return numbers.map((number) => ({ id: (id += Math.floor(number / 256)), weight: number % 256 }));
}

/**
 * Spares loading a piece for each of hundreds of guesses.
 * @param {Index} index
 * @param {string[]} stems
 */
async function wholeWordsAmong(index, stems) {
  const wanted = new Set(stems);
  const names = new Set(stems.map((stem) => `words/${stem.length}`));
  const pieces = index.pieces.filter((piece) => names.has(piece));
  /** @type {string[]} */
  const texts = await Promise.all(pieces.map((piece) => load(piece)));
  return texts.flatMap((text) => text.split(" ").filter((word) => wanted.has(word)));
}

/**
 * @param {Rules} rules
 * @param {string} query
 */
function tellingWords(rules, query) {
  const runs = [...query.matchAll(RUNS)].flatMap(([run, cjk]) => {
    const characters = [...run];
    if (cjk && characters.length > 1)
      return characters.slice(1).map((second, at) => characters[at] + second);
    return new TextEncoder().encode(run).length <= MAX_WORD_BYTES ? [run.toLowerCase()] : [];
  });
  const words = [...new Set(runs)];
  const smallWords = rules.smallWords.split(" ");
  const telling = words.filter((word) => !smallWords.includes(word));
  return (telling.length ? telling : words).slice(0, rules.mostWords);
}

/**
 * @param {Rules} rules
 * @param {string} word
 */
function stem(rules, word) {
  if (!ASCII.test(word)) return word;
  return rules.endings.reduce((stem, step) => {
    const rule = step.find(([ending]) => stem.endsWith(ending));
    if (!rule) return stem;
    const [ending, replacement, shortest] = rule;
    const replaced = stem.slice(0, -ending.length) + replacement;
    return replaced.length >= shortest ? replaced : stem;
  }, word);
}

/**
 * @param {Rules} rules
 * @param {string} own
 */
function synonyms(rules, own) {
  const groups = rules.synonyms.map((group) => group.split(" ").map((word) => stem(rules, word)));
  const related = groups.filter((group) => group.includes(own));
  return related.flat().filter((other) => other !== own);
}

/**
 * @param {Rules} rules
 * @param {string} word
 */
function corrections(rules, word) {
  const [shortest, longest] = rules.typoLengths;
  if (!ASCII.test(word) || word.length < shortest || word.length > longest) return [];
  const words = [];
  for (let at = 0; at <= word.length; at++) {
    const [head, tail, rest] = [word.slice(0, at), word.slice(at), word.slice(at + 1)];
    words.push(head + rest, head + rest.charAt(0) + tail.charAt(0) + rest.slice(1));
    for (const letter of "abcdefghijklmnopqrstuvwxyz")
      words.push(head + letter + tail, head + letter + rest);
  }
  return words.map((word) => stem(rules, word));
}
