// The parts of every chart: text that fits, links, scales, axes and keys. A chart is a list of SVG panels.
// All style is in attributes, so that a saved figure looks the same without the page.

import { data } from "./data.js";
import { svg } from "./dom.js";

export const INK = "#1d2733";
export const QUIET = "#5a6573";
export const GRID = "#e4e7eb";
export const PALE = "#b4bdc7";
export const BLUE = "#2a6f97";
export const ORANGE = "#c8642b";
export const FONT = "Inter, system-ui, 'Segoe UI', Helvetica, Arial, sans-serif";
export const LINE = 17;
export const NEGLIGIBLE = 0.0005; // a share that prints as 0.0%, which no scale should magnify

const ruler = document.createElement("canvas").getContext("2d");

export function measure(content, size = 13, weight = 400) {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return ruler.measureText(content).width;
}

// Labels are wrapped and never cut, so two that differ always look different.
export function wrapped(content, width, size = 13, weight = 400) {
  const fits = (line) => measure(line.trimEnd(), size, weight) <= width;
  const pieces = content.split(/(?<=[^\S\u00a0]|[_/]|\D-)/).flatMap((word) => (fits(word) ? [word] : [...word]));
  const lines = [""];
  for (const piece of pieces) {
    if (lines.at(-1) && !fits(lines.at(-1) + piece)) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines;
}

// `lines` is a string or a list of them; y is the middle of the first.
export function text(x, y, lines, { size = 13, colour = INK, anchor, weight } = {}) {
  const spans = [lines].flat().map((line, i) => svg("tspan", { x, y: y + 0.35 * size + LINE * i }, line));
  return svg("text", { "font-size": size, fill: colour, "text-anchor": anchor, "font-weight": weight }, spans);
}

export const small = (x, y, lines, anchor) => text(x, y, lines, { size: 12, colour: QUIET, anchor });
export const rule = (x1, y1, x2, y2, stroke = GRID, width = 1) =>
  svg("line", { x1, y1, x2, y2, stroke, "stroke-width": width });
export const box = (x, y, width, height, fill, more = {}) =>
  svg("rect", { x, y, width: Math.max(width, 0), height: Math.max(height, 0), fill, ...more });

export const dot = (cx, cy, r, colour, filled, width = 1.5) =>
  svg("circle", { cx, cy, r, fill: filled ? colour : "#fff", stroke: colour, "stroke-width": width });
// What the pointer may hit around a thin mark.
export const target = (x, y, width, height) => box(x, y, width, height, "#fff", { "fill-opacity": 0 });

export const panel = (width, height, ...children) =>
  svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT }, children);

// Marks are for the pointer. The keyboard stops at the labels, and reaches the same texts through the filters.
export const mark = (href, hint, ...children) =>
  svg(href ? "a" : "g", { href, tabindex: href && -1 }, svg("title", {}, hint), children);

// Round values that span low to high, about `wanted` of them.
export function ticks(low, high, wanted) {
  const rough = (high - low || NEGLIGIBLE) / Math.max(wanted, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

export const scale = (values, from, to) => (value) =>
  from + ((to - from) * (value - values[0])) / (values.at(-1) - values[0]);

export const tickPercent = (share) => `${Number((100 * share).toPrecision(6))}%`;

// As many periods' names as fit between `left` and `right`.
export function periodLabels(left, right, y) {
  const step = (right - left) / data.periods.length;
  const room = measure(data.periods.at(-1), 12) + 14;
  const every = Math.ceil(room / step);
  return data.periods.map((period, i) => {
    const x = Math.max(left + step * (i + 0.5), room / 2 - 7);
    return i % every === 0 && x + room / 2 - 9 <= right && small(x, y, period, "middle");
  });
}

export const swatch = (colour) => (x, y) => box(x - 9, y - 7, 20, 14, colour);

// `entries` are [label, a function that draws its sign around x and y].
export function key(width, entries) {
  let x = 0;
  let y = 10;
  const parts = entries.map(([label, sign]) => {
    const lines = wrapped(label, width - 30, 12);
    const length = 48 + measure(label, 12);
    if (x && x + length - 20 > width) [x, y] = [0, y + 20];
    const entry = [sign(x + 11, y), small(x + 27, y, lines)];
    x += length;
    y += LINE * (lines.length - 1);
    return entry;
  });
  const drawn = panel(width, y + 14, parts);
  drawn.classList.add("key");
  return drawn;
}
