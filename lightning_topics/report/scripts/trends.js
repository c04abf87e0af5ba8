// The Trends view: every topic over time, on one scale.

import { data, groupNames, seriesOf, trendOf } from "./data.js";
import { byId, offer } from "./dom.js";
import { NEGLIGIBLE, key, swatch } from "./drawing.js";
import { showFigure } from "./figure.js";
import { datedBase, hintOf, meanColumns, thinLabel } from "./means.js";
import { labelOf, topicColumns } from "./names.js";
import { peakSign, periodMap, thinSign } from "./row-charts.js";
import { address, choose } from "./state.js";
import { percent, sentences } from "./wording.js";

// A period's share over the topic's usual one: the bound below which each colour holds.
const STEPS = [
  [1 / 3, "#f4e3d1", "under ⅓"],
  [2 / 3, "#fbf3ea", "⅓ to ⅔"],
  [1.5, "#e9ecef", "about usual"],
  [2, "#a9cbe2", "1.5 to 2 times"],
  [3, "#5a9bc4", "2 to 3 times"],
  [5, "#2a6f97", "3 to 5 times"],
  [Infinity, "#0f3652", "5 times or more"],
];

export function start() {
  byId("trend-group")?.addEventListener("change", ({ target }) => choose({ group: target.value }));
}

export function show({ choices }) {
  const group = groupNames.find((name) => name === choices.get("group")) ?? null;
  offer(byId("trend-group"), [["", "All"], ...groupNames], group ?? "");

  const series = data.topics.map((topic) => {
    const trend = trendOf(topic, group);
    return { topic, trend, usual: topic.trends[seriesOf(group)].usual, peak: trend.findIndex((cell) => cell.peak) };
  });
  series.sort((a, b) => a.peak - b.peak);
  const rows = series.map(({ topic, trend, usual }) => ({
    label: labelOf(topic),
    href: address(`topic-${topic.topic}`, { line: group }),
    value: usual === null ? "" : percent(usual),
    cells: trend.map((cell) => {
      if (cell.share === null) return null;
      const [, colour] = STEPS.find(
        ([bound]) => (Math.max(usual, cell.share) < NEGLIGIBLE ? 1 : cell.share / usual) < bound,
      );
      const href = address("texts", { topic: topic.topic, group, period: cell.period });
      return { colour: cell.sure ? colour : null, peak: cell.peak, href, hint: hintOf(labelOf(topic), cell) };
    }),
  }));
  const thin = rows.some(({ cells }) => cells.some((cell) => cell?.colour === null));
  const entries = [
    ...STEPS.map(([, colour, label]) => [label, swatch(colour)]),
    ["its peak", peakSign],
    ...(thin ? [[thinLabel([data.series[seriesOf(group)].fewest]), thinSign]] : []),
  ];
  showFigure("trend-map", {
    title: `When each topic rose and fell${group === null ? "" : `, for ${group}`}`,
    note: sentences(
      "Colour compares a topic's share in one period with its usual share, which is printed at the right. A blank period has no figure.",
      data.axis_note,
    ),
    sample: (group === null ? "" : `${data.columns.group} ${group}, `) + datedBase(group),
    file: ["trends", group ?? "all"],
    chart: (width) => [key(width, entries), ...periodMap(width, rows)],
    table: () =>
      series.flatMap(({ topic, trend, usual }) =>
        trend.map((cell) => ({
          ...topicColumns(topic),
          group: group ?? "All",
          period: cell.period,
          ...meanColumns(cell),
          times_usual: cell.share !== null && usual ? Number((cell.share / usual).toPrecision(4)) : null,
          coloured: cell.sure,
          peak: Boolean(cell.peak),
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
