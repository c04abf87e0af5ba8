// Saving files from the page.

import { data } from "./data.js";
import { html } from "./dom.js";

export function saveFile(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The input's name, then `parts`, which say what the file shows.
export function fileName(parts, extension) {
  const source = data.source.replace(/\.\w+$/, "");
  return `${[source, ...parts].map(slug).filter(Boolean).join("-")}.${extension}`;
}

// A long part keeps both ends, since labels often differ only in their last word.
function slug(part) {
  const letters = [
    ...String(part ?? "")
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, ""),
  ];
  return (letters.length > 40 ? [...letters.slice(0, 19), "-", ...letters.slice(-20)] : letters).join("");
}

export function saveTable(parts, rows) {
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)];
  const text = lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
  saveFile(fileName(parts, "csv"), "text/csv", `\ufeff${text}`);
}

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run these as formulas.
  const runs = /^(?:[\t\r]|\s*[=+\-@])/.test(value) && Number.isNaN(Number(value));
  return `"${runs ? "'" : ""}${value.replaceAll('"', '""')}"`;
}
