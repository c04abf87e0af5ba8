// The first screen, which says what the texts are about, and the tree of all topics under it.

import { contrastOf, data, peakOf, sum, topics, trendOf } from "./data.js";
import { heldFixed } from "./differences.js";
import { byId, fill, html, separated } from "./dom.js";
import { saveTable } from "./downloads.js";
import { findingsOf } from "./effects.js";
import { showFigure } from "./figure.js";
import * as names from "./names.js";
import { bars } from "./row-charts.js";
import { address } from "./state.js";
import { sparkline } from "./time-charts.js";
import { flagsOf, raising } from "./topic-parts.js";
import { OF_A_DOCUMENT, count, counted, inPercent, percent } from "./wording.js";

const PICTURED_TOPICS = 10;
const NAMED_IN_A_FAMILY = 2;

const membersOf = (family) => family.topics.map((number) => topics.get(number));
const quoted = (link, share) => ["“", link, `” (${share})`];

export function start() {
  byId("save-topics").addEventListener("click", () => saveTable(["topics"], data.topics.map(topicColumns)));
}

export function show() {
  fill(byId("answer"), answer());
  showFigure("sizes", data.families.length ? familiesFigure() : topicsFigure());
  fill(byId("findings"), [...data.covariates.slice(0, 3).map(difference), change(), steadiness()].filter(Boolean));
  const branches = data.families.length
    ? data.families.map((family) => [familyRow(family), membersOf(family).map(topicRow)])
    : [data.topics.map(topicRow)];
  fill(
    byId("topics"),
    byId("topics").tHead,
    branches.map((rows) => html("tbody", {}, rows)),
  );
}

function answer() {
  const largest = data.families.length
    ? data.families.map((family) => [names.familyLink(family), family.share])
    : data.topics.map((topic) => [names.topicLink(topic), topic.share]);
  const named = largest
    .slice(0, 3)
    .map(([link, share], i) => quoted(link, percent(share, 0) + (i ? "" : ` ${OF_A_DOCUMENT}`)));
  return [`The largest ${named.length > 1 ? "subjects are" : "subject is"} `, separated(named, ", ", " and "), "."];
}

const partOf = (topic) => ({
  size: topic.share,
  colour: names.colourOf(names.familyOf(topic)),
  href: address("texts", { topic: topic.topic }),
  hint: `${names.labelOf(topic)}: ${percent(topic.share)}`,
});

function familiesFigure() {
  const rows = data.families.map((family) => {
    const members = membersOf(family);
    const more = members.length - NAMED_IN_A_FAMILY;
    return {
      label: family.name,
      href: names.familyAddress(family),
      value: percent(family.share, 0),
      parts: members.map(partOf),
      below:
        members.slice(0, NAMED_IN_A_FAMILY).map(({ name }) => name).join("  ·  ") + (more > 0 ? `  ·  and ${more} more` : ""),
    };
  });
  return {
    title: `${counted(data.topics.length, "topic")} in ${counted(data.families.length, "family", "families")}`,
    note: `A topic is a subject that many texts share, and a family joins related topics. A block is one topic, as wide as its share ${OF_A_DOCUMENT}.`,
    file: ["families"],
    chart: (width) => bars(width, rows, { above: true, weight: 600 }),
    table: () => data.families.flatMap(membersOf).map(topicColumns),
  };
}

function topicsFigure() {
  const shown = data.topics.slice(0, PICTURED_TOPICS);
  const rows = shown.map((topic) => ({
    label: topic.name,
    href: names.topicAddress(topic),
    value: percent(topic.share),
    parts: [partOf(topic)],
  }));
  return {
    title:
      shown.length < data.topics.length
        ? `The ${shown.length} largest of ${data.topics.length} topics`
        : counted(shown.length, "topic"),
    note: `A topic is a subject that many texts share. Its bar is its share ${OF_A_DOCUMENT}.`,
    file: ["largest topics"],
    chart: (width) => bars(width, rows, { above: true, weight: 600 }),
    table: () => shown.map(topicColumns),
  };
}

