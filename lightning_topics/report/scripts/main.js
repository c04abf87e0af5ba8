// Shows the view that the state names, and keeps the focus, the scroll and the printed page with it.

import * as changes from "./changes.js";
import * as codes from "./codes.js";
import * as wholeDocument from "./document.js";
import { byId, fill } from "./dom.js";
import * as drivers from "./drivers.js";
import * as effects from "./effects.js";
import * as family from "./family.js";
import { medium } from "./figure.js";
import { library, loadLibrary } from "./library.js";
import * as overview from "./overview.js";
import * as patterns from "./patterns.js";
import { go, parsed, remember, state, watch } from "./state.js";
import * as texts from "./texts.js";
import * as topic from "./topic.js";
import * as trends from "./trends.js";

// By the id of its section. A view may have `start()`, `needsTexts` and `show(state, cause)`, which may return a
// `notice`, a `missing` message for an address that leads nowhere, or the element to `focus`.
const VIEWS = {
  changes,
  overview,
  drivers,
  topic,
  family,
  effects,
  trends,
  themes: patterns,
  codes,
  texts,
  document: wholeDocument,
};
const MENU_ITEMS = { document: "texts", family: "topic" };
const ONLY_PRINTED_WHEN_OPEN = new Set(["texts", "document", "family"]);

const sections = [...document.querySelectorAll("main > section")];
const title = document.title;
const stops = () => [...document.querySelectorAll("main > section:not([hidden]) :is(a, button)")];

function reveal(id) {
  for (const section of sections) section.hidden = section.id !== id;
  for (const link of document.querySelectorAll("nav a")) {
    const { view } = link.dataset;
    link.href = state.latest.get(view) || `#${view}`;
    link.ariaCurrent = view === (MENU_ITEMS[id] ?? id) ? "page" : null;
  }
}

function showView(cause) {
  const known = sections.some((section) => section.id === state.view);
  if (known) reveal(state.view);
  const outcome = known ? (VIEWS[state.view]?.show(state, cause) ?? {}) : { missing: "This report has no such view." };
  if (outcome.missing) {
    state.latest.delete(state.view);
    reveal("overview");
    overview.show();
  }
  fill(byId("notice"), outcome.missing || outcome.notice);
  // The workbench lays its tools on what has `data-topic`, `data-family`, `data-row` or `data-passage`.
  dispatchEvent(new CustomEvent("report:drawn", { detail: { view: outcome.missing ? "overview" : state.view } }));
  return outcome;
}

async function render(cause) {
  if (VIEWS[state.view]?.needsTexts && !library) {
    fill(byId("notice"), "Unpacking the texts…");
    await loadLibrary();
  }
  const outcome = showView(cause);
  const heading = document.querySelector("main > section:not([hidden]) h1");
  document.title = heading.textContent === title ? title : `${heading.textContent} – ${title}`;
  if (cause === "choice") return;

  const place = cause === "link" ? null : history.state;
  const target = outcome.focus ?? byId(state.choices.get("at"));
  if (cause !== "open" || target) (stops()[place?.stop] ?? target ?? heading).focus({ preventScroll: true });
  if (place?.scroll !== undefined) scrollTo(0, place.scroll);
  else if (target) target.scrollIntoView();
  else scrollTo(0, 0);
}

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  remember({ scroll: scrollY, stop: stops().indexOf(link) });
  go(link.getAttribute("href"), "keepsFocus" in link.dataset ? "choice" : "link");
}

// Paper gets every view, each as the reader last left it, drawn for the width of the sheet.
function showOnPaper() {
  medium.paper = true;
  for (const section of sections) {
    const { id } = section;
    const address = id === state.view ? location.hash : (state.latest.get(id) ?? `#${id}`);
    const left = ONLY_PRINTED_WHEN_OPEN.has(id) && (id !== state.view || !library);
    section.hidden = left || Boolean(VIEWS[id]?.show({ ...state, ...parsed(address) }, "choice")?.missing);
  }
}

function showOnScreen() {
  medium.paper = false;
  showView("choice");
}

let width = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === width || medium.paper) return; // a phone changes the height while it scrolls
  width = innerWidth;
  render("choice");
});
addEventListener("click", followLink);
addEventListener("pagehide", () => remember({ scroll: scrollY }));
addEventListener("beforeprint", showOnPaper);
addEventListener("afterprint", showOnScreen);

for (const section of sections) VIEWS[section.id]?.start?.();
await watch(render);
document.body.dataset.ready = "true";
setTimeout(loadLibrary, 300);
