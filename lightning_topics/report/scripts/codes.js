// The Codes view: people's categories, the texts on which they and the model disagree, and the codebook.

import { cellsOf, data } from "./data.js";
import { byId, fill, html, link, offer } from "./dom.js";
import { INK } from "./drawing.js";
import { showFigures } from "./figure.js";
import { library, matching } from "./library.js";
import { byCategory, byGroup, overTime, sizedCategories } from "./means.js";
import { address, addressWith, choose, parsed } from "./state.js";
import { CORRECTED_AXIS, count, counted } from "./wording.js";

const PAGE = 6;

export const needsTexts = true;

export function start() {
  byId("category-choice")?.addEventListener("change", ({ target }) =>
    choose({ category: target.value, shown: null, at: null }),
  );
}

export function show({ choices }) {
  // A keyword's count comes from the search that it opens, so the two cannot differ.
  for (const one of library ? document.querySelectorAll("#codebook a.number:empty") : []) {
    fill(one, count(matching(parsed(one.hash).choices.get("q")).length));
  }
  if (!data.categories.length) return;
  const category = data.categories.find(({ name }) => name === choices.get("category"));
  offer(byId("category-choice"), [["", "All"], ...data.categories.map(({ name }) => name)], category?.name ?? "");
  byId("category-texts").hidden = !category;
  byId("category-texts").href = textsOf(category?.name)();
  showFigures({
    "category-shares": category && data.groups.length ? groupsFigure(category) : sharesFigure(),
    "category-trend": category && trendFigure(category),
  });
  showDisagreements(category?.name, choices);
}

const textsOf = (category) => (more) => address("texts", { category, ...more });

const sharesFigure = () =>
  sizedCategories.length > 0 && {
    title: "The size of each category",
    note: "Each point is a corrected share, and the line its 95% interval.",
    file: ["categories"],
    ...byCategory(sizedCategories.map((one) => ({ ...data.base, ...one })), CORRECTED_AXIS, "category-choice"),
  };

function groupsFigure({ name, groups }) {
  if (groups.share.every((share) => share === null)) return null;
  return {
    title: `${name}, by ${data.columns.group}`,
    note: "Each point is a corrected share of a group's documents, and the line its 95% interval.",
    file: ["category", name, "by", data.columns.group],
    ...byGroup(groups, CORRECTED_AXIS, textsOf(name), { category: name }),
  };
}

function trendFigure({ name, periods }) {
  if (periods.share.every((share) => share === null)) return null;
  // A period with too few codes has no share at all, so no point is hollow.
  const cells = cellsOf(periods).map((cell) => ({ ...cell, inWords: "", solid: cell.share !== null, sure: true }));
  const line = { label: name, colour: INK, cells, textsOf: textsOf(name), columns: { category: name } };
  return {
    title: `${name}, over time`,
    note: "Each point is a corrected share of a period's documents. A gap is a period with too few codes.",
    file: ["category", name, "over time"],
    ...overTime([line], CORRECTED_AXIS),
  };
}

function showDisagreements(name, choices) {
  const found = data.disagreements.filter((one) => !name || `${one.code}; ${one.tagged_as}`.split("; ").includes(name));
  const shown = Math.max(Number(choices.get("shown")) || 0, PAGE);
  const strong = (code) => (code ? html("strong", {}, code) : "left it untagged");
  const card = ({ row, code, tagged_as: tag, text, cut }) =>
    html(
      "li",
      {},
      html("p", { class: "origin" }, "People: ", strong(code), " · The model: ", strong(tag)),
      html("p", { class: "text", dir: "auto" }, text, cut && "…"),
      html("p", { class: "foot" }, link(`#document-${row}`, `Row ${count(row)}`)),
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
