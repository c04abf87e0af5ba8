// Making elements. Users' text is only ever set as text or as an attribute, never as markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function built(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value || value === 0 || value === "") element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const html = (tag, attributes = {}, ...children) => built(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Children may be nested in arrays, and false, null and "" are left out. The element may be missing.
export function fill(element, ...children) {
  element?.replaceChildren(...present(children));
  return element;
}

export const link = (href, ...children) => html("a", { href }, children);
export const moreLink = (href, label) => html("a", { href, class: "more" }, label);
export const quiet = (...children) => html("p", { class: "quiet" }, children);
export const numberCell = (content, more = "") => html("td", { class: `number ${more}` }, content);
export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

// A choice is [value, label], or a name that is both.
export function offer(select, choices, chosen) {
  if (!select) return;
  const pairs = choices.map((one) => (Array.isArray(one) ? one : [one, one]));
  select.replaceChildren(...pairs.map(([value, label]) => html("option", { value }, label)));
  select.value = chosen;
}

// Short facts in a line. A date does not break at its hyphens.
export const dotted = (facts) =>
  separated(
    facts.map((fact) => (/^\d+-\d[\d :-]*$/.test(fact) ? html("span", { class: "whole" }, fact) : fact)),
    " · ",
  );

export const separated = (items, mark, last = mark) =>
  items.map((item, i) => [i > 0 && (i === items.length - 1 ? last : mark), item]);
export const enumerated = (items) => separated(items, ", ", " and ");
