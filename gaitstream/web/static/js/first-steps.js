// Leads a new site from its first camera to its first name.

import { askWho } from "./answers.js";
import { h, icon } from "./dom.js";
import { button, panel } from "./parts.js";
import { editCamera } from "./setup-forms.js";

/** How far the site has come, or null once it has named someone. `walks` are the latest. */
export function progress({ cameras, model }, walks, hasNamed) {
  if (hasNamed) return null;
  const walk = walks.find((one) => one.kept?.alone);
  if (!cameras.length) return { step: 0 };
  if (model.people) return { step: 3 };
  return walk ? { step: 2, walk } : { step: 1 };
}

export function firstSteps({ step, walk }) {
  const steps = [
    ["Add a camera", "You need its URL and its login.", button(".primary", "Add a camera", () => editCamera())],
    ["Walk past it, alone", "Cross the picture, whole from head to foot. The walk appears once you have left it."],
    ["Say who that was", "Enrol only people who have agreed to it.", button(".primary", "This was…", () => askWho([walk]))],
    ["Walk past again", "Your name appears here. If a walk is unknown, answer it under Review: four walks are a good start."],
  ];
  const row = ([title, text, action], index) =>
    h(
      "li",
      { "aria-current": index === step && "step" },
      index < step ? icon("tick") : h("span.number", String(index + 1)),
      h("div", h("h3", title), index === step && h("p.hint", text)),
      index === step && action,
    );
  return panel("From a camera to a first name", h("ol.rows.steps", steps.map(row)));
}
