// The first screen, which opens with the findings, and the table of all topics under it.

import { contrastOf, data, peakOf, sum, topics, trendOf } from "./data.js";
import { heldFixed } from "./differences.js";
import { byId, fill, html, link, moreLink, numberCell } from "./dom.js";
import { saveTable } from "./downloads.js";
import { findingsOfDrivers } from "./drivers.js";
import { findingsOf } from "./effects.js";
import { showFigure } from "./figure.js";
import { largestCategories, largestTopics } from "./largest.js";
import * as names from "./names.js";
import { address } from "./state.js";
import { sparkline } from "./time-charts.js";
import { flagsOf, leading, raising } from "./topic-parts.js";
import { OF_A_DOCUMENT, count, counted, inPercent, percent } from "./wording.js";

const MOST_COMPARED = 2;

const line = (...content) => html("span", { class: "line" }, content);
const membersOf = (family) => family.topics.map((number) => topics.get(number));

export function start() {
  byId("save-topics").addEventListener("click", () => saveTable(["topics"], data.topics.map(topicColumns)));
}

export function show() {
  fill(byId("findings"), drivers(), data.covariates.slice(0, MOST_COMPARED).map(difference), change(), steadiness());
  showFigure("category-sizes", largestCategories());
  showFigure("sizes", largestTopics());
  const alone = data.topics.filter((topic) => !names.familyOf(topic));
  const branches = [
    ...data.families.map((family) => [familyRow(family), membersOf(family).map(topicRow)]),
    alone.length > 0 && [data.families.length > 0 && aloneRow(), alone.map(topicRow)],
  ];
  fill(
    byId("topics"),
    byId("topics").tHead,
    branches.map((rows) => rows && html("tbody", {}, rows)),
  );
}

const finding = (title, body, href, more) =>
  html("li", {}, html("h3", {}, title), html("p", {}, body, " ", href && moreLink(href, more)));

function drivers() {
  if (!data.tone) return null;
  const { outcome } = data.tone;
  const body = [
    findingsOfDrivers().map((own) => line(own)),
    outcome && "These are associations, and no proof of cause.",
  ];
  return finding(
    outcome ? `What goes with ${outcome.name}` : "Praise and complaints",
    body,
    "#drivers",
    "See them all",
  );
}

function difference(covariate) {
  const contrast = contrastOf(covariate, ...covariate.usual);
  const units = contrast.rows.some((row) => row.clear) && `A point is 1% ${OF_A_DOCUMENT}${heldFixed(covariate)}.`;
  return finding(
    `What differs by ${covariate.name}`,
    [findingsOf(contrast, 2).map((own) => own && line(own)), units],
    address("effects", { by: covariate.name }),
    covariate.levels.length > 2 ? `Compare any two of the ${covariate.levels.length}` : "Compare",
  );
}

// Where the first third of the periods and the last differ most, among the topics that clearly do.
function change() {
  if (!data.early_and_late) return null;
  const moves = data.topics.filter((topic) => "early" in topic).sort((a, b) => b.late - b.early - (a.late - a.early));
  const told = (topic, verb) =>
    line(names.topicLink(topic, true), ` ${verb} from ${percent(topic.early)} to ${percent(topic.late)}. `);
  const [rose, fell] = [moves[0], moves.at(-1)];
  const body = [
    moves.length
      ? [rose.late > rose.early && told(rose, "grew"), fell.late < fell.early && told(fell, "shrank")]
      : "No topic clearly grew or shrank. ",
    `This compares the average document of ${data.early_and_late[0]} with that of ${data.early_and_late[1]}.`,
  ];
  return finding("What changed", body, "#trends", "See trends");
}

function steadiness() {
  if (!data.refits) return null;
  const tested = data.topics.filter((topic) => topic.returns !== null); // not those from an update, or shaped by hand
  if (!tested.length) return null;
  const steady = tested.filter((topic) => !topic.unsteady).length;
  const often =
    data.refits === 1 ? "" : ` in ${data.refits < 5 ? "all" : `at least ${Math.ceil(0.8 * data.refits)}`} of them`;
  const body =
    `As a check, the model was fitted ${data.refits === 1 ? "once more" : `${data.refits} more times`}, to a random part of the documents. ` +
    `${steady} of ${counted(tested.length, "topic")} came back${often}${data.judged_by_texts ? ", with much the same words and texts" : ""}.${steady < tested.length ? " The others are marked “unsteady”: read their texts first, or quote their family." : ""}`;
  return finding("How steady the topics are", body);
}

// Whole documents count as passages too, so the linked number is always that of the list it opens.
function countCells(members, href) {
  const total = (unit) => count(sum(members.map((topic) => topic[unit])));
  return [
    data.unit === "passage" && numberCell(total("documents"), "roomy"),
    numberCell(link(href, total("passages")), "roomy"),
  ];
}

function familyRow(family) {
  return html(
    "tr",
    { class: "family", "data-family": family.family, style: `--family: ${names.colourOf(family)}` },
    html("th", { scope: "rowgroup" }, names.familyLink(family)),
    numberCell(percent(family.share)),
    numberCell(family.mentions !== null && percent(family.mentions)),
    countCells(membersOf(family), names.familyTexts(family)),
    data.periods.length > 0 && html("td", { class: "roomy", colspan: 2 }),
  );
}

const aloneRow = () =>
  html(
    "tr",
    { class: "family", style: `--family: ${names.colourOf()}` },
    html("th", { scope: "rowgroup", colspan: byId("topics").rows[0].cells.length }, "In no family"),
  );

function topicRow(topic) {
  const colour = names.topicColour(topic);
  const name = ` ${topic.name.toLowerCase().replaceAll(",", "")} `;
  const words = topic.words.filter((word) => !name.includes(` ${word} `));
  const peak = peakOf(topic);
  const shares = topic.trends && trendOf(topic).map((cell) => (cell.solid ? cell.share : null));
  return html(
    "tr",
    { style: `--family: ${colour}`, "data-topic": topic.topic },
    html(
      "th",
      { scope: "row" },
      html("span", { class: "tag" }, topic.topic),
      names.topicLink(topic),
      flagsOf(topic),
      html("span", { class: "words" }, words.join(", ")),
    ),
    numberCell(percent(topic.share)),
    topic.mentions !== null && numberCell(link(raising(topic), percent(topic.mentions))),
    countCells([topic], leading(topic)),
    shares && [
      html("td", { class: "roomy" }, sparkline(shares, colour)),
      numberCell(peak && link(leading(topic, { period: peak.period }), peak.inWords.replace(/^the /, "")), "roomy"),
    ],
  );
}

function topicColumns(topic) {
  const family = names.familyOf(topic);
  const peak = peakOf(topic);
  return {
    ...names.topicColumns(topic),
    ...(family && { family: family.name, family_share_percent: inPercent(family.share) }),
    words: topic.words.join(", "),
    share_percent: inPercent(topic.share),
    ...(topic.mentions !== null && { raised_in_percent: inPercent(topic.mentions) }),
    documents: topic.documents,
    ...(data.unit === "passage" && { passages: topic.passages }),
    ...(data.periods.length > 0 && { peak: peak?.period, peak_share_percent: inPercent(peak?.share ?? null) }),
  };
}
