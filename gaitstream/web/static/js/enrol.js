// The two ways to enrol: from uploaded videos, and from a recent walk.

import { get, path, send, upload } from "./api.js";
import { fill, h, icon, show } from "./dom.js";
import { walkGei } from "./gait.js";
import { ask, button, dialog, field, notice } from "./parts.js";
import { changed, site } from "./site.js";
import { clock, count, day, dotted } from "./words.js";

const MB = 1e6;
/** The picker's own idea of `video/*` leaves out much of what recorders export. */
const VIDEO_TYPES = "video/*,.mkv,.ts,.mts,.avi,.h264,.h265,.dav";

export function consentFields() {
  const consent = h("input", { name: "consent", autocomplete: "off" });
  const expiry = h("input", { name: "expires_on", type: "date", max: "9999-12-31" });
  return [
    field("Consent note", consent, "Gait is biometric data. Note how and when they agreed."),
    field("Keep until (optional)", expiry, "After this day they are erased automatically."),
  ];
}

/** Enrol from videos: a new person, or more walks of `person`. */
export function enrolByUpload(person) {
  const progress = h("div", { role: "status" });
  const picker = videoPicker();
  const content = [!person && nameField(), picker.element, !person && consentFields(), progress];
  const title = person ? `Add walks of ${person.name}` : "Enrol a person";
  ask(title, content, { label: person ? "Add walks" : "Enrol" }, async (values, closed) => {
    if (!picker.files().length) throw new Error("Choose at least one video.");
    for (const file of picker.files()) values.append("videos", file);
    const size = values.getAll("videos").reduce((sum, file) => sum + file.size, 0) / MB;
    const limit = site.about.max_upload_mb;
    if (size > limit)
      throw new Error(
        `That is ${Math.ceil(size)} MB, and the limit is ${limit} MB. Choose fewer or shorter videos.`,
      );
    if (person) values.set("name", person.name);
    try {
      report(
        await upload("people", values, closed, (share) => fill(progress, uploadProgress(share))),
      );
    } finally {
      fill(progress);
    }
  });
}

/** "This was ...": give a walk from the timeline to a new or an enrolled person. */
export async function enrolRecent(walk) {
  const people = await get("people");
  const newcomer = h("fieldset.stack", nameField(), consentFields());
  const choice = h(
    "select",
    { required: true, onchange: () => reveal() },
    h("option", { value: "" }, "Choose a person…"),
    h("option", { value: "new", selected: !people.length }, "Someone new"),
    people.map((person) => h("option", { value: person.id }, person.name)),
  );
  const reveal = () => (newcomer.disabled = newcomer.hidden = choice.value !== "new");
  reveal();
  const summary = h(
    "div.enrolled",
    walkGei(walk),
    h(
      "div.text",
      h("h3", dotted(walk.camera, `${day(walk.time)}, ${clock(walk.time)}`)),
      h(
        "p.hint",
        "Enrol it only if you are sure: a walk under the wrong name leads to wrong names later.",
      ),
    ),
  );
  ask(
    "Who was this?",
    [summary, field("Person", choice), newcomer],
    { label: "Enrol this walk" },
    async (values) => {
      const known = people.find((person) => person.id === choice.value);
      const body = known
        ? { name: known.name }
        : Object.fromEntries([...values].filter(([, value]) => value));
      report(await send("POST", path`history/${walk.track}/enroll`, body));
    },
  );
}

function nameField() {
  const input = h("input", { name: "name", required: true, autocomplete: "off" });
  return field("Name", input, "A name that is enrolled already adds to that person.");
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

function report({ added, refused, repeated, advice, warning }) {
  changed();
  const notices = [
    ...added.map(({ person, walks, new: isNew }) => ({
      tone: "good",
      text: isNew
        ? `${person.name} is enrolled, with ${count(walks, "walk")}.`
        : `Added ${count(walks, "walk")} to ${person.name}, who was already enrolled.`,
    })),
    ...refused.map((text) => ({ tone: "bad", title: "Not used.", text })),
    ...repeated.map((text) => ({ tone: "plain", text })),
    ...advice.map(({ message }) => ({ tone: "warn", text: message })),
    ...(warning ? [{ tone: "warn", text: warning }] : []),
  ];
  // Once the form's dialog has closed, so that the focus goes back to the button that opened it.
  setTimeout(() =>
    dialog(added.length ? "Enrolled" : "Nothing was added", (close) => [
      notices.map(notice),
      h("div.row.actions", button(".primary", "Done", close)),
    ]),
  );
}
