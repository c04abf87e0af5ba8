// The buttons for the current topic and for the ticked texts, and the suggestions.

import { NO_TOPIC, board, byName, chosen, nameOf, placesOf, topicOf } from "./board.js";
import { act, latest } from "./calls.js";
import { button, byId, fill, html, offer } from "./dom.js";
import * as edits from "./edits.js";
import { count } from "./wording.js";

const PAUSE = 700; // milliseconds, in which another edit may follow

const newest = latest();
let timer = null;

const byKey = (key) => ({ "aria-keyshortcuts": key, title: `Key: ${key}` });

// `more` are the view's own tools.
export function drawTools(...more) {
  const topic = topicOf(board.current);
  const plainly = (label, action) => button(label, () => act(action, { topic: topic.topic }));
  const own = topic && [
    html("strong", { dir: "auto" }, topic.name),
    button("Rename", () => edits.rename(topic), byKey("r")),
    button("Split", () => edits.split(topic), byKey("s")),
    button("Merge", () => edits.merge(topic), byKey("m")),
    topic.members.length > 1 && plainly("Unmerge", "unmerge"),
    topic.hidden ? plainly("Unhide", "unhide") : plainly("Hide", "hide"),
    board.families.length > 0 && button("New family", () => edits.group(null, topic)),
    topic.made && plainly(topic.added ? "Remove" : "Unsplit", "remove"),
  ];
  fill(
    byId("tools"),
    own,
    button("New topic", () => edits.add()),
    more,
  );
}

export function drawChosen() {
  const [rows, topic] = [placesOf(chosen), topicOf(board.current)];
  const target = html("select", { "aria-label": "Where to move them" });
  const homes = [...byName().map((one) => one.topic), NO_TOPIC].map((number) => [number, nameOf(number)]);
  offer(target, [["", "Move to…"], ...homes], "");
  const to = () => (Number(target.value) === NO_TOPIC ? null : Number(target.value));
  const move = () => (target.value ? act("move", { rows, topic: to() }, () => chosen.clear()) : target.focus());
  const clear = () => {
    chosen.clear();
    for (const page of [document, byId("report").contentDocument])
      for (const box of page.querySelectorAll(".choose")) box.checked = false;
    drawChosen();
  };
  byId("chosen").hidden = !chosen.size;
  fill(
    byId("chosen"),
    html("strong", {}, `${count(chosen.size)} ticked`),
    target,
    button("Move", move),
    topic?.added &&
      button("These do not belong", () =>
        act("answer", { topic: topic.topic, yes: [], no: rows }, () => chosen.clear()),
      ),
    button("New topic from these", () => edits.add()),
    topic && button("Split off what is like these", () => edits.split(topic, rows)),
    button("Clear", clear),
  );
}

// They take longer than an edit, so they follow it.
export function renewSuggestions() {
  byId("suggestions").inert = true;
  clearTimeout(timer);
  timer = setTimeout(drawSuggestions, timer === null ? 0 : PAUSE);
}

async function drawSuggestions() {
  const [list, asked] = [byId("suggestions"), timer];
  const answer = await newest("suggestions");
  if (!answer || asked !== timer) return;
  const item = ({ action, topics, reason, rows }) => {
    const names = topics.map((one) => `“${nameOf(one)}”`).join(" and ");
    const [label, open] = {
      split: [`Split ${names}`, () => edits.split(topicOf(topics[0]))],
      merge: [`Merge ${names}`, () => edits.merge(topicOf(topics[0]), topics.slice(1))],
      add: ["Add a topic", () => edits.add({ rows })],
    }[action];
    return html("li", {}, button(label, open, { class: "plain" }), html("p", { class: "quiet", dir: "auto" }, reason));
  };
  fill(
    list,
    answer.suggestions.length
      ? answer.suggestions.map(item)
      : html("li", {}, "Nothing stands out. Read the largest topics."),
  );
  list.inert = false;
}
