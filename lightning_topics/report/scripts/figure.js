// A chart with its title, its note, and buttons that save it and its numbers.

import { data } from "./data.js";
import { byId, fill, html, svg } from "./dom.js";
import { fileName, saveFile, saveTable } from "./downloads.js";
import * as draw from "./drawing.js";

const PAPER_WIDTH = 680; // A4 and Letter, less their margins
const SAVED_WIDTH = 860;
const MARGIN = 24;

export const medium = { paper: false };

// `figure` is { title, note, subject, file, chart, table }. `chart(width)` gives the panels and `table()` the rows.
// `subject` is what the page's heading tells a reader, and a saved file must say for itself.
export function showFigure(id, figure) {
  const element = byId(id);
  if (!element) return;
  element.hidden = !figure;
  if (!figure) return;
  const { title, note, file, chart, table } = figure;
  const width = medium.paper ? PAPER_WIDTH : element.clientWidth;
  const actions = [
    saveButton("svg", title, () => saveFile(fileName(file, "svg"), "image/svg+xml", standalone(figure))),
    saveButton("csv", title, () => saveTable(file, table())),
  ];
  fill(
    element,
    html("figcaption", {}, html("h3", {}, title), html("span", { class: "actions" }, actions), html("p", {}, note)),
    html("div", { class: "plot" }, chart(width)),
  );
}

function saveButton(kind, title, onclick) {
  const label = kind.toUpperCase();
  return html(
    "button",
    { type: "button", "data-export": kind, "aria-label": `Save as ${label}: ${title}`, onclick },
    label,
  );
}

function standalone({ title, note, subject, chart }) {
  let y = MARGIN;
  const words = (content, options) => {
    const lines = draw.wrapped(content, SAVED_WIDTH, options.size, options.weight);
    y += draw.LINE * lines.length + 6;
    return draw.text(MARGIN, y - draw.LINE * lines.length, lines, options);
  };
  const placed = (panel) => {
    const moved = svg("g", { transform: `translate(${MARGIN} ${y})` }, [...panel.childNodes]);
    y += Number(panel.getAttribute("height")) + 6;
    return moved;
  };
  const quiet = { size: 12, colour: draw.QUIET };
  const parts = [
    subject && words(subject, { size: 15, weight: 600 }),
    words(title, { size: 15, weight: 600 }),
    words(note, quiet),
    chart(SAVED_WIDTH).map(placed),
    data.source && words(`Source: ${data.source}`, quiet),
  ];
  const page = draw.panel(
    SAVED_WIDTH + 2 * MARGIN,
    y + MARGIN,
    draw.box(0, 0, SAVED_WIDTH + 2 * MARGIN, y + MARGIN, "#fff"),
    parts,
  );
  for (const link of page.querySelectorAll("a")) link.replaceWith(svg("g", {}, [...link.childNodes]));
  // XML has no way to hold most control characters.
  return new XMLSerializer().serializeToString(page).replace(/\p{Cc}/gu, " ");
}
