// What topics and families are called, and links to them.

import { data } from "./data.js";
import { byId, fill, html, link } from "./dom.js";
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

export const nameOf = (topic) => topic.name + (topic.unsteady ? " (unsteady)" : "");
export const labelOf = (topic) => `${topic.topic}. ${nameOf(topic)}`;
export const familyOf = (topic) => data.families.find((family) => family.family === topic.family);
export const colourOf = (family) =>
  family || !data.families.length
    ? FAMILY_COLOURS[Math.max(data.families.indexOf(family), 0) % FAMILY_COLOURS.length]
    : "#8793a0";

export const topicColour = (topic) => colourOf(familyOf(topic));

export const flag = (word) => [" ", html("span", { class: "flag" }, word)];

export const topicAddress = (topic) => `#topic-${topic.topic}`;
// Every view names a topic through this or `nameOf`, so an unsteady one is marked wherever it appears.
export const topicLink = (topic, quoted = false) => [
  quoted && "“",
  html("a", { href: topicAddress(topic), "data-topic": topic.topic }, topic.name),
  quoted && "”",
  topic.unsteady && flag("unsteady"),
];
export const familyLink = (family) => link(`#family-${family.family}`, family.name);
export const familyTexts = (family) => address("texts", { topic: `family-${family.family}` });

// The heading of a topic's or a family's view. It says so where a language model wrote what is shown.
export function showName(view, { name, suggestion }) {
  const written = [suggestion?.name === name && "the name", suggestion?.sentence && "this sentence"].filter(Boolean);
  const writer = `A language model${suggestion?.model ? ` (${suggestion.model})` : ""}`;
  fill(byId(`${view}-name`), name);
  fill(byId(`${view}-sentence`), suggestion?.sentence);
  fill(byId(`${view}-credit`), written.length > 0 && `${writer} wrote ${written.join(" and ")}.`);
}

// The first columns of a saved table's row.
export const topicColumns = (topic) => ({
  topic: topic.topic,
  name: topic.name,
  ...(data.refits > 0 && { unsteady: topic.unsteady }),
});
