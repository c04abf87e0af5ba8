// On a topic's page: its complaints beside its praise.

import { cellsOf, data } from "./data.js";
import { byId, fill, html, link, separated } from "./dom.js";
import { byGroup, overTime } from "./means.js";
import { topicColumns } from "./names.js";
import * as parts from "./tone-parts.js";
import { quotesOf } from "./topic-parts.js";
import { percent, sentences } from "./wording.js";

const { TONES, level, outcome, score, textsOn } = parts;

const subjectOf = (topic) => data.tone.topic.find((one) => one.topic === topic.topic);

export function showSides(topic) {
  if (!data.tone) return;
  fill(byId("topic-outcome"), outcome && meanOf(subjectOf(topic)));
  fill(byId("topic-sides"), Object.keys(TONES).map((tone) => sideOf(topic, subjectOf(topic), tone)));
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
  const size = [link(textsOn(subject, tone), `${percent(share)} of the documents`), ` ${verb} it. `];
  return html(
    "div",
    { class: `side ${tone}` },
    html("h2", {}, title),
    html("p", {}, documents ? [size, driver && effectOf(driver)] : "None was found."),
    html("p", {}, phrases.length > 0 && ["More often on this side: ", separated(phrases, ", "), "."]),
    quotesOf(topic, quotes),
  );
}

export function sidesOverTime(topic) {
  const subject = subjectOf(topic);
  const series = Object.entries(TONES).map(([tone, { title, colour }]) => ({
    label: title,
    colour,
    dash: tone === "praise" ? null : "7 3",
    cells: cellsOf(subject[tone].trend),
    textsOf: (more) => textsOn(subject, tone, more),
    columns: { ...topicColumns(topic), tone: title },
  }));
  return {
    title: "Praise and complaints over time",
    note: "Each point is the part of a period's documents that praise it, or complain of it.",
    file: ["praise and complaints over time"],
    ...overTime(series, "Part of the documents", `fewer than ${data.series[0].fewest} documents`),
  };
}

export function complaintsByGroup(topic) {
  const subject = subjectOf(topic);
  if (!subject.complaint.documents) return null;
  const textsOf = (more) => textsOn(subject, "complaint", more);
  return {
    title: `Who complains of it, by ${data.columns.group}`,
    note: "Each point is the part of a group's documents that complain of it. The line is its 95% interval.",
    file: ["complaints by", data.columns.group],
    ...byGroup(subject.complaint.groups, "Documents that complain of it", textsOf, topicColumns(topic)),
  };
}
