// What the timeline, the review page and the dialogs all show of a past walk.

import { path } from "./api.js";
import { h, icon } from "./dom.js";
import { paint, picture } from "./gait.js";
import { button, dialog } from "./parts.js";
import { clock, day, direction, dotted } from "./words.js";

export const when = (walk) => `${day(walk.time)}, ${clock(walk.time)}`;
export const where = (walk) => dotted(walk.input ?? walk.camera, direction(walk.direction));

/** A walk's silhouettes, in motion. `route` is the walk's, in the history or among the enrolled. */
export function player(route) {
  const canvas = picture(`${route}/silhouettes.png`, play);
  return h("div.gei.moving", { role: "img", "aria-label": "The walker's silhouettes" }, canvas);
}

/** The answer is one strip of square frames, which slides past the frame of the player. */
async function play(canvas, response) {
  await paint(canvas, await response.blob());
  const frames = canvas.width / canvas.height;
  const motion = canvas.animate([{ translate: "0" }, { translate: "-100%" }], {
    duration: 1000 * response.headers.get("Gaitstream-Seconds"),
    easing: `steps(${frames})`,
    iterations: Infinity,
  });
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  motion.pause();
  canvas.onpointerenter = () => motion.play();
  canvas.onpointerleave = () => motion.pause();
}

/** All that there is to recognise the walker by. */
export function likeness({ track, kept }) {
  if (!kept) return null;
  const route = path`history/${track}`;
  const label = { role: "img", "aria-label": "Picture of the walker" };
  return h(
    "div.likeness",
    kept.snapshot && h("div.gei.snapshot", label, picture(`${route}/snapshot.jpg`)),
    player(route),
  );
}

export function recorderLink({ link, snapshotLink }) {
  const outside = (href, text) => href && h("a", { href, target: "_blank", rel: "noreferrer" }, text);
  return [outside(link, "Recording"), link && snapshotLink && " · ", outside(snapshotLink, "Snapshot")];
}

export function summary(walk) {
  const facts = [h("h3", when(walk)), h("p.hint", where(walk)), h("p", recorderLink(walk))];
  return h("div.enrolled.large", likeness(walk), h("div.text", facts));
}

/** Make a still picture a button that opens `content()`, in which the walk plays. */
export function playable(still, label, content) {
  const open = () =>
    dialog(label, (close) => [content(), h("div.row.actions", button("", "Close", close))]);
  return h("button.playable", { type: "button", "aria-label": label, onclick: open }, still, icon("play"));
}
