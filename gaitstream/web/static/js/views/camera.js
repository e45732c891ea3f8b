// One camera: what to watch in its picture, and whether it is well placed.

import { get, path, send } from "../api.js";
import { cameraBadge } from "../cameras.js";
import { fill, h, icon, show } from "../dom.js";
import { fromBase64, paint } from "../gait.js";
import { button, done, empty, form, notice, pageHead } from "../parts.js";
import { editCamera, remove, takePicture } from "../setup-forms.js";
import { count } from "../words.js";
import { drawing } from "../zones.js";
import { statusOf } from "./setup.js";

const INSPECT_S = 20;
const HOW_TO_DRAW =
  "Only walkers inside the zone count, and nothing in an ignored area does. A line reports who " +
  "goes in or out. Drag a shape or a corner, or use the arrow keys. Press + to add a corner, " +
  "and double-click one to remove it.";

export function camera({ id: name }) {
  const route = path`setup/cameras/${name}`;
  let settings = null;
  const [state, area] = [h("div"), h("section.card")];
  const drop = () =>
    remove(name, route, "It is no longer watched. Its past walks stay.", () => (location.hash = "#/setup"));
  const head = pageHead(name, "", state, button("", "Change", () => editCamera(settings)), button(".risky", "Remove", drop));
  const next = h("p", "When it is placed well, ", h("a", { href: "#/live" }, "watch it live"), " and walk past.");
  const body = h("div.stack", { hidden: true }, area, inspection(name), next);
  const element = h("div.page", h("a.back", { href: "#/setup" }, icon("back"), "Setup"), head, body);

  async function refresh() {
    settings = (await get("setup")).cameras.find((one) => one.name === name);
    if (!settings) return show(element, ["gone"], gone);
    fill(head.querySelector("p"), settings.address ?? "A local camera or a file");
    show(state, [statusOf(name)], cameraBadge);
    // The picture and the drawing start afresh only when the picture itself is another.
    show(area, [[settings.address, settings.rotation]], () => editor(settings, route));
    body.hidden = false;
  }

  return { element, refresh, showsStatus: true };
}

function gone() {
  const back = h("a.button", { href: "#/setup" }, "See the cameras");
  return h("div.page", pageHead("Camera"), empty("camera", "There is no such camera", "It may have been removed.", back));
}

function editor(settings, route) {
  const canvas = h("canvas", { width: 1280, height: 720, role: "img", "aria-label": "The camera's picture" });
  const [message, unsaved] = [h("div", { role: "status" }), h("span.hint")];
  const shapes = drawing(settings, canvas, () => fill(unsaved, "Not saved yet."));
  const retake = async () => {
    fill(message, h("p.hint", "Getting a picture…"));
    try {
      await takePicture(canvas, { name: settings.name });
      fill(message);
      shapes.redraw();
    } catch (error) {
      fill(message, notice({ tone: "bad", text: error.message }));
    }
  };
  retake();
  const actions = [h("button.button.primary", { type: "submit" }, "Save"), button("", "New picture", retake), unsaved];
  const title = h("div", h("h2", "What to watch"), h("p.hint", HOW_TO_DRAW));
  return form([title, shapes.element, message], actions, async () => {
    await send("PUT", route, shapes.values());
    fill(unsaved);
    done("Saved.");
  });
}

function inspection(name) {
  const result = h("div.stack", { role: "status" });
  const start = async () => {
    fill(result, h("label.hint", "Walk across the picture and back now.", h("progress")));
    try {
      const { facts, sheet } = await send("POST", "setup/inspect", { name, seconds: INSPECT_S });
      const canvas = h("canvas", { role: "img", "aria-label": "What each stage saw" });
      await paint(canvas, fromBase64(sheet));
      const found = { tone: facts.walks.length ? "good" : "warn", title: `Found ${count(facts.walks.length, "walk")}.` };
      const advice = facts.advice.map((text) => notice({ tone: "plain", text }));
      fill(result, notice(found), advice, h("div.sheet", { tabindex: 0 }, canvas));
    } catch (error) {
      fill(result, notice({ tone: "bad", text: error.message }));
    }
  };
  const about = `Watches for ${INSPECT_S} seconds while you walk past, then shows what it saw and what to improve.`;
  return h(
    "section.card.stack",
    h("div", h("h2", "Is it well placed?"), h("p.hint", about)),
    h("div.row", button("", "Inspect", start)),
    result,
  );
}
