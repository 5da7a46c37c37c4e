// Every check-in is written down on the phone before it is sent, and stays until the
// server has it. Its key makes sending it twice harmless.

import { all, ask, byID, make, t } from "./dom.js";

/**
 * @typedef {object} Item
 * @property {string} key
 * @property {string} who the member or the care session that made it, and alone may send it
 * @property {string} action
 * @property {string} title
 * @property {Record<string, string>} fields
 * @property {ArrayBuffer} [photo] Safari cannot always store a Blob
 * @property {number} madeAt
 * @property {number} heldUntil until then, whoever made it is waiting for the answer
 * @property {string} [problem] why the last try failed
 * @property {boolean} [refused] so trying again is of no use
 *
 * @typedef {object} Answer
 * @property {string} [path] set once the server has it
 * @property {string} [message]
 * @property {boolean} [open]
 * @property {boolean} [worrying]
 * @property {string} [error]
 * @property {boolean} [retry]
 * @property {boolean} [unconfirmed]
 * @property {boolean} [ended]
 */

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/**
 * Resolves once a request's transaction is on disk.
 * @template T @param {IDBTransactionMode} mode @param {(store: IDBObjectStore) => IDBRequest<T>} request @returns {Promise<T>}
 */
async function transact(mode, request) {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("puppal", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("queue", { keyPath: "key" });
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  try {
    const transaction = (await database).transaction("queue", mode, { durability: "strict" });
    const pending = request(transaction.objectStore("queue"));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(pending.result);
      transaction.onabort = () => reject(transaction.error);
    });
  } catch (error) {
    database = undefined; // phones close it while the page sleeps
    throw error;
  }
}

/** Stores an item, and reports whether the phone let it. @param {Item} item */
export const keep = (item) => transact("readwrite", (store) => store.put(item)).then(() => true, () => false);

/** @param {Item} item */
export const drop = (item) => transact("readwrite", (store) => store.delete(item.key)).catch(() => {});

/** Returns everyone's items, oldest first. @returns {Promise<Item[]>} */
const stored = () => transact("readonly", (store) => store.getAll()).then((items) => items.sort((a, b) => a.madeAt - b.madeAt), () => []);

const isOwn = (/** @type {Item} */ item) => item.who === document.body.dataset.who;

/** Returns the visitor's items. */
export const waiting = async () => (await stored()).filter(isOwn);

/** Returns how long to wait for an answer, allowing 5 KB a second. @param {Item} item */
export const patience = (item) => 15_000 + (item.photo?.byteLength ?? 0) / 5;

/** Sends an item once. @param {Item} item @param {boolean} confirmed @returns {Promise<Answer>} */
export async function send(item, confirmed) {
  const body = new FormData();
  const extra = { key: item.key, who: item.who, made_at: item.madeAt, sent_at: Date.now(), confirmed: confirmed ? "yes" : "" };
  for (const [name, value] of Object.entries({ ...item.fields, ...extra })) body.set(name, String(value));
  if (item.photo) body.set("photo", new Blob([item.photo]), "photo");
  try {
    const response = await fetch(item.action, { method: "POST", body, headers: { Accept: "application/json" }, signal: AbortSignal.timeout(patience(item)) });
    // Whatever else answers, such as a proxy or a hotel's sign-in page, has not stored it.
    const answer = await response.json().catch(() => ({}));
    if (answer.path || "retry" in answer) return answer;
    if (response.status === 413) return { error: t("The photo is too large to get through.", "照片太大，无法发送。") };
  } catch {
    // There is no signal.
  }
  return { retry: true };
}

let flushing = false;

/** On a weak signal a photo may never get through, so it holds up nothing else. @param {Item} item */
const turn = (item) => (item.fields.urgent ? 0 : item.photo ? 2 : 1);

/** Marks an item as being sent, and reports whether it is still there to send. @param {Item} item */
async function hold(item) {
  let held = false;
  await transact("readwrite", (store) => {
    const reading = store.get(item.key);
    reading.onsuccess = () => {
      held = Boolean(reading.result) && reading.result.heldUntil <= Date.now();
      if (held) store.put({ ...item, heldUntil: Date.now() + patience(item) });
    };
    return reading;
  }).catch(() => {});
  return held;
}

