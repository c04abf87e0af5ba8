// Figures of one topic's or category's size by group.

import { data, sum } from "./data.js";
import { BLUE, tickPercent } from "./drawing.js";
import { intervals } from "./row-charts.js";
import { hintOf, meanColumns } from "./trends.js";
import { base, percent } from "./wording.js";

// `bands` has `share`, `low` and `high` in the order of the groups. `href(group)` leads to the texts, and
// `columns` begin each row of the saved table.
export function byGroup({ share, low, high }, axis, href, columns) {
  const means = data.groups.map((group, i) => ({ ...group, share: share[i], low: low[i], high: high[i] }));
  if (!data.groups_in_order) means.sort((a, b) => b.share - a.share);
  const rows = means.map((mean) => ({
    ...mean,
    label: mean.name,
    href: href(mean.name),
    texts: href(mean.name),
    value: mean.share === null ? "" : percent(mean.share),
    at: mean.share,
    missing: "too few are coded",
    filled: true,
    colour: BLUE,
    hint: hintOf(mean.name, mean),
  }));
  return {
    sample:
      means.length <= 6
        ? means.map((mean) => `${mean.name}, ${base(mean)}`).join("; ")
        : `${base({ documents: sum(means.map((mean) => mean.documents)) })} in ${means.length} groups`,
    chart: (width) => intervals(width, rows, tickPercent, [axis]),
    table: () => means.map((mean) => ({ ...columns, group: mean.name, ...meanColumns(mean) })),
  };
}
