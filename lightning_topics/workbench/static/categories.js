// The list of categories, with their shares. The model learns behind the coding, and the shares follow.

import { act, ask } from "./calls.js";
import { button, byId, fill, html, svg } from "./dom.js";
import { count, counted, percent } from "./wording.js";

export const OTHER = "other";
const LEARN_EVERY = 5; // codes
const LEARN_AFTER = 4000; // or milliseconds without one

export const known = { categories: [], progress: {}, shares: [], learned: [] };

let learning = false;
let timer = null;

export const choices = () => [...known.categories.filter((name) => name.toLowerCase() !== OTHER), OTHER];
export const ofKey = (digit) => (digit === 0 ? OTHER : choices().slice(0, -1)[digit - 1]);

// Those that begin with what was typed come first, and then those with a word that does.
export function matching(typed) {
  const wanted = typed.trim().toLowerCase();
  const rank = (name) =>
    [name === wanted, name.startsWith(wanted), name.includes(` ${wanted}`), name.includes(wanted)].indexOf(true);
  const ranked = choices().map((name) => [rank(name.toLowerCase()), name]);
  return ranked
    .filter(([place]) => place >= 0)
    .sort((a, b) => a[0] - b[0])
    .map(([, name]) => name);
}

export async function loadCategories() {
  const { categories, progress, status } = await ask("categories");
  const kept = known.categories.filter((name) => categories.includes(name)); // so that each keeps its key
  Object.assign(known, { categories: [...new Set([...kept, ...categories])], progress, version: status.version });
}

export function learnSoon(redraw, now = false) {
  const learn = async () => {
    if (learning) return learnSoon(redraw);
    learning = true;
    redraw();
    Object.assign(known, await ask("retrain").finally(() => (learning = false)));
    await loadCategories();
    return redraw();
  };
  clearTimeout(timer);
  const due = !learning && (now || known.progress.unlearned >= LEARN_EVERY);
  timer = setTimeout(learn, due ? 0 : LEARN_AFTER);
}

export function drawCategories(chosen, choose) {
  const shares = new Map(known.shares.filter(({ low }) => low !== null).map((one) => [one.category, one]));
  const widest = Math.max(...[...shares.values()].map(({ high }) => high));
  const along = (share) => `${(100 * share) / widest}%`;
  const figure = ({ share, low, high }) => [
    svg(
      "svg",
      { "aria-hidden": "true" },
      svg("rect", { x: along(low), width: along(high - low), y: "25%", height: "50%" }),
      svg("circle", { cx: along(share), cy: "50%", r: 3 }),
    ),
    html(
      "span",
      { class: "number" },
      html("strong", {}, percent(share, 0)),
      ` (${Math.round(100 * low)}–${percent(high, 0)})`,
    ),
  ];
  const item = (name, i) =>
    html(
      "li",
      {},
      html("span", { class: "key" }, (name === OTHER || i < 9) && html("kbd", {}, name === OTHER ? 0 : i + 1)),
      button(name, () => choose(name), {
        class: "plain name",
        dir: "auto",
        "aria-pressed": String(chosen.includes(name)),
      }),
      name !== OTHER &&
        button("×", () => act("remove_category", { name }), { class: "plain remove", "aria-label": `Remove ${name}` }),
      shares.has(name) && figure(shares.get(name)),
    );
  const { coded, drawn } = known.progress;
  fill(byId("categories"), choices().map(item));
  fill(
    byId("progress"),
    `${counted(coded, "text")} coded, ${count(drawn)} of them in the random sample. `,
    shares.size
      ? "The shares are of all texts, with 95% intervals. "
      : "Shares appear once some of the random sample is coded. ",
    learning && "The model is learning…",
  );
  fill(byId("advice"), [coded > 0 && drawn > 0 && known.caution, known.advice].filter(Boolean).join(" "));
}
