// The client's page in a frame, with tick boxes laid on its texts. After an edit it is drawn again.

import { NO_TOPIC, board, tickBox, topicOf } from "./board.js";
import { session, working } from "./calls.js";
import { button, byId, html, link } from "./dom.js";
import * as edits from "./edits.js";
import { drawTools } from "./tools.js";

const PAUSE = 300; // milliseconds, in which the list of topics is drawn first

const frame = byId("report");
let drawn = null; // the version in the frame
let loading = false;
let redrawSide = null;

export function start(onTopic, onKey) {
  redrawSide = onTopic;
  frame.addEventListener("load", () => {
    frame.contentWindow.addEventListener("report:drawn", layTools);
    frame.contentWindow.addEventListener("keydown", onKey);
    layTools();
  });
}

function layTools() {
  const page = frame.contentDocument;
  for (const card of page.querySelectorAll("li[data-row]:not(:has(.choose))")) {
    const label = html("label", {}, tickBox(card.dataset.row, card.dataset.passage ?? 0), " ");
    label.firstChild.ariaLabel = `Tick row ${card.dataset.row}`;
    card.firstElementChild.prepend(label);
  }
  if (frame.hidden) return;
  const shown = page.querySelector("main > section:not([hidden])")?.dataset ?? {};
  const choices = new URLSearchParams(frame.contentWindow.location.hash.split("?")[1]);
  const filter = choices.get("topic");
  board.current = filter === "none" ? NO_TOPIC : (topicOf(Number(shown.topic ?? filter ?? NaN))?.topic ?? null);
  const family = board.families.find((one) => one.family === Number(shown.family));
  const keywords = choices.get("q")?.replaceAll('"', "");
  drawTools(
    family && button("Change this family", () => edits.group(family)),
    keywords && button("New topic from this search", () => edits.add({ keywords })),
    topicOf(board.current) && link(`#shape/${board.current}`, `Go through its ${board.unit}s`),
  );
  redrawSide();
}

const hashOf = (topic) => (topic === null ? "#overview" : topic === NO_TOPIC ? "#texts?topic=none" : `#topic-${topic}`);

export function open(topic) {
  if (topicOf(topic)?.hidden) location.hash = `#shape/${topic}`;
  else if (drawn !== null) frame.contentWindow.location.hash = hashOf(topic);
}

export function show() {
  if (drawn !== null) layTools();
  else drawTools();
  catchUp();
}

async function catchUp() {
  if (loading || frame.hidden || drawn === session.version) return;
  const version = session.version;
  loading = true;
  frame.classList.add("stale");
  try {
    if (drawn !== null) await new Promise((done) => setTimeout(done, PAUSE));
    // The server keeps the page that this asks for, so the old one can be read until the new one is ready.
    const response = await working(
      "Drawing the report",
      fetch("report", { method: "HEAD" }).catch(() => null),
    );
    if (!response) return;
    if (!response.ok) throw new Error("The report could not be drawn. The terminal has the details.");
    if (version === session.version) {
      const loaded = new Promise((done) => frame.addEventListener("load", done, { once: true }));
      if (drawn === null) frame.src = `report${board.current === null ? "" : hashOf(board.current)}`;
      else frame.contentWindow.location.reload();
      await loaded;
      drawn = version;
      frame.classList.remove("stale");
    }
  } finally {
    loading = false;
  }
  await catchUp();
}
