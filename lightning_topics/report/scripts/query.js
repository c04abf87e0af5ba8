// What a reader typed, as patterns. Case and accents never matter.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const LETTER = /[\p{L}\p{N}]/u;
// Accents, and the optional marks and stretching of Hebrew and Arabic.
const MARKS = "\\u0300-\\u036f\\u0591-\\u05bd\\u05bf-\\u05c7\\u0640\\u064b-\\u065f\\u0670";
const OPTIONAL = new RegExp(`[${MARKS}]`, "gu");

const bare = (text) => text.normalize("NFD").replace(OPTIONAL, "").normalize().toLowerCase();

// Each plain letter's accented forms, in the Latin, Greek and Cyrillic blocks.
const accented = new Map();
for (const [first, last] of [
  [0xc0, 0x52f],
  [0x1e00, 0x1fff],
]) {
  for (let code = first; code <= last; code++) {
    const letter = String.fromCodePoint(code);
    const plain = bare(letter);
    if (LETTER.test(letter) && plain !== letter.toLowerCase())
      accented.set(plain, (accented.get(plain) ?? "") + letter);
  }
}

function letterPattern(letter) {
  if (letter === " ") return "([\\s_\\p{Pd}]*)";
  if (letter === "*") return "\\p{L}*";
  if ("'’".includes(letter)) return "['’]";
  const escaped = letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
  return `${accented.has(letter) ? `[${letter}${accented.get(letter)}]` : escaped}[${MARKS}]*`;
}

// Matches from the start of a word, and with `whole` to the end of one. A hyphen and a space are the same.
// The pattern captures what stands between the words, which in a hashtag may be nothing.
export function termOf(words, whole) {
  const spaced = bare(words).replace(/(?<=[\p{L}\p{N}])\p{Pd}+(?=[\p{L}\p{N}])|\s+/gu, " ");
  const letters = [...spaced.trim().replace(/\*+/g, "*").replace(/^\*/, "")];
  const bounded = (letter = "") => LETTER.test(letter) && !UNSPACED.test(letter);
  return {
    pattern: new RegExp(letters.map(letterPattern).join("") || "(?!)", "giu"),
    starts: bounded(letters[0]) && !words.startsWith("*"),
    ends: whole && bounded(letters.at(-1)),
    phrase: letters.includes(" ") || letters.some((letter) => UNSPACED.test(letter)),
  };
}

const TAGGED = /#[\p{L}\p{N}_]*$/u;
const JOINT = /\p{Ll}\|\p{Lu}|\p{L}\|\p{N}|\p{N}\|\p{L}|\p{Lu}\|\p{Lu}\p{Ll}/u;
const LONGEST_TAG = 60;
const TELLING = 5; // with fewer letters, a term is too often a piece of another word

// Whether a word may begin or end at this place inside a hashtag. Capitals and digits show that, as in
// #TaxFail2016. In a hashtag that has one case throughout, any place will do for a long term.
function partsHashtag(text, place, length) {
  const before = TAGGED.exec(text.slice(Math.max(place - LONGEST_TAG, 0), place))?.[0];
  if (!before) return false;
  const after = /^[\p{L}\p{N}]*/u.exec(text.slice(place, place + LONGEST_TAG))[0];
  const rest = before.slice(2) + after;
  return JOINT.test(`${before}|${after}`) || (length >= TELLING && !(/\p{Ll}/u.test(rest) && /\p{Lu}/u.test(rest)));
}

// The first [start, end] from a position on. Word boundaries are tested here, as a lookbehind is far slower.
export function find({ pattern, starts, ends }, text, from = 0) {
  pattern.lastIndex = from;
  for (let found; (found = pattern.exec(text));) {
    const [start, end] = [found.index, pattern.lastIndex];
    const border = (place, outside) => !LETTER.test(text[outside] ?? "") || partsHashtag(text, place, end - start);
    const spaced = !found.includes("", 1) || TAGGED.test(text.slice(Math.max(start - LONGEST_TAG, 0), start));
    if (spaced && (!starts || border(start, start - 1)) && (!ends || border(end, end))) return [start, end];
    pattern.lastIndex = start + (text.codePointAt(start) > 0xffff ? 2 : 1);
  }
  return null;
}

