// Keeps an open page true. It asks the server for a newer version of itself, which also
// shuts it once its visitor may no longer see it.

import { all, byID, parse } from "./dom.js";
import * as queue from "./queue.js";

const { body } = document;

/** The server's latest markup for each live part. */
const parts = new Map(all("[data-live]").map((part) => [part.id, part.outerHTML]));

let latest = 0;

/** Brings the page up to date. */
export async function refresh() {
  if (!body.dataset.version || body.matches(".page-ended, .page-problem")) return;
  const turn = ++latest;
  try {
    const response = await fetch(body.dataset.path ?? "", { headers: { "X-Version": body.dataset.version }, signal: AbortSignal.timeout(20_000) });
    const html = await response.text();
    if (turn !== latest) return;
    connected(response.status < 500);
    if (response.status === 200) update(parse(html));
    else if ([401, 403, 404, 410].includes(response.status)) shut();
  } catch {
    if (turn === latest) connected(false);
  }
}

/** @param {boolean} is */
function connected(is) {
  body.classList.toggle("offline", !is);
  byID("no-signal").hidden = is;
}

/** Replaces the page with the server's reason for refusing it. */
function shut() {
  byID("content").replaceChildren();
  body.dataset.version = "";
  location.reload();
}

/** @param {Document} fresh */
function update(fresh) {
  if (!fresh.body.dataset.version) return; // it is not ours
  if (fresh.body.classList[0] !== body.classList[0] || fresh.body.dataset.who !== body.dataset.who) return shut();
  let whole = true;
  for (const part of all("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next || next.outerHTML === parts.get(part.id)) continue;
    if (part.querySelector(".menu[open]") || (part.dataset.live === "closed" && part.closest("dialog[open]"))) {
      whole = false; // it is in use
      continue;
    }
    parts.set(part.id, next.outerHTML);
    const focused = all("a, button", part).indexOf(/** @type {HTMLElement} */ (document.activeElement));
    part.replaceWith(next);
    all("a, button", next)[focused]?.focus({ preventScroll: true });
  }
  if (whole) body.dataset.version = fresh.body.dataset.version;
  queue.show();
}

let timer = 0;

async function tick() {
  clearTimeout(timer);
  const worrying = (await queue.flush()).find((answer) => answer.worrying);
  if (worrying?.path && !document.querySelector("dialog[open]")) return location.assign(worrying.path);
  if (!document.hidden) await refresh();
  clearTimeout(timer);
  timer = window.setTimeout(tick, document.querySelector('[data-status="pending"]') ? 700 : 3000);
}

export function start() {
  for (const type of ["online", "offline", "pageshow", "visibilitychange"]) addEventListener(type, tick);
  queue.show().then(tick);
}
