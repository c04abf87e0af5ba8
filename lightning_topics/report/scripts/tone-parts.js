// What the views say of a subject's praise or complaints. A subject is a topic or a category of `data.tone`.

import { data, topics } from "./data.js";
import { html } from "./dom.js";
import { BLUE, ORANGE } from "./drawing.js";
import { nameOf } from "./names.js";
import { address } from "./state.js";
import { raising } from "./topic-parts.js";
import { percent, signed } from "./wording.js";

export const outcome = data.tone?.outcome;

export const TONES = {
  complaint: { title: "Complaints", verb: "complain of", colour: ORANGE, sign: -1 },
  praise: { title: "Praise", verb: "praise", colour: BLUE, sign: 1 },
};

export const topicOf = (subject) => topics.get(subject.topic);
export const subjectName = (subject) => subject.category ?? nameOf(topicOf(subject));

export function textsOn(subject, tone, more = {}) {
  const choices = { tone: subject[tone].level, ...more };
  return topicOf(subject) ? raising(topicOf(subject), choices) : address("texts", choices);
}

// The outcome's mean, and a difference in it. One of yes and no is in percentage points.
export const level = (value) => (outcome.yes_or_no ? `${percent(value)} yes` : value.toFixed(2));
export const difference = (value, digits = 2) =>
  outcome.yes_or_no ? signed(100 * value, digits - 1) : signed(value, digits);
export const UNIT = outcome?.yes_or_no ? " percentage points" : "";
export const score = (value) => signed(value, 0);
export const interval = ({ low, high }) => `${difference(low)} to ${difference(high)}`;
export const moved = ({ estimate }) => `${difference(estimate).replace(/^[+−]/, "")}${UNIT} ${estimate < 0 ? "lower" : "higher"}`;

export const heldFixed = (others) => `with the other ${[others, ...outcome.held].join(" and ")} held fixed`;

export const phrasesOf = (subject, tone, most) =>
  (subject[tone].phrases ?? [])
    .slice(0, most)
    .map((phrase) => html("a", { href: textsOn(subject, tone, { q: `"${phrase}"` }), dir: "auto" }, phrase));
