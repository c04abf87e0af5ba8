// On a topic's page: its complaints beside its praise.

import { data, trendOf } from "./data.js";
import { byId, fill, html, separated } from "./dom.js";
import { showFigures } from "./figure.js";
import { byGroup } from "./means.js";
import { labelOf, topicColumns } from "./names.js";
import { lines } from "./time-charts.js";
import * as parts from "./tone-parts.js";
import { quotesOf } from "./topic-parts.js";
import { hintOf, meanColumns } from "./trends.js";
import { percent, sentences } from "./wording.js";

const { TONES, level, outcome, score, textsOn } = parts;

export function showSides(topic) {
  if (!data.tone) return;
  const subject = data.tone.topic.find((one) => one.topic === topic.topic);
  fill(byId("topic-outcome"), outcome && meanOf(subject));
  fill(byId("topic-sides"), Object.keys(TONES).map((tone) => sideOf(topic, subject, tone)));
  const about = { subject: `Topic ${labelOf(topic)}` };
  showFigures({
    "sides-trend": subject.praise.trend && { ...about, ...trendFigure(topic, subject) },
    "sides-groups": subject.complaint.groups && subject.complaint.documents > 0 && { ...about, ...groupsFigure(topic, subject) },
  });
}

const meanOf = (subject) =>
  subject.outcome !== null &&
  sentences(
    `The documents that raise it have a mean ${outcome.name} of ${level(subject.outcome)}, against ${level(outcome.outcome)} for all.`,
    "nps" in outcome && `Their net promoter score is ${score(subject.nps)}, against ${score(outcome.nps)}.`,
  );

function effectOf(driver) {
  if (driver.estimate === null) return `There is no estimate of their ${outcome.name}, as ${driver.lacking}.`;
  const effect = `Their ${outcome.name} is ${parts.moved(driver)} (${parts.interval(driver)}), ${parts.heldFixed("topics")}`;
  return `${effect}${driver.clear ? "" : ", which could be chance"}.`;
}

function sideOf(topic, subject, tone) {
  const { share, documents, driver, quotes } = subject[tone];
  const { title, verb } = TONES[tone];
  const phrases = parts.phrasesOf(subject, tone);
  const size = [html("a", { href: textsOn(subject, tone) }, `${percent(share)} of the documents`), ` ${verb} it. `];
  return html(
    "div",
    { class: `side ${tone}` },
    html("h2", {}, title),
    html("p", {}, documents ? [size, driver && effectOf(driver)] : "None was found."),
    html("p", {}, phrases.length > 0 && ["More often on this side: ", separated(phrases, ", "), "."]),
    quotesOf(topic, quotes),
  );
}

function trendFigure(topic, subject) {
  const series = Object.entries(TONES).map(([tone, { title, colour }]) => ({
    label: title,
    colour,
    dash: tone === "praise" ? null : "7 3",
    cells: trendOf({ trends: [{ ...subject[tone].trend, unsure: [] }] }).map((cell) => ({
      ...cell,
      href: textsOn(subject, tone, { period: cell.period }),
      hint: hintOf(title, cell),
    })),
  }));
  return {
    title: "Praise and complaints over time",
    note: "Each point is the part of a period's documents that praise it, or complain of it.",
    file: ["topic", `${topic.topic} ${topic.name}`, "praise and complaints over time"],
    chart: (width) => lines(width, series, `fewer than ${data.series[0].fewest} documents`, "Part of the documents"),
    table: () =>
      series.flatMap(({ label, cells }) =>
        cells.map((cell) => ({ ...topicColumns(topic), tone: label, period: cell.period, ...meanColumns(cell) })),
      ),
  };
}

function groupsFigure(topic, subject) {
  const href = (group) => textsOn(subject, "complaint", { group });
  return {
    title: `Who complains of it, by ${data.columns.group}`,
    note: "Each point is the part of a group's documents that complain of it. The line is its 95% interval.",
    file: ["topic", `${topic.topic} ${topic.name}`, "complaints by", data.columns.group],
    ...byGroup(subject.complaint.groups, "Documents that complain of it", href, topicColumns(topic)),
  };
}
