// One text in a list: where it is from, an excerpt with its words marked, and its topics.

import { data, facetOf, topics } from "./data.js";
import { dotted, html, link, separated } from "./dom.js";
import { NO_TOPIC, SET_ASIDE, library, mixOf, passagesOn, withSpill } from "./library.js";
import { topicLink } from "./names.js";
import { find, parseQuery, termOf, wantedTerms } from "./query.js";
import { address } from "./state.js";
import { percent, rowName, shortened } from "./wording.js";

const EXCERPT = 420;

// What to mark: the reader's own words, and a topic's leading words.
export const marksFor = (query, topic) => ({
  found: wantedTerms(parseQuery(query).tree),
  own: topic ? topic.relevance.map(([word]) => termOf(word, true)) : [],
});

export function spansOf(text, marks) {
  const spans = [];
  for (const [kind, terms] of Object.entries(marks)) {
    for (const term of terms) {
      for (let span = find(term, text); span; span = find(term, text, span[1])) spans.push([...span, kind]);
    }
  }
  return spans.sort((a, b) => a[0] - b[0]);
}

// The text from `start` to `end`, with the spans that reach into it marked.
export function marked(text, spans, start = 0, end = text.length) {
  const parts = [];
  let done = start;
  for (const [from, to, kind] of spans) {
    if (to <= done || from >= end) continue;
    parts.push(
      text.slice(done, from),
      html("mark", { class: kind }, text.slice(Math.max(from, done), Math.min(to, end))),
    );
    done = Math.min(to, end);
  }
  return [parts, text.slice(done, end)];
}

// As `marked`, and with the `passages`, each a [start, end], set off from the rest.
export function markedWithin(text, spans, passages, start = 0, end = text.length) {
  const inside = (position) => Math.min(Math.max(position, start), end);
  const borders = [start, ...passages.flat().map(inside), end];
  return borders.slice(1).map((to, place) => {
    const piece = borders[place] < to && marked(text, spans, borders[place], to);
    return piece && place % 2 ? html("span", { class: "passage" }, piece) : piece;
  });
}

const rated = facetOf("outcome");
const outcomeOf = (i) => library.facets.outcome?.[i] >= 0 && `${rated.name} ${rated.levels[library.facets.outcome[i]]}`;

export const originOf = (i) => [...new Set([library.group?.[i], library.date?.[i], outcomeOf(i)])].filter(Boolean);

export function topicsOf(texts, most) {
  const mix = mixOf(texts)
    .slice(0, most)
    .filter(({ share }) => share >= 0.05);
  return separated(
    mix.map(({ topic, share }) => [topicLink(topic), `\u00a0${percent(share, 0)}`]),
    " · ",
  );
}

export function placeOf(i) {
  if (library.main[i] === SET_ASIDE) return `Not counted: ${library.aside[i]}`;
  return library.main[i] === NO_TOPIC ? "Fits no topic" : topicsOf([i], 3);
}

// `context` is { q, topic }: what is marked here, and again in the whole document.
export function cards(texts, context) {
  const marks = marksFor(context.q ?? "", topics.get(context.topic));
  return texts.map((i) => card(i, marks, context));
}

function card(i, marks, context) {
  const text = withSpill(i);
  const spans = spansOf(text, marks).filter(([from]) => from < library.text[i].length);
  const own = passagesOn(i, topics.get(context.topic));
  const opening = own.length && text.length > EXCERPT ? [own[0][0], own[0][0] + 150] : [];
  const [hit = 0, hitEnd = 0] = spans.find(([, , kind]) => kind === "found") ?? opening;
  const length = hitEnd > library.text[i].length ? text.length : library.text[i].length;
  const start = hitEnd > EXCERPT - 60 ? Math.max(text.lastIndexOf(" ", hit - 100) + 1, hit - 130, 0) : 0;
  const cut = length - start > EXCERPT || length > library.text[i].length;
  const end = cut ? start + shortened(text.slice(start), EXCERPT).replace(/…$/, "").length : length;
  const passage = data.unit === "passage" ? library.passage[i] : null;
  const origin = [...originOf(i), rowName(library.row[i]) + (passage ? `, passage\u00a0${passage}` : "")];
  const whole = address(`document-${library.row[i]}`, { passage, ...context });
  const like = address("texts", { like: `${library.row[i]}.${library.passage[i]}` });
  const actions = [
    (passage || start > 0 || cut) && link(whole, "Read all"),
    library.main[i] !== SET_ASIDE && link(like, "More like this"),
  ];
  return html(
    "li",
    { tabindex: -1, "data-row": library.row[i], "data-passage": passage },
    html("p", { class: "origin" }, dotted(origin)),
    html("p", { class: "text", dir: "auto" }, start > 0 && "…", markedWithin(text, spans, own, start, end), cut && "…"),
    html("p", { class: "foot" }, html("span", {}, placeOf(i)), html("span", { class: "actions" }, actions)),
  );
}
