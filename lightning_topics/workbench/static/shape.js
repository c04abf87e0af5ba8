// A topic's passages, or those of a search: to read, to tick, and for an added topic to answer.

import { NO_TOPIC, addressOf, board, nameOf, placesOf, sizeOf, tickBox, topicOf } from "./board.js";
import { act, ask, latest } from "./calls.js";
import { button, byId, fill, html, link, offer, separated } from "./dom.js";
import * as edits from "./edits.js";
import { dialog, excerpt } from "./parts.js";
import { drawTools } from "./tools.js";
import { count, counted, rowName } from "./wording.js";

const PAGE = 25;
const CANDIDATES = 10;
const ORDERS = [
  ["random", "In random order"],
  ["most", "Clearest first"],
  ["least", "Least clear first"],
];

const form = byId("search");
const newest = latest();
let listed = {}; // the `topic`, the `words` and the `count` of the list that is shown

export function start() {
  const search = (event) => {
    event.preventDefault();
    listed = { ...listed, words: form.words.value.trim(), count: PAGE };
    return show();
  };
  form.addEventListener("submit", search);
  form.order.addEventListener("change", search);
  form.words.addEventListener("input", (event) => form.words.value || search(event));
  byId("more").addEventListener("click", () => {
    listed.count += 2 * PAGE;
    return show();
  });
}

export async function show() {
  const topic = topicOf(board.current);
  const opened = listed.topic !== board.current;
  if (opened) {
    listed = { topic: board.current, words: listed.carried ?? "", count: PAGE };
    form.words.value = listed.words;
    offer(form.order, topic?.added ? [ORDERS[0], ["candidates", "Doubtful ones, to answer"]] : ORDERS, "random");
  }
  drawTools();
  fill(byId("shape-name"), board.current === null ? "All topics" : nameOf(board.current));
  fill(byId("shape-facts"), topic && factsOf(topic));
  const { words, count: most } = listed;
  const checking = form.order.value === "candidates";
  const given = checking ? { count: CANDIDATES } : { words, order: form.order.value, count: most };
  const answer = await newest(checking ? "candidates" : "passages", { topic: board.current, ...given }, "Searching");
  if (!answer) return;
  fill(
    byId("passages"),
    answer.passages.map((one) => (checking ? question(one) : item(one, answer.keywords))),
  );
  fill(
    byId("found"),
    checking ? "These lie at its border. Does each belong to it? It learns from your answers." : summaryOf(answer),
  );
  fill(
    byId("search-tools"),
    !checking && answer.total > 0 && button("Tick all shown", tickAll),
    topic?.added && !checking && button("Check its doubtful ones", () => ((form.order.value = "candidates"), show())),
    checking && button("Save the answers", saveAnswers, { class: "primary" }),
    !checking && words && button("New topic from this search", () => edits.add({ keywords: words })),
  );
  byId("more").hidden = checking || answer.total <= most;
  if (opened) byId("shape").scrollTo(0, 0);
}

const factsOf = (topic) =>
  `Topic ${topic.topic}${topic.hidden ? ", hidden" : ""} · ${sizeOf(topic)} · ${topic.words.join(", ")}`;

async function readAll({ row, text: own }) {
  const { text } = await ask("text", { row });
  const [before, ...after] = text.split(own);
  dialog(
    `Row ${count(row)}`,
    html("p", { class: "whole-text", dir: "auto" }, before, html("mark", {}, own), after.join(own)),
  );
}

function summaryOf({ total, spread, keywords }) {
  const carrying = (topic, label) =>
    html("a", { href: addressOf("shape", topic), onclick: () => (listed.carried = listed.words) }, label);
  const where = spread.slice(0, 4).map(([topic, number]) => [carrying(topic, nameOf(topic)), ` (${count(number)})`]);
  if (!keywords.length) return `Tick some to move them, or to make a topic of them.`;
  if (board.current !== null) return [`${counted(total, board.unit)} here. `, carrying(null, "Search all topics")];
  return [counted(total, board.unit), total > 0 && [", mostly in ", separated(where, ", ")], "."];
}

function item(passage, keywords) {
  const { row, topic } = passage;
  const home = board.current === null && [link(addressOf("shape", topic), nameOf(topic)), " · "];
  return html(
    "li",
    { "data-row": row },
    html("label", {}, tickBox(row, passage.passage), excerpt(passage, keywords)),
    html(
      "span",
      { class: "quiet" },
      home,
      button(rowName(row), () => readAll(passage), { class: "plain", title: "Read all of it" }),
    ),
  );
}

function question(passage) {
  const name = `${passage.row}.${passage.passage}`;
  const option = (value) => html("label", { class: "number" }, html("input", { type: "radio", name, value }), value);
  const where =
    passage.topic === board.current ? "taken" : passage.topic === NO_TOPIC ? "no topic" : `in ${nameOf(passage.topic)}`;
  return html("li", {}, option("yes"), option("no"), excerpt(passage), html("span", { class: "quiet" }, where));
}

function tickAll() {
  for (const box of byId("passages").querySelectorAll(".choose:not(:checked)")) box.click();
}

function saveAnswers() {
  const answered = (value) =>
    placesOf([...byId("passages").querySelectorAll(`[value=${value}]:checked`)].map(({ name }) => name));
  return act("answer", { topic: board.current, yes: answered("yes"), no: answered("no") });
}
