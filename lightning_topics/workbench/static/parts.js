// Small parts that the views share.

import { button, fill, html } from "./dom.js";

export const field = (label, name, value = "", attributes = {}) =>
  html(
    "label",
    { class: "field" },
    label,
    html("input", { type: "text", name, value, dir: "auto", autocomplete: "off", ...attributes }),
  );

// A dialog that closes once `submit(form)` has succeeded. A refusal is shown in it, and keeps what was typed.
export function dialog(title, body, label, submit) {
  const alert = html("p", { class: "alert", role: "alert" });
  const confirm = html("button", { class: "primary" }, label);
  const attempt = async (work, blocks = true) => {
    fill(alert);
    confirm.disabled ||= blocks;
    try {
      await work();
    } catch (error) {
      fill(alert, error.message);
    }
    if (blocks) confirm.disabled = false;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(() => submit(form).then(() => box.close()));
  };
  const footer = html(
    "footer",
    { class: "bar" },
    button(submit ? "Cancel" : "Close", () => box.close()),
    submit && confirm,
  );
  const form = html("form", { onsubmit }, html("h2", { dir: "auto" }, title), body, alert, footer);
  const box = html("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
  form.querySelector("input[type=text]")?.select();
  return { form, attempt };
}

function highlighted(text, keywords) {
  const patterns = keywords.map((one) => one.replace(/[^\p{L}\p{N}*]/gu, ".").replace(/\*+/g, "\\S*"));
  if (!patterns.length) return text;
  const pieces = text.split(new RegExp(`(${patterns.join("|")})`, "iu"));
  return pieces.map((piece, i) => (i % 2 ? html("mark", {}, piece) : piece));
}

// A passage, with what stands around it in grey.
export const excerpt = ({ before, text, after }, keywords = []) =>
  html(
    "span",
    { dir: "auto" },
    before && html("span", { class: "around" }, before),
    html("span", { class: before || after ? "own" : null }, highlighted(text, keywords)),
    after && html("span", { class: "around" }, after),
  );
