// The Patterns view: the figure of when each of Neural NCPD's themes had its weight.

import { data, largest } from "./data.js";
import { box, key } from "./drawing.js";
import { showFigure } from "./figure.js";
import { periodMap } from "./row-charts.js";
import { address } from "./state.js";
import { inPercent, percent } from "./wording.js";

const SHADES = ["#f3f5f7", "#cfe2ef", "#a9cbe2", "#5a9bc4", "#2a6f97"];

export function show() {
  const patterns = data.themes.flatMap((theme) => theme.parts);
  const top = largest(patterns.flatMap((pattern) => pattern.periods));
  // By the root, so that a pattern which is spread over many periods still shows.
  const shade = (weight) => SHADES[Math.min(Math.floor(SHADES.length * Math.sqrt(weight / top)), SHADES.length - 1)];
  const rows = patterns.map(({ number, title, who, periods }) => ({
    label: `${number} ${title}`,
    href: address("themes", { at: `theme-${number}` }),
    cells: data.periods.map((period, i) => ({
      colour: shade(periods[i]),
      href: address("texts", { group: who[0][0], period }),
      hint: `${title}: ${percent(periods[i])} of this pattern lies in ${period}`,
    })),
  }));
  const entries = SHADES.map((colour, i) => [
    `up to ${percent(top * ((i + 1) / SHADES.length) ** 2, 0)}`,
    (x, y) => box(x - 9, y - 7, 20, 14, colour),
  ]);
  showFigure("theme-when", {
    title: "When each pattern held",
    note: "Colour is the part of a pattern that lies in a period.",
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
  });
}
