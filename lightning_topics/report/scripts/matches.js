// Beside the list of texts: who wrote them, when, and in which topics.

import { data, sum, topics } from "./data.js";
import { BLUE } from "./drawing.js";
import { showFigure } from "./figure.js";
import { library, weightOf, within } from "./library.js";
import { colourOf, familyOf, labelOf, topicColumns } from "./names.js";
import { bars } from "./row-charts.js";
import { columns } from "./time-charts.js";
import { count, counted, inPercent, percent } from "./wording.js";

const MOST_ROWS = 12;
const WEIGHTED = data.columns.weight ? ", weighted" : "";
const RATE = data.columns.weight ? "weighted_percent" : "percent";

// Such as: Whig or Federalist; or 1840s to 1860s.
export function levelsInWords([facet, codes]) {
  const levels = codes.map((code) => facet.levels[code]);
  const unbroken = facet.key === "period" && codes.length > 2 && codes.every((code, i) => code === codes[0] + i);
  return unbroken ? `${levels[0]} to ${levels.at(-1)}` : levels.join(" or ");
}

// `narrowed(changes)` gives the list's address with one more filter.
export function showMatches(filter, found, narrowed) {
  const chosen = filter.levels.map(levelsInWords);
  const parts = [filter.query, filter.subject?.label, ...chosen].filter(Boolean);
  const drawn = library.sample.length < library.total ? `a random ${count(library.sample.length)} of ` : "";
  const about = {
    subject: `Texts: ${parts.join("; ") || "all"}`,
    sample: `${count(found.length)} matches among ${drawn}${counted(library.total, data.unit)}`,
  };
  const context = { filter, found, narrowed, parts, about };
  const comparable = found.length > 0 && filter.like === null && Boolean(filter.query || filter.subject);
  const free = (key) =>
    comparable && data.facets.find((facet) => facet.key === key && !filter.levels.some(([one]) => one === facet));
  showFigure("match-groups", free("group") && groupsFigure(free("group"), context));
  showFigure("match-periods", free("period") && periodsFigure(free("period"), context));
  showFigure("match-topics", !filter.subject && topicsFigure(context));
}

// For each level of a facet: how many texts it has under the other facets' filters, and how many are listed.
function tally(facet, { filter, found, narrowed }) {
  const rows = facet.levels.map((level) => ({ level, href: narrowed({ [facet.key]: level }) }));
  const codes = library.facets[facet.key];
  const totals = (texts) => {
    const sums = rows.map(() => [0, 0]);
    for (const i of texts.filter((one) => codes[one] >= 0)) {
      sums[codes[i]][0]++;
      sums[codes[i]][1] += weightOf(i);
    }
    return sums;
  };
  const [wholes, parts] = [within(library.sample, filter.levels), found].map(totals);
  for (const [code, row] of rows.entries()) {
    [row.all, row.matches] = [wholes[code][0], parts[code][0]];
    row.rate = wholes[code][1] ? parts[code][1] / wholes[code][1] : null;
    row.hint = `${row.level}: ${count(row.matches)} of ${counted(row.all, data.unit)} (${percent(row.rate)}${WEIGHTED})`;
  }
  return rows;
}

const tableOf = (facet, rows) => () =>
  rows.map((row) => ({
    [facet.key]: row.level,
    matches: row.matches,
    [`${data.unit}s`]: row.all,
    [RATE]: inPercent(row.rate),
  }));

function groupsFigure(facet, context) {
  const rows = tally(facet, context);
  if (!data.groups_in_order) rows.sort((a, b) => b.rate - a.rate);
  const holding = rows.filter((row) => row.matches);
  if (!holding.length) return null;
  const drawn = holding.map(({ level, matches, all, rate, href, hint }) => ({
    label: level,
    href,
    value: `${WEIGHTED && `${percent(rate, 0)}, from `}${count(matches)} of ${count(all)}`,
    parts: [{ size: rate, colour: BLUE, href, hint }],
  }));
  const others = rows.length - holding.length;
  return {
    title: `By ${facet.name}`,
    note: `A bar is the part of a group's ${data.unit}s that match.${others ? ` ${counted(others, "other group has", "other groups have")} none.` : ""}`,
    ...context.about,
    file: ["matches", ...context.parts, "by group"],
    chart: (width) => bars(width, drawn),
    table: tableOf(facet, rows),
  };
}

function periodsFigure(facet, context) {
  const rows = tally(facet, context);
  return {
    title: "Over time",
    note: `A bar is the part of a period's ${data.unit}s that match. A gap is a period that has none at all.`,
    ...context.about,
    file: ["matches", ...context.parts, "by period"],
    chart: (width) => columns(width, rows, `Matching ${data.unit}s`),
    table: tableOf(facet, rows),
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
    .map(([topic, size, rate]) => {
      const href = narrowed({ topic: topic.topic });
      const part = { size: rate, colour: colourOf(familyOf(topic)), href, hint: counted(size, data.unit) };
      return {
        label: labelOf(topic),
        href,
        value: `${WEIGHTED && `${percent(rate, 0)}, from `}${count(size)}`,
        parts: [part],
      };
    });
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
