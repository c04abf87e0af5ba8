// The run's numbers, as report/content.py packed them.

import { byId } from "./dom.js";

export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function unpack(id) {
  const packed = new Blob([bytesOf(byId(id).textContent)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const data = await unpack("data");

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const largest = (values) => values.reduce((most, value) => Math.max(most, value ?? -Infinity), -Infinity);

// By number, the largest first.
export const topics = new Map(data.topics.map((topic) => [topic.topic, topic]));

export const groupNames = data.groups.map(({ name }) => name);
export const facetOf = (key) => data.facets.find((facet) => facet.key === key);

// The place of a group's line over time. That of all documents (null) is the first.
export const seriesOf = (group) => 1 + groupNames.indexOf(group);

// One line's shares as a cell for each period. A period is `solid` where it has enough documents, and `sure`
// where it also shows no rise that one of them gives. The `peak` is sure.
export function cellsOf({ share, low, high, unsure = [], peak, peak_texts: texts }, group = null) {
  const { documents, effective, fewest } = data.series[seriesOf(group)];
  return data.periods.map((period, i) => ({
    period,
    inWords: data.periods_in_words[i],
    documents: documents[i],
    effective: effective?.[i],
    solid: documents[i] >= fewest && share[i] !== null,
    sure: documents[i] >= fewest && !unsure.includes(i),
    peak: i === peak && { texts },
    share: share[i],
    low: low[i],
    high: high[i],
  }));
}

export const trendOf = (topic, group = null) => cellsOf(topic.trends[seriesOf(group)], group);
export const peakOf = (topic) => topic.trends && trendOf(topic).find((cell) => cell.peak);

// A covariate's level `a` against `b`, or its slope if it is a number. Each pair is stored in one direction.
// A row is for a `topic`, or with `ofCategories` for a `category`. There is no result for a pair that lacks codes.
export function contrastOf(covariate, a, b, ofCategories = false) {
  const between = (one, level, reference) => one.level === level && one.reference === reference;
  const stored = ofCategories ? covariate.category_contrasts : covariate.contrasts;
  const found = stored.find((one) => between(one, a, b) || between(one, b, a));
  if (!found) return null;
  const sign = found.level === a ? 1 : -1;
  const row = (i) => {
    const estimate = found.estimate[i] === null ? null : sign * found.estimate[i];
    const reach = found.reach[i];
    const [low, high] = reach === null ? [null, null] : [estimate - reach, estimate + reach];
    return { estimate, low, high, p: found.p[i], clear: reach !== null && found.p[i] < 0.05 };
  };
  const rows = ofCategories
    ? data.categories.map(({ name }, i) => ({ category: name, ...row(i) }))
    : data.topics.map((topic, i) => ({ topic, ...row(i) }));
  const label = a === null ? `${covariate.name}: ${covariate.step}` : `${covariate.name}: ${a} against ${b}`;
  return { ...found, covariate, a, b, rows, label, comparable: rows.some(({ estimate }) => estimate !== null) };
}
