// The text in hand and its codes, until they are saved. Places in a text count code points, as the run does.

import { OTHER } from "./categories.js";
import { button, byId, fill, html } from "./dom.js";
import { rowName, shortened } from "./wording.js";

// `marks` are { start, end, codes }, and the first is the whole text's. New codes go to the `target`.
export const hand = { text: null, marks: [], target: null, suggested: false };

let letters = [];

const sliced = (start, end) => letters.slice(start, end).join("");

export function take(text) {
  const own = text?.marks.filter(({ person }) => !person) ?? [];
  const tags = text?.marks.length === 0 ? text.suggested : [];
  const whole = { start: null, end: null, codes: own.find(({ start }) => start === null)?.codes ?? tags };
  const marks = [whole, ...own.filter(({ start }) => start !== null)];
  Object.assign(hand, { text, marks, target: whole, suggested: tags.length > 0 });
  letters = [...(text?.text ?? "")];
  byId("card").scrollTo(0, 0);
}

export const toSave = () =>
  hand.marks.filter(({ codes }) => codes.length).map(({ codes, start, end }) => [codes, start, end]);

// Her first choice replaces a single suggestion. Several are a list, which she goes on to correct.
export function toggle(name) {
  if (hand.suggested && hand.marks[0].codes.length === 1) hand.marks[0].codes = [];
  hand.suggested = false;
  const { codes } = hand.target;
  const others = codes.filter((one) => one !== name && one !== OTHER && name !== OTHER);
  hand.target.codes = codes.includes(name) ? others : [...others, name];
}

// Removing one of several suggestions keeps the others.
export function drop(mark, name = mark.codes.at(-1)) {
  mark.codes = mark.codes.filter((one) => one !== name);
  hand.suggested &&= mark !== hand.marks[0];
}

function aim(start, end) {
  hand.marks = hand.marks.filter((mark) => mark.start === null || mark.codes.length);
  hand.target = hand.marks.find((mark) => mark.start === start && mark.end === end);
  if (!hand.target) hand.marks.push((hand.target = { start, end, codes: [] }));
}

// To the next or the last of the text's passages. Beyond both ends lies the whole text.
export function step(by) {
  const places = [[null, null], ...(hand.text.passages.length > 1 ? hand.text.passages : [])];
  const at = places.findLastIndex(([start]) => (start ?? -1) <= (hand.target.start ?? -1));
  aim(...places.at((at + by) % places.length));
}

export function aimAtSelection() {
  const [selection, holder] = [getSelection(), byId("code-text")];
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(holder)) return;
  const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
  const place = (node, offset) => {
    const before = new Range();
    before.setStart(holder, 0);
    before.setEnd(node, offset);
    return Math.min([...before.toString()].length, letters.length);
  };
  const [start, end] = [place(startContainer, startOffset), place(endContainer, endOffset)];
  if (start < end) aim(start, end);
}

export function drawHand(redraw) {
  const { text, marks, target, suggested } = hand;
  const passages = marks.slice(1);
  const borders = [...new Set([0, letters.length, ...passages.flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  const piece = (end, i) => {
    const over = passages.filter((mark) => mark.start < end && borders[i] < mark.end);
    return html(
      "span",
      { class: over.includes(target) ? "marked" : over.length > 0 && "coded" },
      sliced(borders[i], end),
    );
  };
  // A button that makes a change, and shows it.
  const control = (label, change, attributes) => button(label, () => (change(), redraw()), attributes);
  const line = (mark) => {
    const proposed = suggested && mark.start === null;
    const whole = proposed ? "Suggested" : "Whole text";
    const label = mark.start === null ? whole : `“${shortened(sliced(mark.start, mark.end), 40)}”`;
    const attributes = { class: `chip ${proposed ? "suggested" : "on"}`, title: "Remove this code", dir: "auto" };
    return html(
      "div",
      { class: mark === target ? "chips current" : "chips" },
      control(label, () => aim(mark.start, mark.end), { class: "plain" }),
      mark.codes.map((name) => control(name, () => drop(mark, name), attributes)),
    );
  };
  const others = text?.marks
    .filter(({ person }) => person)
    .map(({ person, codes }) => ` · ${person}: ${codes.join("; ")}`);
  fill(byId("code-origin"), text ? [rowName(text.row), others] : "There is no text to code here.");
  fill(byId("code-text"), borders.slice(1).map(piece));
  fill(byId("marks"), text && marks.map(line));
  byId("code-text").querySelector(".marked")?.scrollIntoView({ block: "nearest" });
}
