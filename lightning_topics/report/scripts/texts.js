// The one list of texts, to which every figure leads.

import { cards } from "./cards.js";
import { data, topics } from "./data.js";
import { byId, fill, html, link, offer, separated } from "./dom.js";
import { saveTable } from "./downloads.js";
import { NO_TOPIC, SOME, library, passagesOf, sampleOf, select, shareIn } from "./library.js";
import { levelName, levelsInWords, showMatches } from "./matches.js";
import { labelOf, topicLink } from "./names.js";
import { inWords, parseQuery } from "./query.js";
import { addressWith, choose, state } from "./state.js";
import { counted, inPercent, percent, shortened } from "./wording.js";

const PAGE = 10;
const SEVERAL = "\n"; // the value of a choice that a link made, and that the list does not offer

export const needsTexts = true;

export function start() {
  let timer;
  const search = (typing) => {
    clearTimeout(timer);
    if (state.view === "texts") choose({ q: byId("query").value, shown: null, like: null }, { typing });
  };
  byId("query").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 200, true);
  });
  byId("filters").addEventListener("submit", (event) => {
    event.preventDefault();
    search(false);
  });
  byId("filters").addEventListener("change", ({ target }) => {
    const value = target.type === "checkbox" ? (target.checked ? 1 : null) : target.value;
    if (target.name !== "q" && value !== SEVERAL) choose({ q: byId("query").value, [target.name]: value, shown: null });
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
    label: `Family: ${family.name}`,
    name: ["in the family ", html("strong", {}, family.name)],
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

function subjectOf(values) {
  const chosen = subjects().filter(({ value }) => values.includes(value));
  if (chosen.length < 2) return chosen[0];
  return {
    value: SEVERAL,
    label: `Topics ${values.join(", ")}`,
    name: separated(
      chosen.map(({ name }) => name),
      "; ",
      " or ",
    ),
    topics: chosen.flatMap((one) => one.topics),
    main: chosen.flatMap((one) => one.main),
  };
}

// The address's choices as a filter. `unknown` are those that this report does not have.
function filterOf(choices) {
  const subject = subjectOf(choices.getAll("topic"));
  const asked = data.facets
    .filter(({ key }) => choices.has(key))
    .map((facet) => [facet, choices.getAll(facet.key).map((level) => facet.levels.indexOf(level))]);
  const [row, passage] = (choices.get("like") ?? "").split(".").map(Number);
  const like = choices.has("like") ? (passagesOf(row).find((i) => library.passage[i] === passage) ?? null) : null;
  const sorts = Object.entries({
    ...(subject?.topics.length > 0 && { share: "Largest share first" }),
    row: "As in the table",
    ...(library.date && { oldest: "Oldest first", newest: "Newest first" }),
  });
  const unknown = [
    ...(choices.has("topic") && !subject ? [`topic “${choices.get("topic")}”`] : []),
    ...(choices.has("like") && like === null ? [`text “${choices.get("like")}”`] : []),
    ...asked.filter(([, codes]) => codes.includes(-1)).map(([facet]) => `${facet.name} “${choices.get(facet.key)}”`),
  ];
  return {
    query: (choices.get("q") ?? "").trim(),
    subject,
    some: choices.has("some"),
    also: library.raised && choices.has("with") ? topics.get(Number(choices.get("with"))) : undefined,
    levels: asked.filter(([, codes]) => !codes.includes(-1)),
    like,
    sort: (sorts.find(([value]) => value === choices.get("sort")) ?? sorts[0])[0],
    sorts,
    unknown,
  };
}

export function show({ choices }, cause) {
  const filter = filterOf(choices);
  const found = select(filter);
  const { tree, problems } = parseQuery(filter.query);
  const { elements } = byId("filters");
  if (cause !== "choice") elements.q.value = choices.get("q") ?? "";
  const choice = (name, offered, value, label) =>
    offer(elements[name], [["", "Any"], ...offered, ...(value === SEVERAL ? [[value, label]] : [])], value ?? "");
  const offered = subjects().map(({ value, label }) => [value, label]);
  choice("topic", offered, filter.subject?.value, filter.subject?.label);
  for (const facet of data.facets) {
    const chosen = filter.levels.find(([one]) => one === facet);
    const label = chosen && levelsInWords(chosen);
    const levels = facet.levels.map((level, code) => [level, levelName(facet, code)]);
    choice(facet.key, levels, chosen?.[1].length > 1 ? SEVERAL : facet.levels[chosen?.[1][0]], label);
  }
  offer(elements.sort, filter.like === null ? filter.sorts : [[filter.sort, "Most alike first"]], filter.sort);
  elements.some.checked = filter.some;
  elements.some.parentElement.hidden = !filter.subject?.topics.length;

  const shown = Math.max(Number(choices.get("shown")) || 0, PAGE);
  const topic = filter.subject?.topics.length === 1 ? filter.subject.topics[0].topic : null;
  fill(byId("search-summary"), summaryOf(filter, tree, found));
  fill(byId("query-problems"), problems.join(" "));
  fill(byId("results"), cards(found.slice(0, shown), { q: filter.query, topic }));
  byId("more-results").hidden = found.length <= shown;
  byId("save-texts").disabled = !found.length;
  byId("clear-filters").hidden = ![...choices.keys()].some((name) => name !== "shown");
  showMatches(filter, found, (changes) => addressWith("texts", choices, { shown: null, ...changes }));
  return {
    notice:
      filter.unknown.length > 0 &&
      `This report has no ${filter.unknown.join(" and no ")}, so the list is not filtered by it.`,
  };
}

function summaryOf({ subject, some, also, levels, like }, tree, found) {
  const rows = new Set(found.map((i) => library.row[i])).size;
  const amount =
    counted(found.length, data.unit) + (data.unit === "passage" && rows ? ` from ${counted(rows, "document")}` : "");
  const wherever = library.raised ? "that raise " : `whose main topic, or ${percent(SOME, 0)} or more, is `;
  const conditions = [
    like !== null && `most like “${shortened(library.text[like].trim(), 80)}”`,
    tree && inWords(tree),
    subject?.name && [some ? wherever : "whose main topic is ", subject.name],
    also && ["together with ", topicLink(also)],
    subject && !subject.name && "with no main topic",
    ...levels.map((chosen) => [
      { period: "from ", tone: "with " }[chosen[0].key] ?? `with ${chosen[0].name} `,
      html("strong", {}, levelsInWords(chosen)),
    ]),
  ].filter(Boolean);
  const wider =
    !found.length && subject?.name && !some && " Some may still hold it as a smaller topic: tick the box above.";
  const tagged = levels.some(([facet]) => facet.key === "category") && [
    " This counts the model's tags, with its mistakes. ",
    link("#codes", "Quote the corrected share"),
    ".",
  ];
  const sampled = sampleOf((size, all) => `, in a random ${size} of all ${all}`);
  return [
    html("strong", {}, amount),
    conditions.length > 0 && " ",
    separated(conditions, ", "),
    sampled,
    ".",
    wider,
    tagged,
  ];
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
      ...["group", "date", "weight"].filter((role) => library[role]).map((role) => [role, library[role][i]]),
      ["main_topic", main?.topic],
      ["main_name", main?.name],
      ...shares,
      ["text", library.text[i].trim() + (library.cut[i] ? " […]" : "")],
    ]);
  };
  const chosen = levels.map(levelsInWords);
  const sampled = sampleOf(() => "sample");
  saveTable(
    ["texts", sampled, subject?.label, ...chosen, query, like === null ? null : `like row ${library.row[like]}`],
    select(filter).map(row),
  );
}
