// The view of one topic.

const shownSeries = new Set([null]); // null stands for all documents

function showTopic(number) {
  const topic = topics.get(number);
  byId("topic-choice").value = number;
  byId("topic-name").textContent = rowLabel(number);
  byId("topic-summary").textContent = summaryOf(topic);
  byId("typical").replaceChildren(...library.typical[number].map((i) => card(i)));
  byId("refits")?.replaceChildren(
    ...about("stability", number).map((row) =>
      element("li", {}, `${row.words} (similarity ${row.similarity.toFixed(2)}${row.returned ? "" : "; not a return"})`),
    ),
  );
  const figures = { "topic-words": wordsFigure, "topic-trend": trendFigure, "topic-groups": groupsFigure, "topic-effects": ownEffectsFigure };
  for (const [id, build] of Object.entries(figures)) {
    if (byId(id)) draw(id, () => ({ ...build(id, number), name: id.replace("-", `-${number}-`), subject: rowLabel(number) }));
  }
}

function summaryOf(topic) {
  const { refits } = data.settings;
  return [
    `It makes up ${percent(topic.share)} of the mean document, and is the largest topic in ${percent(topic.leads)} of them.`,
    topic.peak && `Its peak is ${percent(topic.peak_share)}, in ${topic.peak.endsWith("s") ? "the " : ""}${topic.peak}.`,
    topic.merged && `Merged into it: ${topic.merged.replaceAll(" ", ", ")}.`,
    refits && `${topic.merged ? "Its weakest part" : "It"} returns in ${Math.round(topic.stability * refits)} of ${counted(refits, "refit")}.`,
    topic.npmi !== null && `Its coherence (NPMI) is ${topic.npmi.toFixed(2)}.`,
  ].filter(Boolean).join(" ");
}

function wordsFigure(id, topic) {
  const rows = about("words", topic);
  const [words, scores] = ["word", "relevance"].map((name) => rows.map((row) => row[name]));
  return { ...barsByLabel(id, words, scores, (score) => score.toPrecision(2), { nticks: 4 }), rows };
}

function meanWithBand(row) {
  const band = row.low === null ? "" : ` (${percent(row.low)} to ${percent(row.high)})`;
  return row.share === null ? "" : `${percent(row.share)}${band}, from ${counted(row.documents, "document")}`;
}

// Said inside the figure, so that it travels with the SVG.
function dependence(rows) {
  if (!data.settings.cluster_column || !rows.length) return "";
  const name = shortened(data.settings.cluster_column, 20);
  if (rows.every((row) => row.clustered)) return `Intervals are clustered on ${name}`;
  return rows.some((row) => row.clustered) ? `Only “All” is clustered on ${name}` : `Intervals are not clustered on ${name}`;
}

function trendFigure(id, topic) {
  const rows = about("trends", topic).filter((row) => shownSeries.has(row.group));
  const bands = [], lines = [], bars = [];
  for (const group of [null, ...groups].filter((one) => shownSeries.has(one))) {
    const own = rows.filter((row) => row.group === group);
    const place = groups.indexOf(group);
    const colour = group === null ? INK : COLOURS[place % COLOURS.length];
    bands.push({ ...bandOf(own), mode: "none", fill: "toself", fillcolor: `${colour}22`, hoverinfo: "skip", showlegend: false });
    lines.push({
      name: plain(shortened(group ?? "All", 24)),
      mode: "lines+markers",
      y: own.map((row) => row.share),
      hovertext: own.map((row) => `${row.period}, ${plain(group ?? "all")}<br>${meanWithBand(row)}`),
      line: { color: colour, width: 2, dash: DASHES[(place + 1) % DASHES.length] },
      marker: { size: own.length > 80 ? 3 : 6, symbol: MARKS[(place + 1) % MARKS.length] },
    });
    bars.push(documentBars(own, group === null ? PALE : colour));
  }
  // A band from two documents can span the whole scale, and would flatten the lines.
  const highest = (name) => rows.reduce((most, row) => Math.max(most, row[name] ?? 0), 0.001);
  const top = 1.05 * Math.min(Math.max(highest("high"), highest("share")), 1.8 * highest("share"));
  const layout = {
    height: 365,
    showlegend: shownSeries.size > 1 || !shownSeries.has(null),
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    xaxis: { ...periodAxis(widthOf(id)), anchor: "y2", title: titled(dependence(rows)) },
    yaxis: { domain: [0.24, 1], range: [0, top], tickformat: ".1~%", title: titled("Share") },
    yaxis2: { domain: [0, 0.16], nticks: 3, title: titled("Documents") },
  };
  return { traces: [...bands, ...lines, ...bars], layout, rows };
}

// One closed shape for each run of periods that have an interval.
function bandOf(rows) {
  const x = [], y = [];
  let run = [];
  for (const [i, row] of [...rows, { low: null }].entries()) {
    if (row.low !== null) {
      run.push([i, row]);
    } else if (run.length) {
      if (run.length === 1) run = [-0.15, 0.15].map((shift) => [run[0][0] + shift, run[0][1]]);
      const back = [...run].reverse();
      x.push(...[...run, ...back].map(([place]) => place), null);
      y.push(...run.map(([, one]) => one.high), ...back.map(([, one]) => one.low), null);
      run = [];
    }
  }
  return { x, y };
}

function groupsFigure(id, topic) {
  const rows = about("groups", topic).sort((a, b) => b.share - a.share);
  const points = rows.map((row) => ({ ...row, label: row.group, value: row.share, filled: true, hover: meanWithBand(row) }));
  return { ...intervals(id, points, { tickformat: ".1~%", title: titled(dependence(rows)) }), rows };
}

function ownEffectsFigure(id, topic) {
  const own = about("effects", topic);
  const rows = data.terms.map((term) => own.find((row) => row.term === term.name));
  const figure = effectsFigure(id, rows, (_, term) => term.level ?? term.label);
  const references = new Set(data.terms.map((term) => term.reference).filter(Boolean));
  if (references.size) figure.layout.xaxis.title = titled(shortened(`Points, against ${[...references].join(", ")}`, 48));
  return figure;
}

function startTopic() {
  const choice = byId("topic-choice");
  choice.onchange = () => {
    history.replaceState(null, "", `#topic-${choice.value}`);
    showTopic(Number(choice.value));
  };
  for (const [id, step] of [["topic-previous", -1], ["topic-next", 1]]) {
    byId(id).onclick = () => {
      choice.selectedIndex = (choice.selectedIndex + step + choice.length) % choice.length;
      choice.onchange();
    };
  }
  for (const group of byId("series") && groups.length ? [null, ...groups] : []) {
    const box = element("input", { type: "checkbox", checked: shownSeries.has(group) });
    box.onchange = () => {
      shownSeries[box.checked ? "add" : "delete"](group);
      draw("topic-trend", drawn.get("topic-trend").build);
    };
    byId("series").append(element("label", {}, box, ` ${group ?? "All"}`));
  }
}
