// Where the user is on a page: the scroll position, and whatever the page adds. It is kept in the
// browser's history entry, so Back and a reload return to it.

/** Safari allows a page only a few writes to its history each second. */
const SETTLE_MS = 200;

let timer = null;
let restoring = false;

export const place = () => history.state ?? {};

/** Note `facts` about the open page, and give it another `address` if there is one. */
export const keepPlace = (facts, address) =>
  history.replaceState({ ...place(), ...facts }, "", address);

/** Go to the kept scroll position once `drawn` has settled, since the page is short until then. */
export async function restoreScroll(drawn, signal) {
  const { scroll = 0 } = place();
  clearTimeout(timer);
  restoring = true;
  scrollTo(0, 0);
  await drawn;
  if (signal.aborted) return;
  if (scroll) scrollTo(0, scroll);
  restoring = false;
}

function keepScroll() {
  clearTimeout(timer);
  if (!restoring && place().scroll !== scrollY) keepPlace({ scroll: scrollY });
}

history.scrollRestoration = "manual";
addEventListener("click", keepScroll, { capture: true });
addEventListener("beforeunload", keepScroll);
addEventListener("scroll", () => {
  clearTimeout(timer);
  timer = setTimeout(keepScroll, SETTLE_MS);
});
