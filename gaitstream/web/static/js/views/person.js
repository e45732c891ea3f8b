// One person: their enrolled walks, their details, and their data.

import { withAdvice } from "../advice.js";
import { download, get, path, send } from "../api.js";
import { fill, h, icon, show } from "../dom.js";
import { consentFields, enrolByUpload } from "../enrol.js";
import { gei } from "../gait.js";
import { merge, moveWalk } from "../mending.js";
import { ask, badge, button, done, empty, field, form, notice, pageHead, panel } from "../parts.js";
import { changed } from "../site.js";
import { playable, player } from "../walk.js";
import { capital, count, date, direction, dotted } from "../words.js";

const WELL = {
  tone: "good",
  title: "Well enrolled.",
  text: "There are enough walks, and they agree with each other.",
};
const ERASURE = [
  "Their name, their enrolled walks and their history are erased for good. Backups and files that were exported earlier are not.",
  "Every unknown walk also loses its picture and can no longer be learnt from, since any of them could be this person.",
];

export function person({ id }) {
  const route = path`people/${id}`;
  let who = null;
  let walks = [];
  let advice = null;
  const head = pageHead(
    "Person",
    "",
    button(".primary", [icon("plus"), "Add walks"], () => enrolByUpload(who)),
  );
  const notices = h("div.stack");
  const learnt = h("div.stack");
  const list = h("ul.rows");
  const details = detailsCard(route, () => who);
  const side = h(
    "div.stack",
    details.element,
    dataCard(route, () => who),
  );
  const body = h(
    "div.profile",
    { hidden: true },
    h("div.stack", notices, learnt, panel("Enrolled walks", list)),
    side,
  );
  const element = h(
    "div.page",
    h("a.back", { href: "#/people" }, icon("back"), "People"),
    head,
    body,
  );

  function draw() {
    const odd = new Set(advice?.map((one) => one.walk_id));
    show(notices, advice?.length === 0 ? [null] : (advice ?? []), (one) =>
      one ? notice({ tone: "warn", text: one.message }, remedies(one, () => who)) : notice(WELL),
    );
    notices.hidden = !advice;
    show(learnt, who.learnt_walks ? [who.learnt_walks] : [], (walks) => learntNotice(route, walks));
    learnt.hidden = !who.learnt_walks;
    const rows = walks.map((walk) => ({ ...walk, odd: odd.has(walk.id) }));
    show(list, rows.length ? rows : [null], (walk) =>
      walk
        ? walkRow(walk)
        : h("li.muted", "None are left, so this person cannot be recognised. Choose “Add walks”."),
    );
  }

  async function refresh() {
    try {
      [who, walks] = await Promise.all([get(route), get(`${route}/walks`)]);
    } catch (error) {
      if (error.status !== 404) throw error;
      show(element, ["gone"], gone);
      return;
    }
    fill(head.querySelector("h1"), who.name);
    fill(
      head.querySelector("p"),
      dotted(`Enrolled ${date(who.enrolled_at)}`, count(who.walks, "walk")),
    );
    details.update(who);
    body.hidden = false;
    draw();
    withAdvice((latest) => {
      advice = latest.get(who.id) ?? [];
      draw();
    });
  }

  return { element, refresh };
}

function remedies({ kind, walk_id: id, other_id: otherId }, who) {
  const keep = async () => {
    await send("PATCH", path`walks/${id}`, { checked: true });
    done("The walk is kept.");
    changed();
  };
  if (kind === "look_alike") return button("", "They are one person…", () => merge(who(), otherId));
  if (!id) return null;
  const move = () => moveWalk({ id, person_id: who().id }, otherId, moving(id));
  return [button("", "It is right", keep), button("", "Move…", move)];
}

function learntNotice(route, walks) {
  const unlearn = () =>
    ask(
      `Remove ${count(walks, "learnt walk")}?`,
      [h("p", "Walks that somebody enrolled or confirmed stay. Learning then pauses for a week.")],
      { label: "Remove learnt walks", style: ".danger" },
      async () => {
        done("The learnt walks are removed.", (await send("DELETE", `${route}/learnt`)).warning);
        changed();
      },
    );
  const text = "The recogniser added them by itself, because it was very sure.";
  return notice(
    { tone: "plain", title: `${count(walks, "learnt walk")}.`, text },
    button("", "Remove them…", unlearn),
  );
}