const TOKENS = /(-(?=[^\s)-]))|([()])|["“„]([^"“”]*)(["”“]?)|([^\s"“”„()]+)/gu;
const OPERATORS = new Map([
  ...["OR", "or", "|", "||"].map((word) => [word, "or"]),
  ...["AND", "and", "&", "&&"].map((word) => [word, "and"]),
  ["NOT", "not"], // only in capitals, since people search for: not working
]);

function tokensOf(query, problems) {
  return [...query.matchAll(TOKENS)].flatMap(([, minus, bracket, phrase, closed, word]) => {
    if (minus || bracket) return { kind: bracket ?? "not" };
    if (OPERATORS.has(word)) return { kind: OPERATORS.get(word) };
    if (closed === "") problems.add("A quotation mark is not closed.");
    if (word === "not") problems.add("“not” is taken as a word. To leave a word out, write NOT in capitals.");
    const text = (phrase ?? word.replace(/^\+(?=.)/, "")).trim();
    return text ? { kind: "term", text, term: termOf(text, phrase !== undefined) } : [];
  });
}

// A query as a tree, or null: { kind: "term", text, term }, or { kind: "and", "or" or "not", parts }.
// OR binds its neighbours, as in a web search: `tax farm OR ship` wants tax. `problems` say what was passed over.
export function parseQuery(query) {
  const problems = new Set();
  const tokens = tokensOf(query, problems);
  const take = (kind) => tokens[0]?.kind === kind && tokens.shift();
  const joined = (kind, parts) => (parts.length > 1 ? { kind, parts } : (parts[0] ?? null));
  const idle = (operator) => problems.add(`${operator} lacks a word beside it, and is ignored.`);

  function one() {
    if (take("not")) {
      const part = one();
      if (!part) idle("NOT");
      return part && { kind: "not", parts: [part] };
    }
    if (!take("(")) return take("term") || null;
    const inner = all();
    if (!take(")")) problems.add("A bracket is not closed.");
    return inner;
  }
  function either() {
    const parts = [one()];
    while (take("or")) parts.push(one());
    if (parts.length > 1 && parts.includes(null)) idle("OR");
    return joined("or", parts.filter(Boolean));
  }
  function all() {
    const parts = [];
    while (tokens.length && tokens[0].kind !== ")") {
      if (!take("and")) parts.push(either());
      else if (!parts.length || !tokens.length) idle("AND");
    }
    return joined("and", parts.filter(Boolean));
  }

  const parts = [all()];
  while (take(")")) {
    problems.add("A bracket is not opened.");
    parts.push(all());
  }
  return { tree: joined("and", parts.filter(Boolean)), problems: [...problems] };
}

// `holds(term)` tells whether the text has a term.
export function satisfies(node, holds) {
  if (node.kind === "term") return holds(node.term);
  const passes = (part) => satisfies(part, holds);
  return node.kind === "or" ? node.parts.some(passes) : node.parts.every(passes) === (node.kind === "and");
}

export function wantedTerms(node) {
  if (!node || node.kind === "not") return [];
  return node.kind === "term" ? [node.term] : node.parts.flatMap(wantedTerms);
}

// How the query was read, such as: with “tax” or “duty”, and without “income”.
export function inWords(tree) {
  const told = ({ kind, text, parts }, inner) => {
    if (kind === "term") return `“${text}”`;
    if (kind === "not") return `not ${told(parts[0], true)}`;
    const words = parts.map((part) => told(part, true)).join(` ${kind} `);
    return inner ? `(${words})` : words;
  };
  const clause = (node) => (node.kind === "not" ? `without ${told(node.parts[0])}` : `with ${told(node)}`);
  return (tree.kind === "and" ? tree.parts : [tree]).map(clause).join(", and ");
}
