// How a walk is drawn: its gait energy image, its walker and its score.

import { path, request } from "./api.js";
import { h, icon, percent } from "./dom.js";
import { site } from "./site.js";

/** Where the threshold stands on a meter, so that the marks line up down the page. */
const THRESHOLD_AT = 0.4;
const MISSED = "gaitstream.walk.missed";

export const fromBase64 = (text) =>
  new Blob([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))]);

export async function paint(canvas, blob) {
  const bitmap = await createImageBitmap(blob);
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  bitmap.close();
}

const gone = () =>
  h(
    "div.gei.gone",
    { role: "img", "aria-label": "No picture is kept", title: "No picture is kept" },
    icon("walk"),
  );

const failed = new Set();
const painters = new WeakMap();

/** Ask again for the pictures that failed while the server was away. */
export function retryPictures() {
  for (const canvas of failed) if (canvas.isConnected) loader.observe(canvas);
  failed.clear();
}

/** Fetches a picture only once it nears the screen: a list may hold a thousand. */
const loader = new IntersectionObserver(
  (entries) => {
    for (const { target: canvas } of entries.filter((entry) => entry.isIntersecting)) {
      loader.unobserve(canvas);
      request(canvas.dataset.route)
        .then((response) => painters.get(canvas)(canvas, response))
        .catch(({ status }) =>
          status === 404 ? canvas.parentNode.replaceWith(gone()) : failed.add(canvas),
        );
    }
  },
  { rootMargin: "300px" },
);

const paintAnswer = async (canvas, response) => paint(canvas, await response.blob());

/** A canvas that `painter` fills with the answer from `route`. It goes inside a `div.gei`. */
export function picture(route, painter = paintAnswer) {
  const canvas = h("canvas", { "data-route": route });
  painters.set(canvas, painter);
  loader.observe(canvas);
  return canvas;
}

/** The picture at `route`. Given the parts that were used, it marks them and dims the rest. */
export function gei(route, used) {
  if (!route) return gone();
  const canvas = picture(route);
  const cuts = site.about.part_cuts;
  const parts =
    used &&
    cuts.slice(1).map((bottom, index) => {
      const style = { top: percent(cuts[index]), bottom: percent(1 - bottom) };
      return h(used.includes(index + 1) ? "div.part.used" : "div.part", { style });
    });
  return h(
    "div.gei",
    { role: "img", "aria-label": "Average silhouette of the walk" },
    canvas,
    parts,
  );
}

/** Flatten a page of /api/history into its passages. A missed one has no candidates or clothing. */
export function walksOf(page) {
  return page.events.map(({ type, time, data }) => ({
    candidates: [],
    ...data,
    time,
    missed: type === MISSED,
    kept: page.kept[data.track],
    link: page.links[data.track],
    snapshotLink: page.snapshot_links[data.track],
    likely: page.likely[data.track],
  }));
}

export const walkGei = (walk) =>
  gei(walk.kept && path`history/${walk.track}/gei.png`, walk.clothing?.parts);

export function walker({ person, person_id: id, missed }) {
  const nobody = h("span.muted", missed ? "Missed" : "Unknown");
  return h("h3.who", person === null ? nobody : h("a", { href: path`#/people/${id}` }, person));
}

export function meter({ person, score, threshold }) {
  const share = THRESHOLD_AT * (1 + (score - threshold) / (Math.abs(threshold) || 1));
  return h(
    person === null || score < threshold ? "div.meter" : "div.meter.good",
    {
      role: "img",
      "aria-label": `Score ${score.toFixed(2)}; a name needs ${threshold.toFixed(2)}`,
    },
    h("div.level", { style: { width: percent(Math.min(Math.max(share, 0.02), 1)) } }),
    h("div.mark", { style: { left: percent(THRESHOLD_AT) } }),
  );
}
