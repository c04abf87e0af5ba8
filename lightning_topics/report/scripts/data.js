// The run's numbers, as report/content.py packed them. Nothing here changes while the page is open.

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

// The topics that the page shows, by number, the largest first.
export const topics = new Map(data.topics.map((topic) => [topic.topic, topic]));

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const largest = (values) => values.reduce((most, value) => Math.max(most, value ?? -Infinity), -Infinity);

// One topic's shares by period, for a group's name or for all documents (null).
// A period is `solid` where it has enough documents to be read as a peak, and `lone` where one of them
// gives most of its share.
export function trendOf(topic, group = null) {
  const place = group === null ? 0 : 1 + data.groups.findIndex((one) => one.name === group);
  const { documents, fewest } = data.series[place];
  const { share, low, high, lone } = topic.trends[place];
  return data.periods.map((period, i) => ({
    period,
    inWords: data.periods_in_words[i],
    documents: documents[i],
    solid: documents[i] >= fewest,
    lone: lone.includes(i),
    share: share[i],
    low: low[i],
    high: high[i],
  }));
}

export const peakOf = (trend) =>
  trend.filter((cell) => cell.solid).reduce((best, cell) => (best?.share >= cell.share ? best : cell), undefined);

export const meanOf = (cells) =>
  sum(cells.map((cell) => cell.share * cell.documents)) / sum(cells.map((cell) => cell.documents));

// A covariate's level `a` against `b`, or its slope if it is a number. Each pair is stored in one direction.
export function contrastOf(covariate, a, b) {
  const between = (one, level, reference) => one.level === level && one.reference === reference;
  const found = covariate.contrasts.find((one) => between(one, a, b) || between(one, b, a));
  const sign = found.level === a ? 1 : -1;
  const rows = data.topics.map((topic, i) => {
    const estimate = sign * found.estimate[i];
    const reach = found.reach[i];
    const [low, high] = reach === null ? [null, null] : [estimate - reach, estimate + reach];
    return { topic, estimate, low, high, p: found.p[i], clear: reach !== null && found.p[i] < 0.05 };
  });
  const label = a === null ? `${covariate.name}: ${covariate.step}` : `${covariate.name}: ${a} against ${b}`;
  return { ...found, covariate, a, b, rows, label };
}
