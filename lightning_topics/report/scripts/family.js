// The view of one family: its topics.

import { data, topics } from "./data.js";
import { byId, fill, html, quiet } from "./dom.js";
import { familyTexts, showName, topicLink } from "./names.js";
import { flagsOf, quotesOf } from "./topic-parts.js";
import { OF_A_DOCUMENT, counted, percent } from "./wording.js";

export function show({ number }) {
  const family = data.families.find((one) => one.family === number);
  if (!family) return { missing: `This report shows no family ${number ?? "?"}.` };
  byId("family").dataset.family = number;
  showName("family", family);
  fill(
    byId("family-summary"),
    family.mentions !== null && `${percent(family.mentions)} of the documents raise one of its topics or more. `,
    `It has ${counted(family.topics.length, "topic")}, and makes up ${percent(family.share)} ${OF_A_DOCUMENT}.`,
  );
  byId("family-texts").href = familyTexts(family);
  const member = (topic) =>
    html(
      "li",
      {},
      html("h3", {}, topicLink(topic), flagsOf(topic)),
      quiet(`${percent(topic.share)} · ${topic.words.slice(0, 6).join(", ")}`),
      quotesOf(topic).slice(0, 1),
    );
  fill(
    byId("family-topics"),
    family.topics.map((one) => member(topics.get(one))),
  );
  return {};
}