const moving = (id) => h("div.enrolled.large", player(path`walks/${id}`));

function gone() {
  const back = h("a.button", { href: "#/people" }, "See who is enrolled");
  return h(
    "div.page",
    pageHead("Person"),
    empty("people", "This person is not enrolled", "They may have been erased.", back),
  );
}

function walkRow(walk) {
  const picture = () => gei(path`walks/${walk.id}/gei.png`);
  const facts = () =>
    h(
      "div.text",
      h("h3", dotted(`Walk ${walk.id}`, walk.source ?? walk.camera)),
      h(
        "p.hint",
        capital(
          dotted(direction(walk.direction), count(walk.cycles, "stride"), date(walk.enrolled_at)),
        ),
      ),
      walk.odd && badge("warn", "Check this walk"),
      walk.learnt && badge("plain", "Learnt"),
    );
  const remove = () =>
    ask(
      "Remove this walk?",
      [
        h("div.enrolled", picture(), facts()),
        h("p", "It will no longer be used to recognise this person."),
      ],
      { label: "Remove walk", style: ".danger" },
      async () => {
        done("The walk is removed.", (await send("DELETE", path`walks/${walk.id}`)).warning);
        changed();
      },
    );
  return h(
    "li.enrolled",
    playable(picture(), `Play walk ${walk.id}`, () => moving(walk.id)),
    facts(),
    button("", [icon("people"), h("span", "Move")], () => moveWalk(walk, null, moving(walk.id)), {
      "aria-label": `Move walk ${walk.id}`,
    }),
    button("", [icon("bin"), h("span", "Remove")], remove, {
      "aria-label": `Remove walk ${walk.id}`,
    }),
  );
}

/** Only the fields that were typed in are kept through a refresh, and only they are saved. */
function detailsCard(route, who) {
  const name = field("Name", h("input", { name: "name", required: true, autocomplete: "off" }));
  const save = h("button.button", { type: "submit" }, "Save details");
  const typed = new Set();
  const fields = form([h("h2", "Details"), name, consentFields()], save, async (values) => {
    const body = Object.fromEntries([...typed].map((key) => [key, values.get(key) || null]));
    try {
      done("Saved.", (await send("PATCH", route, body)).warning);
    } catch (error) {
      if (!error.problem?.person_id) throw error;
      const taken = `Someone else is already enrolled as ${body.name}.`;
      await merge(who(), error.problem.person_id, `${taken} If they are two people, cancel.`);
      throw new Error(`${taken} Nothing was saved.`);
    }
    typed.clear();
    changed();
  });
  fields.addEventListener("input", ({ target }) => typed.add(target.name));
  return {
    element: h("section.card", fields),
    update(latest) {
      for (const input of fields.querySelectorAll("input")) {
        const value = latest[input.name] ?? "";
        if (!typed.has(input.name) && input.value !== value) input.value = value;
      }
    },
  };
}

function dataCard(route, who) {
  const forget = () =>
    ask(
      `Forget ${who().name}?`,
      ERASURE.map((text) => h("p", text)),
      { label: "Forget for good", style: ".danger" },
      async () => {
        done("The person is erased.", (await send("DELETE", route)).warning);
        location.hash = "#/people";
      },
    );
  return h(
    "section.card.stack",
    h(
      "div",
      h("h2", "Their data"),
      h("p.hint", "Anyone enrolled may ask for a copy of their data, or to be erased."),
    ),
    h(
      "div.row",
      button("", "See history", () => (location.hash = path`#/walks?who=${who().id}`)),
      button("", [icon("download"), "Export"], () =>
        download(`${route}/export`, `${who().id}.zip`),
      ),
      button("", "Merge…", () => merge(who())),
      button(".risky", "Forget…", forget),
    ),
  );
}
