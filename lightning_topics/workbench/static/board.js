// The topics as they now stand, their list at the side, and the texts that are ticked.

import { latest } from "./calls.js";
import { button, byId, fill, html } from "./dom.js";
import { counted, percent } from "./wording.js";

export const NO_TOPIC = -1;

// As `views.topics` gives it, with the `current` topic's number, or null for all texts.
export const board = { topics: [], families: [], current: null };
export const chosen = new Set(); // each is "row.passage", where passage 0 is the whole text

const newest = latest();

export const addressOf = (view, topic) => `#${view}${topic === null ? "" : `/${topic}`}`;
export const topicOf = (number) => board.topics.find(({ members }) => members.includes(number));
export const nameOf = (number) => (number === NO_TOPIC ? "No topic" : topicOf(number)?.name);
export const placesOf = (keys) => [...keys].map((key) => key.split(".").map(Number));
export const sizeOf = ({ count, raised }) =>
  `${counted(count, board.unit)}${raised === null ? "" : `, raised by ${percent(raised)} of the texts`}`;
export const byName = () => board.topics.toSorted((a, b) => a.name.localeCompare(b.name));

export async function loadBoard() {
  Object.assign(board, await newest("topics", {}, "Counting"));
  document.title = `${board.title} – Workbench`;
}

export function tickBox(row, passage) {
  const key = `${row}.${passage}`;
  const onchange = ({ target }) => {
    chosen[target.checked ? "add" : "delete"](key);
    dispatchEvent(new Event("chosen"));
  };
  return html("input", { type: "checkbox", class: "choose", checked: chosen.has(key), onchange });
}

export function drawList(view, editFamily) {
  const link = (number, ...children) =>
    html("a", { href: addressOf(view, number), "aria-current": number === board.current && "true" }, children);
  const figure = (text) => html("span", { class: "number" }, text);
  const item = ({ topic, name, raised }) =>
    link(
      topic,
      html("span", { class: "tag" }, topic),
      html("span", { dir: "auto" }, name),
      figure(raised === null ? "" : percent(raised)),
    );
  const part = (heading, topics) => topics.length > 0 && [heading && html("h2", {}, heading), topics.map(item)];
  const shown = board.topics.filter(({ hidden }) => !hidden);
  const families = [...Map.groupBy(shown, ({ family }) => family)].map(([number, topics]) => {
    const family = board.families.find((one) => one.family === number);
    const attributes = { class: "plain", title: "Change this family", dir: "auto" };
    return part(family && button(family.name, () => editFamily(family), attributes), topics);
  });
  fill(
    byId("topic-list"),
    link(null, html("span", {}, "All topics"), figure("raised by")),
    board.unplaced > 0 &&
      link(NO_TOPIC, html("span", {}, nameOf(NO_TOPIC)), figure(counted(board.unplaced, board.unit))),
    families,
    part(
      "Hidden",
      board.topics.filter(({ hidden }) => hidden),
    ),
  );
}
