// A draft of edits.yaml: { names, merge, hide, families }. Each change gives a new draft that `report` accepts.

import { data } from "./data.js";

export const heirOf = ({ merge }, topic) => merge.find((group) => group.includes(topic))?.[0] ?? topic;
export const partsOf = ({ merge }, topic) => merge.find((group) => group[0] === topic) ?? [topic];
export const isShown = (draft, topic) => heirOf(draft, topic) === topic && !draft.hide.includes(topic);

// `kind` is "names" or "families". An empty name gives back the automatic one.
export function named(draft, kind, number, name) {
  const others = Object.entries(draft[kind]).filter(([key]) => Number(key) !== number);
  return { ...draft, [kind]: Object.fromEntries(name.trim() ? [...others, [number, name.trim()]] : others) };
}

export function hidden(draft, topic, hide) {
  const others = draft.hide.filter((one) => one !== topic);
  return { ...draft, hide: hide ? [...others, topic].sort((a, b) => a - b) : others };
}

// Moves a topic, with any that were merged into it, under `heir`; or with null sets it free.
export function merged(draft, topic, heir) {
  const moving = heir === null ? [topic] : partsOf(draft, topic);
  const groups = draft.merge.map((group) => group.filter((one) => !moving.includes(one)));
  const own = groups.find((group) => group[0] === heir) ?? [heir];
  const merge = [...groups.filter((group) => group !== own), ...(heir === null ? [] : [[...own, ...moving]])];
  return { ...hidden(draft, topic, false), merge: merge.filter((group) => group.length > 1) };
}

// YAML reads JSON's strings, but allows some characters only as escapes.
const quoted = (name) =>
  JSON.stringify(name).replace(
    /[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g,
    (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

const mapping = (key, entries) =>
  `${key}:\n${entries.map(([number, name]) => `  ${number}: ${quoted(name)}\n`).join("")}`;

export function yamlOf(draft) {
  const names = Object.entries(draft.names).filter(([topic]) => heirOf(draft, Number(topic)) === Number(topic));
  return [
    "# Put this file in the run's folder, then run `lightning-topics report` on that folder.\n",
    mapping("names", names),
    `merge: ${JSON.stringify(draft.merge).replaceAll(",", ", ")}\n`,
    `hide: [${draft.hide.join(", ")}]\n`,
    data.families.length ? mapping("families", Object.entries(draft.families)) : "",
  ].join("");
}

export const isChanged = (draft) => yamlOf(draft) !== yamlOf(data.edits);