/** Sends what is waiting, and returns the answers for what arrived. */
export async function flush() {
  /** @type {Answer[]} */
  const arrived = [];
  if (flushing) return arrived;
  flushing = true;
  for (const item of (await waiting()).sort((a, b) => turn(a) - turn(b))) {
    if (item.refused || !(await hold(item))) continue;
    const answer = await send(item, true); // a dose that was logged offline is already given
    if (answer.path) {
      arrived.push(answer);
      await drop(item);
      continue;
    }
    await keep({ ...item, heldUntil: 0, ...(answer.error && { problem: answer.error, refused: !answer.retry }) });
    if (!answer.error) break;
  }
  flushing = false;
  await show();
  return arrived;
}

/** Reports whether an item answers the meal or dose that a form would log. @param {Item} item @param {HTMLFormElement} form */
export function answers(item, form) {
  const fields = new FormData(form), due = fields.get("due");
  if (item.refused || item.action !== form.getAttribute("action") || item.fields.kind !== fields.get("kind")) return false;
  return due ? item.fields.due === due : Boolean(item.fields.medication) && item.fields.medication === fields.get("medication");
}

/** Returns the items that a sitter made in an earlier session, which this one cannot send. @param {Item[]} everyone */
function stranded(everyone) {
  const problem = t("It belongs to earlier care, so it cannot be sent.", "这条打卡属于之前的寄养，无法发送。");
  const isSitters = (path = "") => /^\/sit(\/|$)/.test(path);
  return everyone.filter((item) => !isOwn(item) && isSitters(item.action) && isSitters(document.body.dataset.path))
    .map((item) => ({ ...item, problem, refused: true, heldUntil: 0 }));
}

let shown = "";

/** Lists the queue on the page. While nobody is signed in, it is only counted. */
export async function show() {
  const everyone = await stored(), items = [...stranded(everyone), ...everyone.filter(isOwn)], section = byID("queue");
  for (const form of /** @type {HTMLFormElement[]} */ (all("form[data-check-in]"))) {
    form.classList.toggle("is-queued", items.some((item) => answers(item, form)));
  }
  const state = JSON.stringify([everyone.length, items.map((item) => [item.key, item.problem, item.heldUntil > Date.now()])]);
  if (state === shown) return;
  shown = state;
  for (const image of all("img", section)) URL.revokeObjectURL(image.getAttribute("src") ?? "");

  const locked = document.body.dataset.who ? 0 : everyone.filter((item) => !item.refused).length;
  section.hidden = !items.length && !locked;
  section.replaceChildren(
    make("h2", {}, t("Not sent yet", "尚未发送")),
    locked
      ? make("p", { className: "hint" }, t(`Waiting on this phone: ${locked}. They are sent once you are connected and signed in.`, `这台手机上有 ${locked} 条打卡，联网并登录后会自动发送。`))
      : make("ul", { className: "list" }, ...items.map(row)),
  );
  if (items.some((item) => !item.heldUntil && (item.fields.urgent || item.fields.note))) {
    section.append(make("p", { className: "error" }, t("Nobody has seen this yet. If it is urgent, phone the vet or the owner.", "还没有人看到这些内容。如果情况紧急，请直接打电话给兽医或主人。")));
  }
}

/** @param {Item} item */
function row(item) {
  const time = new Date(item.madeAt).toLocaleString(document.documentElement.lang, { weekday: "short", hour: "2-digit", minute: "2-digit", hour12: false });
  const sending = item.heldUntil > Date.now();
  const status = item.problem ?? (sending ? t("Sending…", "正在发送…") : t("Waiting for a connection", "等待网络"));
  const discard = make("button", { className: "quiet small", hidden: sending }, t("Discard", "丢弃"));
  discard.onclick = async () => {
    if (await ask(t("This check-in was never sent. Discard it for good?", "这条打卡还没有发送，确定要丢弃吗？"), t("Discard", "丢弃"))) await drop(item).then(show);
  };
  return make("li", { className: "row" },
    item.photo ? make("img", { className: "tile", alt: "", src: URL.createObjectURL(new Blob([item.photo])) }) : "",
    make("span", { className: "grow" },
      make("b", {}, item.title),
      make("span", { className: "typed" }, item.fields.note ?? item.fields.weight ?? ""),
      make("small", { className: item.problem ? "error" : "" }, `${time} · ${status}`)),
    discard);
}