const finding = (title, body, href, more) =>
  html("li", {}, html("h3", {}, title), html("p", {}, body, " ", href && html("a", { href, class: "more" }, more)));

function difference(covariate) {
  const contrast = contrastOf(covariate, ...covariate.usual);
  const units = contrast.rows.some((row) => row.clear) && `These are percentage points${heldFixed(covariate)}.`;
  return finding(
    `By ${covariate.name}`,
    [findingsOf(contrast, 1), units],
    address("effects", { by: covariate.name }),
    "Compare",
  );
}

// Where the first third of the periods and the last differ most.
function change() {
  if (!data.early_and_late) return null;
  const moves = data.topics.flatMap((topic) => ("early" in topic ? { topic, from: topic.early, to: topic.late } : []));
  if (!moves.length) return null;
  moves.sort((a, b) => b.to - b.from - (a.to - a.from));
  const [early, late] = data.early_and_late.map((ends) =>
    [...new Set(ends)].map((i) => data.periods_in_words[i]).join(" to "),
  );
  const told = ({ topic, from, to }, verb) => [
    "“",
    names.topicLink(topic),
    `” ${verb} most, from ${percent(from)} to ${percent(to)}. `,
  ];
  const [rose, fell] = [moves[0], moves.at(-1)];
  const body = [
    rose.to > rose.from && told(rose, "grew"),
    fell.to < fell.from && told(fell, "shrank"),
    `Early is ${early}, and late is ${late}.`,
  ];
  return finding("From early to late", body, "#trends", "See trends");
}

function steadiness() {
  if (!data.refits) return null;
  const tested = data.topics.filter((topic) => topic.returns !== null); // not those that an update brought
  const steady = tested.filter((topic) => !topic.unsteady).length;
  const often =
    data.refits === 1 ? "" : ` in ${data.refits < 5 ? "all" : `at least ${Math.ceil(0.8 * data.refits)}`} of them`;
  const body =
    `As a check, the model was fitted ${data.refits === 1 ? "once more" : `${data.refits} more times`}, to a random part of the documents. ` +
    `${steady} of ${counted(tested.length, "topic")} came back${often}${data.judged_by_texts ? ", with much the same words and texts" : ""}.${steady < tested.length ? " The others are marked “unsteady” below." : ""}`;
  return finding("How steady", body);
}

const numberCell = (content, more = "") => html("td", { class: `number ${more}` }, content);

// Whole documents count as passages too, so the linked number is always that of the list it opens.
function countCells(members, href) {
  const total = (unit) => count(sum(members.map((topic) => topic[unit])));
  return [
    data.unit === "passage" && numberCell(total("documents"), "roomy"),
    numberCell(html("a", { href }, total("passages"))),
  ];
}

function familyRow(family) {
  return html(
    "tr",
    { class: "family", "data-family": family.family, style: `--family: ${names.colourOf(family)}` },
    html("th", { scope: "rowgroup" }, names.familyLink(family)),
    numberCell(percent(family.share)),
    data.topics[0].mentions !== null && html("td"),
    countCells(membersOf(family), names.familyTexts(family)),
    data.periods.length > 0 && html("td", { class: "roomy", colspan: 2 }),
  );
}

function topicRow(topic) {
  const colour = names.colourOf(names.familyOf(topic));
  const name = ` ${topic.name.toLowerCase().replaceAll(",", "")} `;
  const words = topic.words.filter((word) => !name.includes(` ${word} `));
  const peak = peakOf(topic);
  const peakAddress = address("texts", { topic: topic.topic, period: peak?.period });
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
    topic.mentions !== null && numberCell(html("a", { href: raising(topic) }, percent(topic.mentions))),
    countCells([topic], address("texts", { topic: topic.topic })),
    data.periods.length > 0 && [
      html(
        "td",
        { class: "roomy" },
        sparkline(
          trendOf(topic).map((cell) => (cell.solid ? cell.share : null)),
          colour,
        ),
      ),
      numberCell(peak && html("a", { href: peakAddress }, peak.period), "roomy"),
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
