// Enrolling: from uploaded videos, and a new person from a recent walk.

import { get, path, upload } from "./api.js";
import { fill, h, icon, show } from "./dom.js";
import { about, giveWalk, merge } from "./mending.js";
import { ask, button, dialog, field, notice } from "./parts.js";
import { changed, site } from "./site.js";
import { count } from "./words.js";

const MB = 1e6;
/** The picker's own idea of `video/*` leaves out much of what recorders export. */
const VIDEO_TYPES = "video/*,.mkv,.ts,.mts,.avi,.h264,.h265,.dav";
/** The commands that mend a walk under another name. The page has buttons for that. */
const COMMANDS = / If that is wrong, use `[^`]+` or `[^`]+`\./g;

export function consentFields() {
  const consent = h("input", { name: "consent", autocomplete: "off" });
  const expiry = h("input", { name: "expires_on", type: "date", max: "9999-12-31" });
  return [
    field("Consent note", consent, "Gait is biometric data. Note how and when they agreed."),
    field("Keep until (optional)", expiry, "After this day they are erased automatically."),
  ];
}

export function newcomerFields() {
  const name = h("input", { name: "name", required: true, autocomplete: "off" });
  return [field("Name", name), consentFields()];
}

/** Enrol from videos: a new person, or more walks of `person`. */
export function enrolByUpload(person) {
  const progress = h("div", { role: "status" });
  const picker = videoPicker();
  const [name, ...terms] = person ? [] : newcomerFields();
  const content = [name, picker.element, terms, progress];
  const title = person ? `Add walks of ${person.name}` : "Enrol a person";
  ask(title, content, { label: person ? "Add walks" : "Enrol" }, async (values, closed) => {
    checkSize(picker.files());
    const post = (who) => {
      const body = new FormData();
      for (const [key, value] of Object.entries(who)) body.set(key, value);
      for (const file of picker.files()) body.append("videos", file);
      const sending = upload("people", body, closed, (share) => fill(progress, uploadProgress(share)));
      return sending.finally(() => fill(progress));
    };
    await (person ? enrol({ person_id: person.id }, post) : enrolNewcomer(values, post));
  });
}

function checkSize(files) {
  if (!files.length) throw new Error("Choose at least one video.");
  const size = files.reduce((sum, file) => sum + file.size, 0) / MB;
  const limit = site.about.max_upload_mb;
  if (size > limit)
    throw new Error(
      `That is ${Math.ceil(size)} MB, and the limit is ${limit} MB. Choose fewer or shorter videos.`,
    );
}

/** Enrol under the name in a form's `values`, by `post`. If it is in use, ask what was meant. */
export async function enrolNewcomer(values, post) {
  const given = Object.fromEntries([...values].filter(([, value]) => value));
  try {
    await enrol({ ...given, new: true }, post);
  } catch ({ message, problem }) {
    if (!problem?.person_id) throw new Error(message);
    if (!(await isSamePerson(await get(path`people/${problem.person_id}`))))
      throw new Error("Give this person a name of their own, such as with an initial.");
    await enrol({ person_id: problem.person_id }, post);
  }
}

function isSamePerson(person) {
  return new Promise((resolve) =>
    dialog(`Is this the same ${person.name}?`, (close, closed) => {
      closed.addEventListener("abort", () => resolve(false));
      const same = () => {
        resolve(true);
        close();
      };
      return [
        h("p", `${person.name} is already enrolled: ${about(person)}.`),
        h("p.hint", "If you add to them, their consent note and expiry date stay as they are."),
        h("div.row.actions", button("", "No, someone else", close), button(".primary", "Yes, add to them", same)),
      ];
    }),
  );
}

async function enrol(who, post) {
  try {
    report(await post(who), who.person_id);
  } catch (error) {
    if (!error.problem?.taken) throw error;
    report({ taken: error.problem.taken, refused: [error.message] }, who.person_id);
  }
}

/** Each choice adds to those before it, since a phone's picker may take one video at a time. */
function videoPicker() {
  const chosen = new Map();
  const list = h("ul.files");
  const input = h("input", { type: "file", multiple: true, accept: VIDEO_TYPES, onchange: add });

  function add() {
    for (const file of input.files)
      chosen.set(`${file.size} ${file.lastModified} ${file.name}`, file);
    input.value = "";
    show(list, [...chosen.keys()], row);
  }

  function row(key) {
    const { name, size } = chosen.get(key);
    const remove = () => {
      chosen.delete(key);
      input.focus();
      show(list, [...chosen.keys()], row);
    };
    return h(
      "li",
      h("span", name, " ", h("span.hint", `${Math.ceil(size / MB)} MB`)),
      button(".quiet.square", icon("bin"), remove, { "aria-label": `Remove ${name}` }),
    );
  }

  const advice = `One person, alone, walking across a fixed camera in both directions. Up to ${site.about.max_upload_mb} MB. The videos are not kept.`;
  const drop = [icon("upload"), h("b", "Choose videos, or drop them here"), h("span.hint", advice)];
  return { element: h("div", h("label.drop", drop, input), list), files: () => [...chosen.values()] };
}

function uploadProgress(share) {
  const sent = share >= 1;
  return h(
    "label.hint",
    sent ? "Looking for walks…" : "Uploading…",
    h("progress", { value: sent ? null : share }),
  );
}

function report(result, personId) {
  const { added = [], used = {}, damaged = [], refused, repeated = [], advice = [] } = result;
  changed();
  const notices = [
    ...added.map(({ person, walks, new: isNew }) => ({
      tone: "good",
      text: isNew
        ? `${person.name} is enrolled, with ${count(walks, "walk")}.`
        : `Added ${count(walks, "walk")} to ${person.name}.`,
    })),
    ...Object.entries(used).map(([file, walks]) => ({
      tone: "plain",
      title: "Used.",
      text: `${file}: ${count(walks, "walk")}.`,
    })),
    ...damaged.map((text) => ({ tone: "warn", title: "Used in part.", text })),
    ...refused
      .filter((text) => !damaged.includes(text))
      .map((text) => ({ tone: "bad", title: "Not used.", text: text.replace(COMMANDS, "") })),
    ...repeated.map((text) => ({ tone: "plain", text })),
    ...advice.map(({ message }) => ({ tone: "warn", text: message })),
    ...(result.warning ? [{ tone: "warn", text: result.warning }] : []),
  ];
  // Once the form's dialog has closed, so that the focus goes back to the button that opened it.
  setTimeout(() =>
    dialog(added.length ? "Enrolled" : "Nothing was added", (close) => [
      notices.map((one) => notice(one)),
      remedies(result.taken, personId ?? added[0]?.person.id, close),
      h("div.row.actions", button(".primary", "Done", close, { autofocus: true })),
    ]),
  );
}

/** What to do about walks that are enrolled as someone other than `personId`. */
function remedies(taken, personId, close) {
  return [...Map.groupBy(taken, (one) => one.person_id)].map(([ownerId, walks]) => {
    const owner = { id: ownerId, name: walks[0].person };
    const move = async () => {
      for (const walk of walks) await giveWalk(walk.walk_id, personId);
      close();
    };
    const same = () => {
      close();
      return merge(owner, personId);
    };
    return h(
      "div.row",
      personId && button("", `Move ${count(walks.length, "walk")} here`, move),
      personId && button("", "They are one person…", same),
      h("a.button", { href: path`#/people/${ownerId}`, onclick: close }, "See whose it is"),
    );
  });
}
