// What topics and families are called now, with the reader's edits, and links to them.

import { data, topics, written } from "./data.js";
import { html } from "./dom.js";
import { givenName } from "./edits.js";
import { address, state } from "./state.js";

const FAMILY_COLOURS = [
  "#2a6f97",
  "#c8642b",
  "#3f8a63",
  "#8a5fa8",
  "#b08a12",
  "#b5476b",
  "#2a8f96",
  "#6f6a5e",
  "#5566b5",
  "#7d9430",
  "#a33f35",
  "#40566b",
];

export const nameOf = (topic) => givenName(state.draft, topic.topic) ?? topic.own_name;
export const labelOf = (topic) => `${topic.topic}. ${nameOf(topic)}`;
export const familyName = (family) => state.draft.families[family.family] ?? family.own_name;
export const familyOf = (topic) => data.families.find((family) => family.family === topic.family);
const placeOf = (family) => written.families.findIndex((one) => one.family === family?.family);
export const colourOf = (family) => FAMILY_COLOURS[Math.max(placeOf(family), 0) % FAMILY_COLOURS.length];

export const topicAddress = (topic) => `#topic-${topic.topic}`;
export const topicLink = (topic) => html("a", { href: topicAddress(topic) }, nameOf(topic));
export const familyAddress = (family) => `#family-${family.family}`;
export const familyLink = (family) => html("a", { href: familyAddress(family) }, familyName(family));
export const familyTexts = (family) => address("texts", { topic: `family-${family.family}` });

// Who wrote the name or the sentence that is shown, where a language model did.
export const creditOf = ({ suggestion }, name) =>
  suggestion &&
  (suggestion.name === name || suggestion.sentence) &&
  `A language model${suggestion.model && ` (${suggestion.model})`} wrote ${[suggestion.name === name && "the name", suggestion.sentence && "this sentence"].filter(Boolean).join(" and ")}.`;

// The first columns of a saved table's row.
export const topicColumns = (topic) => ({ topic: topic.topic, name: nameOf(topic) });

// What the templates wrote about a topic follows the reader's edits.
export function followEdits() {
  for (const element of document.querySelectorAll("[data-topic]")) {
    const topic = topics.get(Number(element.dataset.topic));
    element.hidden = !topic;
    if (topic && element.matches("a")) element.textContent = nameOf(topic);
  }
}
