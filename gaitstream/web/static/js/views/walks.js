// The timeline: every finished walk, with what the decision rested on.

import { download, get, query } from "../api.js";
import { h, icon, show } from "../dom.js";
import { enrolRecent } from "../enrol.js";
import { meter, walker, walkGei, walksOf } from "../gait.js";
import { button, empty, field, pageHead } from "../parts.js";
import { changed } from "../site.js";
import { clock, day, direction, dotted, midnight, parts, reason } from "../words.js";

const PAGE = 30;
/** The API's largest page. */
const MAX_PAGE = 500;

export function walks({ params }) {
  const filters = filterForm(params, () => {
    history.replaceState(null, "", `#/walks${query(filters.values())}`);
    wanted = PAGE;
    changed();
  });
  let wanted = PAGE;
  let asked = 0;
  const list = h("ul.card.flush.rows", { hidden: true });
  const nothing = h("div");
  const more = button(
    ".more",
    "Show earlier walks",
    () => {
      wanted += PAGE;
      return refresh();
    },
    { hidden: true },
  );
  const csv = button("", [icon("download"), "Export CSV"], () =>
    download(`history.csv${query(apiFilters(filters.values()))}`, "gaitstream-walks.csv"),
  );

  // All that is shown is read again, so a renamed or erased person changes all the way down.
  async function refresh() {
    const turn = ++asked;
    const [{ found, next }] = await Promise.all([
      latest(apiFilters(filters.values()), wanted),
      filters.refresh(),
    ]);
    if (turn !== asked) return;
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
    more.hidden = !next;
    csv.hidden = filters.element.hidden = !found.length && !filtered;
  }

  const head = pageHead("Walks", "Who walked past, and when.", csv);
  return { element: h("div.page", head, filters.element, list, nothing, more), refresh };
}

async function latest(filters, wanted) {
  const found = [];
  let next = null;
  do {
    const page = await get(
      `history${query({ ...filters, cursor: next, limit: Math.min(wanted - found.length, MAX_PAGE) })}`,
    );
    found.push(...walksOf(page));
    next = page.next;
  } while (next && found.length < wanted);
  return { found, next };
}

function apiFilters({ who, camera, from, to }) {
  return {
    type: "walk",
    ...({ named: { known: "true" }, unknown: { known: "false" } }[who] ?? { person_id: who }),
    camera,
    since: from && midnight(from).toISOString(),
    until: to && midnight(to, 1).toISOString(),
  };
}

function filterForm(params, onChange) {
  const option = ([value, text]) => h("option", { value }, text);
  const [who, camera] = ["who", "camera"].map((name) =>
    h("select", { name }, option([params.get(name) ?? "", ""])),
  );
  const dateInput = (name) =>
    h("input", { name, type: "date", max: "9998-12-31", value: params.get(name) });
  const element = h(
    "form.filters",
    { onchange: onChange, "aria-label": "Filters", hidden: true },
    field("Who", who),
    field("Camera", camera),
    field("From", dateInput("from")),
    field("To", dateInput("to")),
  );

  function offer(select, choices, missing) {
    const { value } = select;
    const listed = choices.some(([choice]) => choice === value);
    show(select, listed ? choices : [...choices, [value, missing]], option);
    select.value = value;
  }

  return {
    element,
    values: () => Object.fromEntries(new FormData(element)),
    clear() {
      for (const control of element.elements) control.value = "";
      onChange();
    },
    async refresh() {
      const [people, cameras] = await Promise.all([get("people"), get("history/cameras")]);
      const groups = [
        ["", "Everyone"],
        ["named", "Anyone named"],
        ["unknown", "Unknown only"],
      ];
      offer(
        who,
        [...groups, ...people.map(({ id, name }) => [id, name])],
        "Someone no longer enrolled",
      );
      offer(camera, [["", "All cameras"], ...cameras.map((name) => [name, name])], camera.value);
    },
  };
}

function withDays(found) {
  return found.flatMap((walk, index) =>
    index && day(found[index - 1].time) === day(walk.time)
      ? [walk]
      : [{ day: day(walk.time) }, walk],
  );
}

function row(walk) {
  const time = h("time", { datetime: walk.time }, clock(walk.time));
  const label = `This was… (walk at ${clock(walk.time)})`;
  return h(
    "li.walk",
    walkGei(walk),
    h(
      "div",
      walker(walk),
      h("p.hint", time, " · ", dotted(walk.input ?? walk.camera, direction(walk.direction))),
      walk.reason && h("p.reason", reason(walk.reason)),
    ),
    h("div.evidence", walk.candidates.length > 0 && evidence(walk)),
    h(
      "div.action",
      walk.kept?.alone
        ? button("", "This was…", () => enrolRecent(walk), { "aria-label": label })
        : walk.kept && h("span.hint", "Not alone, so it cannot be enrolled"),
    ),
  );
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
