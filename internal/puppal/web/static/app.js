import "./checkin.js";
import { byID, toast } from "./dom.js";
import { prepare } from "./forms.js";
import * as live from "./live.js";
import * as push from "./push.js";

const { body } = document;

// A reload then neither repeats a form nor its notice.
if (body.dataset.version) history.replaceState(null, "", body.dataset.path + location.hash);
if (byID("toast").textContent) toast(byID("toast").textContent);

// Without a connection a photo leaves its background, not a broken picture.
addEventListener("error", ({ target }) => target instanceof HTMLImageElement && target.closest(".cover") && target.remove(), true);

// Plain HTTP has no service workers, and so no offline pages and no push.
navigator.serviceWorker?.register("/sw.js").then(async () => {
  // The first page came before there was a worker to keep it.
  if (!navigator.serviceWorker.controller) (await navigator.serviceWorker.ready).active?.postMessage(location.href);
}, () => {});

prepare();
live.start();
push.start();
body.dataset.ready = "yes";
