// The overview's opening figures: the largest categories, and the largest steady topics with a quote each.

import { data } from "./data.js";
import { html } from "./dom.js";
import { byCategory, sizedCategories } from "./means.js";
import { nameOf, topicAddress, topicColumns, topicLink } from "./names.js";
import { bars } from "./row-charts.js";
import { flagsOf, quotesOf, raising } from "./topic-parts.js";
import { OF_A_DOCUMENT, counted, inPercent, percent, sentences } from "./wording.js";

const TOPICS = 5;
const CATEGORIES = 8;

export function largestTopics() {
  // Nearly every long document raises nearly every topic, so there the share says more.
  const raised = data.unit === "document";
  const size = (topic) => (raised ? topic.mentions : topic.share);
  const ranked = data.topics.filter((topic) => !topic.absent).sort((a, b) => size(b) - size(a));
  const steady = ranked.filter((topic) => !topic.unsteady);
  const shown = (steady.length ? steady : ranked).slice(0, TOPICS);
  if (!shown.length) return null;
  const passed = ranked.indexOf(shown.at(-1)) + 1 - shown.length;
  const rows = shown.map((topic) => ({
    label: nameOf(topic),
    href: topicAddress(topic),
    value: percent(size(topic)),
    size: size(topic),
    below: topic.quotes[0] && `“${topic.quotes[0].quote}”`,
  }));
  const item = (topic) =>
    html(
      "li",
      { "data-topic": topic.topic },
      html(
        "div",
        { class: "titled" },
        html("h3", { dir: "auto" }, topicLink(topic), flagsOf(topic)),
        html("a", { class: "number", href: raising(topic) }, percent(size(topic))),
      ),
      html("div", { class: "bar", style: `width: ${(100 * size(topic)) / size(shown[0]) || 0}%` }),
      quotesOf(topic).slice(0, 1),
    );
  return {
    title: `The ${raised ? "most raised" : "largest"} ${passed ? "steady " : ""}topics`,
    note: sentences(
      `A topic is a subject that many texts share, and there are ${data.topics.length}.`,
      raised
        ? "A percentage is the part of the documents that raise it."
        : `A percentage is its share ${OF_A_DOCUMENT}.`,
      passed > 0 && `This list passes over ${counted(passed, "unsteady topic")}.`,
    ),
    file: ["largest topics"],
    body: html("ol", { class: "largest" }, shown.map(item)),
    chart: (width) => bars(width, rows, { above: true, weight: 600 }),
    table: () =>
      shown.map((topic) => ({
        ...topicColumns(topic),
        [raised ? "raised_in_percent" : "share_percent"]: inPercent(size(topic)),
        quote: topic.quotes[0]?.quote,
      })),
  };
}

export function largestCategories() {
  const [shown, all] = [sizedCategories.slice(0, CATEGORIES), sizedCategories.length];
  if (!all) return null;
  return {
    title: shown.length < all ? `The ${shown.length} largest of ${all} categories` : "The categories",
    note: "These rest on people's codes. A line is a 95% interval, which also covers the model's mistakes on any other documents.",
    file: ["largest categories"],
    ...byCategory(shown, "Part of the documents"),
  };
}
