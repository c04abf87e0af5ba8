// The view of one topic.

import { cards } from "./cards.js";
import { contrastOf, data, groupNames, peakOf, seriesOf, topics, trendOf } from "./data.js";
import { differences, heldFixed } from "./differences.js";
import { byId, enumerated, fill, html, link, offer } from "./dom.js";
import { showFigures } from "./figure.js";
import { library } from "./library.js";
import { ALLOWING_FOR_CLUSTERS, byGroup, datedBase, overTime, thinLabel } from "./means.js";
import * as names from "./names.js";
import { bars } from "./row-charts.js";
import { complaintsByGroup, showSides, sidesOverTime } from "./sides.js";
import { address, choose, go } from "./state.js";
import { lineStyle } from "./time-charts.js";
import { leading, peakInWords, quotesOf, raising } from "./topic-parts.js";
import { CORRECTED_AXIS, OF_A_DOCUMENT, SHARE_AXIS, count, counted, percent, sentences } from "./wording.js";

const ALL = "(all documents)";
const MOST_COMPANIONS = 5;

// By the id of their element, which a run without the data for one lacks. Each takes the topic and the chosen lines.
const FIGURES = {
  "sides-trend": sidesOverTime,
  "sides-groups": complaintsByGroup,
  "topic-words": wordsFigure,
  "topic-trend": trendFigure,
  "topic-groups": groupsFigure,
  "topic-mentions": mentionsFigure,
  "topic-effects": effectsFigure,
};

const axisOf = ({ basis }) => (basis === "codes" ? CORRECTED_AXIS : SHARE_AXIS);

export const needsTexts = true;

export function start() {
  byId("topic-choice").addEventListener("change", ({ target }) => go(`#topic-${target.value}`, "choice"));
  const box = (name) =>
    html("label", {}, html("input", { type: "checkbox", value: name }), " ", name === ALL ? "All" : name);
  fill(byId("series"), [ALL, ...groupNames].map(box));
  byId("series")?.addEventListener("change", ({ currentTarget }) => {
    choose({ line: [...currentTarget.querySelectorAll(":checked")].map(({ value }) => value) });
  });
}

export function show({ number, choices }) {
  const topic = number === null ? data.topics[0] : data.topics.find(({ members }) => members.includes(number));
  if (!topic) {
    const hidden = data.hidden.includes(number);
    return { missing: hidden ? `Topic ${number} was hidden by the report's author.` : `There is no topic ${number}.` };
  }
  byId("topic").dataset.topic = topic.topic;
  const numbers = [...topics.keys()].sort((a, b) => a - b);
  offer(
    byId("topic-choice"),
    numbers.map((one) => [one, names.labelOf(topics.get(one))]),
    topic.topic,
  );
  const neighbour = (step) => `#topic-${numbers.at((numbers.indexOf(topic.topic) + step) % numbers.length)}`;
  byId("topic-previous").href = neighbour(-1);
  byId("topic-next").href = neighbour(1);
  const family = names.familyOf(topic);
  fill(
    byId("topic-family"),
    `Topic ${topic.topic}`,
    topic.unsteady && names.flag("unsteady"),
    family && [", in the family ", names.familyLink(family)],
  );
  names.showName("topic", topic);
  fill(byId("topic-headline"), headlineOf(topic));
  fill(byId("topic-quotes"), quotesOf(topic));
  fill(byId("topic-summary"), summaryOf(topic));
  fill(byId("topic-together"), companionsOf(topic));
  fill(byId("topic-basis"), basisOf(topic));
  fill(byId("topic-steadiness"), steadinessOf(topic));
  byId("topic-refits").hidden = !topic.refits.length;
  fill(byId("topic-cautions"), cautionsOf(topic));
  byId("topic-examples").hidden = topic.absent;
  byId("topic-texts").href = leading(topic);
  fill(byId("typical"), library && cards(library.typical[topic.topic] ?? [], { topic: topic.topic }));
  fill(byId("refits"), topic.refits.map(refitItem));

  showSides(topic);

  const known = [ALL, ...groupNames].filter((name) => choices.getAll("line").includes(name));
  const shown = known.length ? known : [ALL];
  for (const box of byId("series")?.querySelectorAll("input") ?? []) box.checked = shown.includes(box.value);
  const about = (figure) =>
    figure && {
      ...figure,
      subject: `Topic ${names.labelOf(topic)}`,
      file: ["topic", `${topic.topic} ${topic.name}`, ...figure.file],
    };
  const drawn = Object.entries(FIGURES).filter(([id]) => byId(id));
  showFigures(Object.fromEntries(drawn.map(([id, build]) => [id, about(build(topic, shown))])));
  return {
    notice:
      number !== null &&
      number !== topic.topic &&
      `Topic ${number} was merged into topic ${topic.topic}, which is shown here.`,
  };
}

