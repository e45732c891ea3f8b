// The two ways to enrol: from uploaded videos, and from a recent walk.

import { get, path, send, upload } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { walkGei } from "./gait.js";
import { ask, button, dialog, field, notice } from "./parts.js";
import { changed, site } from "./site.js";
import { clock, count, day, dotted } from "./words.js";

const MB = 1e6;
/** The picker's own idea of `video/*` leaves out much of what recorders export. */
const VIDEO_TYPES = "video/*,.mkv,.ts,.mts,.avi,.h264,.h265,.dav";

export function consentFields(person = {}) {
  const consent = h("input", { name: "consent", value: person.consent, autocomplete: "off" });
  const expiry = h("input", {
    name: "expires_on",
    type: "date",
    value: person.expires_on,
    max: "9999-12-31",
  });
  return [
    field("Consent note", consent, "Gait is biometric data. Note how and when they agreed."),
    field("Keep until (optional)", expiry, "After this day they are erased automatically."),
  ];
}

/** Enrol from videos: a new person, or more walks of `person`. */
export function enrolByUpload(person) {
  const progress = h("div", { role: "status" });
  const content = [!person && nameField(), videoPicker(), !person && consentFields(), progress];
  const title = person ? `Add walks of ${person.name}` : "Enrol a person";
  ask(title, content, { label: person ? "Add walks" : "Enrol" }, async (values, closed) => {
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

function videoPicker() {
  const prompt = "Choose videos, or drop them here";
  const chosen = h("b", prompt);
  const onchange = ({ target: { files } }) =>
    fill(chosen, files.length > 1 ? count(files.length, "video") : (files[0]?.name ?? prompt));
  return h(
    "label.drop",
    icon("upload"),
    chosen,
    h(
      "span.hint",
      `One person, alone, walking across a fixed camera in both directions. Up to ${site.about.max_upload_mb} MB. The videos are not kept.`,
    ),
    h("input", {
      name: "videos",
      type: "file",
      multiple: true,
      required: true,
      accept: VIDEO_TYPES,
      onchange,
    }),
  );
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
