// Numbers and nouns as the page prints them.

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export function signed(value, digits = 1) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) ? `${value < 0 ? "−" : "+"}${size}` : size;
}
export const points = (difference) => signed(100 * difference, Math.abs(difference) < 0.001 ? 2 : 1);
// For an axis: a signed number without the zeros at its end.
export const signedTick = (value) => signed(value, 6).replace(/\.?0+$/, "");
export const rowName = (row) => `row\u00a0${count(row)}`;
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

export function shortened(text, length) {
  if (text.length <= length) return text;
  const space = text.lastIndexOf(" ", length);
  return `${text.slice(0, space > length - 30 ? space : length).replace(/[\ud800-\udbff]$/, "")}…`;
}

// For a saved table: a share as the percentage that its figure shows.
export const inPercent = (share) => (share === null ? null : Number((100 * share).toPrecision(5)));

// A share is a mean over documents, in which a short one counts as much as a long one.
export const OF_A_DOCUMENT = "of the average document";
export const SHARE_AXIS = `Share ${OF_A_DOCUMENT}`;
export const CORRECTED_AXIS = "Corrected share of the documents";

// What a figure rests on. Weighted documents are worth their `effective` number of equal ones.
export const base = ({ documents, effective }) =>
  counted(documents, "document") + (effective ? ` (effective base ${count(Math.round(effective))})` : "");
