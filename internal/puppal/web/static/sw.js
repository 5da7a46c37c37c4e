// Shows Today and the handbook without a signal, and receives notifications.
//
// It keeps only the pages that the server marks, for as long as the server says, and
// drops them when told to. It keeps no photos.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

// The server fills this in.
const shell = { version: "", files: [""], icon: "" };
const shellCache = `shell-${shell.version}`;
const pageCaches = ["pages-member", "pages-sitter"];

/** How long a weak signal gets before a kept page is shown instead. */
const patience = 6000;

worker.addEventListener("install", (event) => {
  event.waitUntil(caches.open(shellCache).then((cache) => cache.addAll([...shell.files, "/offline"])).then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => {
  event.waitUntil((async () => {
    // Kept pages need the files of their own version, so they go with it.
    for (const name of await caches.keys()) if (name !== shellCache) await caches.delete(name);
    await worker.clients.claim();
  })());
});

worker.addEventListener("message", (event) => event.waitUntil(load(new Request(event.data)).catch(() => {})));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET") return;
  if (new URL(request.url).pathname.startsWith("/static/")) {
    event.respondWith(caches.match(request).then((kept) => kept ?? fetch(request)));
  } else if (request.mode === "navigate") {
    event.respondWith(navigate(request));
  } else if (request.headers.has("X-Version")) {
    event.respondWith(poll(request));
  }
});

/** @param {string} url */
const pathOf = (url) => new URL(url).pathname;

/** @param {Response | undefined} page */
const keptUntil = (page) => Number(page?.headers.get("X-Kept-Until"));

/** Fetches a page, and keeps or forgets as the server says. @param {Request} request */
async function load(request) {
  const response = await fetch(request);
  await note(pathOf(request.url), response).catch(() => {}); // a full phone still gets its page
  return response;
}

/** @param {string} path @param {Response} response */
async function note(path, response) {
  const forget = response.headers.get("X-Forget"), seconds = Number(response.headers.get("X-Keep-For"));
  const name = /^\/sit(\/|$)/.test(path) ? "pages-sitter" : "pages-member";
  if (forget) {
    await caches.delete(`pages-${forget}`);
  } else if (response.status === 404) {
    await (await caches.open(name)).delete(path);
  } else if (response.ok && seconds > 0 && !response.redirected) {
    const cache = await caches.open(name), headers = new Headers(response.headers);
    const until = Date.now() + seconds * 1000;
    headers.set("X-Kept-Until", String(until));
    for (const other of await cache.keys()) {
      // Care has been cut short since that one was kept.
      if (keptUntil(await cache.match(other)) > until + 60_000) await cache.delete(other);
    }
    await cache.put(path, new Response(await response.clone().blob(), { headers }));
    // The handbook is wanted when there is no signal, opened before or not, and with today's doses.
    if (name === "pages-sitter" && path !== "/sit/handbook") load(new Request("/sit/handbook")).catch(() => {});
  }
}

/** Drops the pages whose time is up, and returns their paths and the rest, oldest first. */
async function sweep() {
  /** @type {Map<string, Response>} */
  const kept = new Map();
  const expired = [];
  for (const name of pageCaches) {
    const cache = await caches.open(name);
    for (const request of await cache.keys()) {
      const page = await cache.match(request);
      if (page && keptUntil(page) > Date.now()) kept.set(pathOf(request.url), page);
      else if (await cache.delete(request)) expired.push(pathOf(request.url));
    }
  }
  return { kept, expired };
}

/** A proxy or a tunnel answers like this when PupPal is not running. @param {Response} response */
const isDown = (response) => response.status >= 502 && response.status !== 507;

/** @param {Request} request */
async function navigate(request) {
  const path = pathOf(request.url), loading = load(request).catch(() => undefined);
  const { kept } = await sweep();
  const isStart = (/** @type {string} */ other) => (path === "/" ? other !== "/sit/handbook" : /^\/(sit$|c\/)/.test(path) && /^\/sit($|\/pets)/.test(other));
  const copy = kept.get(path) ?? [...kept].filter(([other]) => isStart(other)).at(-1)?.[1];
  const response = await (copy ? Promise.race([loading, new Promise((resolve) => setTimeout(resolve, patience))]) : loading);
  if (response && !isDown(response)) return response;
  return copy ?? (await caches.match("/offline")) ?? response ?? Response.error();
}

/** Passes on an open page's question. Offline, it still shuts a page whose time is up. @param {Request} request */
async function poll(request) {
  const response = await load(request).catch(() => Response.error());
  const unanswered = response.type === "error" || isDown(response);
  return unanswered && (await sweep()).expired.includes(pathOf(request.url)) ? new Response("", { status: 410 }) : response;
}

worker.addEventListener("push", (event) => {
  const { title = "PupPal", body, link, tag, urgent } = event.data?.json() ?? {};
  event.waitUntil(worker.registration.showNotification(title, { body, tag, icon: shell.icon, data: link || "/", requireInteraction: Boolean(urgent) }));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(worker.clients.openWindow(event.notification.data));
});
