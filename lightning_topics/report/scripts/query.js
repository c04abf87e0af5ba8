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
  if (/\s/.test(letter)) return "[\\s-]+";
  if ("'’".includes(letter)) return "['’]";
  const escaped = letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
  return `${accented.has(letter) ? `[${letter}${accented.get(letter)}]` : escaped}[${MARKS}]*`;
}

// Matches from the start of a word, and with `whole` to the end of one.
export function termOf(words, whole) {
  const letters = [...bare(words).trim().replace(/\s+/g, " ")];
  const bounded = (letter = "") => LETTER.test(letter) && !UNSPACED.test(letter);
  return {
    pattern: new RegExp(letters.map(letterPattern).join("") || "(?!)", "giu"),
    starts: bounded(letters[0]),
    ends: whole && bounded(letters.at(-1)),
    phrase: letters.includes(" ") || letters.some((letter) => UNSPACED.test(letter)),
  };
}

// The first [start, end] from a position on. Word boundaries are tested here, as a lookbehind is far slower.
export function find({ pattern, starts, ends }, text, from = 0) {
  pattern.lastIndex = from;
  for (let found; (found = pattern.exec(text));) {
    const span = [found.index, pattern.lastIndex];
    if (!(starts && LETTER.test(text[span[0] - 1] ?? "")) && !(ends && LETTER.test(text[span[1]] ?? ""))) return span;
    pattern.lastIndex = span[0] + (text.codePointAt(span[0]) > 0xffff ? 2 : 1);
  }
  return null;
}

// A text matches if it has one term of each list in `wanted`, and none of `unwanted`.
export function parseQuery(query) {
  const wanted = [];
  const unwanted = [];
  let either = false;
  for (const [, minus, phrase, word] of query.matchAll(/(-(?=[\p{L}#@"“]))?(?:["“„]([^"“”]+)["”“]|([^\s"“”„]+))/gu)) {
    if (word === "OR" && wanted.length) {
      either = true;
    } else if (word !== "AND") {
      const term = termOf(phrase ?? word.replace(/(?<=\p{L})\*$/u, ""), Boolean(phrase));
      if (minus) unwanted.push(term);
      else if (either) wanted.at(-1).push(term);
      else wanted.push([term]);
      either = false;
    }
  }
  return { wanted, unwanted };
}
