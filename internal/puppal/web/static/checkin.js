// The camera, and the forms that make check-ins.

import { all, ask, byID, complain, fieldsOf, make, on, t, toast, unreachable } from "./dom.js";
import { refresh } from "./live.js";
import { shrink } from "./photo.js";
import * as queue from "./queue.js";

/** The photo in the sheet. @type {ReturnType<typeof shrink> | undefined} */
let chosen;

on("change", "[data-camera]", async (/** @type {HTMLInputElement} */ input) => {
  const file = input.files?.[0];
  if (!file) return;
  const sheet = /** @type {HTMLDialogElement} */ (byID("compose")), preview = /** @type {HTMLImageElement} */ (all("img", sheet)[0]);
  chosen = shrink(file);
  preview.hidden = true;
  sheet.showModal();
  const { blob, shrunk } = await chosen;
  input.value = ""; // so that the same file can be chosen again
  URL.revokeObjectURL(preview.src);
  if (shrunk) Object.assign(preview, { src: URL.createObjectURL(blob), hidden: false });
});

/** @type {WeakSet<HTMLFormElement>} */
const busy = new WeakSet();

on("submit", "form[data-check-in]", async (/** @type {HTMLFormElement} */ form, /** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  if (busy.has(form)) return;
  busy.add(form);
  event.submitter?.setAttribute("aria-busy", "true");
  try {
    await checkIn(form, await itemOf(form, event.submitter));
  } finally {
    busy.delete(form);
    event.submitter?.removeAttribute("aria-busy");
    await queue.show();
  }
});

/** @param {HTMLFormElement} form @param {HTMLElement | null} button @returns {Promise<queue.Item>} */
async function itemOf(form, button) {
  const fields = Object.fromEntries(fieldsOf(form, button));
  const photo = form.closest("#compose") ? await chosen : undefined;
  if (photo) fields.shot_at = String(photo.shotAt);
  // The button's own words say what it was, unless it only confirms what the form names.
  const what = [form.dataset.what, (!form.dataset.what || !["eaten", "given", undefined].includes(fields.outcome)) && [...(button?.childNodes ?? [])].find((node) => node instanceof Text)?.textContent];
  return {
    // randomUUID needs HTTPS, which a home network may not have.
    key: crypto.getRandomValues(new Uint32Array(4)).join("-"),
    who: document.body.dataset.who ?? "", action: form.getAttribute("action") ?? "", fields, madeAt: Date.now(), heldUntil: 0,
    title: [form.dataset.checkIn, ...what].filter(Boolean).join(" · "), photo: await photo?.blob.arrayBuffer(),
  };
}

/** @param {string} warning */
const secondDose = (warning) => ask(warning, t("A second dose was given: log it", "确实又喂了一次，记录下来"));

const recentDose = 3 * 3600_000;

/** Returns why a dose should not be given, from the page or from the queue. @param {HTMLFormElement} form @param {queue.Item} item */
async function doseWarning(form, { action, fields }) {
  if (fields.outcome !== "given") return "";
  const unsent = (await queue.waiting()).some((other) =>
    other.action === action && other.fields.outcome === "given" && other.fields.medication === fields.medication && Date.now() - other.madeAt < recentDose);
  return unsent ? t("You already logged this dose on this phone. Do not give it twice.", "你已经在这台手机上记录过这次喂药，请不要重复喂药。") : form.dataset.warning;
}

/** @param {HTMLFormElement} form @param {queue.Item} item */
async function checkIn(form, item) {
  complain(form, "");
  const warning = await doseWarning(form, item);
  if (warning && !(await secondDose(warning))) return;
  let { answer, kept } = await attempt(item, Boolean(warning));
  if (answer.unconfirmed) {
    if (!(await secondDose(answer.error ?? ""))) return refresh();
    ({ answer, kept } = await attempt(item, true));
  }
  if (!answer.path && !kept) {
    const error = answer.error ?? unreachable();
    return form.closest("dialog") ? complain(form, error) : toast(error);
  }
  form.reset();
  form.closest("dialog")?.close();
  for (const menu of all("details", form)) menu.removeAttribute("open");
  if (answer.open && answer.path) return location.assign(answer.path);
  if (answer.path) toast(answer.message ?? "", ...(item.fields.kind ? [undo(answer.path, item.fields.kind)] : []));
  else toast(answer.error ?? t("Saved on this phone. It will be sent when there is a connection.", "已保存在这台手机上，联网后会自动发送。"));
  await refresh();
}

/**
 * Sends an item while its maker waits. It stays in the queue unless it arrived, or is theirs to correct.
 * @param {queue.Item} item @param {boolean} confirmed
 */
async function attempt(item, confirmed) {
  await queue.keep({ ...item, heldUntil: Date.now() + queue.patience(item) });
  const slow = setTimeout(queue.show, 1500);
  const answer = await queue.send(item, confirmed);
  clearTimeout(slow);
  if (answer.retry || answer.ended) return { answer, kept: await queue.keep({ ...item, problem: answer.error, refused: answer.ended }) };
  await queue.drop(item);
  return { answer, kept: false };
}

/** @param {string} path @param {string} kind */
function undo(path, kind) {
  return make("button", {
    onclick: async () => {
      const done = await fetch(`${path}/retract`, { method: "POST", body: new URLSearchParams({ kind }) }).then((response) => response.ok, () => false);
      toast(done ? t("Taken back.", "已撤销。") : unreachable());
      await refresh();
    },
  }, t("Undo", "撤销"));
}
