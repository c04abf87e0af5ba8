// The Edit view: naming, merging and hiding topics.

import { data, sum, written } from "./data.js";
import { byId, fill, html, offer } from "./dom.js";
import { saveFile } from "./downloads.js";
import { forgetLeftovers, keep, leftovers, unsaved } from "./drafts.js";
import {
  changesBetween,
  givenName,
  heirOf,
  hidden,
  isChanged,
  isShown,
  merged,
  named,
  partsOf,
  yamlOf,
} from "./edits.js";
import { edit, state } from "./state.js";
import { counted, percent } from "./wording.js";

const labelIn = (draft, { topic, own_name: own }) => `${topic}. ${givenName(draft, topic) ?? own}`;

// The rows are made once and then only updated, so that typing and the focus are never disturbed.
export function start() {
  fill(byId("edit-topics"), data.model_topics.map(topicRow));
  fill(byId("edit-families"), written.families.map(familyRow));
  byId("save-edits").addEventListener("click", save);
  byId("discard-edits").addEventListener("click", discard);
  byId("restore-leftovers").addEventListener("click", () => settle(leftovers()));
  byId("forget-leftovers").addEventListener("click", () => settle([]));
}

function save() {
  edit((draft) => {
    saveFile("edits.yaml", "application/yaml", yamlOf(draft));
    keep({ saved: draft });
    return draft;
  });
}

function discard() {
  const number = changesBetween(data.edits, state.draft).length;
  if (!confirm(`Discard ${counted(number, "edit")}, and go back to the report as it was written?`)) return;
  keep({ saved: data.edits });
  edit(() => data.edits);
}

function settle(changes) {
  forgetLeftovers();
  edit((draft) => changes.reduce((changed, change) => change(changed), draft));
}

// Above every view: whether any edits are not yet in the report.
export function showPending({ view, draft }) {
  const left = leftovers().length;
  byId("leftovers").hidden = !left;
  fill(byId("leftover-count"), counted(left, "edit"));
  byId("unsaved").hidden = view === "edit" || !unsaved().length;
  byId("unapplied").hidden = !isChanged(draft) || unsaved().length > 0;
}

function nameField(id, label, kind, number, placeholder) {
  const oninput = ({ target }) => edit((draft) => named(draft, kind, number, target.value));
  return html("input", {
    id,
    type: "text",
    "aria-label": label,
    placeholder,
    autocomplete: "off",
    dir: "auto",
    oninput,
  });
}

function topicRow({ topic, own_name: own, words }) {
  const merging = html("select", {
    id: `merge-${topic}`,
    "aria-label": `Merge topic ${topic} into`,
    onchange: ({ target }) => edit((draft) => merged(draft, topic, target.value ? Number(target.value) : null)),
    onfocus: () => offerHeirs(topic, true),
    onpointerdown: () => offerHeirs(topic, true),
  });
  const onchange = ({ target }) => edit((draft) => hidden(draft, topic, target.checked));
  return html(
    "li",
    {},
    html("a", { class: "tag", href: `#topic-${topic}`, "aria-label": `Read topic ${topic}` }, topic),
    html(
      "span",
      {},
      nameField(`name-${topic}`, `Name of topic ${topic}`, "names", topic, own),
      html("span", { class: "words" }, words.join(", ")),
    ),
    html("span", { id: `size-${topic}`, class: "number" }),
    merging,
    html(
      "label",
      {},
      html("input", { id: `hide-${topic}`, type: "checkbox", "aria-label": `Hide topic ${topic}`, onchange }),
      " Hide",
    ),
  );
}

function familyRow({ family, own_name: own, words }) {
  const field = nameField(`family-${family}`, `Name of family ${family}`, "families", family, own);
  return html(
    "li",
    {},
    html("span", { class: "tag" }, family),
    html("span", {}, field, html("span", { class: "words" }, words.join(", "))),
  );
}

// Only the list in use holds every topic: 200 lists of 200 would make each keystroke slow.
function offerHeirs(topic, all) {
  const { draft } = state;
  const heir = heirOf(draft, topic);
  const heirs = data.model_topics.filter(
    (one) => one.topic !== topic && (one.topic === heir || (all && isShown(draft, one.topic))),
  );
  const choices = heirs.map((one) => [one.topic, `Merge into ${labelIn(draft, one)}`]);
  offer(byId(`merge-${topic}`), [["", "Keep apart"], ...choices], heir === topic ? "" : heir);
}

function showName(field, name = "") {
  if (field.value.trim() !== name) field.value = name;
}

export function show({ draft }) {
  const shown = data.model_topics.filter(({ topic }) => isShown(draft, topic)).length;
  for (const { topic, own_name: own } of data.model_topics) {
    const absorbed = heirOf(draft, topic) !== topic;
    showName(byId(`name-${topic}`), draft.names[topic]);
    byId(`name-${topic}`).placeholder = (!absorbed && givenName(draft, topic)) || own;
    byId(`hide-${topic}`).checked = draft.hide.includes(topic);
    byId(`hide-${topic}`).disabled = absorbed || (shown === 1 && isShown(draft, topic));
    fill(
      byId(`size-${topic}`),
      absorbed ? "–" : percent(sum(partsOf(draft, topic).map((one) => data.model_topics[one].share))),
    );
    offerHeirs(topic, document.activeElement === byId(`merge-${topic}`));
  }
  for (const { family } of written.families) showName(byId(`family-${family}`), draft.families[family]);
  byId("discard-edits").disabled = !isChanged(draft);
}
