// Each camera's picture with its tracks and names, beside the latest walks.

import { follow, get } from "../api.js";
import { cameraBadge, cameraFacts, isOff, notRunning } from "../cameras.js";
import { fill, h, percent, show } from "../dom.js";
import { firstSteps, progress } from "../first-steps.js";
import { fromBase64, meter, paint, walker, walkGei, walksOf } from "../gait.js";
import { button, empty, pageHead, panel } from "../parts.js";
import { editCamera } from "../setup-forms.js";
import { site } from "../site.js";
import { ago, capital, dotted } from "../words.js";

/** Cameras watched at once. More would be too small to see, and each costs about 3 Mbit/s. */
const PER_PAGE = 6;
const LATEST = 6;
/** A picture this old is taken down, so that it cannot pass for the present. */
const STALE_MS = 6000;
/** A box that starts above this share of the height has its name inside, where it fits. */
const NO_ROOM_ABOVE = 0.1;

export function live({ signal }) {
  let first = 0;
  let hasNamed = false;
  let tiles = new Map();
  let watching = new AbortController();
  const [grid, pager, nothing, list] = [
    h("div.cameras"),
    h("div.row.spread"),
    h("div"),
    h("ul.latest"),
  ];
  const hint = h("div");
  const place = h("span.muted", { role: "status" });
  const turn = (step) => () => {
    const pages = Math.ceil(site.status.pipeline.cameras.length / PER_PAGE);
    first = ((first / PER_PAGE + step + pages) % pages) * PER_PAGE;
    drawCameras();
  };
  fill(pager, button("", "Previous", turn(-1)), place, button("", "Next", turn(1))).hidden = true;

  function watch(names) {
    if (JSON.stringify(names) === JSON.stringify([...tiles.keys()])) return;
    tiles = new Map(names.map((name) => [name, tiles.get(name) ?? tile(name)]));
    fill(
      grid,
      [...tiles.values()].map(({ element }) => element),
    );
    watching.abort();
    watching = new AbortController();
    const route = `live?${new URLSearchParams(names.map((name) => ["camera", name]))}`;
    if (names.length)
      follow(route, AbortSignal.any([signal, watching.signal]), (picture) =>
        tiles.get(picture.camera)?.draw(picture),
      );
  }

  function drawCameras() {
    const { pipeline } = site.status;
    const all = pipeline?.cameras ?? [];
    if (first >= all.length) first = 0;
    const shown = all.slice(first, first + PER_PAGE);
    watch(shown.map((camera) => camera.name));
    for (const camera of shown) tiles.get(camera.name).describe(camera);
    place.textContent = `Cameras ${first + 1} to ${first + shown.length} of ${all.length}`;
    pager.hidden = all.length <= PER_PAGE;
    grid.hidden = !all.length;
    show(nothing, all.length ? [] : [Boolean(pipeline)], (running) =>
      running
        ? empty("camera", "No cameras yet", "Their pictures will show here.", addCamera())
        : notRunning(h("a.button", { href: "#/people" }, "Go to People")),
    );
  }

  async function refresh() {
    drawCameras();
    const walks = walksOf(await get(`history?type=passage&limit=${LATEST}`));
    // Someone with several people enrolled needs no leading, even if the history has expired.
    const { pipeline } = site.status;
    hasNamed ||= pipeline?.model.people > 1 || (await namedAny());
    const stage = pipeline && progress(pipeline, walks, hasNamed);
    show(hint, stage ? [stage] : [], firstSteps);
    if (list.matches(":hover") && matchMedia("(hover: hover)").matches) return; // Rows stay put.
    const rows = walks.map((walk) => ({ ...walk, when: ago(walk.time) }));
    show(list, rows.length ? rows : [null], (walk) =>
      walk
        ? row(walk)
        : h("li.muted", "None yet. A walk appears here once the walker has left the picture."),
    );
  }

  const latest = panel("Latest walks", list, h("a", { href: "#/walks" }, "See all"));
  const body = h("div.live", h("div.stack", nothing, grid, pager), latest);
  const head = pageHead("Live", "What the cameras see now.");
  return { element: h("div.page", head, hint, body), refresh, showsStatus: true };
}

/** A name that a person gave does not count. */
async function namedAny() {
  const { events } = await get(`history?known=true&limit=${LATEST}`);
  return events.some(({ data }) => data.by !== "person");
}

const addCamera = () => button("", "Add a camera", () => editCamera());

function tile(name) {
  let stale = null;
  const canvas = h("canvas", { role: "img", "aria-label": `Live picture of ${name}` });
  const [tracks, message, facts, state] = [h("div"), h("p"), h("p.hint"), h("div")];
  const picture = h("div.picture", { hidden: true }, canvas, tracks);
  const footer = h("footer.row.spread", h("div", h("h2", name), facts), state);
  const reveal = (fresh) => {
    picture.hidden = !fresh;
    message.hidden = fresh;
  };
  return {
    element: h("section.card.flush.camera", h("div.screen", message, picture), footer),
    describe(camera) {
      const why = camera.reason && `${capital(camera.reason.replace(/\.$/, ""))}.`;
      fill(message, isOff(camera.status) ? ["No picture. ", why] : "Waiting for a picture…");
      fill(facts, camera.status === "poor" ? why : cameraFacts(camera));
      show(state, [camera.status], cameraBadge);
    },
    async draw({ jpeg, width, height, tracks: seen }) {
      await paint(canvas, fromBase64(jpeg));
      picture.style.setProperty("--aspect", width / height);
      fill(
        tracks,
        seen.map((track) => box(track, width, height)),
      );
      reveal(true);
      clearTimeout(stale);
      stale = setTimeout(reveal, STALE_MS, false);
    },
  };
}

function box({ id, box: [left, top, right, bottom] }, width, height) {
  const name = site.names.get(id);
  const style = {
    left: percent(left / width),
    top: percent(top / height),
    width: percent((right - left) / width),
    height: percent((bottom - top) / height),
  };
  const element = h(name ? "div.track.named" : "div.track", { style }, name && h("span", name));
  element.classList.toggle("high", top / height < NO_ROOM_ABOVE);
  return element;
}

function row(walk) {
  const facts = h("p.hint", dotted(walk.input ?? walk.camera, walk.when));
  const why = walk.missed ? h("p.hint", walk.message) : walk.candidates.length > 0 && meter(walk);
  return h("li", walkGei(walk), h("div.text", walker(walk), facts, why));
}
