// Talking to the server, and saying on the page how that goes.

import { byId, fill } from "./dom.js";

const SLOW = 400; // milliseconds, after which work shows its progress
const STOPPED =
  "The workbench has stopped. All that you saved is kept. To go on, run `lightning-topics edit` again and open its new address.";

// `version` is that of the run as this page shows it. The server refuses an action on any other.
export const session = { version: null, acting: false };

const jobs = new Set();
let redraw = null;

export const onChange = (listener) => (redraw = listener);
export const say = (...lines) => fill(byId("said"), lines.join(" "));
export const refuse = (error) => fill(byId("refusal"), error?.message === STOPPED ? "" : error?.message);

function showJobs() {
  const [job] = [...jobs].filter(({ began }) => Date.now() - began >= SLOW);
  const seconds = job && Math.floor((Date.now() - job.began) / 1000);
  byId("working").hidden = !job;
  fill(byId("working").lastElementChild, job && `${job.label}…${seconds ? ` ${seconds} s` : ""}`);
}

export async function working(label, promise) {
  const [job, timer] = [{ label, began: Date.now() }, setInterval(showJobs, SLOW / 2)];
  jobs.add(job);
  try {
    return await promise;
  } finally {
    clearInterval(timer);
    jobs.delete(job);
    showJobs();
  }
}

async function post(name, given) {
  const response = await fetch(name, { method: "POST", body: JSON.stringify(given) }).catch(() => null);
  if (!response || response.status === 403) {
    fill(byId("trouble"), STOPPED);
    throw new Error(STOPPED);
  }
  if (response.status >= 500) throw new Error("The workbench met a fault of its own. The terminal has the details.");
  return response.json();
}

export async function ask(name, given = {}, label = "") {
  const answer = await (label ? working(label, post(name, given)) : post(name, given));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// Wraps a request for what to show, so that a slow answer never replaces a later one. That gives null.
export function latest() {
  let turn = 0;
  return async (...request) => {
    const own = ++turn;
    const answer = await ask(...request).catch((error) => own === turn && Promise.reject(error));
    return own === turn ? answer : null;
  };
}

function takeUp({ version, last }) {
  session.version = version;
  byId("undo").disabled = !last;
  byId("undo").title = last ? `Undo: ${last}` : "";
}

// Changes the run, calls `then` with the answer, and draws the page again. One change goes at a time.
export async function change(name, given, label, then) {
  if (session.acting) return;
  session.acting = true;
  document.body.ariaBusy = "true";
  try {
    refuse();
    const answer = await working(label, post(name, { version: session.version, ...given }));
    const moved = answer.status.version !== session.version;
    takeUp(answer.status);
    if (!answer.error) {
      say(...answer.said);
      await then?.(answer);
    }
    if (moved || !answer.error) await redraw(Boolean(answer.error));
    if (answer.error) throw new Error(answer.error);
  } finally {
    session.acting = false;
    document.body.ariaBusy = null;
  }
}

export const act = (action, given, then) => change("act", { action, given }, "Saving", then);

// Notices changes from elsewhere, and a stopped server. Behind an open dialog the page must stay as it was seen.
export async function keepUp() {
  const before = session.version;
  const { status, error } = await post("refresh", {});
  fill(byId("trouble"), error ?? status.read_only);
  const busy = session.acting || session.version !== before || document.querySelector("dialog");
  if (busy || status.version === before) return;
  takeUp(status);
  if (before !== null) say("The run was changed elsewhere. This page now shows it as it is.");
  await redraw(true);
}
