// Everyone who is enrolled, and how well.

import { standing, withAdvice } from "../advice.js";
import { get, path } from "../api.js";
import { h, icon, show } from "../dom.js";
import { enrolByUpload } from "../enrol.js";
import { gei } from "../gait.js";
import { button, empty, pageHead } from "../parts.js";
import { count, date, dotted, midnight } from "../words.js";

/** With fewer people than this, all are in view and a search box is clutter. */
const SEARCH_FROM = 9;
const FIRST_STEP =
  "gaitstream names only people who are enrolled. With their agreement, upload videos of someone " +
  "walking. Or let them walk past a camera, and choose “This was…” under Walks.";

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const enrolButton = () =>
  button(".primary", [icon("plus"), "Enrol a person"], () => enrolByUpload());

export function people() {
  let everyone = [];
  let advice = null;
  const search = h("input.search", {
    type: "search",
    placeholder: "Find a person",
    "aria-label": "Find a person",
    hidden: true,
    oninput: draw,
  });
  const list = h("ul.people");
  const nothing = h("div");

  function draw() {
    const found = everyone.filter((person) =>
      plain(person.name).includes(plain(search.value.trim())),
    );
    search.hidden = everyone.length < SEARCH_FROM && !search.value;
    list.hidden = !found.length;
    show(list, found, card);
    found.forEach((person, index) => {
      show(
        list.children[index].querySelector(".standing"),
        advice ? [advice.get(person.id) ?? []] : [],
        standing,
      );
    });
    show(nothing, found.length ? [] : [everyone.length > 0], (searched) =>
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
      everyone = await get("people");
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