function sizeOf(topic) {
  const share = percent(topic.share);
  if (topic.basis === "codes")
    return `It is in ${share} of the documents (${percent(topic.low)} to ${percent(topic.high)})`;
  if (topic.basis === "tags") return `By a count of the model's tags, it makes up ${share} ${OF_A_DOCUMENT}`;
  const raised = topic.mentions !== null && [
    link(raising(topic), `${percent(topic.mentions)} of the documents`),
    " raise it. ",
  ];
  return [raised, `It makes up ${share} ${OF_A_DOCUMENT}`];
}

function basisOf({ basis, share, low, high }) {
  if (basis === "codes")
    return "These figures are corrected by people's codes, so their intervals also cover the model's mistakes.";
  if (basis === "tags") {
    return "These figures count the model's tags, with its mistakes. For a real figure, code a random sample: the Codes view says how.";
  }
  return sentences(
    low !== null && `Its share of ${percent(share)} has a 95% interval from ${percent(low)} to ${percent(high)}.`,
    "These intervals allow for which documents happened to be in the table. They do not cover texts that the model tagged wrongly, or the other topics that another fit might find.",
  );
}

function companionsOf(topic) {
  const named = topic.together
    .filter((one) => topics.has(one.topic))
    .slice(0, MOST_COMPANIONS)
    .map(({ topic: other, documents, lift }) => {
      const both = counted(documents, "document");
      const number = data.unit === "document" ? link(raising(topic, { with: other }), both) : both;
      return [names.topicLink(topics.get(other), true), " (", number, `, ${lift.toFixed(1)} times chance)`];
    });
  if (topic.absent) return "";
  if (!named.length) return "No topic in this report is raised together with it clearly more often than chance.";
  return ["It is often raised together with ", enumerated(named), "."];
}

function headlineOf(topic) {
  if (topic.absent) return "";
  const [group, share] = topic.leading_group ?? [];
  return [sizeOf(topic), ".", group && ` Its share is highest for ${group} (${percent(share)}).`];
}

function summaryOf(topic) {
  const peak = peakOf(topic);
  const passed = peak && trendOf(topic).some((cell) => cell.share > peak.share);
  return sentences(
    topic.basis !== "codes" && `It is the main topic of ${counted(topic.passages, data.unit)}.`,
    peak &&
      `${passed ? "Leaving out the hollow points of the figure, its" : "Its"} share peaks at ${peakInWords(peak)}.`,
    topic.members.length > 1 && `It joins topics ${topic.members.join(", ")}.`,
  );
}

function steadinessOf(topic) {
  if (topic.returns === null)
    return data.refits ? "It was shaped by hand or came with an update, so no other fit has tested it." : "";
  const [fewest, most] = topic.sizes ?? [];
  return sentences(
    returnsOf(topic),
    topic.sizes && `Here and where it came back, it led from ${count(fewest)} to ${counted(most, data.unit)}.`,
  );
}

const refitItem = ({ words, returned, overlap, size }) =>
  html(
    "li",
    {},
    words.length ? words.join(", ") : "(not recorded)",
    ` (${returned ? "the same topic" : "too different to count"}`,
    overlap !== null && size !== null && `: ${counted(size, data.unit)}, with ${percent(overlap, 0)} in common`,
    ")",
  );

function returnsOf({ members, returns }) {
  const it = members.length > 1 ? "its least steady part" : "it";
  if (data.refits === 1)
    return `When the model was fitted once more, ${it} ${returns ? "came back" : "did not come back"}.`;
  return `When the model was fitted ${data.refits} more times, ${it} came back in ${returns || "none"} of them.`;
}

const REMEDIES = {
  merge: "Most fits that missed it made it a part of a larger topic, so it may be better merged with a neighbour.",
  split: "Most fits that missed it divided it, so it may be better split.",
};

function cautionsOf(topic) {
  if (topic.absent)
    return "This entry of the codebook is hardly discussed in these texts, so it has no words or typical texts.";
  if (!topic.unsteady) return "";
  const family = names.familyOf(topic);
  const instead =
    family?.topics.length > 1
      ? [" Quote the size of its family, ", names.familyLink(family), ", rather than its own."]
      : " Read its texts before you quote its size.";
  return [sentences(returnsOf(topic), REMEDIES[topic.remedy]), instead];
}

function dependence(clustered) {
  if (clustered) return ALLOWING_FOR_CLUSTERS;
  return data.columns.cluster
    ? `Intervals treat documents as independent, even those of one ${data.columns.cluster}.`
    : "";
}

