// Coding one text at a time: the queues, and the keyboard.

import { act, latest, session } from "./calls.js";
import { drawCategories, known, learnSoon, loadCategories, matching, ofKey } from "./categories.js";
import { button, byId, fill, html, offer } from "./dom.js";
import { aimAtSelection, drawHand, drop, hand, step, take, toSave, toggle } from "./marks.js";
import { dialog } from "./parts.js";
import { counted, shortened } from "./wording.js";

const MATCHES = 7;
const OPENING = 200; // characters of an upcoming text
const ABOUT = {
  teach: "These texts teach the model most. Enter accepts the suggestion. They give no shares, as they are not random.",
  sample:
    "These random texts give the shares and their intervals. Code each one. A suggestion would sway you, so there is none.",
};

const [queues, typed] = [byId("queues"), byId("typed")];
const newest = latest();
const skipped = [];
const trail = []; // the rows that Back returns to
let highlighted = 0; // among the matches
let revisited = null; // a row that is shown in place of the queue's next

const queue = () => queues.elements.queue.value;
const busy = () => byId("card").ariaBusy || session.acting;

export function start() {
  queues.addEventListener("change", () => visit(null));
  typed.addEventListener("input", () => {
    highlighted = 0;
    drawMatches();
  });
  typed.addEventListener("keydown", onKey);
  byId("code")
    .querySelector("main")
    .addEventListener("mouseup", ({ target }) => {
      if (target.closest("button, input, label, select") || !hand.text) return;
      aimAtSelection();
      redraw();
    });
  for (const [id, work] of Object.entries({ save, back, skip })) byId(id).addEventListener("click", work);
  byId("use-topics").addEventListener("click", () => act("use_topics", {}, () => toSave().length || load()));
}

// Without `afresh`, the text in hand keeps the codes that she has chosen so far.
export async function show(afresh) {
  await Promise.all([known.version !== session.version && loadCategories(), (afresh || !hand.text) && load()]);
  learnSoon(drawSide, afresh);
  redraw();
}

export const undone = ({ rows }) => rows.length > 0 && load(rows[0]);

async function load(row = revisited) {
  const [checking, category] = [queue() === "tags", queues.category.value];
  let request = ["queue", { teach: queue() === "teach", skip: queue() === "teach" ? skipped : [] }];
  if (checking) request = category ? ["tagged", { category, skip: skipped }] : null;
  if (row !== null) request = ["text", { row }];
  revisited = row;
  byId("card").ariaBusy = "true";
  const answer = await (request ? newest(...request, "Choosing texts") : Promise.resolve({})).catch((error) => error);
  if (!answer) return;
  byId("card").ariaBusy = null;
  if (answer instanceof Error) {
    take(null); // or else Enter would save the last text again
    redraw();
    throw answer;
  }
  take(row === null ? answer.next : answer);
  const tagged =
    answer.total === undefined
      ? "The model tags texts once it has learned from some codes."
      : `The model gave this tag to ${counted(answer.total, "uncoded text")}, here the least sure first. Enter confirms it.`;
  if (row === null) fill(byId("queue-about"), checking ? tagged : ABOUT[queue()]);
  fill(
    byId("upcoming"),
    answer.upcoming?.map((one) =>
      html(
        "li",
        {},
        button(shortened(one.text, OPENING), () => visit(one.row), { class: "plain", dir: "auto" }),
      ),
    ),
  );
}

async function visit(row) {
  await load(row);
  redraw();
}

function drawSide() {
  drawCategories(hand.target?.codes ?? [], choose);
  const { category } = queues;
  if ([...category.options].map(({ value }) => value).join() !== known.learned.join())
    offer(category, known.learned, known.learned.includes(category.value) ? category.value : known.learned[0]);
}

function redraw() {
  drawHand(redraw);
  drawSide();
  drawMatches();
  queues.category.hidden = queue() !== "tags";
  byId("skip").disabled = !maySkip();
  byId("back").disabled = !trail.length;
  typed.focus({ preventScroll: true });
}

// Each is a label and what it does. With nothing typed, they are the model's next guesses, and the text's topics.
function offers() {
  const name = typed.value.trim();
  const { tags = [], topics = [] } = hand.text?.marks.length === 0 ? hand.text : {};
  const likely = tags.filter(({ probability }) => probability > 0.1).map(({ category }) => category);
  const guesses = [...new Set([...likely.slice(0, 3), ...topics])].filter((one) => !hand.target.codes.includes(one));
  const names = (name ? matching(name) : guesses).slice(0, MATCHES);
  const stands = (one) => hand.target?.codes.includes(one) && !(hand.suggested && hand.target.codes.length === 1);
  const isNew = name && names[0]?.toLowerCase() !== name.toLowerCase();
  return [
    ...names.map((one) => [stands(one) ? `Remove: ${one}` : one, () => choose(one)]),
    ...(isNew ? [[`New category: ${name}`, () => create(name)]] : []),
  ];
}

function drawMatches() {
  const chip = ([label, work], i) =>
    button(label, work, { class: typed.value.trim() && i === highlighted ? "chip on" : "chip", dir: "auto" });
  const chips = offers().map(chip);
  fill(
    byId("matches"),
    !typed.value.trim() && chips.length > 0 && html("span", { class: "quiet" }, "Or perhaps"),
    chips,
  );
}

function choose(name) {
  if (name && hand.text) toggle(name);
  typed.value = "";
  redraw();
}

async function create(name) {
  const add = (insist) =>
    act("add_category", { name, insist }).then(() =>
      choose(matching(name.replace(/\s+/g, " "))[0] ?? known.categories.at(-1)),
    );
  typed.value = "";
  await add(false).catch((error) => {
    typed.value = name;
    if (!error.message.includes("differ by one letter")) throw error;
    dialog("A slip of the hand?", html("p", {}, error.message), `No, add “${name}”`, () => add(true));
  });
}

async function save() {
  if (busy() || !hand.text || !(toSave().length || hand.text.marks.length)) return;
  const { row } = hand.text;
  await act("code", { row, marks: toSave() }, () => {
    trail.push(row);
    return Promise.all([load(null), loadCategories()]);
  });
}

const maySkip = () => Boolean(hand.text) && (queue() !== "sample" || revisited !== null);
const back = () => !busy() && trail.length > 0 && visit(trail.pop());

async function skip() {
  if (busy() || !maySkip()) return;
  trail.push(hand.text.row);
  if (revisited === null) skipped.push(hand.text.row);
  await visit(null);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const among = (by) => () => {
    highlighted = (highlighted + by + offers().length) % offers().length;
    drawMatches();
  };
  const edit = (change) => () => hand.text && (change(), redraw());
  const keys = typed.value.trim()
    ? {
        Enter: () => busy() || offers()[highlighted][1](),
        ArrowDown: among(1),
        ArrowUp: among(-1),
        Escape: () => choose(),
      }
    : {
        Enter: save,
        ArrowLeft: back,
        ArrowRight: skip,
        ArrowDown: edit(() => step(1)),
        ArrowUp: edit(() => step(-1)),
        Backspace: edit(() => drop(hand.target)),
        ...(/^\d$/.test(event.key) && { [event.key]: () => busy() || choose(ofKey(Number(event.key))) }),
      };
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) keys[event.key](); // a held Enter must not code unread texts
}
