// The texts, as report/library.py packed them, and choosing among them. A text is known by its position.

import { bytesOf, data, sum, topics, unpack } from "./data.js";
import { find, parseQuery, satisfies } from "./query.js";
import { count } from "./wording.js";

export const NO_TOPIC = -1;
export const SET_ASIDE = -2;
export const SOME = 0.1; // the share from which a text holds some of a topic

const SPILL = 300; // how far a phrase may run into the next passage
const SIMILAR = 100;
const CANDIDATES = 3000;
const COMPARED_LENGTH = 1000;

// Null until `loadLibrary` ends. The first screen does not wait for it.
export let library = null;
let loading = null;
let lastSearch = {};

export function loadLibrary() {
  loading ??= unpack("library").then((packed) => {
    const unsampled = new Set(packed.unsampled);
    const sample = [...packed.text.keys()].filter((i) => !unsampled.has(i));
    library = { ...packed, roots: bytesOf(packed.roots), sample };
  });
  return loading;
}

const columns = new Map(data.order.map((topic, column) => [topic, column]));
const rootOf = (i, column) => library.roots[i * data.order.length + column] / 255;

// The [start, end] of what is on a topic, where a listed document has several passages.
export function passagesOn(i, topic) {
  let end = 0;
  const parts = (library.parts?.[i] ?? []).map(([length, own]) => [end, (end += length), own]);
  return parts.filter(([, , own]) => own.includes(topic?.topic)).map(([from, to]) => [from, to]);
}

// Where the page holds only a sample of the texts, `told` gets its size and that of the whole, in print.
export const sampleOf = (told) =>
  library.sample.length < library.total ? told(count(library.sample.length), count(library.total)) : "";

export const weightOf = (i) => library.weight?.[i] ?? 1;
export const shareIn = (i, topic) => rootOf(i, columns.get(topic.topic)) ** 2;
export const passagesOf = (row) => [...library.row.keys()].filter((i) => library.row[i] === row);
export const follows = (i) =>
  library.row[i] === library.row[i - 1] && library.passage[i] === library.passage[i - 1] + 1;
export const withSpill = (i) => library.text[i] + (follows(i + 1) ? library.text[i + 1].slice(0, SPILL) : "");

// A phrase that crosses two passages belongs to the one in which it starts.
function holds(i, term) {
  const span = find(term, term.phrase ? withSpill(i) : library.text[i]);
  return span !== null && span[0] < library.text[i].length;
}

export function matching(query) {
  if (lastSearch.query !== query) {
    const { tree } = parseQuery(query);
    const found = library.sample.filter((i) => !tree || satisfies(tree, (term) => holds(i, term)));
    lastSearch = { query, found };
  }
  return lastSearch.found;
}

const hasLevel = (own, codes) => (Array.isArray(own) ? own.some((code) => codes.includes(code)) : codes.includes(own));

// `levels` are [facet, the positions of its chosen levels].
export const within = (texts, levels) =>
  texts.filter((i) => levels.every(([facet, codes]) => hasLevel(library.facets[facet.key][i], codes)));

// The texts that pass a filter, in the order that it asks for. See `filterOf` in texts.js.
export function select({ query, subject, some, also, levels, like, sort }) {
  const weight = (i) => subject.topics.reduce((total, topic) => total + shareIn(i, topic), 0);
  const leading = new Set(subject?.main);
  const passes = (i) => {
    if (some && library.raised && subject.topics.length) return library.raised[i].some((one) => leading.has(one));
    return leading.has(library.main[i]) || (some && weight(i) >= SOME);
  };
  const found = within(matching(query), levels).filter(
    (i) => (!subject || passes(i)) && (!also || library.raised?.[i].includes(also.topic)),
  );
  if (like !== null) return mostAlike(found, like);
  if (sort === "share") return ranked(found, (i) => weight(i) + 1e-9 * library.words[i]);
  if (sort === "row") return found;
  const sign = sort === "newest" ? 1 : -1;
  return ranked(found, (i) =>
    library.date[i] ? sign * Number(library.date[i].replace(/\D/g, "")) : -Number.MAX_SAFE_INTEGER,
  );
}

const ranked = (texts, score) =>
  texts
    .map((i) => [score(i), i])
    .sort((a, b) => b[0] - a[0])
    .map(([, i]) => i);
const wordsOf = (i) =>
  new Set(
    library.text[i]
      .slice(0, COMPARED_LENGTH)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu),
  );

// Thousands of texts can be wholly about one topic, so the rarer words that they share settle their order.
function mostAlike(texts, like) {
  const near = ranked(
    texts.filter((i) => i !== like),
    (i) => similarity(i, like),
  ).slice(0, CANDIDATES);
  const words = new Map([like, ...near].map((i) => [i, wordsOf(i)]));
  const spread = new Map();
  for (const own of words.values()) for (const word of own) spread.set(word, (spread.get(word) ?? 0) + 1);
  const weight = (list) => sum([...list].map((word) => Math.log(words.size / spread.get(word)) ** 2));
  const wanted = words.get(like);
  const cosine = (own) =>
    weight([...own].filter((word) => wanted.has(word))) / (Math.sqrt(weight(own) * weight(wanted)) || 1);
  return ranked(near, (i) => similarity(i, like) + cosine(words.get(i))).slice(0, SIMILAR);
}

function similarity(i, other) {
  let total = 0;
  for (let column = 0; column < data.order.length; column++) total += rootOf(i, column) * rootOf(other, column);
  return total;
}

// The shown topics' mean shares in some texts, the largest first.
export function mixOf(texts) {
  const weight = (i) => library.words[i] || 1e-9; // embeddings can place a text that has no known word
  const words = texts.reduce((total, i) => total + weight(i), 0);
  const share = (topic) => texts.reduce((total, i) => total + shareIn(i, topic) * weight(i), 0) / words;
  return [...topics.values()].map((topic) => ({ topic, share: share(topic) })).sort((a, b) => b.share - a.share);
}
