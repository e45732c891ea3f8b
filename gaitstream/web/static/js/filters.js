// The timeline's filters: their form, their place in the address, and what the API is asked.

import { get } from "./api.js";
import { h, show } from "./dom.js";
import { field } from "./parts.js";

/** No walk is outside these years, and the API takes any time within them. */
const [FIRST_YEAR, LAST_YEAR] = [1971, 9000];
const GROUPS = [
  ["", "Everyone"],
  ["named", "Anyone named"],
  ["unknown", "Unknown or missed"],
  ["missed", "Missed only"],
];
const ASKED = { named: { known: "true" }, unknown: { known: "false" }, missed: { type: "missed" } };

const option = ([value, text]) => h("option", { value }, text);

export function filterForm(params, onChange) {
  const [who, camera] = ["who", "camera"].map((name) =>
    h("select", { name }, option([params.get(name) ?? "", ""])),
  );
  const input = (name, type, label) =>
    h("input", { name, type, value: params.get(name), "aria-label": label });
  const span = (name, label) =>
    h(
      "div.field.moment",
      h("span", label),
      input(name, "date", label),
      input(`${name}_time`, "time", `${label} time`),
    );
  const element = h(
    "form.filters",
    { onchange: onChange, "aria-label": "Filters", hidden: true },
    field("Who", who),
    field("Camera", camera),
    span("from", "From"),
    span("to", "To"),
  );
  const values = () => Object.fromEntries(new FormData(element));

  return {
    element,
    values,
    /** The same, as parameters of /api/history. */
    asked() {
      const { who, camera, from, from_time: fromTime, to, to_time: toTime } = values();
      return {
        type: "passage",
        ...(ASKED[who] ?? { person_id: who }),
        camera,
        since: (from || fromTime) && moment(from, fromTime || "00:00", 0),
        until: (to || toTime) && moment(to || from, toTime || "23:59", 1),
      };
    },
    clear() {
      for (const control of element.elements) control.value = "";
      who.focus();
      onChange();
    },
    async refresh() {
      const [people, cameras] = await Promise.all([get("people"), get("history/cameras")]);
      const everyone = people.map(({ id, name }) => [id, name]);
      offer(who, [...GROUPS, ...everyone], "Someone no longer enrolled");
      offer(camera, [["", "All cameras"], ...cameras.map((name) => [name, name])], camera.value);
    },
  };
}

function offer(select, choices, missing) {
  const { value } = select;
  const listed = choices.some(([choice]) => choice === value);
  show(select, listed ? choices : [...choices, [value, missing]], option);
  select.value = value;
}

/** A local date and time, `minutesLater`, for the API. With no date it is today. */
function moment(date, time, minutesLater) {
  const result = new Date();
  if (date) {
    const [year, month, day] = date.split("-").map(Number);
    result.setFullYear(Math.min(Math.max(year, FIRST_YEAR), LAST_YEAR), month - 1, day);
  }
  const [hours, minutes] = time.split(":").map(Number);
  result.setHours(hours, minutes + minutesLater, 0, 0);
  return result.toISOString();
}
