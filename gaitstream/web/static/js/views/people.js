// Everyone who is enrolled, and how well.

import { standing, withAdvice } from "../advice.js";
import { get, path, query } from "../api.js";
import { h, icon, show } from "../dom.js";
import { enrolByUpload } from "../enrol.js";
import { gei } from "../gait.js";
import { button, empty, pageHead } from "../parts.js";
import { keepPlace, place } from "../place.js";
import { changed } from "../site.js";
import { count, date, dotted, midnight } from "../words.js";

/** With fewer people than this, all are in view and a search box is clutter. */
const SEARCH_FROM = 9;
const FIRST_STEP =
  "gaitstream names only people who are enrolled. With their agreement, upload videos of someone " +
  "walking. Or let them walk past a camera, and choose “This was…” under Walks.";

const enrolButton = () =>
  button(".primary", [icon("plus"), "Enrol a person"], () => enrolByUpload());

export function people() {
  let found = [];
  let advice = null;
  const search = h("input.search", {
    type: "search",
    placeholder: "Find a person",
    "aria-label": "Find a person",
    hidden: true,
    value: place().search,
    oninput() {
      keepPlace({ search: search.value });
      changed();
    },
  });
  const list = h("ul.people");
  const nothing = h("div");

  function draw() {
    search.hidden &&= found.length < SEARCH_FROM && !search.value;
    list.hidden = !found.length;
    show(list, found, card);
    found.forEach((person, index) => {
      show(
        list.children[index].querySelector(".standing"),
        advice ? [advice.get(person.id) ?? []] : [],
        standing,
      );
    });
    show(nothing, found.length ? [] : [Boolean(search.value)], (searched) =>
      searched
        ? empty("search", "Nobody has that name", "Check the spelling, or try a part of the name.")
        : empty("people", "Nobody is enrolled yet", FIRST_STEP, enrolButton()),
    );
  }

  return {
    element: h(
      "div.page",
      pageHead("People", "Who can be recognised.", enrolButton()),
      search,
      list,
      nothing,
    ),
    async refresh() {
      const sought = search.value;
      const answer = await get(`people${query({ search: sought })}`);
      if (sought !== search.value) return;
      found = answer;
      draw();
      withAdvice((latest) => {
        advice = latest;
        draw();
      });
    },
  };
}

function card({ id, name, walks, consent, expires_on: expiry }) {
  const facts = dotted(
    count(walks, "walk"),
    !consent && "no consent note",
    expiry && `until ${date(midnight(expiry))}`,
  );
  return h(
    "li",
    h(
      "a.card.person",
      { href: path`#/people/${id}` },
      gei(walks && path`people/${id}/gei.png`),
      h("div.text", h("h2", name), h("p.hint", facts), h("div.standing")),
    ),
  );
}
