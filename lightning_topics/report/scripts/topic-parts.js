// What several views say of one topic: its flags, its quotes and its peak.

import { data } from "./data.js";
import { dotted, html } from "./dom.js";
import { flag, labelOf } from "./names.js";
import { address } from "./state.js";
import { counted, percent, rowName } from "./wording.js";

export const flaggedLabel = (topic) => labelOf(topic) + (topic.basis === "tags" ? " (count of tags)" : "");

export function flagsOf(topic) {
  const flags = [
    topic.new && "new",
    topic.absent && "not discussed",
    topic.basis === "tags" && !topic.absent && "count of tags",
    topic.basis === "codes" && "corrected by codes",
  ];
  return flags.filter(Boolean).map(flag);
}

export const quotesOf = (topic, quotes = topic.quotes) =>
  quotes.map(({ quote, origin, row, passage }) => {
    const href = address(`document-${row}`, { passage, topic: topic.topic });
    return html(
      "blockquote",
      { "data-row": row, "data-passage": passage },
      html("p", { dir: "auto" }, quote),
      html("a", { class: "origin", href }, dotted([...origin, rowName(row)])),
    );
  });

// The count is that of the list of texts to which the peak leads.
export const peakInWords = ({ share, inWords, peak }) =>
  `${percent(share)} in ${inWords}, where it leads ${counted(peak.texts, data.unit)}`;

// The addresses of the texts that a topic leads, and of those that raise it. In a long document these are the same.
export const leading = (topic, more = {}) => address("texts", { topic: topic.topic, ...more });
export const raising = (topic, more = {}) => leading(topic, { some: data.unit === "document" ? 1 : null, ...more });
