// The figure of estimated differences, which the views of comparisons, topics and updates share.

import { data } from "./data.js";
import { BLUE, ORANGE, QUIET, dot, key, rule } from "./drawing.js";
import { topicAddress, topicColumns } from "./names.js";
import { crossSign, intervals } from "./row-charts.js";
import { address } from "./state.js";
import { flaggedLabel } from "./topic-parts.js";
import { inPercent, points, signedTick } from "./wording.js";

// What an estimate of this covariate holds fixed, as the end of a sentence.
export const heldFixed = ({ held }) => (held.length ? `, among documents of the same ${held.join(" and ")}` : "");

// All the rows of one contrast, from the largest difference down.
export function allDifferences(contrast, axis) {
  const named = ({ topic, category }) =>
    topic
      ? { label: flaggedLabel(topic), href: topicAddress(topic) }
      : { label: category, href: address("codes", { category }) };
  const items = contrast.rows.map((row) => ({ ...row, ...named(row), contrast }));
  return differences(items.toSorted((x, y) => y.estimate - x.estimate), axis);
}

// An item is a row of `contrastOf`, with its `contrast`, a `label`, an `href` and any further `columns` to save.
export function differences(items, axis) {
  const rows = items.map(({ contrast, topic, category, estimate, low, high, p, clear, label, href }) => {
    const { facet } = contrast.covariate;
    const side = facet ? { [facet]: estimate > 0 ? contrast.a : contrast.b } : {};
    const reach =
      low === null ? `No interval: ${contrast.no_interval}` : `95% interval ${points(low)} to ${points(high)}`;
    const test = p === null ? "" : `; corrected p ${p < 0.001 ? "< 0.001" : `= ${p.toFixed(3)}`}`;
    return {
      label,
      href,
      value: estimate === null ? "" : points(estimate),
      at: estimate,
      low,
      high,
      filled: clear,
      colour: estimate > 0 ? BLUE : ORANGE,
      texts: address("texts", { topic: topic?.topic, category, ...side }),
      hint: `${label}: ${points(estimate)} points. ${reach}${test}.`,
    };
  });
  const entries = [
    ["Clear difference", (x, y) => dot(x, y, 4.5, QUIET, true)],
    ["Could be chance", (x, y) => dot(x, y, 4.5, QUIET, false)],
    ["95% interval", (x, y) => rule(x - 11, y, x + 11, y, QUIET, 1.5)],
    ...(items.some(({ low, estimate }) => low === null && estimate !== null)
      ? [["No interval", (x, y) => crossSign(x, y, QUIET)]]
      : []),
  ];
  return {
    chart: (width) => [key(width, entries), ...intervals(width, rows, (value) => signedTick(100 * value), axis)],
    table: () =>
      items.map(({ contrast, topic, category, estimate, low, high, p, clear, columns }) => ({
        ...(topic ? topicColumns(topic) : { category }),
        comparison: contrast.label,
        difference_in_percentage_points: inPercent(estimate),
        low_95: inPercent(low),
        high_95: inPercent(high),
        p_adjusted: p,
        clear,
        held_fixed: contrast.covariate.held.join(", "),
        clustered_on: contrast.clustered ? data.columns.cluster : "",
        no_interval: contrast.no_interval,
        ...columns,
      })),
  };
}
