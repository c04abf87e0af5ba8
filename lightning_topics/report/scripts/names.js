// What topics and families are called now, with the reader's edits, and links to them.

import { data } from "./data.js";
import { html } from "./dom.js";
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

export const nameOf = (topic) => state.draft.names[topic.topic] ?? topic.own_name;
export const labelOf = (topic) => `${topic.topic}. ${nameOf(topic)}`;
export const familyName = (family) => state.draft.families[family.family] ?? family.own_name;
export const familyOf = (topic) => data.families.find((family) => family.family === topic.family);
export const colourOf = (family) => FAMILY_COLOURS[Math.max(data.families.indexOf(family), 0) % FAMILY_COLOURS.length];

export const topicAddress = (topic) => `#topic-${topic.topic}`;
export const topicLink = (topic) => html("a", { href: topicAddress(topic) }, nameOf(topic));
export const familyAddress = (family) => address("texts", { topic: `family-${family.family}` });

// The first columns of a saved table's row.
export const topicColumns = (topic) => ({ topic: topic.topic, name: nameOf(topic) });

// Links in the prose that the templates wrote.
export function renameLinks() {
  for (const topic of data.topics) {
    for (const link of document.querySelectorAll(`a[data-topic="${topic.topic}"]`)) link.textContent = nameOf(topic);
  }
}

export const languageName = (code) => new Intl.DisplayNames("en", { type: "language" }).of(code);
