// Beside the list of texts: who wrote them, when, and in which topics.

import { spansOf } from "./cards.js";
import { data, facetOf, sum, topics } from "./data.js";
import { showFigure } from "./figure.js";
import { library, sampleOf, weightOf, withSpill, within } from "./library.js";
import { labelOf, topicColour, topicColumns } from "./names.js";
import { parseQuery, wantedTerms } from "./query.js";
import { bars } from "./row-charts.js";
import { columns } from "./time-charts.js";
import { count, counted, inPercent, percent, sentences } from "./wording.js";

const MOST_ROWS = 12;
const PER = 10_000; // words
const WEIGHTED = data.columns.weight ? ", weighted" : "";
const RATE = data.columns.weight ? "weighted_percent" : "percent";

export const levelName = (facet, code) => (facet.key === "period" ? data.periods_in_words : facet.levels)[code];

// Such as: Whig or Federalist; or the 1840s to the 1860s.
export function levelsInWords([facet, codes]) {
  const levels = codes.map((code) => levelName(facet, code));
  const unbroken = facet.key === "period" && codes.length > 2 && codes.every((code, i) => code === codes[0] + i);
  return unbroken ? `${levels[0]} to ${levels.at(-1)}` : levels.join(" or ");
}

// Like a topic, a praise or a complaint is what matches, and does not narrow the base.
const bounds = (filter) => filter.levels.filter(([facet]) => facet.key !== "tone");
const baseOf = (filter) => within(library.sample, bounds(filter));

// `narrowed(changes)` gives the list's address with one more filter.
export function showMatches(filter, found, narrowed) {
  const chosen = filter.levels.map(levelsInWords);
  const parts = [filter.query, filter.subject?.label, ...chosen].filter(Boolean);
  const drawn = sampleOf((some, all) => `, of a random ${some} from all ${all}`);
  const among =
    counted(baseOf(filter).length, data.unit) +
    (bounds(filter).length ? ` of ${bounds(filter).map(levelsInWords).join("; ")}` : "");
  const about = {
    subject: `Texts: ${parts.join("; ") || "all"}`,
    sample: `${counted(found.length, "match", "matches")} among ${among}${drawn}`,
  };
  const context = { filter, found, narrowed, parts, about, measure: measureOf(filter) };
  const comparable = found.length > 0 && filter.like === null && Boolean(filter.query || filter.subject);
  const free = (facet) => comparable && facet && !filter.levels.some(([one]) => one === facet);
  const [group, period] = ["group", "period"].map(facetOf);
  showFigure("match-groups", free(group) && groupsFigure(group, context));
  showFigure("match-periods", free(period) && periodsFigure(period, context));
  showFigure("match-topics", !filter.subject && topicsFigure(context));
}

// What a bar stands for. Passages differ widely in length, so there it counts words, and not passages.
function measureOf({ query }) {
  const size = (i) => library.length?.[i] ?? 1;
  const part = { amount: size, size, printed: percent, column: RATE, saved: inPercent };
  if (!library.length) return { ...part, bar: "the part of its documents that match", axis: "Matching documents" };
  const found = wantedTerms(parseQuery(query).tree);
  if (!found.length)
    return { ...part, bar: "the part of its words that are in these passages", axis: "Part of all words" };
  const often = (rate) => Number((PER * rate).toPrecision(3));
  return {
    bar: `how often these passages use the words of the search, for every ${count(PER)} words in all`,
    axis: `Uses in ${count(PER)} words`,
    amount: (i) =>
      new Set(spansOf(withSpill(i), { found }).flatMap(([from]) => (from < library.text[i].length ? from : []))).size,
    size,
    printed: (rate) => `${often(rate)} in ${count(PER)} words`,
    tick: often,
    column: `uses_in_${PER}_words`,
    saved: (rate) => (rate === null ? null : often(rate)),
  };
}

