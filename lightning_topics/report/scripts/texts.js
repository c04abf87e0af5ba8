// The one list of texts, to which every figure leads.

import { cards } from "./cards.js";
import { data, topics } from "./data.js";
import { byId, fill, html, offer, separated } from "./dom.js";
import { saveTable } from "./downloads.js";
import { NO_TOPIC, SOME, library, passagesOf, select, shareIn } from "./library.js";
import { showMatches } from "./matches.js";
import { familyName, labelOf, nameOf, topicLink } from "./names.js";
import { address, choose, state } from "./state.js";
import { count, counted, inPercent, percent, shortened } from "./wording.js";

const PAGE = 10;

export const needsTexts = true;

export function start() {
  let timer;
  const search = () => {
    clearTimeout(timer);
    if (state.view === "texts") choose({ q: byId("query").value, shown: null, like: null }, { typed: true });
  };
  byId("query").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 200);
  });
  byId("filters").addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
  byId("filters").addEventListener("change", ({ target }) => {
    const value = target.type === "checkbox" ? (target.checked ? 1 : null) : target.value;
    if (target.name !== "q") choose({ q: byId("query").value, [target.name]: value, shown: null });
  });
  byId("more-results").addEventListener("click", async () => {
    const shown = byId("results").children.length;
    await choose({ shown: shown + 2 * PAGE }, { replace: true });
    byId("results").children[shown].focus();
  });
  byId("save-texts").addEventListener("click", () => save(filterOf(state.choices)));
}

// What the topic filter can be. `main` are the main topics that pass it.
function subjects() {
  const families = data.families.map((family) => ({
    value: `family-${family.family}`,
    label: `Family: ${familyName(family)}`,
    name: ["in the family ", html("strong", {}, familyName(family))],
    topics: family.topics.map((number) => topics.get(number)),
    main: family.topics,
  }));
  const single = data.topics
    .toSorted((a, b) => a.topic - b.topic)
    .map((topic) => ({
      value: String(topic.topic),
      label: labelOf(topic),
      name: topicLink(topic),
      topics: [topic],
      main: [topic.topic],
    }));
  return [...single, ...families, { value: "none", label: "Fits no topic", topics: [], main: [NO_TOPIC] }];
}

// The address's choices as a filter. `unknown` are those that this report does not have.
function filterOf(choices) {
  const subject = subjects().find(({ value }) => value === choices.get("topic"));
  const asked = data.facets
    .filter(({ key }) => choices.has(key))
    .map((facet) => [facet, facet.levels.indexOf(choices.get(facet.key))]);
  const [row, passage] = (choices.get("like") ?? "").split(".").map(Number);
  const like = choices.has("like") ? (passagesOf(row).find((i) => library.passage[i] === passage) ?? null) : null;
  const sorts = [
    ...(subject?.topics.length ? [["share", "Largest share first"]] : []),
    ["row", "As in the table"],
    ...(library.date
      ? [
          ["oldest", "Oldest first"],
          ["newest", "Newest first"],
        ]
      : []),
  ];
  const unknown = [
    ...(choices.has("topic") && !subject ? [`topic “${choices.get("topic")}”`] : []),
    ...(choices.has("like") && like === null ? [`text “${choices.get("like")}”`] : []),
    ...asked.filter(([, code]) => code < 0).map(([facet]) => `${facet.name} “${choices.get(facet.key)}”`),
  ];
  return {
    query: (choices.get("q") ?? "").trim(),
    subject,
    some: choices.has("some"),
    levels: asked.filter(([, code]) => code >= 0),
    like,
    sort: (sorts.find(([value]) => value === choices.get("sort")) ?? sorts[0])[0],
    sorts,
    unknown,
  };
}

export function show({ choices }, cause) {
  const filter = filterOf(choices);
  const found = select(filter);
  const { elements } = byId("filters");
  if (cause !== "choice") elements.q.value = choices.get("q") ?? "";
  offer(
    elements.topic,
    [["", "Any"], ...subjects().map(({ value, label }) => [value, label])],
    filter.subject?.value ?? "",
  );
  for (const { key, levels } of data.facets) {
    offer(
      elements[key],
      [["", "Any"], ...levels.map((level) => [level, level])],
      levels.includes(choices.get(key)) ? choices.get(key) : "",
    );
  }
  offer(elements.sort, filter.like === null ? filter.sorts : [[filter.sort, "Most alike first"]], filter.sort);
  elements.some.checked = filter.some;
  elements.some.parentElement.hidden = !filter.subject?.topics.length;

  const shown = Math.max(Number(choices.get("shown")) || 0, PAGE);
  const topic = filter.subject?.topics.length === 1 ? filter.subject.topics[0].topic : null;
  fill(byId("search-summary"), summaryOf(filter, found));
  fill(byId("results"), cards(found.slice(0, shown), { q: filter.query, topic }));
  byId("more-results").hidden = found.length <= shown;
  byId("save-texts").disabled = !found.length;
  byId("clear-filters").hidden = ![...choices.keys()].some((name) => name !== "shown");
  showMatches(filter, found, (changes) =>
    address("texts", { ...Object.fromEntries(choices), shown: null, ...changes }),
  );
  return {
    notice:
      filter.unknown.length > 0 &&
      `This report has no ${filter.unknown.join(" and no ")}, so the list is not filtered by it.`,
  };
}

function summaryOf({ query, subject, some, levels, like }, found) {
  const rows = new Set(found.map((i) => library.row[i])).size;
  const amount =
    counted(found.length, data.unit) + (data.unit === "passage" && rows ? ` from ${counted(rows, "document")}` : "");
  const conditions = [
    like !== null && `most like “${shortened(library.text[like].trim(), 80)}”`,
    query && ["with ", html("strong", {}, query)],
    subject?.name && [
      some ? `whose main topic, or ${percent(SOME, 0)} or more, is ` : "whose main topic is ",
      subject.name,
    ],
    subject && !subject.name && "with no main topic",
    ...levels.map(([facet, code]) => [`with ${facet.name} `, html("strong", {}, facet.levels[code])]),
  ].filter(Boolean);
  const wider =
    !found.length && subject?.name && !some && " Some may still hold it as a smaller topic: tick the box above.";
  const sampled =
    library.sample.length < library.total &&
    `, in a random ${count(library.sample.length)} of all ${count(library.total)}`;
  return [html("strong", {}, amount), conditions.length > 0 && " ", separated(conditions, ", "), sampled, ".", wider];
}

function save(filter) {
  const { query, subject, levels, like } = filter;
  const row = (i) => {
    const main = topics.get(library.main[i]);
    const shares = (subject?.topics ?? []).map((topic) => [
      `percent of ${labelOf(topic)}`,
      Math.round(inPercent(shareIn(i, topic))),
    ]);
    return Object.fromEntries([
      ["row", library.row[i]],
      ...(data.unit === "passage" ? [["passage", library.passage[i]]] : []),
      ...["group", "cluster", "date"].filter((role) => library[role]).map((role) => [role, library[role][i]]),
      ["main_topic", main?.topic],
      ["main_name", main && nameOf(main)],
      ...shares,
      ["text", library.text[i].trim() + (library.cut[i] ? " […]" : "")],
    ]);
  };
  const chosen = levels.map(([facet, code]) => facet.levels[code]);
  const sampled = library.sample.length < library.total ? "sample" : null;
  saveTable(
    ["texts", sampled, subject?.label, ...chosen, query, like === null ? null : `like row ${library.row[like]}`],
    select(filter).map(row),
  );
}
