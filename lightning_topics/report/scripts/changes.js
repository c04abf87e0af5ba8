// The view that an updated run opens on: what is new, what rose and what fell.

import { data } from "./data.js";
import { allDifferences } from "./differences.js";
import { byId, enumerated, fill, html, moreLink, quiet } from "./dom.js";
import { showFigure } from "./figure.js";
import { ALLOWING_FOR_CLUSTERS } from "./means.js";
import { topicLink } from "./names.js";
import { flagsOf, leading, quotesOf } from "./topic-parts.js";
import { OF_A_DOCUMENT, base, counted, inPercent, percent, points, sentences } from "./wording.js";

// A heading, the verdicts under it, and what the summary says of one such topic and of several.
const KINDS = [
  ["New subjects", ["new"], "is new", "are new"],
  ["What rose", ["rose"], "rose", "rose"],
  ["What fell", ["fell"], "fell", "fell"],
  ["What had moved already", ["had risen", "had fallen"], "had moved already", "had moved already"],
];

const dated = (side) => base(side) + (side.dates && `, ${side.dates}`);
// A line may otherwise break at a date's hyphens.
const unbroken = (text) => text.split(/(\d{4}(?:-\d\d)+)/).map((part, i) => (i % 2 ? html("time", {}, part) : part));
const sameMix = () => (data.update.held_fixed ? `among documents of the same ${data.update.held_fixed}` : "");

export function show() {
  const { sides, mix, untested } = data.update;
  const bySize = data.topics.toSorted((a, b) => Math.abs(b.change.change) - Math.abs(a.change.change));
  const kinds = KINDS.map(([title, verdicts, one, several]) => {
    const topics = bySize.filter(({ change }) => verdicts.includes(change.verdict));
    return { title, topics, told: `${counted(topics.length, "topic")} ${topics.length === 1 ? one : several}` };
  }).filter(({ topics }) => topics.length);
  const told = kinds.map((kind) => kind.told);
  const calm = `No subject is new${untested ? "" : ", and no topic changed by more than chance explains"}. `;
  fill(
    byId("changes-summary"),
    unbroken(`${sides} `),
    told.length ? [enumerated(told), ". "] : calm,
    `${sentences(untested, mix, mix && sameMix() && "The changes here allow for that.")} `,
    moreLink("#overview", "All of them together"),
  );
  fill(
    byId("changes-list"),
    kinds.map(({ title, topics }) => [html("h2", {}, title), html("ul", { class: "patterns" }, topics.map(card))]),
  );
  showFigure("changes-figure", !untested && figure());
}

function figure() {
  const { before, after, held_fixed: fixed, sources } = data.update;
  const contrast = {
    covariate: { facet: "wave", held: fixed ? [fixed] : [] },
    a: after.wave,
    b: before.wave,
    label: `${after.dates || "the latest documents"} against ${before.dates || "those before"}`,
    no_interval: "",
    clustered: Boolean(data.columns.cluster),
    rows: data.topics.map((topic) => ({
      topic,
      ...topic.change,
      columns: { percent_before: inPercent(topic.change.before), percent_latest: inPercent(topic.change.after) },
    })),
  };
  return {
    title: "The change in every topic",
    note: sentences(
      `Each point is a topic's share in the latest documents, less its share before, in percentage points${fixed ? `, ${sameMix()}` : ""}.`,
      "Among many topics some move by chance, so a hollow point's interval can miss zero.",
      data.columns.cluster && ALLOWING_FOR_CLUSTERS,
    ),
    sources,
    sample: `the latest ${dated(after)}; before them ${dated(before)}`,
    file: ["changes"],
    ...allDifferences(contrast, ["← fell", "rose →"]),
  };
}

function card(topic) {
  const { verdict, before, after, low, high, trend } = topic.change;
  const went = verdict === "fell" || verdict === "had fallen";
  const size = topic.new
    ? `${percent(after)} ${OF_A_DOCUMENT}, among the latest.`
    : sentences(
        `From ${percent(before)} to ${percent(after)} ${OF_A_DOCUMENT}.`,
        `${sentences("The change", sameMix())} is ${points(low)} to ${points(high)} points.`,
        verdict.startsWith("had") && `It was already ${percent(trend.at(-2))} just before (${data.update.steps.at(-2)}).`,
      );
  const texts = leading(topic, { wave: data.update[went ? "before" : "after"].wave });
  return html(
    "li",
    {},
    html("h3", {}, topicLink(topic), flagsOf(topic)),
    quiet(unbroken(size)),
    trend.filter((share) => share !== null).length > 2 && steps(trend),
    quotesOf(topic, topic.news).slice(0, 2),
    moreLink(texts, `Read the ${went ? "earlier" : "latest"} texts`),
  );
}

// The trend, as a line for each step: its dates, a bar and its share.
function steps(shares) {
  const top = Math.max(1e-9, ...shares);
  const line = (share, place) =>
    share !== null &&
    html(
      "li",
      {},
      html("span", {}, unbroken(data.update.steps[place])),
      html("meter", { max: top, value: share, "aria-hidden": "true" }),
      html("span", {}, percent(share)),
    );
  return html("ul", { class: "steps quiet", "aria-label": "Trend" }, shares.map(line));
}