function wordsFigure(topic) {
  if (topic.absent) return null;
  const rows = topic.relevance.map(([word, size]) => ({
    label: word,
    href: leading(topic, { q: `"${word}"` }),
    size,
    colour: names.topicColour(topic),
    hint: `${word}: relevance ${size.toPrecision(2)}`,
  }));
  return {
    title: "Its words",
    note: "A longer bar is a word that is both common in this topic and rare outside it.",
    file: ["words"],
    unweighted: true,
    chart: (width) => bars(width, rows, { above: false }),
    table: () => topic.relevance.map(([word, relevance]) => ({ ...names.topicColumns(topic), word, relevance })),
  };
}

function trendFigure(topic, shown) {
  const series = shown.map((name) => {
    const group = name === ALL ? null : name;
    const label = group ?? "All documents";
    return {
      ...data.series[seriesOf(group)],
      ...lineStyle(seriesOf(group) - 1),
      label,
      cells: trendOf(topic, group),
      textsOf: (more) => leading(topic, { group, ...more }),
      columns: { ...names.topicColumns(topic), group: label },
    };
  });
  const fewest = [...new Set(series.map((one) => one.fewest))].sort((a, b) => a - b);
  const mixed = series.some((one) => one.clustered !== series[0].clustered);
  return {
    title: "Its share over time",
    note: sentences(
      "Each point is the mean over a period's documents, and a gap is a period with no figure.",
      data.axis_note,
      mixed
        ? `Only the interval of all documents allows for those of one ${data.columns.cluster} being alike.`
        : dependence(series[0].clustered),
    ),
    file: ["over time", ...shown.filter((name) => name !== ALL || shown.length > 1)],
    sample: shown.map((name) => (name === ALL ? `all, ${datedBase(null)}` : `${name}, ${datedBase(name)}`)).join("; "),
    ...overTime(series, axisOf(topic), thinLabel(fewest)),
  };
}

function groupsFigure(topic) {
  return {
    title: `Its share by ${data.columns.group}`,
    note: sentences("Each point is the mean over a group's documents.", groupIntervals(topic)),
    file: ["by", data.columns.group],
    ...byGroup(topic.groups, axisOf(topic), (more) => leading(topic, more), names.topicColumns(topic)),
  };
}

function mentionsFigure(topic) {
  if (topic.basis === "codes") return null;
  const textsOf = (more) => raising(topic, more);
  return {
    title: `Who raises it, by ${data.columns.group}`,
    note: sentences("Each point is the part of a group's documents that raise it.", groupIntervals(topic)),
    file: ["raised by", data.columns.group],
    ...byGroup(topic.group_mentions, "Documents that raise it", textsOf, names.topicColumns(topic)),
  };
}

function groupIntervals({ basis, groups }) {
  const { clustered } = data.groups[0];
  if (basis === "tags" && groups.low.every((low) => low === null)) return "A count of tags has no interval.";
  return sentences(
    "The line is its 95% interval.",
    dependence(clustered),
    groups.low.some((low, i) => low === null && groups.share[i] !== null) &&
      `A cross is a group with a single ${clustered ? data.columns.cluster : "document"}, which has none.`,
  );
}

// The group can be compared alone, while the other columns hold each other fixed.
function heldInEach() {
  const columns = data.covariates.map(({ name }) => name);
  const adjusted = ({ name, held }) => columns.every((other) => other === name || held.includes(other));
  if (data.covariates.every(adjusted)) return "Each compares documents that are alike in the other columns here.";
  const told = (covariate) => `By ${covariate.name} it is ${heldFixed(covariate).slice(2) || "the plain difference"}.`;
  return sentences(...data.covariates.map(told));
}

function effectsFigure(topic) {
  const items = data.covariates.flatMap((covariate) => {
    const [, b] = covariate.usual;
    const others = b === null ? [null] : covariate.levels.map(({ name }) => name).filter((name) => name !== b);
    return others.map((a) => {
      const contrast = contrastOf(covariate, a, b);
      const label = a === null || data.covariates.length > 1 ? contrast.label : `${a} against ${b}`;
      const href = address("effects", { by: covariate.name, a, b });
      return { ...contrast.rows.find((row) => row.topic === topic), contrast, label, href };
    });
  });
  return {
    title: "How its share differs",
    note: sentences(
      `Each point is a difference in this topic's share${data.covariates.length > 1 ? "" : heldFixed(data.covariates[0])}.`,
      data.covariates.length > 1 && heldInEach(),
      items.some((item) => item.low === null) && "Where there is no interval, the label leads to the reason.",
    ),
    file: ["differences"],
    ...differences(items, ["Percentage points"]),
  };
}
