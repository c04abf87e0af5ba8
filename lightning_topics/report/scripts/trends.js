// The Trends view: every topic over time, on one scale.

import { data, meanOf, peakOf, trendOf } from "./data.js";
import { byId, offer } from "./dom.js";
import { NEGLIGIBLE, box, key } from "./drawing.js";
import { showFigure } from "./figure.js";
import { labelOf, topicAddress, topicColumns } from "./names.js";
import { periodMap, thinSign } from "./row-charts.js";
import { address, choose } from "./state.js";
import { counted, inPercent, percent } from "./wording.js";

const RISE = 1.5;
// A period's share over the topic's usual one: the bound below which each colour holds.
const STEPS = [
  [1 / 3, "#f4e3d1", "under ⅓"],
  [2 / 3, "#fbf3ea", "⅓ to ⅔"],
  [RISE, "#e9ecef", "about usual"],
  [2, "#a9cbe2", "1.5 to 2 times"],
  [3, "#5a9bc4", "2 to 3 times"],
  [5, "#2a6f97", "3 to 5 times"],
  [Infinity, "#0f3652", "5 times or more"],
];

// A rare topic is many times its usual share wherever one document has it.
const isSure = (cell, usual) => cell.solid && !(cell.lone && cell.share >= RISE * usual);

export function start() {
  byId("trend-group")?.addEventListener("change", ({ target }) => choose({ group: target.value }));
}

export function hintOf(label, { period, share, low, high, documents }) {
  const band = low === null ? "" : ` (${percent(low)} to ${percent(high)})`;
  return `${label}${period ? `, ${period}` : ""}: ${percent(share)}${band}, from ${counted(documents, "document")}`;
}

export const meanColumns = ({ documents, share, low, high }) => ({
  documents,
  share_percent: inPercent(share),
  low_95: inPercent(low),
  high_95: inPercent(high),
});

export function show({ choices }) {
  const place = data.groups.findIndex(({ name }) => name === choices.get("group"));
  const group = data.groups[place]?.name ?? null;
  offer(byId("trend-group"), [["", "All"], ...data.groups.map(({ name }) => [name, name])], group ?? "");

  const series = data.topics.map((topic) => {
    const trend = trendOf(topic, group);
    return { topic, trend, usual: meanOf(trend), peak: trend.indexOf(peakOf(trend)) };
  });
  series.sort((a, b) => a.peak - b.peak);
  const rows = series.map(({ topic, trend, usual }) => ({
    label: labelOf(topic),
    href: address(topicAddress(topic).slice(1), { line: group }),
    value: Number.isNaN(usual) ? "" : percent(usual),
    cells: trend.map((cell) => {
      if (!cell.documents) return null;
      const [, colour] = STEPS.find(
        ([bound]) => (Math.max(usual, cell.share) < NEGLIGIBLE ? 1 : cell.share / usual) < bound,
      );
      const href = address("texts", { topic: topic.topic, group, period: cell.period });
      return { colour: isSure(cell, usual) ? colour : null, href, hint: hintOf(labelOf(topic), cell) };
    }),
  }));
  const thin = rows.some(({ cells }) => cells.some((cell) => cell?.colour === null));
  const entries = [
    ...STEPS.map(([, colour, label]) => [label, (x, y) => box(x - 9, y - 7, 20, 14, colour)]),
    ...(thin
      ? [[`fewer than ${counted(data.series[place + 1].fewest, "document")}, or a rise from just one`, thinSign]]
      : []),
  ];
  showFigure("trend-map", {
    title: `When each topic rose and fell${group === null ? "" : `, for ${group}`}`,
    note: "Colour compares a topic's share in one period with its usual share, which is printed at the right. A blank period has no documents.",
    file: ["trends", group ?? "all"],
    chart: (width) => [key(width, entries), ...periodMap(width, rows)],
    table: () =>
      series.flatMap(({ topic, trend, usual }) =>
        trend.map((cell) => ({
          ...topicColumns(topic),
          group: group ?? "All",
          period: cell.period,
          ...meanColumns(cell),
          times_usual: cell.documents && usual ? Number((cell.share / usual).toPrecision(4)) : null,
          coloured: isSure(cell, usual),
        })),
      ),
  });
  return {
    notice:
      choices.has("group") &&
      group === null &&
      `This report has no group “${choices.get("group")}”, so it shows all documents.`,
  };
}
