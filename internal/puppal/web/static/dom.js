// What the other scripts share: wording, elements, toasts and questions.

/** Picks the wording for the page's language. @param {string} en @param {string} zh */
export const t = (en, zh) => (document.documentElement.lang.startsWith("zh") ? zh : en);

/** @param {string} selector @param {ParentNode} [within] @returns {HTMLElement[]} */
export const all = (selector, within = document) => [.../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector))];

/** @param {string} id */
export const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Makes an element. Its strings are text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Handles an event on whatever matches a selector, now or after the page is updated.
 * @param {string} type @param {string} selector @param {(element: any, event: any) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element && !event.defaultPrevented) handle(element, event);
  });
}

/** @param {string} html */
export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

let toastTimer = 0;

/** Says something for a few seconds. @param {string} text @param {HTMLElement[]} actions */
export function toast(text, ...actions) {
  byID("toast").replaceChildren(make("p", {}, text, ...actions));
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => byID("toast").replaceChildren(), 4000 + 40 * text.length + 3000 * actions.length);
}

/** Shows an error inside a form, or with no text clears it. @param {HTMLFormElement} form @param {string} text */
export function complain(form, text) {
  form.querySelector("[data-complaint]")?.remove();
  if (!text) return;
  const error = make("p", { className: "error", role: "alert" }, text);
  error.dataset.complaint = "";
  form.append(error);
}

/** Asks before something risky. The safe answer has the focus. @param {string} question @param {string} yes @returns {Promise<boolean>} */
export function ask(question, yes) {
  const dialog = /** @type {HTMLDialogElement} */ (byID("ask"));
  const [refuse, agree] = all("button", dialog);
  byID("ask-text").textContent = question;
  refuse.textContent = t("Cancel", "取消");
  agree.textContent = yes;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/** Returns a form's fields, with the button that sent it. @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
export function fieldsOf(form, submitter) {
  return new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
}

export const unreachable = () => t("PupPal cannot be reached. Try again in a moment.", "现在连接不上 PupPal，请稍后再试。");
