// The views across topics: themes, effects and trends.

function opensTopics(id, numberAt) {
  const plot = byId(id).querySelector(".plot");
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", ({ points: [point] }) => point.data.type !== "bar" && openTopic(numberAt(point.y)));
}

function showTheme(summary) {
  const { theme: number } = summary.dataset;
  const node = data.themes.flatMap((theme) => [theme, ...theme.children]).find((one) => one.number === number);
  for (const one of byId("tree").querySelectorAll("summary")) one.setAttribute("aria-current", one === summary);
  const subject = `${node.children ? "Theme" : "Sub-theme"} ${number}: ${node.title}`;
  byId("theme-name").textContent = subject;
  draw("theme-when", () => {
    const rows = data.periods.map((period, i) => ({ period, weight: node.periods[i] }));
    const hover = rows.map((row) => `${row.period}: ${percent(row.weight)}`);
    return { ...barsByPeriod("theme-when", node.periods, hover), rows, name: `theme-${number}-when`, subject };
  });
  draw("theme-who", () => {
    const rows = node.groups.map(([group, weight]) => ({ group, weight })).sort((a, b) => b.weight - a.weight);
    const [labels, weights] = ["group", "weight"].map((name) => rows.slice(0, 12).map((row) => row[name]));
    return { ...barsByLabel("theme-who", labels, weights, percent, { tickformat: ".0%" }), rows, name: `theme-${number}-who`, subject };
  });
}

function startThemes() {
  const tree = byId("tree");
  for (const summary of tree.querySelectorAll("summary")) {
    summary.onclick = (event) => {
      // The first click on an open branch chooses it, and only the next closes it.
      if (summary.parentElement.open && summary.getAttribute("aria-current") !== "true") event.preventDefault();
      showTheme(summary);
    };
  }
  tree.onkeydown = (event) => {
    const stops = [...tree.querySelectorAll("summary, a")].filter((stop) => stop.checkVisibility());
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const open = { ArrowRight: true, ArrowLeft: false }[event.key];
    if (step === undefined && open === undefined) return;
    event.preventDefault();
    const branch = event.target.closest("details");
    const next = step ? (stops[stops.indexOf(event.target) + step] ?? event.target) : branch.firstElementChild;
    if (!step) branch.open = open;
    next.focus();
    if (next.matches("summary")) showTheme(next);
  };
  showTheme(tree.querySelector("summary"));
}

async function showTerm() {
  const term = data.terms[byId("term-choice").value];
  const rows = tables.effects.filter((row) => row.term === term.name).sort((a, b) => b.estimate - a.estimate);
  const unit = term.clustered ? data.settings.cluster_column : "document";
  byId("term-summary").textContent = [
    term.level !== null && `Marks to the right are topics with a larger share in ${term.level} (${counted(term.documents, "document")}) than in ${term.reference}.`,
    term.freedom === null
      ? `There are no intervals: this comparison rests on a single ${unit}.`
      : `Clear differences: ${term.num_clear} of ${counted(rows.length, "topic")}.`,
    term.freedom !== null && (term.clustered ? `Intervals are clustered on ${unit}.` : "Intervals treat documents as independent."),
    term.freedom !== null && term.freedom < 5 && `With only ${term.freedom.toFixed(1)} degrees of freedom, they are wide.`,
  ].filter(Boolean).join(" ");
  await draw("term-effects", () => ({
    ...effectsFigure("term-effects", rows, (row) => rowLabel(row.topic)),
    name: "effects",
    subject: term.label,
  }));
  opensTopics("term-effects", (place) => rows[place].topic);
}

async function showTrends() {
  const id = "trend-map";
  const group = [null, ...groups][byId("trend-group")?.selectedIndex ?? 0];
  const order = [...topics.values()].sort((a, b) => a.peak_place - b.peak_place).map((topic) => topic.topic);
  const rows = tables.trends.filter((row) => row.group === group);
  const series = order.map((topic) => rows.filter((row) => row.topic === topic));
  const scaled = series.map((own) => {
    const shares = own.map((row) => row.share).filter((share) => share !== null);
    const low = Math.min(...shares), span = Math.max(...shares) - low || 1;
    return own.map((row) => (row.share === null ? null : (row.share - low) / span));
  });
  const map = {
    type: "heatmap",
    z: scaled,
    zmin: 0,
    zmax: 1,
    hovertext: series.map((own) => own.map((row) => `${plain(rowLabel(row.topic))}<br>${row.period}: ${meanWithBand(row)}`)),
    hoverongaps: false,
    colorscale: [[0, "#ffffff"], [0.5, "#86b5da"], [1, "#08396b"]],
    showscale: false,
    ygap: 1,
  };
  await draw(id, () => {
    const height = 130 + 22 * order.length;
    const layout = {
      height,
      plot_bgcolor: "#e6e8eb",
      xaxis: { ...periodAxis(widthOf(id) * 0.65), anchor: "y2" },
      yaxis: { ...rowAxis(id, order.map(rowLabel)), domain: [85 / height, 1] },
      yaxis2: { domain: [0, 65 / height], nticks: 3, title: titled("Documents") },
    };
    return { traces: [map, documentBars(series[0], QUIET)], layout, rows, name: "trends", subject: group ?? "All documents" };
  });
  opensTopics(id, (place) => order[place]);
}

function startTrends() {
  const choice = byId("trend-group");
  choice?.append(...["All", ...groups].map((group) => element("option", {}, group)));
  choice?.addEventListener("change", showTrends);
  return showTrends();
}
