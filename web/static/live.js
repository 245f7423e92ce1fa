// Keeps each element that has data-live up to date, by fetching the page again whenever the cluster changes.
// The first such element's value is the filter of the event stream.

const leastPause = 1000;
// Clocks, charts and loads move with no event.
const longestPause = 10000;
// A page that is slow to draw is fetched less often, so that it takes a small part of the controller's time.
const pausePerFetch = 10;

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A hidden page holds no connection, since a browser allows only six to a host. */
export async function untilVisible() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

let pressed = false;
addEventListener("pointerdown", () => { pressed = true; });
for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, () => { pressed = false; });

/** @param {Element} control */
const identity = (control) => ["href", "name", "value"].map((name) => control.getAttribute(name)).join();

/**
 * Replaces a region, and keeps the focus, the ticked boxes and the scrolling.
 * @param {Element} region
 * @param {Element} fresh
 */
function replace(region, fresh) {
  const selection = getSelection();
  const selecting = selection && !selection.isCollapsed && region.contains(selection.anchorNode);
  if (pressed || selecting || region.isEqualNode(fresh)) return;
  const active = document.activeElement;
  const focused = active && region.contains(active) && identity(active);
  const ticked = new Set(Array.from(region.querySelectorAll(":checked"), identity));
  const scrolled = Array.from(region.querySelectorAll(".scroll"), (box) => box.scrollLeft);
  region.replaceWith(fresh);
  fresh.querySelectorAll("input").forEach((box) => { box.checked = ticked.has(identity(box)); });
  fresh.querySelectorAll(".scroll").forEach((box, i) => { if (scrolled[i]) box.scrollLeft = scrolled[i]; });
  const successor = focused && Array.from(fresh.querySelectorAll("a, button, input")).find((control) => identity(control) === focused);
  if (successor instanceof HTMLElement || successor instanceof SVGElement) successor.focus({ preventScroll: true });
}

/** @param {(root: ParentNode) => void} prepare */
async function refresh(prepare) {
  const reply = await fetch(location.href);
  if ([401, 403, 404].includes(reply.status)) location.reload();
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  prepare(page);
  page.querySelectorAll("[data-live]").forEach((fresh) => {
    const region = document.getElementById(fresh.id);
    if (region) replace(region, fresh);
  });
}

/**
 * Subscribes before it fetches, so that no change is missed, and leaves at the first change, so that a busy
 * cluster does not flood the browser. It returns how long the fetch took.
 * @param {string} filter
 * @param {() => Promise<void>} update
 */
async function round(filter, update) {
  const events = new EventSource(`/ui/api/events?fields=id&${filter}`);
  /** @param {string[]} types */
  const first = (...types) => new Promise((resolve) => types.forEach((type) => events.addEventListener(type, resolve)));
  const changed = Promise.race([first("job", "step", "node", "error"), pause(longestPause)]).then(() => events.close());
  await Promise.race([first("ready", "reset"), changed]);
  const began = performance.now();
  await update();
  const took = performance.now() - began;
  await changed;
  return took;
}

/** @param {(root: ParentNode) => void} prepare is applied to the page, and to each fetched copy */
export async function keepLive(prepare) {
  prepare(document);
  const region = document.querySelector("[data-live]");
  const connection = document.getElementById("connection");
  if (!region || !connection) return;
  /** @param {string} text */
  const say = (text) => { if (connection.textContent !== text) connection.textContent = text; };
  connection.className = "bad";
  for (let took = 0; ;) {
    await pause(Math.max(leastPause, pausePerFetch * took));
    await untilVisible();
    took = await round(region.getAttribute("data-live") || "", () => refresh(prepare).then(() => say(""), () => say("Reconnecting…")));
  }
}
