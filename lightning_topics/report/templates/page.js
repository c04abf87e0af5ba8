// The packed data, and ways to put it on the page. Users' text is only ever set as text, never as markup.

const byId = (id) => document.getElementById(id);

async function unpack(id) {
  const packed = new Blob([bytesOf(byId(id).textContent)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  return (columns[names[0]] ?? []).map((_, i) => Object.fromEntries(names.map((name) => [name, columns[name][i]])));
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text);
const topicLink = (topic) => element("a", { href: `#topic-${topic.topic}` }, topic.name);
const separated = (items, mark) => items.flatMap((item, i) => (i ? [mark, ...item] : item));

const data = await unpack("data");
const tables = Object.fromEntries(Object.entries(data.tables).map(([name, columns]) => [name, rowsOf(columns)]));
const topics = new Map(tables.topics.map((topic) => [topic.topic, topic]));
const rowLabel = (number) => `${number}. ${topics.get(number).name}`;
const about = (table, topic) => tables[table].filter((row) => row.topic === topic);
// The largest group first.
const groups = about("groups", tables.topics[0].topic).sort((a, b) => b.documents - a.documents).map((row) => row.group);
