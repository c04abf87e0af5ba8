// Shows the view that the address names, such as #shape/3, and draws it again after each change of the run.

import { NO_TOPIC, board, drawList, loadBoard, topicOf } from "./board.js";
import { change, keepUp, onChange, refuse, session } from "./calls.js";
import * as code from "./code.js";
import { byId } from "./dom.js";
import { group } from "./edits.js";
import * as report from "./report.js";
import * as shape from "./shape.js";
import { drawChosen, renewSuggestions } from "./tools.js";

const LOOK_EVERY = 2000; // milliseconds

let listed = null; // the version that the list of topics shows

const view = () => /^#(shape|code)/.exec(location.hash)?.[1] ?? "report";

function drawSide() {
  drawList(view(), group);
  drawChosen();
}

async function draw(afresh) {
  const shown = view();
  for (const id of ["report", "shape", "code"]) byId(id).hidden = id !== shown;
  byId("topic-views").hidden = shown === "code";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${shown}` ? "page" : null;
  if (shown === "code") return code.show(afresh);
  const stale = listed !== session.version;
  if (stale) await loadBoard();
  listed = session.version;
  if (shown === "shape" || location.hash.includes("/")) {
    const number = Number(location.hash.split("/")[1] ?? NaN);
    board.current = number === NO_TOPIC ? number : (topicOf(number)?.topic ?? null);
  }
  drawSide();
  await (shown === "shape" ? shape : report).show();
  if (stale) renewSuggestions();
  return null;
}

const undo = () => change("undo", {}, "Undoing", view() === "code" ? code.undone : null);

function onKey(event) {
  const { key, target } = event;
  if (document.querySelector("dialog") || event.altKey) return;
  const links = [...byId("topic-list").querySelectorAll("a")];
  const at = links.findIndex(({ ariaCurrent }) => ariaCurrent);
  const tools = [...byId("tools").children].filter(({ ariaKeyShortcuts }) => ariaKeyShortcuts === key);
  const [undoing, field] = [event.ctrlKey || event.metaKey, target.closest("[type=text], [type=search], select")];
  const control = undoing
    ? key === "z" && !(field?.matches("input") && field.value) && byId("undo") // in typed text, it undoes the typing
    : view() !== "code" && !field && ({ j: links[at + 1], k: links[at - 1] }[key] ?? tools[0]);
  if (!control) return;
  event.preventDefault();
  control.scrollIntoView({ block: "nearest" });
  control.click();
}

// The report has addresses of its own, so there a topic of the list opens inside the frame.
byId("topic-list").addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || view() !== "report") return;
  event.preventDefault();
  report.open(link.hash.includes("/") ? Number(link.hash.split("/")[1]) : null);
});
byId("undo").addEventListener("click", undo);
byId("publish").addEventListener("click", () => change("publish", {}, "Writing the report and the workbook"));
addEventListener("keydown", onKey);
addEventListener("chosen", drawChosen);
addEventListener("hashchange", () => {
  refuse();
  return draw(true);
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  refuse(event.reason);
});

onChange(draw);
report.start(drawSide, onKey);
shape.start();
code.start();

async function look() {
  await keepUp().catch(refuse);
  document.body.dataset.ready = "true";
  setTimeout(look, LOOK_EVERY);
}
await look();
