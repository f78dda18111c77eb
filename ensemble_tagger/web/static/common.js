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

const RIGHT_TO_LEFT = /^\P{L}*[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

// The direction of a word's first letter, or null if it has no letters.
const ownDirection = ({ text }) => (/\p{L}/u.test(text) ? (RIGHT_TO_LEFT.test(text) ? "rtl" : "ltr") : null);

// A word without letters takes the direction around it, so that brackets face inwards.
export const wordForm = (word) =>
  element(ownDirection(word) ? "bdi" : "span", { className: word.unknown ? "form unknown" : "form" }, word.text);

export const meter = (value) =>
  element("meter", { value, low: 0.7, high: 0.9, optimum: 1, title: `${percent(value)} confident` });

// Most words decide, so that a Latin name at the start does not turn an Urdu sentence round.
export function direction(words) {
  const directions = words.map(ownDirection).filter(Boolean);
  return directions.filter((dir) => dir === "rtl").length * 2 > directions.length ? "rtl" : "ltr";
}

// The nodes of the words, with each stretch that runs against `dir`, such as "New York Times" in Urdu, in a `.run`.
export function inRuns(words, nodes, dir) {
  const directions = words.map(ownDirection);
  const grouped = [];
  for (let start = 0, end = 1; start < words.length; start = end++) {
    const own = directions[start] ?? dir;
    for (let next = end; own !== dir && next < words.length && directions[next] !== dir; next++) {
      if (directions[next] || (next === end && /\d/.test(words[next].text))) end = next + 1;
    }
    grouped.push(end > start + 1 ? element("span", { className: "run", dir: own }, nodes.slice(start, end)) : nodes[start]);
  }
  return grouped;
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
