// The API's codes, numbers and times, in words for someone who is not a programmer.

const REASONS = {
  no_match: "Not close enough to anyone enrolled",
  ambiguous: "Too alike to two people to choose",
  view_not_enrolled: "Nobody is enrolled from this angle",
  legs_hidden: "The legs were hidden, and the rest was not enough",
  poor_quality: "The picture was too poor to judge",
  nobody_enrolled: "Nobody was enrolled yet",
};
/** What would get such a walk named next time, where teaching it this walk would not. */
const NEXT_STEPS = {
  legs_hidden: "Aim the camera at a stretch with nothing in front.",
  poor_quality: "Inspect the camera under Setup.",
  nobody_enrolled: "Enrol someone under People.",
};
const DIRECTIONS = {
  left: "walking left",
  right: "walking right",
  towards: "towards the camera",
  away: "away from the camera",
};
/** The golden-ratio parts, from 1. */
const PARTS = ["head", "torso", "hips", "thighs", "knees", "lower legs"];
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

const LOCALE = navigator.languages.find((language) => /^en(-[A-Z]{2})?$/.test(language)) ?? "en-GB";
const clockFormat = new Intl.DateTimeFormat(LOCALE, { timeStyle: "medium" });
const dateFormat = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium" });
const dayFormat = new Intl.DateTimeFormat(LOCALE, { dateStyle: "full" });
const relativeFormat = new Intl.RelativeTimeFormat(LOCALE);

export const reason = (code) => REASONS[code] ?? code;
export function nextStep(code, learnable) {
  if (learnable && !["poor_quality", "legs_hidden"].includes(code)) return "If you know who it was, say so to teach it.";
  return NEXT_STEPS[code] ?? "If they are enrolled, add walks of them from this camera.";
}
export const direction = (code) => DIRECTIONS[code];
export const number = (value) => value.toLocaleString(LOCALE);
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const dotted = (...facts) => facts.filter(Boolean).join(" · ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const clock = (time) => clockFormat.format(new Date(time));
export const date = (time) => dateFormat.format(new Date(time));

/** The local midnight that starts a YYYY-MM-DD date. */
export const midnight = (isoDate) => new Date(`${isoDate}T00:00`);

export function parts(used) {
  return used.length === PARTS.length
    ? "the whole body"
    : used.map((part) => PARTS[part - 1]).join(", ");
}

export function day(time) {
  const today = new Date();
  const yesterday = new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1);
  const near = { [today.toDateString()]: "Today", [yesterday.toDateString()]: "Yesterday" };
  return near[new Date(time).toDateString()] ?? dayFormat.format(new Date(time));
}

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? [];
  return unit ? relativeFormat.format(-Math.floor(seconds / size), unit) : "just now";
}
