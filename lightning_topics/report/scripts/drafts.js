// Where the reader's edits wait until `report` applies them: the browser's storage, which all tabs share.
// A record is { draft, saved }, and belongs to one writing of the page, so that it never outlives edits.yaml.

import { data } from "./data.js";
import { changesBetween } from "./edits.js";

const RUN = `lightning-topics edits ${data.id} `;
const KEY = `${RUN}${data.edits_id} ${document.lastModified}`;

let unstored = null; // the record, where storage is forbidden or full

function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export const record = () => unstored ?? stored(KEY) ?? { draft: data.edits, saved: data.edits };

export function keep(changes) {
  const next = { ...record(), ...changes };
  try {
    localStorage.setItem(KEY, JSON.stringify(next));
  } catch {
    unstored = next;
  }
}

export const unsaved = ({ saved, draft } = record()) => changesBetween(saved, draft);
export const isAtRisk = () => unstored !== null && unsaved().length > 0;

function earlierKeys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(RUN) && key !== KEY);
  } catch {
    return [];
  }
}

// What the reader changed and never saved in earlier writings of this page, and what this one still lacks.
export function leftovers() {
  const { draft } = record();
  const changes = earlierKeys().flatMap((key) => unsaved(stored(key)));
  return changes.filter((change) => changesBetween(draft, change(draft)).length > 0);
}

export function forgetLeftovers() {
  for (const key of earlierKeys()) localStorage.removeItem(key);
}
