// All that can change while the page is open: the view and its choices, which live in the address.
// Views read `state`, and change it only through this module.

import { data } from "./data.js";

const TYPING_PAUSE = 2000;
const FIRST_VIEW = data.update ? "changes" : "overview";

export const state = {
  view: "overview",
  number: null, // of the topic or the document
  choices: new URLSearchParams(),
  latest: new Map(), // each view's last address, to which the menu returns
};

let listener = null;
let typed = null; // the search that is being typed: { query, time }

// `listener` gets the cause of each change: "open", "link", "history" or "choice".
export function watch(onChange) {
  listener = onChange;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => read(history.state ? "history" : "link"));
  return read("open");
}

// Such as #topic-4?line=Whig. A choice may be a list, and an empty one is left out.
export function address(view, choices = {}) {
  const pairs = Object.entries(choices).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const query = new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")).toString();
  return `#${view}${query && `?${query}`}`;
}

export function addressWith(view, choices, changes) {
  const kept = Object.fromEntries([...choices.keys()].map((name) => [name, choices.getAll(name)]));
  return address(view, { ...kept, ...changes });
}

export function parsed(hash) {
  const [, name, number, query] = /^#?([^?]*?)(?:-(\d+))?(?:\?(.*))?$/s.exec(hash);
  return {
    view: name || FIRST_VIEW,
    number: number === undefined ? null : Number(number),
    choices: new URLSearchParams(query),
  };
}

// In a notebook's frame, a bare hash would be taken as the notebook's own.
const here = (hash) => location.href.split("#")[0] + hash;

export function go(hash, cause = "link") {
  if (hash !== location.hash) history.pushState({}, "", here(hash));
  return read(cause);
}

// Changes some choices of the present view. A run of keystrokes makes one step of history, and so does paging.
export function choose(changes, { typing = false, replace = false } = {}) {
  const view = state.number === null ? state.view : `${state.view}-${state.number}`;
  const hash = addressWith(view, state.choices, changes);
  const goesOn = typed && Date.now() - typed.time < TYPING_PAUSE && changes.q?.startsWith(typed.query);
  if (replace || goesOn) history.replaceState({}, "", here(hash));
  const drawn = go(hash, "choice");
  typed = typing ? { query: changes.q, time: Date.now() } : null;
  return drawn;
}

// Notes the reader's place in this step of history, for when they come back to it.
export const remember = (place) => history.replaceState(place, "");

function read(cause) {
  typed = null;
  Object.assign(state, parsed(location.hash));
  // The menu returns to a view's choices, but not to a place that a link jumped to.
  const hash = state.choices.has("at") ? address(state.view) : location.hash;
  if (state.number !== null || state.view !== "topic") state.latest.set(state.view, hash);
  return listener(cause);
}
