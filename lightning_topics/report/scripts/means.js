// Mean shares of topics, tones and categories: in rows with their intervals, and over time.

import { data, seriesOf, sum } from "./data.js";
import { BLUE, tickPercent } from "./drawing.js";
import { intervals } from "./row-charts.js";
import { address } from "./state.js";
import { lines } from "./time-charts.js";
import { peakInWords } from "./topic-parts.js";
import { base, inPercent, percent } from "./wording.js";

export const ALLOWING_FOR_CLUSTERS = `Intervals allow for documents of one ${data.columns.cluster} being alike.`;

export function hintOf(label, cell) {
  const { inWords, share, low, high } = cell;
  const band = low === null ? "" : ` (${percent(low)} to ${percent(high)})`;
  const peak = cell.peak ? ` Its peak is ${peakInWords(cell)}.` : "";
  const rests = "documents" in cell ? `, based on ${base(cell)}.` : "";
  return `${label}${inWords ? `, ${inWords}` : ""}: ${percent(share)}${band}${rests}${peak}`;
}

// Why a period's mean is not to be trusted. `fewest` are the documents that each line asks of one.
export const thinLabel = (fewest) =>
  [
    fewest.at(-1) > 1 && `fewer than ${fewest.join(" or ")} documents`,
    data.short_periods.length > 0 && "a period cut short",
    "a rise from just one document",
  ]
    .filter(Boolean)
    .join(", or ");

// What a line over time rests on: those of a group's documents, or of all, that have a date.
export function datedBase(group) {
  const whole = data.groups.find(({ name }) => name === group) ?? data.base;
  const documents = sum(data.series[seriesOf(group)].documents);
  return documents === whole.documents ? base(whole) : `${base({ documents })} with a date`;
}

export const meanColumns = ({ documents, effective, share, low, high }) => ({
  ...(documents !== undefined && { documents, ...(data.columns.weight && { effective_base: effective }) }),
  share_percent: inPercent(share),
  low_95: inPercent(low),
  high_95: inPercent(high),
});

// A mean has a `name`, its `share`, `low`, `high` and any base, an `href` for its label and `texts` for its mark.
function meanChart(means, axis) {
  const rows = means.map((mean) => ({
    ...mean,
    label: mean.name,
    value: mean.share === null ? "" : percent(mean.share),
    at: mean.share,
    missing: "too few are coded",
    filled: true,
    colour: BLUE,
    hint: hintOf(mean.name, mean),
  }));
  return (width) => intervals(width, rows, tickPercent, [axis]);
}

export const sizedCategories = data.categories.filter(({ share }) => share !== null).sort((a, b) => b.share - a.share);

// A label leads to its category in the Codes view, and there to the element `at`.
export function byCategory(categories, axis, at) {
  const means = categories.map((one) => ({
    ...one,
    href: address("codes", { category: one.name, at }),
    texts: address("texts", { category: one.name }),
  }));
  const table = () => means.map((one) => ({ category: one.name, ...meanColumns(one) }));
  return { chart: meanChart(means, axis), table };
}

// The first argument is in the order of the groups. `textsOf({ group })` gives an address, and `columns` begin
// each row of the saved table.
export function byGroup({ share, low, high }, axis, textsOf, columns) {
  const means = data.groups.map((group, i) => {
    const href = textsOf({ group: group.name });
    return { ...group, share: share[i], low: low[i], high: high[i], href, texts: href };
  });
  if (!data.groups_in_order) means.sort((a, b) => b.share - a.share);
  return {
    sample:
      means.length <= 6
        ? means.map((mean) => `${mean.name}, ${base(mean)}`).join("; ")
        : `${base({ documents: sum(means.map((mean) => mean.documents)) })} in ${means.length} groups`,
    chart: meanChart(means, axis),
    table: () => means.map((mean) => ({ ...columns, group: mean.name, ...meanColumns(mean) })),
  };
}

// A series is one of `lines`, with `textsOf({ period })` and `columns` as above. `thin` names the hollow points.
export function overTime(series, axis, thin) {
  const linked = ({ label, cells, textsOf }) =>
    cells.map((cell) => ({ ...cell, href: textsOf({ period: cell.period }), hint: hintOf(label, cell) }));
  const rowsOf = ({ columns, cells }) => cells.map((one) => ({ ...columns, period: one.period, ...meanColumns(one) }));
  const drawn = series.map((one) => ({ ...one, cells: linked(one) }));
  return { chart: (width) => lines(width, drawn, thin, axis), table: () => series.flatMap(rowsOf) };
}
