// "Was this Ada?": the unknown walks that resemble an enrolled person, grouped by that person.

import { askWho, say } from "../answers.js";
import { get, path } from "../api.js";
import { fill, h, icon, show } from "../dom.js";
import { button, empty, pageHead } from "../parts.js";
import { likeness, recorderLink, when, where } from "../walk.js";
import { count, number } from "../words.js";

const NOTHING =
  "Unknown walks that resemble an enrolled person appear here while their silhouettes are kept. " +
  "Any other walk can be named under Walks.";

export function review({ signal }) {
  const groups = new Map();
  const [list, nothing, rest] = [h("div.stack.groups"), h("div"), h("p.hint")];
  let settled = false;
  // Only the user's own answers change the page, so an answer never covers a walk that came unseen.
  addEventListener("changed", () => (settled = false), { signal });

  async function refresh() {
    const renew = !settled;
    const page = await get("review");
    if (renew) settled = page.groups.length > 0;
    const latest = new Map(page.groups.map((one) => [one.person_id, one]));
    // Groups keep their order, and a new one goes last.
    const ids = [...new Set([...groups.keys(), ...latest.keys()])].filter((id) => latest.has(id));
    for (const id of groups.keys()) if (!latest.has(id)) groups.delete(id);
    for (const id of ids) {
      if (!groups.has(id)) groups.set(id, group());
      groups.get(id).update(latest.get(id), renew);
    }
    show(list, ids, (id) => groups.get(id).element);
    show(nothing, ids.length ? [] : [null], () =>
      empty("tick", "Nothing to review", NOTHING, h("a.button", { href: "#/walks?who=unknown" }, "See unknown walks")),
    );
    const others = page.waiting - page.groups.reduce((sum, one) => sum + one.waiting, 0);
    fill(rest, others > 0 && `${count(others, "walk")} of other people will follow these.`);
  }

  const head = pageHead("Review", "Each answer corrects the history, and helps to name other walks.");
  return { element: h("div.page", head, list, rest, nothing), refresh };
}

function group() {
  let [person, walks] = [null, []];
  const [title, facts, cards] = [h("h2"), h("p.hint"), h("ul.asked")];
  const ticked = () => walks.filter((_, index) => cards.children[index].querySelector("input").checked);
  const forTicked = (work) => () => {
    if (!ticked().length) throw new Error("Tick the walks that the answer is for.");
    return work(ticked());
  };
  const yes = button(".primary", "", forTicked((some) => say("yes", some, person)));
  const no = button("", "", forTicked((some) => say("no", some, person)));
  const other = button("", "Someone else…", forTicked(askWho));
  const label = () => {
    const these = ticked().length;
    const which = these === walks.length && these > 1 ? `all ${these}` : number(these);
    fill(yes, `Yes to ${which}`);
    fill(no, `No to ${which}`);
  };
  cards.addEventListener("change", label);
  const element = h(
    "section.card.flush.group",
    h("header.card-head", title, facts),
    cards,
    h("footer.row", yes, no, other),
  );
  return {
    element,
    update({ person_id: id, person: name, waiting, walks: offered }, renew) {
      person = { id, name };
      const still = walks.filter((walk) => offered.some(({ track }) => track === walk.track));
      const added = offered.filter((walk) => !still.some(({ track }) => track === walk.track));
      walks = renew || !still.length ? [...still, ...added] : still;
      fill(title, "Was this ", h("a", { href: path`#/people/${id}` }, name), "?");
      const shown = waiting > walks.length ? `${walks.length} of ` : "";
      fill(facts, `${shown}${count(waiting, "walk")}, those that teach the most first.`);
      show(cards, walks, (walk) => card(walk, () => person));
      label();
    },
  };
}

function card(walk, person) {
  const name = (answer) => ({ "aria-label": `${answer} (${when(walk)})`, title: answer });
  const tick = h("input", { type: "checkbox", checked: true, "aria-label": `Include ${when(walk)}` });
  return h(
    "li",
    h("label", likeness(walk), tick),
    h(
      "div",
      h("h3", when(walk)),
      h("p.hint", where(walk)),
      walk.suggested_by && h("p.hint", `Suggested by ${walk.suggested_by}`),
      !walk.kept.alone && h("p.hint", "Someone else was in view"),
      h("p.hint", recorderLink(walk)),
    ),
    h(
      "div.row.choices",
      button("", "Yes", () => say("yes", [walk], person()), name("Yes")),
      button("", "No", () => say("no", [walk], person()), name("No")),
      button(".square", icon("people"), () => askWho([walk]), name("Someone else…")),
    ),
  );
}
