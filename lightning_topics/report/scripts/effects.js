// The Compare view: any two levels of a column, or the slope of a number, across all topics.

import { contrastOf, data } from "./data.js";
import { allDifferences, heldFixed } from "./differences.js";
import { byId, enumerated, fill, html, offer } from "./dom.js";
import { showFigure } from "./figure.js";
import { ALLOWING_FOR_CLUSTERS } from "./means.js";
import { topicLink } from "./names.js";
import { choose, state } from "./state.js";
import { base, counted, points, sentences } from "./wording.js";

const NAMED = 3;

export function start() {
  byId("comparison").addEventListener("change", ({ target }) => {
    if (target.name === "by") return choose({ by: target.value, a: null, b: null });
    const { a, b } = chosenContrast(state.choices);
    const pair = { a, b, [target.name]: target.value };
    return choose(pair.a === pair.b ? { a: b, b: a } : pair);
  });
}

function chosenContrast(choices) {
  const covariate = data.covariates.find(({ name }) => name === choices.get("by")) ?? data.covariates[0];
  if (!covariate.levels.length) return contrastOf(covariate, null, null);
  const known = (level) => covariate.levels.some(({ name }) => name === level);
  const a = [choices.get("a"), ...covariate.usual.filter((level) => level !== choices.get("b"))].find(known);
  const b = [choices.get("b"), ...covariate.usual.toReversed()].find((level) => known(level) && level !== a);
  return contrastOf(covariate, a, b);
}

// One sentence for each direction in which some topics differ clearly.
export function findingsOf(contrast, most = NAMED) {
  const { a, b, covariate, rows } = contrast;
  if (!contrast.comparable) return [`These cannot be compared: ${contrast.no_interval || "too few are coded"}.`];
  if (contrast.no_interval)
    return [`No difference can be called clear, as there is no interval: ${contrast.no_interval}.`];
  if (!rows.some((row) => row.clear)) {
    return [
      `No topic ${a === null ? `changes clearly with ${covariate.name}` : `differs clearly between ${a} and ${b}`}${heldFixed(covariate)}.`,
    ];
  }
  return [1, -1].map((sign) => {
    const clear = rows
      .filter((row) => row.clear && sign * row.estimate > 0)
      .sort((x, y) => sign * (y.estimate - x.estimate));
    const named = clear
      .slice(0, most)
      .map((row) => [
        topicLink(row.topic, true),
        ` (${points(a === null ? row.estimate : sign * row.estimate)}\u00a0points)`,
      ]);
    const opening =
      a === null
        ? [
            `Where ${covariate.name} is ${covariate.step}, texts say `,
            html("strong", {}, sign > 0 ? "more" : "less"),
            " about ",
          ]
        : ["More for ", html("strong", {}, sign > 0 ? a : b), ` than for ${sign > 0 ? b : a}: `];
    return named.length > 0 && [opening, enumerated(named), ". "];
  });
}

function categoriesFigure(contrast, { title, sample, file }, axis) {
  if (!contrast?.comparable) return null;
  return {
    title: `${title}, in your own categories`,
    note: `The difference in each category's corrected share of the documents${heldFixed(contrast.covariate)}.`,
    sample,
    file: [...file, "categories"],
    ...allDifferences(contrast, axis),
  };
}

export function show({ choices }) {
  const contrast = chosenContrast(choices);
  const { covariate, a, b, rows } = contrast;
  const { elements } = byId("comparison");
  const levels = covariate.levels.map(({ name, documents }) => [name, `${name} (${counted(documents, "document")})`]);
  offer(elements.by, data.covariates.map(({ name }) => name), covariate.name);
  elements.by.parentElement.hidden = data.covariates.length === 1;
  for (const side of ["a", "b"]) {
    offer(elements[side], levels, contrast[side]);
    elements[side].parentElement.hidden = a === null;
  }
  const clear = rows.filter((row) => row.clear).length;
  fill(
    byId("term-summary"),
    clear > 0 && `${clear} of ${counted(rows.length, "topic")} ${clear === 1 ? "differs" : "differ"} clearly. `,
    findingsOf(contrast),
  );

  const axis =
    a === null
      ? [`Percentage points, for ${covariate.name} ${covariate.step}`]
      : [`← more for ${b}`, `more for ${a} →`];
  const sides = (covariate.facet === "group" ? data.groups : covariate.levels).filter(
    ({ name }) => name === a || name === b,
  );
  const dependence = contrast.clustered ? ALLOWING_FOR_CLUSTERS : "Intervals treat documents as independent.";
  const figure = {
    title: contrast.label,
    note: sentences(
      `The difference in each topic's share, in percentage points${heldFixed(covariate)}.`,
      contrast.no_interval ? `There is no interval: ${contrast.no_interval}.` : dependence,
      contrast.freedom !== null &&
        contrast.freedom < 5 &&
        "They are wide, because few independent sources stand behind this comparison.",
      rows.some((row) => row.topic.unsteady) &&
        "An unsteady topic did not reliably come back when the model was fitted again.",
    ),
    sample: sides.map((side) => `${side.name}, ${base(side)}`).join("; "),
    file: ["compare", covariate.name, ...(a === null ? [] : [a, "against", b])],
    ...allDifferences(contrast, axis),
  };
  showFigure("term-effects", contrast.comparable && figure);
  showFigure("category-effects", categoriesFigure(contrastOf(covariate, a, b, true), figure, axis));
  const shown = { by: covariate.name, a, b };
  const lost = Object.keys(shown).find((name) => choices.has(name) && choices.get(name) !== shown[name]);
  const notice = `This report cannot compare “${choices.get(lost)}” like that, so it shows another comparison.`;
  return { notice: lost && notice };
}
