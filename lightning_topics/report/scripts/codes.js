// The Codes view: the codebook's keywords.

import { fill } from "./dom.js";
import { library, matching } from "./library.js";
import { parsed } from "./state.js";
import { count } from "./wording.js";

export const needsTexts = true;

// A keyword's count comes from the search that it opens, so the two cannot differ.
export function show() {
  for (const link of library ? document.querySelectorAll("#codebook a.number:empty") : []) {
    fill(link, count(matching(parsed(link.hash).choices.get("q")).length));
  }
}
