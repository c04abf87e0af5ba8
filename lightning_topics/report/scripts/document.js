// One whole document, opened at a passage.

import { markedWithin, marksFor, originOf, placeOf, spansOf, topicsOf } from "./cards.js";
import { data, facetOf, topics } from "./data.js";
import { byId, fill, html, link, separated } from "./dom.js";
import { follows, library, mixOf, passagesOf, passagesOn } from "./library.js";
import { topicLink } from "./names.js";
import { address } from "./state.js";
import { count, counted } from "./wording.js";

export const needsTexts = true;

const mainOf = (texts) => (texts.length > 1 ? mixOf(texts)[0].topic.topic : library.main[texts[0]]);

function categoriesOf(i) {
  const categories = (library.facets.category?.[i] ?? []).map((code) => facetOf("category").levels[code]);
  const links = categories.map((category) => link(address("texts", { category }), category));
  return links.length > 0 && [links.length > 1 ? "Categories: " : "Category: ", separated(links, "; "), "."];
}

export function show({ number, choices }) {
  const texts = passagesOf(number);
  if (!texts.length) return { missing: `Row ${number ?? "?"} is not among the texts in this file.` };
  const [first] = texts;
  const chosen = texts.find((i) => library.passage[i] === Number(choices.get("passage")));
  const topic = topics.get(Number(choices.get("topic") ?? mainOf(chosen === undefined ? texts : [chosen])));
  // A long document is listed by passage, so there each of its passages is a text.
  const own = (i) =>
    texts.length > 1 && library.main[i] === topic?.topic ? [[0, library.text[i].length]] : passagesOn(i, topic);
  const absent = library.passages[first] - texts.length;
  const cut = texts.some((i) => library.cut[i]);

  fill(byId("document-title"), originOf(first).join(" · ") || `Row ${count(number)}`);
  fill(byId("document-summary"), `Row ${count(number)}. `, texts.length > 1 ? topicsOf(texts, 5) : placeOf(first));
  fill(byId("document-categories"), categoriesOf(first));
  fill(
    byId("document-key"),
    topic && [html("mark", { class: "own" }, "Marked"), " are the leading words of ", topicLink(topic), "."],
    texts.some((i) => own(i).length) && [" Its ", html("span", { class: "passage" }, "passages"), " are underlined."],
  );
  fill(
    byId("document-gaps"),
    absent > 0 &&
      `To keep this file small, it lacks ${count(absent)} of the document's ${counted(library.passages[first], "passage")}. `,
    cut && `To keep this file small, the text is cut after ${counted(data.longest, "character")}. `,
    (absent > 0 || cut) && `All of it is in row ${count(number)} of documents.csv.`,
  );

  // Marks are found in the joined text, so that a phrase which crosses two passages is marked in both.
  const whole = texts.map((i) => library.text[i]).join("");
  const spans = spansOf(whole, marksFor(choices.get("q") ?? "", topic));
  let end = 0;
  const parts = texts.map((i) => {
    const start = end;
    end += library.text[i].length;
    const attributes = {
      "data-row": number,
      "data-passage": data.unit === "passage" && library.passage[i],
      ...(i === chosen && texts.length > 1 && { id: "chosen", tabindex: -1 }),
    };
    const underlined = own(i).map((ends) => ends.map((one) => start + one));
    return [
      library.passage[i] > 1 && !follows(i) && html("span", { class: "gap" }, "[…]"),
      html("span", attributes, markedWithin(whole, spans, underlined, start, end), library.cut[i] && " […]"),
    ];
  });
  fill(byId("document-text"), parts);
  return { focus: byId("chosen") };
}
