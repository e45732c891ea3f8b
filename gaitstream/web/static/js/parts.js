// The pieces that every page is made of. A tone is "good", "warn", "bad" or "plain".

import { fill, h, icon } from "./dom.js";

const TOAST_MS = 7000;
/** Time to see a slip and reach for Undo. */
const ACTION_TOAST_MS = 20_000;
const TONE_ICONS = { good: "tick", warn: "warning", bad: "warning", plain: "info" };

/** Messages put commands and settings between backticks. Any other may be part of a name. */
const CODE = /(?<!\S)`(gaitstream [^`]+|[a-z_.]+)`/;

export const prose = (text) =>
  text.split(CODE).map((piece, i) => (i % 2 ? h("code", piece) : piece));

export const badge = (tone, text) => h(`span.badge.${tone}`, text);
export const field = (label, control, hint) =>
  h("label.field", label, control, hint && h("span.hint", hint));

export function notice({ tone, title, text }, ...actions) {
  return h(
    `div.notice.${tone}`,
    icon(TONE_ICONS[tone]),
    h("p", title && [h("b", title), " "], text && prose(text)),
    actions.some(Boolean) && h("div.row", actions),
  );
}

export function pageHead(title, summary, ...actions) {
  return h(
    "header.page-head",
    h("div", h("h1", { tabindex: -1 }, title), h("p", summary)),
    actions,
  );
}

export function panel(title, body, ...beside) {
  return h("section.card.flush", h("header.card-head.row.spread", h("h2", title), beside), body);
}

/** Stands where there is nothing to show, and says what to do next. */
export function empty(iconName, title, text, action) {
  return h("div.card.empty", icon(iconName), h("h2", title), h("p", prose(text)), action);
}

/** Only the latest toast has an `action`, since an older one's may no longer make sense. */
export function toast(tone, title, text, action) {
  const toasts = document.querySelector("#toasts");
  if (action) for (const old of toasts.querySelectorAll(".notice:has(button)")) old.remove();
  const element = toasts.appendChild(notice({ tone, title, text }, action));
  action?.addEventListener("click", () => element.remove());
  setTimeout(() => element.remove(), action ? ACTION_TOAST_MS : TOAST_MS);
}

/** Confirm a change, or pass on the server's warning about it. */
export const done = (title, warning) => toast(warning ? "warn" : "good", title, warning);

/** Run `work` unless `control` is at work already. Unlike `disabled`, this keeps the focus. */
async function busy(control, work, onFault) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    onFault(error.message);
  } finally {
    control.ariaDisabled = null;
  }
}

export function button(style, label, work, attributes = {}) {
  const onclick = (event) =>
    busy(event.currentTarget, work, (message) => toast("bad", null, message));
  return h(`button.button${style}`, { type: "button", onclick, ...attributes }, label);
}

/** A form whose fault shows above its buttons, with all that was typed left in place. */
export function form(content, actions, work) {
  const fault = h("p.fault", { role: "alert" });
  const element = h("form.stack", content, fault, h("div.row.actions", actions));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(fault);
    const submit = element.querySelector("[type=submit]");
    const complain = (message) =>
      element.isConnected
        ? fill(fault, prose(message)).scrollIntoView({ block: "center" })
        : toast("bad", null, message);
    busy(submit, () => work(new FormData(element)), complain);
  });
  return element;
}

/** Open a modal dialog. `build` gets a function that closes it, and a signal of its closing. */
export function dialog(title, build) {
  const open = new AbortController();
  const element = h("dialog", { "aria-label": title, onclose: () => open.abort() });
  const opener = document.activeElement;
  open.signal.addEventListener("abort", () => {
    element.remove();
    if (opener.isConnected || document.activeElement !== document.body) return;
    // A refresh replaced the opener meanwhile, so the browser had nothing to give the focus back to.
    const label = opener.getAttribute("aria-label");
    const heir = label && document.querySelector(`[aria-label="${CSS.escape(label)}"]`);
    (heir || document.querySelector("#view h1"))?.focus({ preventScroll: true });
  });
  fill(
    element,
    h(
      "div.stack",
      h("h2", title),
      build(() => element.close(), open.signal),
    ),
  );
  document.body.appendChild(element).showModal();
}

/** A dialog with one thing to do. It closes once `work` has succeeded. */
export function ask(title, content, { label, style = ".primary" }, work) {
  dialog(title, (close, closed) => {
    const actions = [
      button("", "Cancel", close),
      h(`button.button${style}`, { type: "submit" }, label),
    ];
    return form(content, actions, async (values) => {
      await work(values, closed);
      close();
    });
  });
}