// For each level of a facet: how many texts it has under the other facets' filters, and how many are listed.
function tally(facet, { filter, found, narrowed, measure }) {
  const rows = facet.levels.map((level) => ({ level, href: narrowed({ [facet.key]: level }) }));
  const codes = library.facets[facet.key];
  const totals = (texts, amount) => {
    const sums = rows.map(() => [0, 0]);
    for (const i of texts.filter((one) => codes[one] >= 0)) {
      sums[codes[i]][0]++;
      sums[codes[i]][1] += weightOf(i) * amount(i);
    }
    return sums;
  };
  const [wholes, parts] = [totals(baseOf(filter), measure.size), totals(found, measure.amount)];
  for (const [code, row] of rows.entries()) {
    [row.all, row.matches] = [wholes[code][0], parts[code][0]];
    row.rate = wholes[code][1] ? parts[code][1] / wholes[code][1] : null;
    row.hint = `${levelName(facet, code)}: ${measure.printed(row.rate)}${WEIGHTED}, from ${count(row.matches)} of ${counted(row.all, data.unit)}`;
  }
  return rows;
}

const tableOf = (facet, rows, measure) => () =>
  rows.map((row) => ({
    [facet.key]: row.level,
    matches: row.matches,
    [`${data.unit}s`]: row.all,
    [measure.column]: measure.saved(row.rate),
  }));

function groupsFigure(facet, context) {
  const { measure } = context;
  const rows = tally(facet, context);
  if (!data.groups_in_order) rows.sort((a, b) => b.rate - a.rate);
  const holding = rows.filter((row) => row.matches);
  if (!holding.length) return null;
  const drawn = holding.map(({ level, matches, all, rate, href, hint }) => ({
    label: level,
    href,
    value: library.length
      ? String((measure.tick ?? percent)(rate))
      : `${WEIGHTED && `${percent(rate, 0)}, from `}${count(matches)} of ${count(all)}`,
    size: rate,
    hint,
  }));
  const others = rows.length - holding.length;
  return {
    title: `By ${facet.name}`,
    note: `A group's bar is ${measure.bar}.${others ? ` ${counted(others, "other group has", "other groups have")} none.` : ""}`,
    ...context.about,
    file: ["matches", ...context.parts, "by group"],
    chart: (width) => bars(width, drawn),
    table: tableOf(facet, rows, measure),
  };
}

function periodsFigure(facet, context) {
  const { measure } = context;
  const rows = tally(facet, context);
  return {
    title: "Over time",
    note: sentences(
      `A period's bar is ${measure.bar}. A gap is a period with no ${data.unit}s at all.`,
      data.axis_note,
    ),
    ...context.about,
    file: ["matches", ...context.parts, "by period"],
    chart: (width) => columns(width, rows, measure.axis, measure.tick),
    table: tableOf(facet, rows, measure),
  };
}

function topicsFigure({ found, narrowed, parts, about }) {
  const sizes = new Map();
  const whole = sum(found.map(weightOf)) || 1;
  for (const i of found) {
    const [size, rate] = sizes.get(library.main[i]) ?? [0, 0];
    sizes.set(library.main[i], [size + 1, rate + weightOf(i) / whole]);
  }
  const rows = [...sizes].filter(([number]) => topics.has(number)).map(([number, own]) => [topics.get(number), ...own]);
  if (!rows.length) return null;
  const drawn = rows
    .sort((a, b) => b[2] - a[2])
    .slice(0, MOST_ROWS)
    .map(([topic, size, rate]) => ({
      label: labelOf(topic),
      href: narrowed({ topic: topic.topic }),
      value: `${WEIGHTED && `${percent(rate, 0)}, from `}${count(size)}`,
      size: rate,
      colour: topicColour(topic),
      hint: counted(size, data.unit),
    }));
  return {
    title: "By main topic",
    note: `How many of these ${data.unit}s each topic leads${rows.length > MOST_ROWS ? `, for the first ${MOST_ROWS} of ${rows.length}` : ""}.`,
    ...about,
    file: ["matches", ...parts, "by topic"],
    chart: (width) => bars(width, drawn),
    table: () =>
      rows.map(([topic, size, rate]) => ({ ...topicColumns(topic), [`${data.unit}s`]: size, [RATE]: inPercent(rate) })),
  };
}
