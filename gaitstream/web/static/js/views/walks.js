// The timeline: every finished or missed walk, with what the decision rested on.

import { askWho, say } from "../answers.js";
import { download, get, query } from "../api.js";
import { fill, focusIn, h, icon, show } from "../dom.js";
import { filterForm } from "../filters.js";
import { meter, walker, walkGei, walksOf } from "../gait.js";
import { button, empty, pageHead } from "../parts.js";
import { keepPlace, place } from "../place.js";
import { changed } from "../site.js";
import { playable, recorderLink, summary, where } from "../walk.js";
import { clock, count, day, nextStep, parts, reason } from "../words.js";

const PAGE = 30;
/** The API's largest page. */
const MAX_PAGE = 500;

export function walks({ params, signal }) {
  /** How many rows to show, and the time of the first. */
  let { wanted = PAGE, newest = null } = place();
  let restoring = Boolean(place().scroll);
  let asked = 0;
  const filters = filterForm(params, () => {
    [wanted, newest] = [PAGE, null];
    keepPlace({}, `#/walks${query(filters.values())}`);
    changed();
  });
  const list = h("ul.card.flush.rows", { hidden: true });
  const nothing = h("div");
  const rows = () => list.querySelectorAll(".walk");
  const more = button(".more", "Show earlier walks", showEarlier, { hidden: true });
  const fresh = button(".primary", "", showFresh, { hidden: true });
  const csv = button("", [icon("download"), "Export CSV"], () => {
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    return download(`history.csv${query({ ...filters.asked(), zone })}`, "gaitstream-walks.csv");
  });

  async function showEarlier() {
    const before = rows().length;
    wanted += PAGE;
    await refresh();
    focusIn(rows()[before] ?? list);
  }

  async function showFresh() {
    newest = null;
    await refresh();
    scrollTo(0, 0);
    focusIn(rows()[0] ?? list);
  }

  /** A finger cannot be seen coming, so a touch screen always counts as in use. */
  const inUse = () =>
    restoring ||
    scrollY > 0 ||
    list.matches(":hover, :focus-within") ||
    matchMedia("(hover: none)").matches ||
    document.querySelector("dialog");

  // All that is shown is read again, so a renamed or erased person changes all the way down.
  async function refresh() {
    const turn = ++asked;
    const isFresh = (walk) => newest && Date.parse(walk.time) > Date.parse(newest);
    const [{ all, next }] = await Promise.all([
      latest(filters.asked(), wanted, isFresh),
      filters.refresh(),
    ]);
    if (turn !== asked || signal.aborted) return;
    // New walks wait behind a button while the user may be about to press something.
    const waiting = inUse() && !all.every(isFresh) ? all.filter(isFresh).length : 0;
    const found = all.slice(waiting, waiting + wanted);
    [newest, restoring] = [found[0]?.time ?? null, false];
    keepPlace({ wanted, newest });
    fill(fresh, `Show ${count(waiting, "new walk")}`).hidden = !waiting;
    const filtered = Object.values(filters.values()).some(Boolean);
    show(list, withDays(found), (item) => (item.day ? h("li.day", h("h2", item.day)) : row(item)));
    show(nothing, found.length ? [] : [filtered], () =>
      filtered
        ? empty(
            "search",
            "No walks match",
            "Try other filters, or a longer span of days.",
            button("", "Clear the filters", filters.clear),
          )
        : empty(
            "walk",
            "No walks yet",
            "Each person who walks past a camera appears here within a few seconds, with a name if they are enrolled.",
            h("a.button", { href: "#/live" }, "Check the cameras"),
          ),
    );
    list.hidden = !found.length;
    more.hidden = !next && all.length <= waiting + wanted;
    csv.hidden = filters.element.hidden = !found.length && !filtered;
  }

  const head = pageHead("Walks", "Who walked past, and when.", csv);
  const pieces = [head, filters.element, h("div.fresh", fresh), list, nothing, more];
  return { element: h("div.page", pieces), refresh };
}

/** The fresh walks, then at least `wanted` others. */
async function latest(filters, wanted, isFresh) {
  const all = [];
  let [next, missing] = [null, wanted];
  do {
    const limit = Math.min(missing + all.length, MAX_PAGE);
    const page = await get(`history${query({ ...filters, cursor: next, limit })}`);
    all.push(...walksOf(page));
    [next, missing] = [page.next, wanted - all.filter((walk) => !isFresh(walk)).length];
  } while (next && missing > 0);
  return { all, next };
}

function withDays(found) {
  return found.flatMap((walk, index) =>
    index && day(found[index - 1].time) === day(walk.time)
      ? [walk]
      : [{ day: day(walk.time) }, walk],
  );
}

function row(walk) {
  const at = `walk at ${clock(walk.time)}`;
  const { likely } = walk;
  const yes = () => say("yes", [walk], { id: likely.person_id, name: likely.person });
  return h(
    "li.walk",
    walk.kept ? playable(walkGei(walk), `Play the ${at}`, () => summary(walk)) : walkGei(walk),
    h(
      "div",
      walker(walk),
      h(
        "p.hint",
        [h("time", { datetime: walk.time }, clock(walk.time)), " · ", where(walk)],
        (walk.link || walk.snapshotLink) && [" · ", recorderLink(walk)],
      ),
      walk.original ? h("p.hint", revision(walk)) : walk.reason && whyUnknown(walk),
    ),
    h("div.evidence", walk.candidates.length > 0 && walk.by !== "person" && evidence(walk)),
    h(
      "div.action",
      likely && button("", "Yes", yes, { "aria-label": `Yes, ${likely.person} (${at})` }),
      !walk.missed &&
        button("", "This was…", () => askWho([walk]), { "aria-label": `This was… (${at})` }),
    ),
  );
}

function whyUnknown({ reason: code, message, likely, candidates: [nearest], kept }) {
  if (message) return h("p.reason", message);
  const closest = nearest && `The closest was ${nearest.person}. `;
  return [
    h("p.reason", reason(code)),
    likely ? h("p", `Was it ${likely.person}?`) : h("p.hint", closest, nextStep(code, kept?.alone)),
  ];
}

function revision({ by, person, original }) {
  if (by === "evidence") return "Named by later evidence. It was unknown at first.";
  if (person === null) return `Marked as nobody enrolled. It was ${original.person ?? "unknown"} at first.`;
  if (person === original.person) return "Confirmed.";
  return `Corrected. It was ${original.person ?? "unknown"} at first.`;
}

function evidence(walk) {
  return [
    h(
      "p.hint.row.spread",
      h("span", "Score ", h("b", walk.score.toFixed(2))),
      h("span", `A name needs ${walk.threshold.toFixed(2)}`),
    ),
    meter(walk),
    walk.clothing.parts.length > 0 && h("p.hint", `Matched: ${parts(walk.clothing.parts)}`),
  ];
}
