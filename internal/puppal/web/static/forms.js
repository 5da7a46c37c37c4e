// Sheets, confirmations, and the comforts of ordinary forms.

import { all, ask, byID, complain, fieldsOf, make, on, parse, t, toast, unreachable } from "./dom.js";

on("click", "[data-open]", (button) => /** @type {HTMLDialogElement} */ (byID(button.dataset.open)).showModal());
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-print]", () => print());
on("click", "[data-fill]", (button) => Object.assign(button.form.elements[button.dataset.fill], { value: button.value }));

on("click", "dialog", (/** @type {HTMLDialogElement} */ dialog, /** @type {MouseEvent} */ event) => {
  if (event.target === dialog && event.clientY < dialog.getBoundingClientRect().top) dialog.close();
});

document.addEventListener("click", (event) => {
  for (const menu of all(".menu[open]")) if (!event.composedPath().includes(menu)) menu.removeAttribute("open");
});

/** @param {HTMLElement} source */
async function copy(source) {
  getSelection()?.selectAllChildren(source);
  const copied = await (navigator.clipboard?.writeText(source.innerText).then(() => true, () => false) ?? document.execCommand("copy"));
  toast(copied ? t("Copied.", "已复制。") : t("Selected: copy it from here.", "已选中，请手动复制。"));
}

on("click", "[data-copy]", (button) => copy(byID(button.dataset.copy)));
on("click", "[data-share]", (button) => {
  const source = byID(button.dataset.share);
  return navigator.share ? navigator.share({ url: source.innerText }).catch(() => {}) : copy(source);
});

on("submit", "form[data-confirm]", async (/** @type {HTMLFormElement} */ form, /** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  if (await ask(form.dataset.confirm ?? "", event.submitter?.innerText ?? "")) form.submit();
});

// Signing out clears the phone even if the server cannot be told.
on("submit", "form[data-forget]", (form) => globalThis.caches?.delete(`pages-${form.dataset.forget}`));

// The server never sends a secret back, so a form that holds one is sent from here, and keeps it.
on("submit", "form", async (/** @type {HTMLFormElement} */ form, /** @type {SubmitEvent} */ event) => {
  const secrets = /** @type {HTMLInputElement[]} */ (all("[data-secret]", form));
  if (!secrets.length) return;
  event.preventDefault();
  if (form.querySelector("[aria-busy]")) return;
  event.submitter?.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(form.action, { method: "POST", body: fieldsOf(form, event.submitter) });
    if (response.redirected) return location.assign(response.url);
    const content = parse(await response.text()).getElementById("content");
    if (!content) throw new Error("not PupPal's answer");
    byID("content").replaceWith(content);
    for (const { id, value } of secrets) Object.assign(byID(id) ?? {}, { value });
    prepare();
  } catch {
    complain(form, unreachable());
  } finally {
    event.submitter?.removeAttribute("aria-busy");
  }
});

/** Numbers a list's rows from 0, as the server reads them. @param {Element} list */
function renumber(list) {
  all("[data-row]", list).forEach((row, i) => {
    for (const element of all("*", row)) {
      for (const name of ["id", "for", "name", "aria-describedby"]) {
        const value = element.getAttribute(name);
        if (value) element.setAttribute(name, value.replace(/\d+/, String(i)));
      }
    }
  });
}

/** Adds an empty row to the list that a button is in. @param {HTMLElement} button */
function addRow(button) {
  const last = all("[data-row]", button.closest("[data-rows]") ?? document).at(-1), row = /** @type {HTMLElement} */ (last?.cloneNode(true));
  for (const error of all(".error", row)) error.remove();
  for (const input of all("input, textarea", row)) {
    Object.assign(input, { value: "", ariaInvalid: null }).removeAttribute("aria-describedby");
  }
  last?.after(row);
  return row;
}

on("click", "[data-add-row]", (button) => {
  const row = addRow(button);
  renumber(button.closest("[data-rows]"));
  all("input", row)[0].focus();
});

on("click", "[data-remove-row]", (button) => {
  const list = button.closest("[data-rows]");
  if (all("[data-row]", list).length === 1) addRow(button);
  button.closest("[data-row]").remove();
  renumber(list);
  all("[data-add-row]", list)[0].focus();
});

/** Readies content that has just arrived. */
export function prepare() {
  for (const dialog of all("dialog[data-opened]")) /** @type {HTMLDialogElement} */ (dialog).showModal();
  all("[aria-invalid]")[0]?.focus();
  all('#content .banner[role="alert"], #works')[0]?.scrollIntoView({ block: "nearest" });

  const zone = byID("f-timezone");
  if (zone instanceof HTMLInputElement) {
    zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
    zone.after(make("datalist", { id: "zones" }, ...Intl.supportedValuesOf("timeZone").map((value) => make("option", { value }))));
    zone.setAttribute("list", "zones");
  }
  // What is slow to find out is filled in afterwards, from the summary of its own page.
  for (const slot of all("[data-fetch]")) {
    fetch(slot.dataset.fetch ?? "").then((response) => response.text())
      .then((html) => (slot.textContent = parse(html).getElementById("summary")?.textContent ?? ""), () => slot.remove());
  }
}
