// Drawing with plotly, and saving a figure or its numbers.

const INK = "#1b2430", QUIET = "#566170", LINE = "#dde2e8", PALE = "#b8c2cd", BLUE = "#0b5c9e", BAR = "#4d8dbf";
// Okabe and Ito's colours. Each line also has its own dash and mark, so that none depends on colour.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5c00"];
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];
const MARKS = ["circle", "square", "triangle-up", "diamond", "cross", "x", "star", "triangle-down"];

const drawn = new Map();

// plotly reads tags and entities in any label.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const titled = (text) => ({ text: plain(text), font: { size: 12, color: QUIET }, standoff: 8 });
const widthOf = (id) => byId(id).clientWidth;

// `build` gives the figure for the present width: { traces, layout, rows }, and a file name and subject for saving.
function draw(id, build) {
  const figure = build();
  const axis = { fixedrange: true, automargin: true, gridcolor: LINE, zeroline: false };
  const layout = {
    width: widthOf(id),
    margin: { l: 8, r: 14, t: 8, b: 8 },
    font: { family: "system-ui, Helvetica, Arial, sans-serif", size: 12, color: INK },
    hoverlabel: { bgcolor: "#fff", bordercolor: PALE, font: { color: INK }, align: "left" },
    hovermode: "closest",
    showlegend: false,
    ...figure.layout,
  };
  for (const name of Object.keys(layout)) if (/^[xy]axis/.test(name)) layout[name] = { ...axis, ...layout[name] };
  drawn.set(id, { ...figure, build });
  const traces = figure.traces.map((trace) => ({ hoverinfo: "text", ...trace }));
  return Plotly.react(byId(id).querySelector(".plot"), traces, layout, { displayModeBar: false, typesetMath: false });
}

// Rows and periods stand at whole numbers, so that plotly never takes a label for a date or joins two that are alike.
function rowAxis(id, labels) {
  const room = Math.max(14, Math.floor(widthOf(id) / 15));
  return {
    tickvals: labels.map((_, i) => i),
    ticktext: labels.map((label) => plain(shortened(label, room))),
    range: [labels.length - 0.5, -0.5],
    ticklabelstandoff: 6,
    showgrid: false,
  };
}

function periodAxis(width) {
  const { periods } = data;
  const every = Math.ceil((periods.length * (periods[0].length * 7.5 + 18)) / Math.max(width - 60, 100));
  const tickvals = periods.map((_, i) => i).filter((i) => i % every === 0);
  const ticktext = tickvals.map((i) => periods[i]);
  return { tickvals, ticktext, tickangle: 0, ticks: "outside", tickcolor: PALE, range: [-0.5, periods.length - 0.5], showgrid: false };
}

function barsByPeriod(id, values, hovertext) {
  return {
    traces: [{ type: "bar", y: values, hovertext, marker: { color: BAR } }],
    layout: { height: 190, xaxis: periodAxis(widthOf(id)), yaxis: { tickformat: ".1~%", rangemode: "tozero" } },
  };
}

function barsByLabel(id, labels, values, format, xaxis) {
  const hovertext = labels.map((label, i) => `${plain(label)}: ${format(values[i])}`);
  return {
    traces: [{ type: "bar", orientation: "h", x: values, y: labels.map((_, i) => i), hovertext, marker: { color: BAR } }],
    layout: { height: 40 + 23 * Math.max(labels.length, 3), xaxis, yaxis: rowAxis(id, labels) },
  };
}

// Under a figure over time: the documents in each period.
function documentBars(rows, colour = PALE) {
  return {
    type: "bar",
    y: rows.map((row) => row.documents),
    yaxis: "y2",
    hovertext: rows.map((row) => `${row.period}, ${plain(row.group ?? "all")}: ${counted(row.documents, "document")}`),
    marker: { color: colour },
    showlegend: false,
  };
}

// Points with intervals, one a row: { label, value, low, high, filled, hover }.
function intervals(id, points, xaxis) {
  return {
    traces: [
      {
        mode: "lines+markers",
        marker: { symbol: "line-ns-open", size: 5, color: QUIET },
        x: points.flatMap((point) => [point.low, point.high, null]),
        y: points.flatMap((_, i) => [i, i, null]),
        line: { color: QUIET, width: 1.5 },
        hoverinfo: "skip",
      },
      {
        mode: "markers",
        x: points.map((point) => point.value),
        y: points.map((_, i) => i),
        hovertext: points.map((point) => `${plain(point.label)}<br>${point.hover}`),
        marker: { size: 9, color: points.map((point) => (point.filled ? BLUE : "#fff")), line: { color: BLUE, width: 1.5 } },
      },
    ],
    layout: {
      height: 64 + 23 * Math.max(points.length, 3),
      xaxis: { zeroline: true, zerolinecolor: INK, rangemode: "tozero", tickangle: 0, ...xaxis },
      yaxis: { ...rowAxis(id, points.map((point) => point.label)), showgrid: true, gridcolor: "#f0f3f6" },
    },
  };
}

function effectsFigure(id, rows, labelOf) {
  const points = rows.map((row) => {
    const term = data.terms.find((one) => one.name === row.term);
    const [value, low, high] = [row.estimate, row.low, row.high].map((x) => (x === null ? null : 100 * x * term.step));
    const p = row.p_adjusted < 0.001 ? "&lt; 0.001" : `= ${row.p_adjusted?.toFixed(3)}`;
    const reach = low === null ? "(no interval)" : `(${low.toFixed(2)} to ${high.toFixed(2)}), corrected p ${p}`;
    const filled = low !== null && row.p_adjusted < 0.05;
    return { label: labelOf(row, term), value, low, high, filled, hover: `${value.toFixed(2)} points ${reach}` };
  });
  return { ...intervals(id, points, { title: titled("Percentage points") }), rows };
}

function csvOf(rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run these as formulas.
    const runs = /^(?:[\t\r]|\s*[=+\-@])/.test(value) && Number.isNaN(Number(value));
    return `"${runs ? "'" : ""}${value.replaceAll('"', '""')}"`;
  };
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)];
  return lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
}

// On the page the caption names the figure; a file has to carry its own title.
function svgOf(figure, subject) {
  const { data: traces, layout } = figure.querySelector(".plot");
  const caption = figure.querySelector("figcaption span").textContent;
  const title = { text: plain(shortened(subject, 70)), subtitle: { text: plain(caption) }, font: { size: 15 }, x: 0.01, y: 1, yanchor: "top", pad: { t: 22 } };
  const size = { width: Math.max(layout.width, 640), height: layout.height + 80 };
  const titledLayout = { ...layout, ...size, title, margin: { ...layout.margin, t: 88 } };
  return Plotly.toImage({ data: traces, layout: titledLayout, config: { typesetMath: false } }, { format: "svg", ...size });
}

async function save(button) {
  const figure = button.closest("figure");
  const { rows, name, subject } = drawn.get(figure.id);
  const kind = button.dataset.export;
  const href =
    kind === "svg"
      ? await svgOf(figure, subject)
      : `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${csvOf(rows)}`)}`;
  element("a", { href, download: `${name}.${kind}` }).click();
}

function startFigures() {
  for (const button of document.querySelectorAll("[data-export]")) button.onclick = () => save(button);
  let width = innerWidth, timer;
  addEventListener("resize", () => {
    if (innerWidth === width) return; // a phone changes the height while it scrolls
    width = innerWidth;
    clearTimeout(timer);
    timer = setTimeout(() => drawn.forEach(({ build }, id) => widthOf(id) && draw(id, build)), 150);
  });
}
