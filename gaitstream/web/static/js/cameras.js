// What the Live and Health pages both say about cameras.

import { badge, empty } from "./parts.js";
import { ago, dotted } from "./words.js";

const STATES = {
  up: ["good", "Live"],
  starting: ["plain", "Starting"],
  poor: ["warn", "Poor picture"],
  down: ["bad", "Down"],
  silent: ["bad", "Stopped"],
};

export const ADD_CAMERA = "Add one under Setup.";

export const cameraBadge = (status) => badge(...(STATES[status] ?? ["plain", status]));
export const isOff = (status) => STATES[status]?.[0] === "bad";

export function cameraFacts({ status, fps, last_walk_at: last }) {
  const rate = !isOff(status) && fps > 0 && `${Math.round(fps)} frames a second`;
  return dotted(last ? `Last walk ${ago(last)}` : "No walks yet", rate);
}

export function notRunning(action) {
  const text =
    "No camera is being watched. Whoever runs gaitstream can start it with " +
    "`gaitstream run --serve`. People and past walks are still here.";
  return empty("camera", "Recognition is not running", text, action);
}
