// The Patterns view: Neural NCPD's themes, and when each had its weight.

import { data, facetOf, largest, topics } from "./data.js";
import { byId, fill, html, quiet } from "./dom.js";
import { key, swatch } from "./drawing.js";
import { showFigure } from "./figure.js";
import { library } from "./library.js";
import { topicLink } from "./names.js";
import { periodMap } from "./row-charts.js";
import { address } from "./state.js";
import { counted, inPercent, percent, sentences } from "./wording.js";

const SHADES = ["#f3f5f7", "#cfe2ef", "#a9cbe2", "#5a9bc4", "#2a6f97"];

const NAMED_GROUPS = 3;

export const needsTexts = true;

export function show() {
  const themes = data.themes.map((theme) => ({ ...theme, parts: theme.parts.map(withTexts) }));
  fill(
    byId("theme-list"),
    themes.map(({ number, title, parts }) => [
      html("h2", {}, `Theme ${number}: ${title}`),
      html("ul", { class: "patterns" }, parts.map(card)),
    ]),
  );
  const patterns = themes.flatMap((theme) => theme.parts);
  showFigure("theme-when", whenFigure(patterns));
}

// The pattern with its groups' `texts` on its topics, so that no link leads to nothing.
function withTexts(pattern) {
  const numbers = new Set(pattern.topics.map(([topic]) => topic));
  const { levels } = facetOf("group");
  const texts = library?.sample.filter(
    (i) => numbers.has(library.main[i]) && pattern.groups.includes(levels[library.facets.group[i]]),
  );
  return { ...pattern, texts: texts ?? [] };
}

const whoOf = (groups) =>
  groups.length > NAMED_GROUPS
    ? `${groups.slice(0, NAMED_GROUPS - 1).join(", ")} and ${groups.length - NAMED_GROUPS + 1} others`
    : groups.join(", ");

function card({ number, title, span, documents, topics: shown, groups, when, texts }) {
  const item = ([topic, inside, usual]) => {
    const size = texts.filter((i) => library.main[i] === topic && when.includes(library.facets.period[i])).length;
    const href = address("texts", { topic, group: groups, period: when.map((i) => data.periods[i]) });
    return html(
      "li",
      {},
      html(
        "span",
        {},
        topicLink(topics.get(topic)),
        html("span", { class: "words" }, `${percent(inside)} against ${percent(usual)}`),
      ),
      size > 0 && html("a", { class: "number", href }, counted(size, data.unit)),
    );
  };
  return html(
    "li",
    { id: `theme-${number}`, tabindex: -1 },
    html("h3", {}, html("span", { class: "tag" }, number), title),
    quiet(`${groups.join(", ")}; ${span} (${counted(documents, "document")})`),
    html("ul", {}, shown.map(item)),
  );
}

function whenFigure(patterns) {
  const top = largest(patterns.flatMap((pattern) => pattern.periods));
  // By the root, so that a pattern which is spread over many periods still shows.
  const shade = (weight) => SHADES[Math.min(Math.floor(SHADES.length * Math.sqrt(weight / top)), SHADES.length - 1)];
  const rows = patterns.map(({ number, title, groups, periods, topics: shown, texts }) => {
    const filled = new Set(texts.map((i) => library.facets.period[i]));
    const cell = (period, i) => ({
      colour: shade(periods[i]),
      href: filled.has(i) && address("texts", { topic: shown.map(([topic]) => topic), group: groups, period }),
      hint: `${title}: ${percent(periods[i])} of this pattern lies in ${data.periods_in_words[i]}`,
    });
    return {
      label: `${number} ${title} (${whoOf(groups)})`,
      href: address("themes", { at: `theme-${number}` }),
      cells: data.periods.map((period, i) => data.series[0].documents[i] > 0 && cell(period, i)),
    };
  });
  const bound = (i) => percent(top * ((i + 1) / SHADES.length) ** 2, 0);
  const entries = SHADES.map((colour, i) => [`up to ${bound(i)}`, swatch(colour)]);
  return {
    title: "When each pattern held",
    note: sentences(
      "Colour is the part of a pattern that lies in a period. A blank period has no documents.",
      data.axis_note,
    ),
    file: ["patterns"],
    chart: (width) => [key(width, entries), ...periodMap(width, rows)],
    table: () =>
      patterns.flatMap(({ number, title, periods }) =>
        data.periods.map((period, i) => ({
          pattern: number,
          name: title,
          period,
          percent_of_pattern: inPercent(periods[i]),
        })),
      ),
  };
}
