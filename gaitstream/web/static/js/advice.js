// How well each person is enrolled. After a change to a large gallery the server takes a while to
// say, so a page draws itself first and adds this when it comes.

import { get } from "./api.js";
import { badge } from "./parts.js";

/** Most pressing first. */
const LABELS = {
  odd_walk: "Check a walk",
  look_alike: "Has a look-alike",
  more_walks: "Needs more walks",
  other_direction: "Needs the other direction",
};

let asking = null;

/** Hand `onAdvice` a map from a person's id to the advice on them. */
export function withAdvice(onAdvice) {
  asking ??= get("advice").finally(() => (asking = null));
  // The banner reports a server that fails, and the next refresh asks again.
  asking.then(
    (advice) => onAdvice(Map.groupBy(advice, (one) => one.person_id)),
    () => {},
  );
}

export function standing(advice) {
  if (!advice.length) return badge("good", "Well enrolled");
  const kind = Object.keys(LABELS).find((kind) => advice.some((one) => one.kind === kind));
  return badge("warn", LABELS[kind] ?? "Could be better");
}
