// The dialogs in which an edit is put together.

import { board, byName, chosen, loadBoard, placesOf, sizeOf, topicOf } from "./board.js";
import { act, ask, latest } from "./calls.js";
import { fill, html, quiet } from "./dom.js";
import { dialog, excerpt, field } from "./parts.js";
import { counted } from "./wording.js";

const MOST_PARTS = 4;

const examples = (passages) =>
  html(
    "ol",
    { class: "passages" },
    passages.map(({ text }) => html("li", {}, excerpt({ text }))),
  );
const summary = (topic) => html("p", { class: "quiet", dir: "auto" }, `${sizeOf(topic)}: ${topic.words.join(", ")}`);
const tickedIn = (form) => [...form.querySelectorAll(".ticks :checked")].map(({ value }) => Number(value));

// The `ticked` ones come first.
const ticks = (topics, ticked) =>
  html(
    "div",
    { class: "ticks" },
    topics
      .toSorted((a, b) => ticked.includes(b.topic) - ticked.includes(a.topic))
      .map(({ topic, name }) =>
        html(
          "label",
          {},
          html("input", { type: "checkbox", value: topic, checked: ticked.includes(topic) }),
          " ",
          name,
        ),
      ),
  );

export function rename({ topic, name, words }) {
  const body = [field("Name", "label", name), html("p", { class: "quiet", dir: "auto" }, words.join(", "))];
  dialog(`Rename topic ${topic}`, body, "Rename", (form) => act("rename", { topic, name: form.label.value }));
}

export function merge(first, others = []) {
  const both = html("div", { class: "parts" });
  const body = [
    ticks(
      byName().filter((one) => one !== first),
      others,
    ),
    both,
    field("Name of the merged topic, if you want a new one", "label"),
  ];
  const { form, attempt } = dialog(`Merge “${first.name}” with`, body, "Merge", () =>
    act("merge", { topics: [first.topic, ...tickedIn(form)], name: form.label.value }),
  );
  const column = async (topic) =>
    html(
      "div",
      {},
      html("strong", {}, topic.name),
      summary(topic),
      examples((await ask("passages", { topic: topic.topic, count: 4 })).passages),
    );
  const compare = () =>
    attempt(
      async () => fill(both, await Promise.all([first, ...tickedIn(form).slice(0, 2).map(topicOf)].map(column))),
      false,
    );
  form.querySelector(".ticks").addEventListener("change", compare);
  compare();
}

// `around` are ticked texts, if the split is to part off what is like them.
export function split(whole, around = []) {
  const [parts, newest] = [html("div", { class: "parts" }), latest()];
  const numbers = Array.from({ length: MOST_PARTS - 1 }, (_, i) => html("option", {}, i + 2));
  const choice = html("select", { onchange: () => attempt(look) }, numbers);
  const given = () => ({ topic: whole.topic, into: Number(choice.value), around });
  const body = [
    html("p", { hidden: around.length > 0 }, html("label", {}, "Parts ", choice)),
    quiet("Nothing is saved until you agree. The texts are a random few of each part."),
    parts,
  ];
  const { attempt } = dialog(`Split “${whole.name}”`, body, "Split", () => {
    const typed = [...parts.querySelectorAll("input")].filter(({ value, defaultValue }) => value !== defaultValue);
    const names = Object.fromEntries(typed.map(({ name, value }) => [name, value]));
    return act("split", { ...given(), names }, () => chosen.clear());
  });
  const column = (part) =>
    html(
      "div",
      {},
      field(`Name of topic ${part.topic}`, part.topic, part.name),
      summary(part),
      examples(part.passages),
    );
  async function look() {
    fill(parts, html("p", {}, html("progress"), " Looking for its parts…"));
    const answer = await newest("look", given()).finally(() => fill(parts));
    if (answer) fill(parts, answer.parts.map(column)).querySelector("input").select();
  }
  attempt(look);
}

export function add({ rows = placesOf(chosen), keywords = "" } = {}) {
  const shown = html("div");
  const body = [
    field("Name", "label", "", { required: true }),
    field(`Keywords, with commas between them${rows.length ? " (optional)" : ""}`, "keywords", keywords),
    quiet("The topic takes the texts that are like its examples. You can then say yes or no to them."),
    shown,
  ];
  const title = rows.length ? `A new topic from ${counted(rows.length, "example")}` : "A new topic";
  const opened = async () => {
    chosen.clear();
    await loadBoard();
    board.current = Math.max(...board.topics.map(({ topic }) => topic));
    history.pushState(null, "", `#shape/${board.current}`);
  };
  const { attempt } = dialog(title, body, "Add", (form) =>
    act("add", { name: form.label.value, rows, keywords: form.keywords.value }, opened),
  );
  if (rows.length) attempt(async () => fill(shown, examples((await ask("places", { rows })).passages)), false);
}

// Changes a family; or with none, makes one that starts with `topic`.
export function group(family, topic) {
  const members = family ? board.topics.filter((one) => one.family === family.family) : [topic];
  const body = [
    field("Name", "label", family?.name, { required: true }),
    ticks(
      byName(),
      members.map((one) => one.topic),
    ),
    quiet("A topic that you tick leaves its other family."),
  ];
  dialog(family ? "Change the family" : "A new family", body, "Save", (form) =>
    act("group", { name: form.label.value, topics: tickedIn(form), family: family?.family ?? null }),
  );
}
