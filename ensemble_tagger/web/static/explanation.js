// The panel that says why a word got its tag.

import { api, byId, element, meter, percent, wordForm } from "./common.js";

let latest;

const row = (...cells) => element("tr", {}, cells.map((cell) => element("td", {}, element("bdi", {}, cell))));
const section = (title, rows) => (rows.length ? [element("h3", {}, title), element("table", {}, rows)] : []);
const share = (value) => [`${percent(value)} `, meter(value)];

export async function showExplanation(words, index) {
  const asked = (latest = api("explain", { words: words.map((word) => word.text), index }));
  const { explanation, alternatives } = await asked;
  if (asked !== latest) return;
  const { votes, analyses, rules, unknown } = explanation;
  const voteRow = ([member, { tag, confidence }]) => (tag === null ? row(member, "abstains", "") : row(member, tag, share(confidence)));
  byId("explanation").replaceChildren(
    element("h2", {}, wordForm(words[index]), element("bdi", { className: "tag machine" }, explanation.tag ?? "–")),
    element("p", { className: "quiet" }, unknown ? "Not seen in training: judged by its spelling and neighbours." : "Seen in training."),
    ...section("Likeliest tags", alternatives.map(({ tag, probability }) => row(tag, share(probability)))),
    ...section("Members", Object.entries(votes).map(voteRow)),
    ...section("Analyses", analyses.map((analysis) => row(analysis))),
    ...Object.entries(rules).flatMap(([member, fired]) => section(`Fired: ${member}`, fired.map((rule) => row(rule)))),
  );
}
