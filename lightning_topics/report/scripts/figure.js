// A chart with its title, its note, and buttons that save it and its numbers.

import { data } from "./data.js";
import { button, byId, fill, html, svg } from "./dom.js";
import { fileName, saveFile, saveTable } from "./downloads.js";
import * as draw from "./drawing.js";
import { base, sentences } from "./wording.js";

const PAPER_WIDTH = 680; // A4 and Letter, less their margins
const SLIDE = { width: 1280, height: 720, margin: 40, gap: 30 };

export const medium = { paper: false };

// A figure has a `title`, a `note`, the parts of its `file` name, `chart(width)` for its panels and `table()` for
// its rows. The page shows its `body`, if it has one, in place of the chart.
// A saved figure lacks the page around it, so it also prints the `subject` that the page's heading gives, the
// `sample` that it rests on (by default all documents) and its `sources` (by default all files).
export function showFigure(id, figure) {
  const element = byId(id);
  if (!element) return;
  element.hidden = !figure;
  if (!figure) return;
  const { title, note, file, chart, table } = figure;
  const width = medium.paper ? PAPER_WIDTH : element.clientWidth;
  const weighted = data.columns.weight && !figure.unweighted && ` Weighted by ${data.columns.weight}.`;
  const saving = (kind, save) =>
    button(kind.toUpperCase(), save, { "data-export": kind, "aria-label": `Save as ${kind.toUpperCase()}: ${title}` });
  const actions = [
    saving("svg", () => saveFile(fileName(file, "svg"), "image/svg+xml", standalone(figure))),
    saving("csv", () => saveTable(file, table())),
  ];
  fill(
    element,
    html(
      "figcaption",
      {},
      html("h3", {}, title),
      html("span", { class: "actions" }, actions),
      html("p", {}, note, weighted),
    ),
    html("div", { class: "plot" }, figure.body ?? chart(width)),
  );
}

// Figures that share a row, by id. A figure's width depends on which of the others are there.
export function showFigures(figures) {
  const present = Object.entries(figures).filter(([id]) => byId(id));
  for (const [id, figure] of present) byId(id).hidden = !figure;
  for (const [id, figure] of present) showFigure(id, figure);
}

// Panels one under another in some columns, below their key: { parts, height }.
function laidOut(chart, width, columns) {
  const each = (width - SLIDE.gap * (columns - 1)) / columns;
  const isKey = (panel) => panel.classList.contains("key");
  const keys = chart(width).filter(isKey);
  const panels = chart(each).filter((panel) => !isKey(panel));
  if (panels.length < columns) return null;
  const ends = Array(columns).fill(0);
  const placed = (panel, column) => {
    const at = `translate(${column * (each + SLIDE.gap)} ${ends[column]})`;
    ends[column] += Number(panel.getAttribute("height")) + 6;
    return svg("g", { transform: at }, [...panel.childNodes]);
  };
  const parts = keys.map((panel) => placed(panel, 0));
  ends.fill(ends[0]);
  parts.push(panels.map((panel, i) => placed(panel, Math.floor(i / Math.ceil(panels.length / columns)))));
  return { parts, height: Math.max(...ends) };
}

// The chart at the largest size at which it fits a box.
function fitted(chart, width, height) {
  for (let zoom = 1.8; ; zoom *= 0.92) {
    for (let columns = 1; columns <= Math.max(width / zoom / 600, 1); columns++) {
      const layout = laidOut(chart, width / zoom, columns);
      if (layout && layout.height * zoom <= height) return svg("g", { transform: `scale(${zoom})` }, layout.parts);
    }
  }
}

// A slide of 16 by 9.
function standalone({ title, note, subject, sample, sources = data.sources, chart, unweighted }) {
  const width = SLIDE.width - 2 * SLIDE.margin;
  const block = (content, zoom, options) => {
    const lines = draw.wrapped(content, width / zoom, 13, options.weight).slice(0, 4);
    const drawn = svg("g", { transform: `scale(${zoom})` }, draw.text(0, 8, lines, options));
    return { drawn, height: draw.LINE * zoom * lines.length + 8 };
  };
  const source = sentences(
    sources.length &&
      `Source: ${sources.length > 3 ? `${sources[0]} and ${sources.length - 1} later files` : sources.join(", ")}.`,
    `Base: ${sample || base(data.base)}.`,
    data.columns.weight && !unweighted && `Weighted by ${data.columns.weight}.`,
  );
  const heading = block([subject, title].filter(Boolean).join(". "), 2, { weight: 600 });
  const [remark, foot] = [note, source].map((content) => block(content, 1.15, { colour: draw.QUIET }));
  const room = SLIDE.height - 2 * SLIDE.margin - heading.height - remark.height - foot.height;
  let y = SLIDE.margin;
  const parts = [heading, remark, { drawn: fitted(chart, width, room), height: room + 8 }, foot].map((part) => {
    y += part.height;
    return svg("g", { transform: `translate(${SLIDE.margin} ${y - part.height})` }, part.drawn);
  });
  const page = draw.panel(SLIDE.width, SLIDE.height, draw.box(0, 0, SLIDE.width, SLIDE.height, "#fff"), parts);
  for (const link of page.querySelectorAll("a")) link.replaceWith(svg("g", {}, [...link.childNodes]));
  // XML has no way to hold most control characters.
  return new XMLSerializer().serializeToString(page).replace(/\p{Cc}/gu, " ");
}
