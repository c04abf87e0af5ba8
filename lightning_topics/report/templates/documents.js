// The texts: how one is shown, search, and the texts most like a given one.

const library = await unpack("library");
const roots = bytesOf(library.roots);
const numTopics = data.order.length;
const PAGE_OF_RESULTS = 10, EXCERPT = 380;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

const shareIn = (i, column) => (roots[i * numTopics + column] / 255) ** 2;
const sharesOf = (i) => data.order.map((_, column) => shareIn(i, column));

// Shares in the library's order of topics, as links to the largest that are not hidden.
function leadingTopics(shares, most) {
  const pairs = data.order.map((topic, column) => [topics.get(topic), shares[column]]).filter(([topic]) => topic);
  const leading = pairs.sort((a, b) => b[1] - a[1]).slice(0, most).filter(([, share], i) => !i || share >= 0.05);
  return separated(leading.map(([topic, share]) => [topicLink(topic), `\u00a0${percent(share, 0)}`]), " · ");
}

function marked(text, pattern) {
  return pattern ? text.split(pattern).map((part, i) => (i % 2 ? element("mark", {}, part) : part)) : [text];
}

function card(i, pattern) {
  const text = library.text[i].normalize();
  const found = pattern ? text.search(pattern) : 0;
  const start = found > EXCERPT - 80 ? Math.max(text.lastIndexOf(" ", found - 100), found - 130) : 0;
  const excerpt = (start ? "…" : "") + shortened(text.slice(start), EXCERPT);
  const place = `row ${count(library.row[i])}${data.unit === "passage" ? `, passage ${library.passage[i]}` : ""}`;
  const origin = new Set([library.cluster?.[i], library.group?.[i], library.date?.[i], place].filter(Boolean));
  const body = element("p", { className: "text", dir: "auto" }, ...marked(excerpt, pattern));
  const actions = element("p", {}, element("button", { type: "button", onclick: () => showSimilar(i) }, "More like this"));
  if (excerpt !== text) {
    const toggle = element("button", { type: "button" }, "Read all");
    toggle.onclick = () => {
      const whole = body.classList.toggle("whole");
      body.replaceChildren(...marked(whole ? text : excerpt, pattern));
      toggle.textContent = whole ? "Read less" : "Read all";
    };
    actions.append(toggle);
  }
  const quiet = (...children) => element("p", { className: "quiet" }, ...children);
  return element("li", {}, quiet([...origin].join(" · ")), body, quiet(...leadingTopics(sharesOf(i), 2)), actions);
}

function showResults(summary, found, pattern) {
  const list = byId("results"), more = byId("more-results");
  byId("search-summary").textContent = summary;
  for (const id of ["search-topics", "search-groups"]) byId(id).replaceChildren();
  byId("search-figure")?.setAttribute("hidden", "");
  list.replaceChildren();
  more.onclick = () => {
    const shown = list.children.length;
    list.append(...found.slice(shown, shown + PAGE_OF_RESULTS).map((i) => card(i, pattern)));
    more.hidden = list.children.length >= found.length;
  };
  more.onclick();
}

function showSimilar(chosen) {
  const scores = library.text.map((_, i) => {
    let sum = 0;
    for (let k = 0; k < numTopics; k++) sum += (roots[i * numTopics + k] - roots[chosen * numTopics + k]) ** 2;
    return sum;
  });
  const others = [...scores.keys()].filter((i) => i !== chosen).sort((a, b) => scores[a] - scores[b]);
  byId("query").value = "";
  const summary = `The ${data.unit}s whose topics are most like those of “${shortened(library.text[chosen], 90)}”`;
  showResults(summary, others.slice(0, 100));
  byId("search").scrollIntoView();
  byId("search-summary").focus({ preventScroll: true });
}

// A regular expression's source for each word or quoted phrase.
function searchTerms(query) {
  return [...query.normalize().matchAll(/["“]\s*([^"“”\s][^"“”]*)["”]|[^\s"“”]+/g)].map(([word, phrase]) => {
    const text = (phrase ?? word).trim();
    const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]");
    if (UNSPACED.test(text)) return { literal, source: literal };
    return { literal, source: `(?<![\\p{L}\\p{N}])${literal}${phrase ? "(?![\\p{L}\\p{N}])" : ""}` };
  });
}

function search(query) {
  const terms = searchTerms(query);
  if (!terms.length) return showResults("", []);
  // The bare literal rules out most texts several times faster than the pattern with its word boundary.
  const tests = [...terms.map((term) => new RegExp(term.literal, "iu")), ...terms.map((term) => new RegExp(term.source, "iu"))];
  const found = [];
  for (let i = 0; i < library.searchable; i++) if (tests.every((test) => test.test(library.text[i]))) found.push(i);
  const pattern = new RegExp(`(${terms.map((term) => term.source).join("|")})`, "iu");
  const summary = `${count(found.length)} of ${counted(library.searchable, data.unit)} match${found.length === 1 ? "es" : ""}.`;
  showResults(summary, found, pattern);
  if (!found.length) return;
  const means = data.order.map((_, column) => found.reduce((sum, i) => sum + shareIn(i, column), 0) / found.length);
  byId("search-topics").append("Their largest topics: ", ...leadingTopics(means, 4));
  if (groups.length) showMatchesByGroup(found);
  if (library.period) showMatchesOverTime(found, query);
}

// For each of `keys`: how many searched texts have it in `column`, and how many of those match.
function tally(found, column, keys) {
  const rows = new Map(keys.map((key) => [key, { matches: 0, searched: 0 }]));
  for (let i = 0; i < library.searchable; i++) if (rows.has(column[i])) rows.get(column[i]).searched++;
  for (const i of found) if (rows.has(column[i])) rows.get(column[i]).matches++;
  return [...rows.values()];
}

function showMatchesByGroup(found) {
  const rates = tally(found, library.group, groups).map((row, i) => [groups[i], row.matches / row.searched]);
  const leading = rates.filter(([, rate]) => rate >= 0).slice(0, 10).sort((a, b) => b[1] - a[1]);
  const parts = leading.map(([group, rate]) => `${group}\u00a0${percent(rate)}`);
  byId("search-groups").textContent = `Part of each group's ${data.unit}s that match: ${parts.join(" · ")}`;
}

function showMatchesOverTime(found, query) {
  const rows = tally(found, library.period, [...data.periods.keys()]).map((row, i) => ({ period: data.periods[i], ...row }));
  const shares = rows.map((row) => (row.searched ? row.matches / row.searched : null));
  const hover = rows.map((row) => `${row.period}: ${count(row.matches)} of ${counted(row.searched, data.unit)}`);
  byId("search-figure").hidden = false;
  draw("search-trend", () => ({ ...barsByPeriod("search-trend", shares, hover), rows, name: "search", subject: `Search: ${query}` }));
}

function startSearch() {
  let timer;
  byId("query").oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => search(target.value), 150);
  };
}
