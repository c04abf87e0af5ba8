// The view that an updated run opens on: what is new, what rose and what fell.

import { data } from "./data.js";
import { differences } from "./differences.js";
import { byId, fill, html, separated } from "./dom.js";
import { showFigure } from "./figure.js";
import { topicAddress, topicLink } from "./names.js";
import { address } from "./state.js";
import { flaggedLabel, flagsOf, quotesOf } from "./topic-parts.js";
import { OF_A_DOCUMENT, base, counted, percent, points, sentences } from "./wording.js";

export function show() {
  const { before, after, wave } = data.update;
  const bySize = data.topics.toSorted((a, b) => Math.abs(b.change.change) - Math.abs(a.change.change));
  const moved = (sign) => bySize.filter(({ new: fresh, change }) => !fresh && change.clear && sign * change.change > 0);
  const kinds = [
    ["New subjects", bySize.filter((topic) => topic.new), "is new", "are new"],
    ["What rose", moved(1), "rose", "rose"],
    ["What fell", moved(-1), "fell", "fell"],
  ].filter(([, topics]) => topics.length);
  const told = kinds.map(
    ([, { length }, one, several]) => `${counted(length, "topic")} ${length === 1 ? one : several}`,
  );
  fill(
    byId("changes-summary"),
    `The latest ${base(after)}, against ${base(before)} before. `,
    kinds.length
      ? [separated(told, ", ", " and "), ". "]
      : "No subject is new, and no topic changed by more than chance explains. ",
    html("a", { href: "#overview", class: "more" }, "All of them together"),
  );
  fill(
    byId("changes-list"),
    kinds.map(([title, topics]) => [html("h2", {}, title), html("ul", { class: "patterns" }, topics.map(card))]),
  );
  const contrast = {
    covariate: { facet: "wave", held: [] },
    a: wave,
    b: wave,
    label: "the latest documents against those before",
    no_interval: "one side has too few documents",
    clustered: Boolean(data.columns.cluster),
  };
  const items = bySize
    .sort((a, b) => b.change.change - a.change.change)
    .map((topic) => ({
      ...topic.change,
      contrast,
      topic,
      estimate: topic.change.change,
      p: null,
      label: flaggedLabel(topic),
      href: topicAddress(topic),
    }));
  showFigure("changes-figure", {
    title: "The change in every topic",
    note: sentences(
      "Each point is a topic's share in the latest documents, less its share before, in percentage points.",
      "Among many topics some move by chance, so a hollow point's interval can miss zero.",
      data.columns.cluster && `Intervals allow for documents of one ${data.columns.cluster} being alike.`,
    ),
    sample: `the latest ${base(after)}; ${base(before)} before`,
    file: ["changes"],
    ...differences(items, ["← fell", "rose →"]),
  });
}

function card(topic) {
  const { before, after, low, high } = topic.change;
  const size = topic.new
    ? `${percent(after)} ${OF_A_DOCUMENT}, among the latest.`
    : `From ${percent(before)} to ${percent(after)} ${OF_A_DOCUMENT}: a change of ${points(low)} to ${points(high)} points.`;
  const texts = address("texts", { topic: topic.topic, wave: topic.news.length ? data.update.wave : null });
  return html(
    "li",
    {},
    html("h3", {}, topicLink(topic), flagsOf(topic)),
    html("p", { class: "quiet" }, size),
    quotesOf(topic, topic.news.length ? topic.news : topic.quotes).slice(0, 2),
    html("a", { href: texts, class: "more" }, `Read the ${topic.news.length ? "latest" : "earlier"} texts`),
  );
}
