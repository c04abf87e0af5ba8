// A draft of edits.yaml: { names, merge, hide, families }. Each change gives a new draft that `report` accepts.

import { data } from "./data.js";

export const heirOf = ({ merge }, topic) => merge.find((group) => group.includes(topic))?.[0] ?? topic;
export const partsOf = ({ merge }, topic) => merge.find((group) => group[0] === topic) ?? [topic];
export const isShown = (draft, topic) => heirOf(draft, topic) === topic && !draft.hide.includes(topic);

// A topic's name outlasts its merging: it serves the heir, unless that has one of its own.
export const givenName = (draft, topic) =>
  draft.names[topic] ??
  data.entries[topic] ??
  partsOf(draft, topic)
    .map((one) => draft.names[one])
    .find(Boolean);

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

// Each difference, as a function that makes it in another draft.
export function changesBetween(before, after) {
  const names = ["names", "families"].flatMap((kind) =>
    Object.keys({ ...before[kind], ...after[kind] })
      .filter((number) => before[kind][number] !== after[kind][number])
      .map((number) => (draft) => named(draft, kind, Number(number), after[kind][number] ?? "")),
  );
  const differing = (read) =>
    data.model_topics.map(({ topic }) => topic).filter((topic) => read(before, topic) !== read(after, topic));
  const merges = differing(heirOf).map((topic) => (draft) => {
    const heir = heirOf(after, topic) === topic ? null : heirOf(draft, heirOf(after, topic));
    return heir === heirOf(draft, topic) ? draft : merged(draft, topic, heir);
  });
  const hides = differing(({ hide }, topic) => hide.includes(topic)).map(
    (topic) => (draft) => hidden(draft, topic, after.hide.includes(topic) && heirOf(draft, topic) === topic),
  );
  return [...names, ...merges, ...hides];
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
  const written = [
    ["names", data.edits.suggested],
    ["families", data.edits.suggested_families],
  ].filter(([, own]) => Object.keys(own).length);
  const line = ([number, one]) =>
    `    ${number}: {name: ${quoted(one.name)}, sentence: ${quoted(one.sentence)}, model: ${quoted(one.model)}}\n`;
  return [
    "# Put this file in the run's folder, then run `lightning-topics report` on that folder.\n",
    mapping("names", Object.entries(draft.names)),
    `merge: ${JSON.stringify(draft.merge).replaceAll(",", ", ")}\n`,
    `hide: [${draft.hide.join(", ")}]\n`,
    mapping("families", Object.entries(draft.families)),
    written.length ? "model_written:\n" : "",
    ...written.flatMap(([key, own]) => [`  ${key}:\n`, ...Object.entries(own).map(line)]),
  ].join("");
}

export const isChanged = (draft) => changesBetween(data.edits, draft).length > 0;
