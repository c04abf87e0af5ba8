// Charts with the periods along the bottom.

import { data, largest } from "./data.js";
import { svg } from "./dom.js";
import * as draw from "./drawing.js";
import { percent } from "./wording.js";

const LEFT = 44;
const TOP = 26;
// Okabe and Ito's colours. Each line also has its own dash, so that none depends on colour alone.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5c00"];
const DASHES = ["7 3", "2 3", "10 3 2 3", "4 4", "14 4"];

// `place` is a group's, or −1 for all documents.
export const lineStyle = (place) =>
  place < 0 ? { colour: draw.INK } : { colour: COLOURS[place % COLOURS.length], dash: DASHES[place % DASHES.length] };

function frame(width, height, highest, title, tick = draw.tickPercent) {
  const values = draw.ticks(0, highest, height / 55);
  const y = draw.scale(values, height - 24, TOP);
  const step = (width - LEFT) / data.periods.length;
  const axes = [
    draw.small(0, 8, title),
    values.map((value) => [
      draw.rule(LEFT, y(value), width, y(value), value ? draw.GRID : draw.PALE),
      draw.small(LEFT - 6, y(value), String(tick(value)), "end"),
    ]),
    draw.periodLabels(LEFT, width, height - 11),
  ];
  const limit = values.at(-1);
  return { axes, step, limit, x: (i) => LEFT + step * (i + 0.5), y: (value) => y(Math.min(value, limit)) };
}

// The positions of each unbroken run of cells that pass the test.
function runs(cells, test) {
  const found = [];
  for (const [i, cell] of cells.entries()) {
    if (!test(cell)) continue;
    if (found.at(-1)?.at(-1) === i - 1) found.at(-1).push(i);
    else found.push([i]);
  }
  return found;
}

const stroke = ({ colour, dash }) => ({ fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dash });
const arrow = (x, y, colour) =>
  svg("path", { class: "off-scale", d: `M${x - 4} ${y + 3}l4 -8l4 8z`, stroke: colour, fill: "#fff" });

// A series is { label, colour, dash, cells }, and a cell is one of `cellsOf` with `href` and `hint`.
export function lines(width, series, thinLabel, axis) {
  const cells = series.flatMap((one) => one.cells).filter((cell) => cell.share !== null);
  const solid = cells.some((cell) => cell.solid) ? cells.filter((cell) => cell.solid) : cells;
  // Neither a thin period nor a band from a few documents may flatten the lines.
  const top = largest([0.001, ...solid.map((cell) => cell.share)]);
  const highest = Math.min(largest([top, ...solid.map((cell) => cell.high)]), 1.5 * top);
  const height = width < 500 ? 230 : 290;
  const { axes, step, limit, x, y } = frame(width, height, highest, axis);
  const path = (one, run, name) => run.map((i) => `${x(i)},${y(one.cells[i][name])}`).join(" ");

  const bands = series.map((one) =>
    runs(one.cells, (cell) => cell.solid && cell.low !== null).map((run) => {
      const points = `${path(one, run, "high")} ${path(one, run.toReversed(), "low")}`;
      const lone = run.length === 1 && { stroke: one.colour, "stroke-width": 8 };
      return svg("polygon", { points, fill: one.colour, opacity: 0.12, ...lone });
    }),
  );
  const curves = series.map((one) => [
    runs(one.cells, (cell) => cell.solid).map((run) =>
      svg("polyline", { points: path(one, run, "share"), ...stroke(one) }),
    ),
    one.cells.map((cell, i) => {
      if (cell.share === null) return null;
      return draw.mark(
        cell.href,
        cell.hint,
        draw.target(x(i) - step / 2, y(cell.share) - 12, step, 24),
        cell.share > limit
          ? [arrow(x(i), TOP - 3, one.colour), step > 24 && draw.small(x(i) + 7, TOP - 5, percent(cell.share, 0))]
          : draw.dot(x(i), y(cell.share), step < 8 ? 1.5 : 3, one.colour, cell.sure, 1),
      );
    }),
  ]);
  const entries = [
    ...series.map((one) => [one.label, (a, b) => svg("path", { d: `M${a - 11} ${b}h22`, ...stroke(one) })]),
    [
      `95% interval${solid.some((cell) => cell.high > limit) ? ", cut at the top of the scale" : ""}`,
      (a, b) => draw.box(a - 11, b - 6, 22, 12, draw.INK, { opacity: 0.12 }),
    ],
    ...(cells.some((cell) => !cell.sure) ? [[thinLabel, (a, b) => draw.dot(a, b, 3, draw.INK, false, 1)]] : []),
    ...(cells.some((cell) => cell.share > limit) ? [["above the scale", (a, b) => arrow(a, b, draw.INK)]] : []),
  ];
  return [draw.panel(width, height, axes, bands, curves), draw.key(width, entries)];
}

// A cell is { rate, href, hint }, one a period.
export function columns(width, cells, title, tick) {
  const { axes, step, x, y } = frame(width, 170, largest(cells.map((cell) => cell.rate)) || 0.001, title, tick);
  const marks = cells.map(({ rate, href, hint }, i) => {
    const bar = draw.box(x(i) - 0.42 * step, y(rate ?? 0), 0.84 * step, y(0) - y(rate ?? 0), draw.BLUE);
    const floor = draw.rule(x(i) - 0.42 * step, y(0), x(i) + 0.42 * step, y(0), draw.BLUE, 1.5);
    return rate !== null && [floor, rate > 0 && draw.mark(href, hint, bar)];
  });
  return [draw.panel(width, 170, axes, marks)];
}

// Small bars from zero, for a table's row. A null is a gap, which lacks even the floor that 0 has.
export function sparkline(values, colour) {
  const top = largest([1e-9, ...values]);
  const step = 100 / values.length;
  const bar = (value, i) =>
    value === null ? "" : `M${i * step} 20v${(-1 - (19 * value) / top).toFixed(1)}h${step}V20z`;
  const attributes = { class: "spark", viewBox: "0 0 100 20", preserveAspectRatio: "none", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: values.map(bar).join(""), fill: colour }));
}
