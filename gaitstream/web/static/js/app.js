// Signs in, opens the page that the address names, and keeps it up to date.
//
// A page is a function of {id, params, signal} that gives {element, refresh, showsStatus}.
// `signal` aborts when the page is left.

import { ApiError, dropToken, follow, get, keepToken, token } from "./api.js";
import { fill, show } from "./dom.js";
import { retryPictures } from "./gait.js";
import { badge, notice } from "./parts.js";
import { restoreScroll } from "./place.js";
import { site } from "./site.js";
import { camera } from "./views/camera.js";
import { health } from "./views/health.js";
import { live } from "./views/live.js";
import { people } from "./views/people.js";
import { person } from "./views/person.js";
import { review } from "./views/review.js";
import { setup } from "./views/setup.js";
import { walks } from "./views/walks.js";
import { number } from "./words.js";

const POLL_MS = 4000;
/** A server that takes longer over its status has hung. A hung Redis costs it five seconds. */
const STATUS_TIMEOUT_MS = 8000;
/** The history gets an event a moment after the page does. A burst also costs one refresh. */
const SETTLE_MS = 600;
/** More tracks than can be in view at once on all the cameras that one page shows. */
const MAX_NAMES = 1000;
const PAGES = {
  live,
  review,
  walks,
  health,
  people: (route) => (route.id ? person(route) : people(route)),
  setup: (route) => (route.id ? camera(route) : setup(route)),
};
const WRONG_TOKEN = "That token is not right. Copy it again, in full.";

const $ = (selector) => document.querySelector(selector);
let page = null;
let timer = null;
let pending = null;

/** Take the token from a sign-in link, and out of the address bar. */
function takeLinkToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return false;
  keepToken(given, false);
  history.replaceState(null, "", location.pathname);
  return true;
}

async function start() {
  try {
    if (!token()) return signIn("");
    if (/[^ -~]/.test(token())) throw new ApiError(401);
    site.about = await get("about");
  } catch (error) {
    if (error.status === 401) dropToken();
    return signIn(error.status === 401 ? WRONG_TOKEN : error.message);
  }
  $("#sign-in form").reset();
  $("#sign-in").hidden = true;
  $("#app").hidden = false;
  if (!page) follow("events", new AbortController().signal, onEvent);
  open();
}

function signIn(fault) {
  $("#sign-in").hidden = false;
  fill($("#sign-in .fault"), fault);
  $("#sign-in input").focus();
}

/** Reloading leaves nothing of the people in the page. */
function signOut() {
  dropToken();
  location.reload();
}

/** Open the address's page afresh. */
function open() {
  page?.controller.abort();
  const [route, search] = location.hash.slice(2).split("?");
  const [wanted, escaped = ""] = route.split("/");
  const id = new URLSearchParams(`id=${escaped}`).get("id"); // Unescapes, and never throws.
  const name = Object.hasOwn(PAGES, wanted) ? wanted : "live";
  const controller = new AbortController();
  page = {
    controller,
    ...PAGES[name]({ id, params: new URLSearchParams(search), signal: controller.signal }),
  };
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.childNodes[1].data} · gaitstream`;
  }
  fill($("#view"), page.element);
  restoreScroll(refresh(), controller.signal);
}

function onEvent({ type, data }) {
  if (type === "gaitstream.person.erased") site.names.clear();
  if (data.track) site.names.set(data.track, data.person);
  if (site.names.size > MAX_NAMES) site.names.delete(site.names.keys().next().value);
  pending ??= setTimeout(() => {
    pending = null;
    refresh();
  }, SETTLE_MS);
}

async function refresh() {
  clearTimeout(timer);
  if (document.hidden) return;
  const current = page;
  let fault = null;
  try {
    // A Redis that does not answer makes the status slow. Only a page about it waits for that.
    const signal = AbortSignal.timeout(STATUS_TIMEOUT_MS);
    const status = get("status", { signal }).then((latest) => (site.status = latest));
    await Promise.all([
      status,
      current.showsStatus ? status.then(current.refresh) : current.refresh(),
      get("review?people=0").then(({ waiting }) => fill($("#waiting"), waiting > 0 && number(waiting))),
    ]);
    retryPictures();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    fault = error;
  } finally {
    clearTimeout(timer);
    timer = setTimeout(refresh, POLL_MS);
  }
  if (current === page) showState(fault);
}

function showState(fault) {
  const { pipeline } = site.status ?? {};
  let state = pipeline?.problems.length ? ["warn", "Needs attention"] : ["good", "Running"];
  let banner = null;
  if (fault) {
    state = ["bad", fault.status ? "Error" : "Offline"];
    banner = { tone: "bad", text: fault.message };
  } else if (!pipeline) {
    state = ["plain", "Not running"];
    const text = "You can still manage people and look at past walks.";
    if (!page.showsStatus) banner = { tone: "plain", title: "Recognition is not running.", text };
  }
  // What a page last knew of the cameras must not pass for the present.
  $("#view").classList.toggle("stale", Boolean(page.showsStatus && fault?.status === 0));
  show($("#state"), [state], ([tone, text]) => badge(tone, text));
  show($("#banner"), banner ? [banner] : [], notice);
}

$("#sign-in form").addEventListener("submit", (event) => {
  event.preventDefault();
  const { token: given, remember } = event.target.elements;
  keepToken(given.value.trim(), remember.checked);
  start();
});
$("#sign-out").addEventListener("click", signOut);
$("#skip").addEventListener("click", () => $("#view h1").focus());
addEventListener("unauthorized", () => page && signOut());
addEventListener("changed", () => queueMicrotask(refresh)); // After the page has heard of it.
addEventListener("hashchange", () => {
  if (takeLinkToken()) return start();
  if (!page) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  open();
  $("#view h1").focus({ preventScroll: true });
});
document.addEventListener("visibilitychange", () => page && refresh());

takeLinkToken();
start();
