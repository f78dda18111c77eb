// Held-out accuracy over the work so far: a point for each retraining, with its 95% interval.

import { count, element, percent } from "./common.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [38, 270, 10, 66];

function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [attribute, value] of Object.entries(attributes)) node.setAttribute(attribute, value);
  node.append(...children);
  return node;
}

export const measured = ({ share, low, high }) => `${(100 * share).toFixed(1)}% (${Math.round(100 * low)}–${percent(high)})`;

export function curve(models) {
  const points = models.filter(({ accuracy }) => accuracy);
  if (!points.length) return [];
  const most = Math.max(...points.map((point) => point.checked_words));
  const high = Math.ceil(20 * Math.max(...points.map(({ accuracy }) => accuracy.high))) / 20;
  const low = Math.min(high - 0.05, Math.floor(20 * Math.min(...points.map(({ accuracy }) => accuracy.low))) / 20);
  const x = (point) => LEFT + ((RIGHT - LEFT) * point.checked_words) / most;
  const y = (share) => BOTTOM - ((BOTTOM - TOP) * (share - low)) / (high - low);
  const caption = (point) => `${measured(point.accuracy)} after ${count(point.checked_words, "checked word")}`;
  const chart = shape(
    "svg",
    { viewBox: "0 0 280 84", role: "img", "aria-label": points.map(caption).join("; ") },
    shape("path", { class: "axis", d: `M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}` }),
    ...[low, high].map((share) => shape("text", { x: LEFT - 4, y: y(share) + 3 }, percent(share))),
    shape("text", { x: RIGHT + 4, y: BOTTOM + 15 }, count(most, "checked word")),
    shape("polyline", { points: points.map((point) => `${x(point)},${y(point.accuracy.share)}`).join(" ") }),
    ...points.flatMap((point) => [
      shape("path", { class: "interval", d: `M${x(point)} ${y(point.accuracy.low)}V${y(point.accuracy.high)}` }),
      shape("circle", { cx: x(point), cy: y(point.accuracy.share), r: 3 }, shape("title", {}, caption(point))),
    ]),
  );
  return [element("figcaption", {}, `Held-out accuracy: ${measured(points.at(-1).accuracy)}`), chart];
}
