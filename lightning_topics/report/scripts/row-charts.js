// Charts with one labelled row for each item: bars, intervals and maps of periods.

import { data, largest } from "./data.js";
import { svg } from "./dom.js";
import * as draw from "./drawing.js";

const ROWS_A_PANEL = 20; // each panel repeats the axis, and fits a screen or a printed page
const NARROW = 520;

// A row is { label, href, value, below }: `value` is printed at the right, and `below` under the mark.
// Labels stand `above` their marks if asked, and by default where they would crowd them.
// `plot(left, right)` gives the axis above the rows, and a function that draws one row's mark at a height.
export function rowChart(width, rows, plot, { above, weight = 400 } = {}) {
  const widest = largest(rows.map((row) => draw.measure(row.label, 13, weight))) + 2;
  const stacked = above ?? (width < NARROW && widest > 0.4 * width);
  const values = largest(rows.map((row) => (row.value ? draw.measure(row.value, 13, weight) + 12 : 0)));
  const labels = stacked ? width - values : Math.min(widest, (above === false ? 0.6 : 0.4) * width);
  const { head = 0, axis, grid = [], mark } = stacked ? plot(0, width) : plot(labels + 14, width - values);
  const count = Math.ceil(rows.length / ROWS_A_PANEL);
  const size = Math.ceil(rows.length / count);

  return Array.from({ length: count }, (_, place) => {
    let y = head;
    const parts = rows.slice(place * size, (place + 1) * size).map((row) => {
      const lines = draw.wrapped(row.label, labels, 13, weight);
      const below = row.below ? draw.wrapped(row.below, width, 12) : [];
      const top = y;
      const middle = stacked ? top + draw.LINE * lines.length + 16 : top + (draw.LINE * lines.length + 7) / 2;
      const bottom = stacked ? middle + 11 : top + draw.LINE * lines.length + 7;
      y = bottom + draw.LINE * below.length + (below.length ? 8 : stacked ? 3 : 0);
      const label = draw.text(stacked ? 0 : labels, top + 12, lines, { anchor: stacked ? "start" : "end", weight });
      return svg(
        "g",
        { class: "row" },
        grid.map(([x, colour]) => draw.rule(x, stacked ? middle - 9 : top, x, bottom, colour)),
        row.href ? svg("a", { href: row.href }, label) : label,
        mark(row, middle),
        row.value && draw.text(width, stacked ? top + 12 : middle, row.value, { anchor: "end", weight }),
        below.length > 0 && draw.small(0, bottom + 8, below),
      );
    });
    return draw.panel(width, y + 6, axis?.(), parts);
  });
}

// A row also has a `size`, and may have a `colour` and a `hint`.
export function bars(width, rows, options) {
  const longest = largest(rows.map((row) => row.size)) || 1;
  const plot = (left, right) => ({
    mark({ size, colour = draw.BLUE, href, hint }, y) {
      const length = Math.max(((right - left) * size) / longest - 1.5, 0.5);
      return draw.mark(href, hint, draw.box(left, y - 8, length, 16, colour, { rx: 2 }));
    },
  });
  return rowChart(width, rows, plot, options);
}

export const crossSign = (x, y, stroke) =>
  svg("path", { d: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8`, stroke, "stroke-width": 1.5 });

// `titles` are the axis's title, or two that name its ends.
// A row also has `at`, `low`, `high`, `filled`, `colour`, `texts` (an address) and `hint`.
// An interval that runs far past the others is cut with an arrow, so that it does not flatten them.
export function intervals(width, rows, format, titles) {
  const ends = rows.flatMap(({ low, high }) => (low === null ? [] : Math.max(-low, high))).sort((a, b) => a - b);
  const furthest =
    Math.max(2.5 * largest(rows.map((row) => Math.abs(row.at))), ends[(ends.length - 1) >> 1] ?? 0) || 0.01;
  const reach = (sign, end) => Math.min(Math.max(largest(rows.map((row) => sign * (row[end] ?? row.at))), 0), furthest);
  const plot = (left, right) => {
    const values = draw.ticks(
      -reach(-1, "low"),
      Math.max(reach(1, "high"), draw.NEGLIGIBLE - reach(-1, "low")),
      (right - left) / 75,
    );
    const x = draw.scale(values, left + 16, right - 18);
    const headings = titles.map((title) => draw.wrapped(title, (right - left) / titles.length - 6, 12));
    const anchors = titles.length === 1 ? { middle: (left + right) / 2 } : { start: left, end: right };
    const head = draw.LINE * largest(headings.map((lines) => lines.length)) + 28;
    const end = (value, y) => {
      const inside = Math.min(Math.max(value, values[0]), values.at(-1));
      const turn = 5 * Math.sign(inside - value);
      return [x(inside), `M${x(inside) + turn} ${y - 3.5}l${-turn} 3.5l${turn} 3.5`];
    };
    return {
      head,
      axis: () => [
        Object.entries(anchors).map(([anchor, at], i) => draw.small(at, 13, headings[i], anchor)),
        values.map((value) => draw.small(x(value), head - 11, format(value), "middle")),
      ],
      grid: values.map((value) => [x(value), value ? draw.GRID : draw.QUIET]),
      mark(row, y) {
        if (row.at === null) return draw.small(x(0) + 6, y, row.missing ?? "not comparable");
        const [[from, first], [to, last]] = [row.low, row.high].map((value) => end(value ?? row.at, y));
        const stroke = { stroke: row.colour, "stroke-width": 1.5 };
        return draw.mark(
          row.texts,
          row.hint,
          draw.target(from - 8, y - 10, to - from + 16, 20),
          row.low === null
            ? crossSign(x(row.at), y, row.colour)
            : [
                svg("path", { d: `M${from} ${y}H${to}${first}${last}`, fill: "none", ...stroke }),
                draw.dot(x(row.at), y, 4.5, row.colour, row.filled),
              ],
        );
      },
    };
  };
  return rowChart(width, rows, plot);
}

export const thinSign = (x, y) => svg("circle", { cx: x, cy: y, r: 1.6, fill: draw.PALE });
export const peakSign = (x, y) =>
  svg("path", { class: "peak", d: `M${x} ${y - 4}l4 4l-4 4l-4 -4z`, fill: "#fff", stroke: draw.INK });

// A row also has `cells`, one a period: null, or { colour, href, hint, peak }. A cell with no colour gets a dot.
export function periodMap(width, rows) {
  const plot = (left, right) => {
    const step = (right - left) / data.periods.length;
    return {
      head: 22,
      axis: () => draw.periodLabels(left, right, 10),
      mark: (row, y) =>
        row.cells.map((cell, i) => {
          if (!cell) return null;
          const x = left + i * step;
          const tile = draw.box(x, y - 10.5, step > 6 ? step - 1.5 : step + 0.2, 21, cell.colour ?? "#fff");
          const sign = cell.peak ? peakSign : !cell.colour && thinSign;
          return draw.mark(cell.href, cell.hint, tile, sign && sign(x + step / 2, y));
        }),
    };
  };
  return rowChart(width, rows, plot);
}
