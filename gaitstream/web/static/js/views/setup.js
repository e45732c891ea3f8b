// The cameras, MQTT and the webhooks in the config file.

import { get, path, send } from "../api.js";
import { cameraBadge } from "../cameras.js";
import { fill, h, icon, show } from "../dom.js";
import { button, notice, pageHead, panel } from "../parts.js";
import { editCamera, editMqtt, editWebhook, remove } from "../setup-forms.js";
import { site } from "../site.js";
import { dotted } from "../words.js";

export function setup() {
  const [notices, cameras, sinks, file] = [h("div.stack"), h("ul.rows"), h("ul.rows"), h("p.hint")];
  const add = (label, work) => button("", [icon("plus"), label], () => work());

  async function refresh() {
    const now = await get("setup");
    const readOnly = `gaitstream may not write ${now.file}, so make changes in that file.`;
    const problems = [...now.problems, ...(now.writable ? [] : [readOnly])];
    show(notices, problems, (text) => notice({ tone: "warn", text }));
    const rows = now.cameras.map(({ name, address }) => ({ name, address, status: statusOf(name) }));
    show(cameras, rows.length ? rows : [null], (one) =>
      one ? cameraRow(one) : h("li.muted", "None yet. You need the camera's URL and its login."),
    );
    show(sinks, [{ mqtt: now.mqtt }, ...now.webhooks], (one) =>
      "mqtt" in one ? mqttRow(one.mqtt) : webhookRow(one),
    );
    fill(file, `All this is kept in ${now.file}. A change to that file takes effect by itself.`);
  }

  const parts = [
    pageHead("Setup", "Where the video comes from, and where the names go."),
    notices,
    panel("Cameras", cameras, add("Add a camera", editCamera)),
    panel("Other systems", sinks, add("Add a webhook", editWebhook)),
    file,
  ];
  return { element: h("div.page", parts), refresh, showsStatus: true };
}

export const statusOf = (name) =>
  site.status?.pipeline?.cameras.find((camera) => camera.name === name)?.status ?? "Not being read";

function cameraRow({ name, address, status }) {
  const link = h("a", { href: path`#/setup/${name}` }, name);
  const facts = h("p.hint", address ?? "A local camera or a file");
  return h("li.unit", h("div", h("h3", link), facts), cameraBadge(status));
}

function mqttRow(mqtt) {
  if (!mqtt) {
    const text = h("div", h("h3", "MQTT"), h("p.hint", "For Home Assistant and the like."));
    return h("li.unit", text, button("", "Set up MQTT", () => editMqtt()));
  }
  const facts = dotted(mqtt.port ? `${mqtt.host}:${mqtt.port}` : mqtt.host, mqtt.tls && "TLS");
  return sinkRow("MQTT", facts, "mqtt", "setup/mqtt", () => editMqtt(mqtt));
}

function webhookRow(hook) {
  const [facts, route] = [dotted("Webhook", hook.address), path`setup/webhooks/${hook.name}`];
  return sinkRow(hook.name, facts, `webhook:${hook.name}`, route, () => editWebhook(hook));
}

function sinkRow(title, facts, name, route, edit) {
  const result = h("div.result", { role: "status" });
  const test = async () => {
    fill(result, h("p.hint", "Sending a test event…"));
    const outcome = await send("POST", "setup/test-sink", { name }).then(
      ({ detail }) => ({ tone: "good", text: detail }),
      ({ message }) => ({ tone: "bad", text: message }),
    );
    fill(result, notice(outcome));
  };
  const drop = () => remove(title, route, "It gets no more events.");
  const named = (verb) => ({ "aria-label": `${verb} ${title}` });
  const actions = [
    button("", "Test", test, named("Test")),
    button("", "Change", edit, named("Change")),
    button(".square", icon("bin"), drop, named("Remove")),
  ];
  return h("li.unit.sink", h("div", h("h3", title), h("p.hint", facts)), h("div.row", actions), result);
}
