// The dialogs that add, change and remove a camera, MQTT and a webhook.

import { path, send } from "./api.js";
import { fill, h } from "./dom.js";
import { fromBase64, paint } from "./gait.js";
import { ask, button, done, field, notice } from "./parts.js";
import { changed } from "./site.js";

const SECRET_BYTES = 32;
const PLAIN = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
const KNOWN_ONLY = "Leave out walks of unknown people";

const input = (name, value, more) => h("input", { name, value, ...PLAIN, ...more });
const check = (name, label, checked) =>
  h("label.check", h("input", { name, type: "checkbox", checked }), label);
const pair = (...fields) => h("div.pair", fields);

function loginFields({ username, has_password: kept }) {
  const password = input("password", null, {
    type: "password",
    autocomplete: "new-password",
    placeholder: kept && "Unchanged",
  });
  return pair(field("User name", input("username", username)), field("Password", password));
}

/** The fields of a form that differ from what it opened with. An emptied one is null. */
function edited(form) {
  const differs = (one) =>
    one.type === "checkbox" ? one.checked !== one.defaultChecked : one.value !== one.defaultValue;
  const valueOf = (one) => (one.type === "checkbox" ? one.checked : one.value || null);
  const inputs = [...form.querySelectorAll("input")].filter(differs);
  return Object.fromEntries(inputs.map((one) => [one.name, valueOf(one)]));
}

/** A dialog that saves `fields` with `put`, which gets those that were edited. */
function saving(title, fields, put) {
  const content = h("div.stack", fields);
  ask(title, content, { label: "Save" }, async () => {
    await put(edited(content));
    changed();
  });
  return content;
}

/** Fetch one picture into `canvas`, and return the camera's picture size in words. */
export async function takePicture(canvas, trial) {
  const { jpeg, width, height } = await send("POST", "setup/test-camera", trial);
  await paint(canvas, fromBase64(jpeg));
  return `${width} × ${height}`;
}

export function editCamera(camera) {
  const result = h("div.stack", { role: "status" });
  const test = async () => {
    const canvas = h("canvas.still", { role: "img", "aria-label": "The camera's picture" });
    fill(result, h("label.hint", "Connecting…", h("progress")));
    try {
      const size = await takePicture(canvas, { name: camera?.name, ...edited(content) });
      fill(result, notice({ tone: "good", title: "It works.", text: `The picture is ${size}.` }), canvas);
    } catch (error) {
      fill(result, notice({ tone: "bad", text: error.message }));
    }
    content.closest("form").scrollIntoView({ block: "end" });
  };
  const url = input("url", null, {
    required: !camera,
    inputmode: "url",
    placeholder: camera ? (camera.address ?? "A local camera or a file") : "rtsp://192.168.1.20/stream1",
  });
  const fields = [
    !camera && field("Name", input("name", null, { required: true }), "Events carry it, such as door or hall."),
    field("URL", url, camera ? "Leave it empty to keep it." : "The camera's manual or app has it."),
    loginFields(camera ?? {}),
    h(
      "details",
      h("summary", "More"),
      h(
        "div.stack",
        field("Turn the picture", input("rotation", camera?.rotation, { type: "number", min: 0, max: 270, step: 90 }), "In degrees, clockwise."),
        field("Certificate fingerprint", input("fingerprint", camera?.fingerprint), "For an rtsps:// or https:// camera that signs its own certificate. Test shows it."),
        field("Link to your recorder", input("link", camera?.link, { placeholder: "https://nvr/{camera}?at={start}" }), "Walks link here. {start} and {end} become Unix times."),
      ),
    ),
    h("div.row", button("", "Test", test)),
    result,
  ];
  const content = saving(camera ? `Change ${camera.name}` : "Add a camera", fields, async ({ name, ...body }) => {
    name = camera?.name ?? name.trim();
    await send("PUT", path`setup/cameras/${name}`, { ...body, new: !camera });
    if (camera) done("Saved.");
    else setTimeout(() => (location.hash = path`#/setup/${name}`));
  });
}

export function editMqtt(mqtt) {
  const port = input("port", mqtt?.port, { type: "number", min: 1, max: 65535, placeholder: "1883" });
  const fields = [
    pair(field("Host", input("host", mqtt?.host, { required: true })), field("Port", port)),
    loginFields(mqtt ?? {}),
    mqtt?.has_password && h("p.hint", "For another host or port, type the password again."),
    check("tls", "Encrypt with TLS", mqtt?.tls),
    check("discovery", "Announce sensors to Home Assistant", mqtt?.discovery ?? true),
    check("known_only", KNOWN_ONLY, mqtt?.known_only),
  ];
  saving("MQTT", fields, async (body) => {
    await send("PUT", "setup/mqtt", body);
    done("Saved. Press Test to check it.");
  });
}

export function editWebhook(hook) {
  const random = crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
  const secret = input("secret", null, { required: !hook, placeholder: hook && "Unchanged" });
  if (!hook) secret.value = `whsec_${btoa(String.fromCharCode(...random))}`;
  const url = input("url", null, { required: !hook, inputmode: "url", placeholder: hook ? `${hook.address}/…` : "https://" });
  const fields = [
    !hook && field("Name", input("name", null, { required: true })),
    field("URL", url, hook && "Leave it empty to keep it."),
    field("Signing secret", secret, "Copy it to the receiver now. It is not shown again."),
    check("known_only", KNOWN_ONLY, hook?.known_only),
  ];
  saving(hook ? `Change ${hook.name}` : "Add a webhook", fields, async ({ name, ...body }) => {
    await send("PUT", path`setup/webhooks/${hook?.name ?? name.trim()}`, { ...body, new: !hook });
    done("Saved. Press Test to check it.");
  });
}

export function remove(what, route, effect, after = changed) {
  ask(`Remove ${what}?`, h("p", effect), { label: "Remove", style: ".danger" }, async () => {
    await send("DELETE", route);
    done("Removed.");
    after();
  });
}
