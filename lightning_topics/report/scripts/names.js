// What topics and families are called, and links to them.

import { data } from "./data.js";
import { html } from "./dom.js";
import { address } from "./state.js";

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

export const labelOf = (topic) => `${topic.topic}. ${topic.name}`;
export const familyOf = (topic) => data.families.find((family) => family.family === topic.family);
export const colourOf = (family) => FAMILY_COLOURS[Math.max(data.families.indexOf(family), 0) % FAMILY_COLOURS.length];

export const topicAddress = (topic) => `#topic-${topic.topic}`;
export const topicLink = (topic) => html("a", { href: topicAddress(topic), "data-topic": topic.topic }, topic.name);
export const familyAddress = (family) => `#family-${family.family}`;
export const familyLink = (family) => html("a", { href: familyAddress(family) }, family.name);
export const familyTexts = (family) => address("texts", { topic: `family-${family.family}` });

// Who wrote the name or the sentence that is shown, where a language model did.
export const creditOf = ({ suggestion, name }) =>
  suggestion &&
  (suggestion.name === name || suggestion.sentence) &&
  `A language model${suggestion.model && ` (${suggestion.model})`} wrote ${[suggestion.name === name && "the name", suggestion.sentence && "this sentence"].filter(Boolean).join(" and ")}.`;

// The first columns of a saved table's row.
export const topicColumns = (topic) => ({ topic: topic.topic, name: topic.name });
