// Beside the list of texts: who wrote them, when, and in which topics.

import { data, topics } from "./data.js";
import { BLUE } from "./drawing.js";
import { showFigure } from "./figure.js";
import { library, within } from "./library.js";
import { colourOf, familyOf, labelOf, topicColumns } from "./names.js";
import { bars } from "./row-charts.js";
import { columns } from "./time-charts.js";
import { count, counted, inPercent, percent } from "./wording.js";

const MOST_ROWS = 12;

// `narrowed(changes)` gives the list's address with one more filter.
export function showMatches(filter, found, narrowed) {
  const chosen = filter.levels.map(([facet, code]) => facet.levels[code]);
  const parts = [filter.query, filter.subject?.label, ...chosen].filter(Boolean);
  const context = { filter, found, narrowed, parts, subject: `Texts: ${parts.join("; ") || "all"}` };
  const comparable = found.length > 0 && filter.like === null && Boolean(filter.query || filter.subject);
  const free = (key) =>
    comparable && data.facets.find((facet) => facet.key === key && !filter.levels.some(([one]) => one === facet));
  showFigure("match-groups", free("group") && groupsFigure(free("group"), context));
  showFigure("match-periods", free("period") && periodsFigure(free("period"), context));
  showFigure("match-topics", !filter.subject && topicsFigure(context));
}

// For each level of a facet: how many texts it has under the other facets' filters, and how many are listed.
function tally(facet, { filter, found, narrowed }) {
  const rows = facet.levels.map((level) => ({ level, matches: 0, all: 0, href: narrowed({ [facet.key]: level }) }));
  const codes = library.facets[facet.key];
  for (const i of within(library.sample, filter.levels)) if (codes[i] >= 0) rows[codes[i]].all++;
  for (const i of found) if (codes[i] >= 0) rows[codes[i]].matches++;
  for (const row of rows) {
    row.rate = row.all ? row.matches / row.all : null;
    row.hint = `${row.level}: ${count(row.matches)} of ${counted(row.all, data.unit)} (${percent(row.rate)})`;
  }
  return rows;
}

const tableOf = (facet, rows) => () =>
  rows.map((row) => ({
    [facet.key]: row.level,
    matches: row.matches,
    [`${data.unit}s`]: row.all,
    percent: inPercent(row.rate),
  }));

function groupsFigure(facet, context) {
  const rows = tally(facet, context).sort((a, b) => b.rate - a.rate);
  const holding = rows.filter((row) => row.matches);
  if (!holding.length) return null;
  const drawn = holding.map(({ level, matches, all, rate, href, hint }) => ({
    label: level,
    href,
    value: `${count(matches)} of ${count(all)}`,
    parts: [{ size: rate, colour: BLUE, href, hint }],
  }));
  const others = rows.length - holding.length;
  return {
    title: `By ${facet.name}`,
    note: `A bar is the part of a group's ${data.unit}s that match.${others ? ` ${counted(others, "other group has", "other groups have")} none.` : ""}`,
    subject: context.subject,
    file: ["matches", ...context.parts, "by group"],
    chart: (width) => bars(width, drawn),
    table: tableOf(facet, rows),
  };
}

function periodsFigure(facet, context) {
  const rows = tally(facet, context);
  return {
    title: "Over time",
    note: `A bar is the part of a period's ${data.unit}s that match.`,
    subject: context.subject,
    file: ["matches", ...context.parts, "by period"],
    chart: (width) => columns(width, rows, `Matching ${data.unit}s`),
    table: tableOf(facet, rows),
  };
}

function topicsFigure({ found, narrowed, parts, subject }) {
  const sizes = new Map();
  for (const i of found) sizes.set(library.main[i], (sizes.get(library.main[i]) ?? 0) + 1);
  const rows = [...sizes].filter(([number]) => topics.has(number)).map(([number, size]) => [topics.get(number), size]);
  if (!rows.length) return null;
  const drawn = rows
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_ROWS)
    .map(([topic, size]) => {
      const href = narrowed({ topic: topic.topic });
      const part = { size, colour: colourOf(familyOf(topic)), href, hint: counted(size, data.unit) };
      return { label: labelOf(topic), href, value: count(size), parts: [part] };
    });
  return {
    title: "By main topic",
    note: `How many of these ${data.unit}s each topic leads${rows.length > MOST_ROWS ? `, for the first ${MOST_ROWS} of ${rows.length}` : ""}.`,
    subject,
    file: ["matches", ...parts, "by topic"],
    chart: (width) => bars(width, drawn),
    table: () => rows.map(([topic, size]) => ({ ...topicColumns(topic), [`${data.unit}s`]: size })),
  };
}
