// The Codes view: people's categories, the texts on which they and the model disagree, and the codebook.

import { data } from "./data.js";
import { byId, fill, html, offer } from "./dom.js";
import { BLUE, INK, tickPercent } from "./drawing.js";
import { showFigures } from "./figure.js";
import { library, matching } from "./library.js";
import { byGroup } from "./means.js";
import { intervals } from "./row-charts.js";
import { address, addressWith, choose, parsed } from "./state.js";
import { lines } from "./time-charts.js";
import { hintOf, meanColumns } from "./trends.js";
import { count, counted, percent } from "./wording.js";

const PAGE = 6;
const AXIS = "Corrected share of the documents";

export const needsTexts = true;

export function start() {
  byId("category-choice")?.addEventListener("change", ({ target }) =>
    choose({ category: target.value, shown: null, at: null }),
  );
}

export function show({ choices }) {
  // A keyword's count comes from the search that it opens, so the two cannot differ.
  for (const link of library ? document.querySelectorAll("#codebook a.number:empty") : []) {
    fill(link, count(matching(parsed(link.hash).choices.get("q")).length));
  }
  if (!data.categories.length) return;
  const category = data.categories.find(({ name }) => name === choices.get("category"));
  offer(
    byId("category-choice"),
    [["", "All"], ...data.categories.map(({ name }) => [name, name])],
    category?.name ?? "",
  );
  byId("category-texts").hidden = !category;
  byId("category-texts").href = textsOf(category?.name);
  showFigures({
    "category-shares": category && data.groups.length ? groupsFigure(category) : sharesFigure(),
    "category-trend": category && trendFigure(category),
  });
  showDisagreements(category?.name, choices);
}

const textsOf = (category, more = {}) => address("texts", { category, ...more });

function sharesFigure() {
  const sized = data.categories.filter(({ share }) => share !== null).sort((a, b) => b.share - a.share);
  if (!sized.length) return null;
  const rows = sized.map((one) => ({
    ...one,
    label: one.name,
    href: address("codes", { category: one.name, at: "category-choice" }),
    texts: textsOf(one.name),
    value: percent(one.share),
    at: one.share,
    filled: true,
    colour: BLUE,
    hint: hintOf(one.name, { ...data.base, ...one }),
  }));
  return {
    title: "The size of each category",
    note: "Each point is a corrected share, and the line its 95% interval.",
    file: ["categories"],
    chart: (width) => intervals(width, rows, tickPercent, [AXIS]),
    table: () => sized.map((one) => ({ category: one.name, ...meanColumns({ ...data.base, ...one }) })),
  };
}

function groupsFigure({ name, groups }) {
  if (groups.share.every((share) => share === null)) return null;
  return {
    title: `${name}, by ${data.columns.group}`,
    note: "Each point is a corrected share of a group's documents, and the line its 95% interval.",
    file: ["category", name, "by", data.columns.group],
    ...byGroup(groups, AXIS, (group) => textsOf(name, { group }), { category: name }),
  };
}

function trendFigure({ name, periods: { share, low, high } }) {
  if (share.every((one) => one === null)) return null;
  const { documents, effective } = data.series[0];
  const cells = data.periods.map((period, i) => {
    const cell = {
      period,
      share: share[i],
      low: low[i],
      high: high[i],
      documents: documents[i],
      effective: effective?.[i],
    };
    return { ...cell, solid: share[i] !== null, sure: true, href: textsOf(name, { period }), hint: hintOf(name, cell) };
  });
  return {
    title: `${name}, over time`,
    note: "Each point is a corrected share of a period's documents. A gap is a period with too few codes.",
    file: ["category", name, "over time"],
    chart: (width) => lines(width, [{ label: name, colour: INK, cells }], "", AXIS),
    table: () => cells.map((cell) => ({ category: name, period: cell.period, ...meanColumns(cell) })),
  };
}

function showDisagreements(name, choices) {
  const found = data.disagreements.filter((one) => !name || `${one.code}; ${one.tagged_as}`.split("; ").includes(name));
  const shown = Math.max(Number(choices.get("shown")) || 0, PAGE);
  const card = ({ row, code, tagged_as: tag, text, cut }) =>
    html(
      "li",
      {},
      html(
        "p",
        { class: "origin" },
        "People: ",
        html("strong", {}, code),
        " · The model: ",
        tag ? html("strong", {}, tag) : "left it untagged",
      ),
      html("p", { class: "text", dir: "auto" }, text, cut && "…"),
      html("p", { class: "foot" }, html("a", { href: `#document-${row}` }, `Row ${count(row)}`)),
    );
  fill(
    byId("disagreement-summary"),
    `${counted(found.length, "such document")}${name ? `, where either says “${name}”` : ""}`,
    data.disagreements.length < data.all_disagreements && `, in a sample of all ${count(data.all_disagreements)}`,
    ".",
  );
  fill(byId("disagreements"), found.slice(0, shown).map(card));
  byId("more-disagreements").hidden = found.length <= shown;
  byId("more-disagreements").href = addressWith("codes", choices, { shown: shown + 4 * PAGE, at: null });
}
