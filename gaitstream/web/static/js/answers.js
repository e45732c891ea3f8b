// Saying who past walks were, and taking that back.

import { get, path, send } from "./api.js";
import { h } from "./dom.js";
import { enrolNewcomer, newcomerFields } from "./enrol.js";
import { ask, button, field, toast } from "./parts.js";
import { changed } from "./site.js";
import { summary } from "./walk.js";
import { count } from "./words.js";

const tracksOf = (walks) => walks.map((walk) => walk.track);
const answer = (walks, said) => send("POST", "answers", { tracks: tracksOf(walks), ...said });

/** What to say so that a walk is as it was before the latest answer. */
function before({ by, person_id: id }) {
  if (by !== "person") return { answer: "undo" };
  return id ? { answer: "yes", person_id: id } : { answer: "nobody" };
}

/** Give an answer, and offer to undo it. `person` is left out for "nobody" and "undo". */
export async function say(kind, walks, person) {
  const result = await answer(walks, { answer: kind, person_id: person?.id });
  const these = count(walks.length, "walk");
  const title = {
    yes: `${these} marked as ${person?.name}.`,
    no: `${these} marked as not ${person?.name}.`,
    nobody: `${these} marked as nobody enrolled.`,
    undo: "The answer is taken back.",
  }[kind];
  const more = result.named.length && `That named ${count(result.named.length, "more walk")}.`;
  const text = [more, ...result.notes, result.warning].filter(Boolean).join(" ");
  const undo = async () => {
    await answer(walks, kind === "no" ? { answer: "undo", person_id: person.id } : before(walks[0]));
    toast("plain", "Undone.");
    changed();
  };
  toast(result.warning ? "warn" : "good", title, text, button("", "Undo", undo));
  changed();
}

/** "This was…": ask who one walk was, or several. */
export async function askWho(walks) {
  const people = await get("people");
  const [first] = walks;
  const learnable = walks.filter((walk) => walk.kept?.alone);
  const option = (value, text, selected) => h("option", { value, selected }, text);
  const likely = walks.length === 1 && first.person === null && first.likely?.person_id;
  const newcomer = h("fieldset.stack", newcomerFields());
  const choice = h(
    "select",
    { required: true, onchange: () => reveal() },
    option("", "Choose a person…"),
    people.map(({ id, name }) => option(id, name, id === likely)),
    learnable.length > 0 && option("new", "Someone new", !people.length),
    option("nobody", "Nobody who is enrolled"),
    first.by === "person" && option("undo", "Take my answer back"),
  );
  const reveal = () => (newcomer.disabled = newcomer.hidden = choice.value !== "new");
  reveal();
  const effect = learnable.length
    ? "gaitstream learns from your answer, so give a name only if you are sure."
    : first.kept
      ? "Someone else was in view, so this corrects the history and is not learnt from."
      : "The silhouettes are no longer kept, so this corrects the history only.";
  const content = [walks.length === 1 && summary(first), field("Person", choice, effect), newcomer];
  const title = walks.length === 1 ? "Who was this?" : `Who were these ${walks.length} walks?`;
  ask(title, content, { label: "Save" }, (values) => {
    const person = people.find(({ id }) => id === choice.value);
    if (choice.value !== "new") return say(person ? "yes" : choice.value, walks, person);
    const [{ track }, ...others] = learnable;
    return enrolNewcomer(values, async (who) => {
      if (first.by === "person") await answer([first], { answer: "undo" });
      const result = await send("POST", path`history/${track}/enroll`, who);
      const id = who.person_id ?? result.added[0].person.id;
      if (others.length) await answer(others, { answer: "yes", person_id: id });
      return result;
    });
  });
}
