// The panel that says why a word got its tag.

import { api, byId, capitalised, element, meter, percent, wordForm } from "./common.js";

let latest;

const row = (...cells) => element("tr", {}, cells.map((cell) => element("td", {}, element("bdi", {}, cell))));
const section = (title, rows) => (rows.length ? [element("h3", {}, title), element("table", {}, rows)] : []);
const share = (value) => [`${percent(value)} `, meter(value)];
const voteRow = ([member, { tag, confidence }]) => (tag === null ? row(member, "abstains", "") : row(member, tag, share(confidence)));
const ruleRow = (effect, rule) => row([capitalised(effect), element("small", {}, rule)]);

export function hideExplanation() {
  latest = null;
  byId("explanation").classList.remove("open");
  byId("reasons").replaceChildren();
}

export async function showExplanation(words, index, values) {
  const heading = element("h2", {}, wordForm(words[index]), element("bdi", { className: "tag machine" }, words[index].tag ?? "no tag"));
  byId("reasons").replaceChildren(heading);
  byId("explanation").classList.add("open");
  const asked = (latest = api("explain", { words: words.map((word) => word.text), index }));
  const { explanation, alternatives } = await asked;
  if (asked !== latest) return;
  const { tag, votes, analyses, rules, effects, notes, unknown } = explanation;
  const likeliest = alternatives.filter(({ probability }) => tag !== null && probability > 0);
  heading.after(
    element("p", { className: "quiet" }, unknown ? "Not seen in training." : "Seen in training."),
    ...notes.map((note) => element("p", { className: "notice" }, note)),
    ...section("Likeliest tags", likeliest.map(({ tag, probability }) => row(tag, share(probability)))),
    ...section("Other layers", values.filter(([, value]) => value).map((cells) => row(...cells))),
    ...section("Members", Object.entries(votes).map(voteRow)),
    ...section("Analyses", analyses.map((analysis) => row(analysis))),
    ...Object.entries(rules).flatMap(([member, fired]) =>
      section(`Rules that fired (${member})`, fired.map((rule, at) => ruleRow(effects[member][at], rule))),
    ),
  );
}
