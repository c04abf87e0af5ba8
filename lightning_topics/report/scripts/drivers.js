// The view of praise and complaints, and of how the outcome differs with them.

import { data, largest } from "./data.js";
import { byId, enumerated, fill, html, link, numberCell, quiet, separated } from "./dom.js";
import * as draw from "./drawing.js";
import { driverMap } from "./driver-map.js";
import { showFigure } from "./figure.js";
import { topicAddress, topicColumns, topicLink } from "./names.js";
import { rowChart } from "./row-charts.js";
import { choose } from "./state.js";
import * as parts from "./tone-parts.js";
import { counted, inPercent, percent, sentences } from "./wording.js";

const { TONES, difference, outcome, subjectName, textsOn, topicOf } = parts;
const NAMED = 3;
const PHRASES = 4;
const OTHERS = { topic: "topics", category: "categories" };

const linkTo = (subject, quoted) =>
  topicOf(subject) ? topicLink(topicOf(subject), quoted) : quoted ? `“${subject.category}”` : subject.category;
const columnsOf = (subject) => (topicOf(subject) ? topicColumns(topicOf(subject)) : { category: subject.category });

// One tone's drivers. The clear ones come first, and then the costliest complaints or the most valuable praise.
function ranked(kind, tone) {
  const merit = ({ impact }) => (impact === null ? -Number.MAX_VALUE : TONES[tone].sign * outcome.better * impact);
  return data.tone[kind]
    .map((subject) => ({ ...subject[tone].driver, subject, tone, name: subjectName(subject), href: textsOn(subject, tone) }))
    .map((one) => ({ ...one, merit: merit(one) }))
    .sort((a, b) => (b.clear && b.merit > 0) - (a.clear && a.merit > 0) || b.merit - a.merit);
}

export function start() {
  byId("driver-kind")?.addEventListener("change", ({ target }) => choose({ by: target.value }));
}

// A sentence on the complaints and one on the praise, which the overview shares.
export const findingsOfDrivers = (kind = "topic") =>
  Object.keys(TONES).map((tone) => (outcome ? weightiest(kind, tone) : commonest(kind, tone)));

// The first few of [subject, its part of the documents, any driver], after an opening.
function told(opening, tone, found) {
  const named = found.slice(0, NAMED).map(([subject, share, driver], i) => {
    const size = link(textsOn(subject, tone), percent(share) + (i ? "" : " of the documents"));
    const effect = driver && `, ${i ? "" : `whose ${outcome.name} is `}${parts.moved(driver)}`;
    return [linkTo(subject, true), " (", size, effect, ")"];
  });
  return [opening, enumerated(named), ". "];
}

function weightiest(kind, tone) {
  const clear = ranked(kind, tone).filter((one) => one.clear && one.merit > 0);
  const way = tone === "praise" ? "better" : "worse";
  if (!clear.length) return `No ${tone} goes clearly with a ${way} ${outcome.name}. `;
  const opening = tone === "praise" ? "The praise that weighs most is of " : "The complaints that weigh most are about ";
  return told(opening, tone, clear.map((one) => [one.subject, one.mentions, one]));
}

function commonest(kind, tone) {
  const said = data.tone[kind].filter((one) => one[tone].documents).map((one) => [one, one[tone].share]);
  const opening = tone === "praise" ? "The commonest praise is of " : "The commonest complaints are about ";
  return said.length ? told(opening, tone, said.toSorted((a, b) => b[1] - a[1])) : `No ${tone} was found. `;
}

function overall() {
  if (outcome.outcome === null) return "";
  const steps = Object.entries(outcome.scale).sort((a, b) => a[1] - b[1]);
  const scale = steps.length > 0 && !outcome.yes_or_no && [steps[0], steps.at(-1)].map(([label, at]) => `${at} (${label})`);
  return sentences(
    `The mean ${outcome.name} is ${parts.level(outcome.outcome)}${scale ? `, on a scale from ${scale.join(" to ")}` : ""}.`,
    "nps" in outcome && `The net promoter score is ${parts.score(outcome.nps)}.`,
    outcome.better < 0 && "Lower is better.",
  );
}

export function show({ choices }) {
  const kind = choices.get("by") === "category" && data.tone.category ? "category" : "topic";
  if (byId("driver-kind")) byId("driver-kind").value = kind;
  const tagged = kind === "category" && "These count the model's tags, with its mistakes.";
  const paragraphs = [outcome && overall(), ...findingsOfDrivers(kind)].map((own) => html("p", { class: "lead" }, own));
  fill(byId("driver-findings"), paragraphs, quiet(tagged));
  showFigure("driver-sides", sidesFigure(kind));
  if (!outcome) return;
  const lists = Object.keys(TONES).map((tone) => ranked(kind, tone));
  showFigure("driver-map", mapFigure(kind, lists.flat()));
  fill(byId("driver-tables"), lists.filter((list) => list.length).map(tableOf));
}

