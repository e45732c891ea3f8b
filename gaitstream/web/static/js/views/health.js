// Whether cameras, queue and workers are doing their jobs.

import { ADD_CAMERA, cameraBadge, cameraFacts, notRunning } from "../cameras.js";
import { h, show } from "../dom.js";
import { badge, notice, pageHead, panel, prose } from "../parts.js";
import { site } from "../site.js";
import { ago, capital, count, dotted, number } from "../words.js";

const ROLES = {
  run: ["Supervisor", "Restarts any worker that stops"],
  ingest: ["Camera reader", "Finds walks in the video"],
  recognize: ["Recogniser", "Puts names to walks"],
  deliver: ["Delivery", "Keeps the history and tells other systems"],
};
const SUBSCRIBERS = new Map([
  ["history", "History"],
  ["mqtt", "MQTT"],
  ["frigate", "Frigate"],
  ["webhook", "Webhook"],
  ["client", "Program"],
]);
/** An event that is merely on its way has waited less than this. */
const NOTICEABLE_S = 2;

export function health() {
  const [notices, figures, cameras, workers, subscribers] = [
    h("div.stack"),
    h("dl.figures"),
    h("ul.rows"),
    h("ul.rows"),
    h("ul.rows"),
  ];
  const [stopped, about] = [h("div"), h("p.hint")];
  const running = h(
    "div.page",
    { hidden: true },
    figures,
    h("div.halves", panel("Cameras", cameras), panel("Workers", workers)),
    panel("Where events go", subscribers),
  );

  function refresh() {
    const { problems, pipeline } = site.status;
    const fine = { tone: "good", title: "Everything is working." };
    show(
      notices,
      problems.length
        ? problems.map((text) => ({ tone: pipeline ? "warn" : "plain", text }))
        : [fine],
      notice,
    );
    show(stopped, pipeline ? [] : [null], () => notRunning());
    about.textContent = dotted(
      `gaitstream ${site.about.version}`,
      pipeline?.model.version && `model ${pipeline.model.version}`,
    );
    running.hidden = !pipeline;
    if (!pipeline) return;
    show(figures, figuresOf(pipeline), figure);
    show(
      cameras,
      pipeline.cameras.length
        ? pipeline.cameras.map(camera)
        : [{ hint: `None yet. ${ADD_CAMERA}` }],
      unit,
    );
    show(
      workers,
      pipeline.workers.length
        ? pipeline.workers.map(worker)
        : [{ hint: "None is running. Start them with `gaitstream run`." }],
      unit,
    );
    show(
      subscribers,
      pipeline.subscribers.length
        ? pipeline.subscribers.map((each) => subscriber(each, problems))
        : [{ hint: "Nowhere yet." }],
      unit,
    );
  }

  const head = pageHead("Health", "Whether the cameras and the workers are doing their jobs.");
  return {
    element: h("div.page", head, stopped, notices, running, about),
    refresh,
    showsStatus: true,
  };
}

function figuresOf({ cameras, walks, queue, model }) {
  const up = cameras.filter(({ status }) => status === "up").length;
  const share =
    walks.unknown_share === null
      ? null
      : `${Math.round(100 * walks.unknown_share)}% of them unknown`;
  const missed = Object.values(walks.missed).reduce((sum, each) => sum + each, 0);
  const seen = dotted(share, missed && `${number(missed)} more missed`);
  const lost = dotted(
    queue.dropped && `${number(queue.dropped)} dropped`,
    queue.set_aside && `${number(queue.set_aside)} set aside`,
  );
  return [
    [
      "Cameras working",
      `${up} of ${cameras.length}`,
      walks.open ? `${count(walks.open, "walk")} under way` : "No walk under way",
    ],
    ["Walks seen", number(walks.ended), seen || "None so far"],
    ["Waiting to be judged", number(queue.backlog), lost || "Nothing dropped"],
    [
      "People in the model",
      number(model.people),
      model.version ? "Ready to be recognised" : "No model yet",
    ],
  ];
}

const figure = ([label, value, note]) =>
  h("div.card.figure", h("dt", label), h("dd.value", value), h("dd.hint", note));

function camera(state) {
  const dropped = state.dropped && `${count(state.dropped, "frame")} dropped`;
  return {
    title: state.name,
    hint: dotted(cameraFacts(state), dropped),
    detail: state.reason && capital(state.reason),
    camera: state.status,
  };
}

function worker({ name, role, problem, processed }) {
  const [title, job] = ROLES[role] ?? [role];
  return {
    title,
    hint: dotted(job, processed && `${number(processed)} judged`),
    detail: name,
    mark: problem ? ["warn", "Has a problem"] : ["good", "Running"],
  };
}

function subscriber({ name, behind, waited_s: waited, fed }, problems) {
  const [kind, ...rest] = name.split(":");
  const late = behind > 0 && waited >= NOTICEABLE_S;
  let mark = late ? ["plain", "Behind"] : ["good", "Up to date"];
  if (problems.some((text) => text.startsWith(`${name}: `) || text.startsWith(`${name} is `)))
    mark = ["warn", "Held up"];
  if (!fed && kind !== "client" && SUBSCRIBERS.has(kind)) mark = ["plain", "Not being fed"];
  return {
    title: [SUBSCRIBERS.get(kind) ?? kind, rest.join(":")].filter(Boolean).join(" "),
    hint: late
      ? `${count(behind, "event")} waiting, the oldest from ${age(waited)}`
      : "Nothing waiting",
    mark,
  };
}

const age = (seconds) =>
  seconds < 60 ? `${count(Math.round(seconds), "second")} ago` : ago(Date.now() - 1000 * seconds);

function unit({ title, hint, detail, camera: status, mark }) {
  if (!title) return h("li.muted", prose(hint));
  const state = status ? cameraBadge(status) : badge(...mark);
  return h(
    "li.unit",
    h("div", h("h3", title), h("p.hint", hint), detail && h("p.hint", detail)),
    state,
  );
}
