// Web Push, for a member's alerts or a sitter's reminders.

import { all, on, t, toast } from "./dom.js";

/** Shows the part that fits. @param {HTMLElement} box @param {string} state */
function display(box, state) {
  for (const part of all("[data-state]", box)) part.hidden = part.dataset.state !== state;
}

const manager = async () => (await navigator.serviceWorker.ready).pushManager;

on("click", "[data-push] button", async (/** @type {HTMLElement} */ button) => {
  const box = /** @type {HTMLElement} */ (button.closest("[data-push]"));
  button.setAttribute("aria-busy", "true");
  try {
    if ((await Notification.requestPermission()) !== "granted") return display(box, Notification.permission === "denied" ? "blocked" : "off");
    const push = await manager(), options = { userVisibleOnly: true, applicationServerKey: box.dataset.key };
    // One that was made with another installation's key has to go first.
    const subscription = await push.subscribe(options).catch(async () => {
      await (await push.getSubscription())?.unsubscribe();
      return push.subscribe(options);
    });
    const { endpoint = "", keys } = subscription.toJSON();
    const response = await fetch(box.dataset.push ?? "", { method: "POST", body: new URLSearchParams({ endpoint, ...keys }), headers: { Accept: "application/json" } });
    if (response.ok) location.reload();
    else toast((await response.json()).error);
  } catch {
    toast(t("This browser could not turn notifications on. Check the connection, or try another browser.", "这个浏览器没能开启通知。请检查网络，或换一个浏览器。"));
  } finally {
    button.removeAttribute("aria-busy");
  }
});

export async function start() {
  for (const box of all("[data-push]")) {
    if (!isSecureContext) display(box, "insecure");
    else if (!("PushManager" in window && "Notification" in window)) display(box, "unsupported");
    else if (Notification.permission === "denied") display(box, "blocked");
    else display(box, box.dataset.known && (await (await manager()).getSubscription()) ? "on" : "off");
  }
}
