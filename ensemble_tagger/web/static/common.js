// What the pages share. Users' text enters a page only through element(), which makes text nodes of it.

export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const isDoubtful = (confidence) => confidence < 0.9;

export function element(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const wordForm = (word) => element("bdi", { className: word.unknown ? "form unknown" : "form" }, word.text);

export const meter = (value) =>
  element("meter", { value, low: 0.7, high: 0.9, optimum: 1, title: `${percent(value)} confident` });

// Most words decide, so that a Latin name at the start does not turn an Urdu sentence round.
export function direction(words) {
  const probe = document.body.appendChild(element("bdi", { hidden: true }));
  const lettered = words.filter((word) => /\p{L}/u.test(word.text));
  const rightToLeft = lettered.filter((word) => Object.assign(probe, { textContent: word.text }).matches(":dir(rtl)"));
  probe.remove();
  return rightToLeft.length * 2 > lettered.length ? "rtl" : "ltr";
}

// How far an arrow key moves through the words, in reading order.
export const arrowStep = (key, dir) => ({ ArrowRight: 1, ArrowLeft: -1 })[key] * (dir === "rtl" ? -1 : 1);

// A GET without a body; otherwise a POST of a file or of JSON.
export async function request(path, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const options = body === undefined ? {} : { method: "POST", ...(body instanceof Blob ? { body } : json) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("the server does not answer, so that was not done. Start it again, then retry");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const api = async (path, body) => (await request(path, body)).json();

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// A message stays until the next action.
export function say(text = "", className = "") {
  Object.assign(byId("message"), { textContent: capitalised(text), className });
}

export const complain = (error) => say(error.message, "error");