function mapFigure(kind, drivers) {
  const points = drivers
    .filter((one) => one.estimate !== null)
    .map((one) => ({
      ...one,
      hint: `${TONES[one.tone].title}: ${one.name}. ${percent(one.mentions)} of the documents; ${parts.moved(one)} (${parts.interval(one)}).`,
    }));
  if (!points.length) return null;
  return {
    title: "How often against how much",
    note: sentences(
      `A point's height is the difference in ${outcome.name} between the documents that say this and those that do not, ${parts.heldFixed(OTHERS[kind])}.`,
      "A point weighs more the further right it is, and the further from zero. These are associations.",
    ),
    sample: counted(outcome.documents, "document"),
    file: ["drivers", outcome.name, OTHERS[kind]],
    chart: (width) => driverMap(width, points),
    table: () =>
      drivers.map(({ subject, tone, documents, mentions, estimate, low, high, p_adjusted, impact }) => ({
        ...columnsOf(subject),
        tone,
        documents,
        percent: inPercent(mentions),
        estimate,
        low,
        high,
        p_adjusted,
        impact,
      })),
  };
}

function tableOf(drivers) {
  const { title } = TONES[drivers[0].tone];
  const row = (one) =>
    html(
      "tr",
      {},
      html(
        "th",
        { scope: "row" },
        linkTo(one.subject),
        html("span", { class: "words" }, separated(parts.phrasesOf(one.subject, one.tone, PHRASES), ", ")),
      ),
      numberCell(html("a", { href: one.href, title: counted(one.documents, "document") }, percent(one.mentions))),
      numberCell(difference(one.estimate)),
      numberCell(parts.interval(one), "roomy"),
      numberCell(difference(one.impact, 3)),
    );
  const heads = () => ["Say it", "Difference", "95% interval", "Impact"].map((head, i) =>
    html("th", { class: i === 2 ? "number roomy" : "number" }, head),
  );
  const table = (rows) =>
    rows.length > 0 &&
    html("table", {}, html("thead", {}, html("tr", {}, html("th", {}, "Subject"), heads())), html("tbody", {}, rows.map(row)));
  const estimated = drivers.filter((one) => one.estimate !== null);
  const unsure = estimated.filter((one) => !one.clear);
  const lacking = Object.entries(Object.groupBy(drivers.filter((one) => one.estimate === null && one.documents), (one) => one.lacking));
  return [
    html("h2", {}, title),
    unsure.length < estimated.length &&
      quiet(
        `Impact is the part of the documents times the difference${parts.UNIT && `, in${parts.UNIT}`}. `,
        "These differences are clear: chance is an unlikely reason, even after looking at them all.",
      ),
    table(estimated.filter((one) => one.clear)),
    unsure.length > 0 && html("details", {}, html("summary", {}, `${unsure.length} that could be chance`), table(unsure)),
    lacking.map(([reason, own]) => {
      const links = own.map(({ name, href }) => link(href, name));
      return quiet(`No estimate, as ${reason}: `, separated(links, "; "), ".");
    }),
  ];
}

// Complaints to the left of a line, and praise to its right.
function sidesFigure(kind) {
  const subjects = data.tone[kind].toSorted((a, b) => b.complaint.share - a.complaint.share);
  const [worst, best] = Object.keys(TONES).map((tone) => largest([0, ...subjects.map((one) => one[tone].share)]));
  if (!(worst + best)) return null;
  const plot = (left, right) => {
    const x = draw.scale([-worst, best], left + 44, right - 44);
    const bar = (subject, y, [tone, { sign, colour, verb }]) => {
      const { share, documents } = subject[tone];
      const end = x(sign * share);
      return draw.mark(
        textsOn(subject, tone),
        `Documents that ${verb} it: ${documents}`,
        draw.box(Math.min(end, x(0)), y - 8, Math.abs(end - x(0)), 16, colour),
        draw.small(end + 5 * sign, y, percent(share), sign < 0 ? "end" : "start"),
      );
    };
    return {
      head: 22,
      axis: () => [draw.small(x(0) - 6, 10, "← complain", "end"), draw.small(x(0) + 6, 10, "praise →")],
      mark: ({ subject }, y) => Object.entries(TONES).map((side) => bar(subject, y, side)),
    };
  };
  const rows = subjects.map((subject) => ({
    subject,
    label: subjectName(subject),
    href: topicOf(subject) && topicAddress(topicOf(subject)),
  }));
  return {
    title: "How many complain, and how many praise",
    note: "A bar is a part of all the documents. A document counts on one side of a subject at most.",
    file: ["praise and complaints", OTHERS[kind]],
    chart: (width) => rowChart(width, rows, plot),
    table: () =>
      subjects.map((subject) => ({
        ...columnsOf(subject),
        percent_complaint: inPercent(subject.complaint.share),
        percent_praise: inPercent(subject.praise.share),
      })),
  };
}
