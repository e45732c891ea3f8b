// Making two people one, and giving a walk to someone else.

import { get, path, send } from "./api.js";
import { h } from "./dom.js";
import { ask, done, field } from "./parts.js";
import { changed } from "./site.js";
import { count, date, dotted, midnight } from "./words.js";

export const about = ({ walks, consent, enrolled_at: since, expires_on: expiry }) =>
  dotted(
    count(walks, "walk"),
    `enrolled ${date(since)}`,
    consent && `“${consent}”`,
    expiry && `until ${date(midnight(expiry))}`,
  );

async function chooser(exceptId, chosenId) {
  const others = (await get("people")).filter(({ id }) => id !== exceptId);
  if (!others.length) throw new Error("Nobody else is enrolled.");
  return h(
    "select",
    { required: true },
    h("option", { value: "" }, "Choose a person…"),
    others.map(({ id, name, walks }) =>
      h("option", { value: id, selected: id === chosenId }, `${name} (${count(walks, "walk")})`),
    ),
  );
}

/** Ask whom `person` is the same as. `lead` says why the question comes up. */
export async function merge(person, intoId, lead) {
  const into = await chooser(person.id, intoId);
  const effect =
    `The walks and history of ${person.name} go to the person whom you choose, and the name ` +
    `${person.name} goes. Both consent notes are kept, and the earlier expiry date applies. ` +
    "This cannot be undone.";
  const content = [lead && h("p", lead), field(`${person.name} is the same person as`, into, effect)];
  ask("Merge two people?", content, { label: "Merge", style: ".danger" }, async () => {
    const result = await send("POST", path`people/${person.id}/merge`, { into: into.value });
    done(`Merged into ${result.person.name}.`, result.warning);
    location.hash = path`#/people/${result.person.id}`;
    changed();
  });
}

export async function moveWalk({ id, person_id: owner }, toId, picture) {
  const to = await chooser(owner, toId);
  ask(`Move walk ${id}?`, [picture, field("It shows", to)], { label: "Move walk" }, () =>
    giveWalk(id, to.value),
  );
}

export async function giveWalk(id, personId) {
  const { warning } = await send("PATCH", path`walks/${id}`, { person_id: personId });
  done("The walk is moved.", warning);
  changed();
}
