// All that can change while the page is open. The view and its choices live in the address, and the reader's
// unsaved edits in the browser's storage. Views read `state`, and change it only through this module.

import { data } from "./data.js";

const STORED = `lightning-topics edits ${data.id}`;
const RENAMED_VIEWS = new Map([
  ["search", "texts"],
  ["", "overview"],
]);

export const state = {
  view: "overview",
  number: null, // of the topic or the document
  choices: new URLSearchParams(),
  draft: storedDraft(),
  latest: new Map(), // each view's last address, to which the menu returns
};

let listener = null;
let typing = false;

// `listener` gets the cause of each change: "open", "link", "history", "choice" or "edit".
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

export function parsed(hash) {
  const [, name, number, query] = /^#?([^?]*?)(?:-(\d+))?(?:\?(.*))?$/s.exec(hash);
  return {
    view: RENAMED_VIEWS.get(name) ?? name,
    number: number === undefined ? null : Number(number),
    choices: new URLSearchParams(query),
  };
}

export function go(hash, cause = "link") {
  if (hash !== location.hash) history.pushState({}, "", hash);
  return read(cause);
}

// Changes some choices of the present view. A run of keystrokes makes one step of history, and so does paging.
export function choose(changes, { typed = false, replace = false } = {}) {
  const kept = Object.fromEntries([...state.choices.keys()].map((name) => [name, state.choices.getAll(name)]));
  const view = state.number === null ? state.view : `${state.view}-${state.number}`;
  const hash = address(view, { ...kept, ...changes });
  if (replace || (typed && typing)) history.replaceState({}, "", hash);
  const drawn = go(hash, "choice");
  typing = typed;
  return drawn;
}

// Notes the reader's place in this step of history, for when they come back to it.
export const remember = (place) => history.replaceState(place, "");

export function edit(draft) {
  state.draft = draft;
  try {
    localStorage.setItem(STORED, JSON.stringify(draft));
  } catch {
    // Where storage is forbidden, the edits last until the page is closed.
  }
  return listener("edit");
}

function storedDraft() {
  try {
    return JSON.parse(localStorage.getItem(STORED)) ?? data.edits;
  } catch {
    return data.edits;
  }
}

function read(cause) {
  typing = false;
  Object.assign(state, parsed(location.hash));
  if (state.number !== null || state.view !== "topic") state.latest.set(state.view, location.hash);
  return listener(cause);
}
