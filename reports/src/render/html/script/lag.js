// Shows `lag`'s answer for the chosen point of the timeline. The answers are written in Rust.

import { byId, element } from "./dom.js";
import { count, wallTime } from "./format.js";
import { explainTerms } from "./terms.js";
import { typeset } from "./typeset.js";
import { choose, chosen, follow } from "./view.js";

/** As in the page's template: longer text may wrap. */
export const LONG_CELL = 22;

/** @returns {Promise<(LagAnswer | null)[]>} */
function unpackAnswers() {
  const packed = atob(byId("lag-answers", HTMLScriptElement).text);
  const bytes = new Blob([Uint8Array.from(packed, (letter) => letter.charCodeAt(0))]);
  return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {TextTable} table */
function tableElements({ columns, rows, left_out }) {
  /**
   * @param {string} text
   * @param {number} at
   */
  const look = (text, at) => ({
    className: columns[at].align === "right" ? "number" : text.length > LONG_CELL ? "long" : "",
  });
  const titles = columns.map((it, at) =>
    element("th", { scope: "col", ...look("", at) }, it.title),
  );
  const lines = rows.map((row) =>
    element("tr", {}, ...row.map((cell, at) => element("td", look(cell, at), cell))),
  );
  const head = element("thead", {}, element("tr", {}, ...titles));
  const table = element("table", {}, head, element("tbody", {}, ...lines));
  const frame = { className: "scroll", tabIndex: 0, role: "group", ariaLabel: "The servers then" };
  const more = `${count(left_out)} more; the command lists them all.`;
  return [
    element("div", frame, table),
    ...(left_out ? [element("p", { className: "note" }, more)] : []),
  ];
}

/**
 * @param {Block} block
 * @returns {HTMLElement[]}
 */
function blockElements(block) {
  if (block.kind === "table") return tableElements(block.content);
  return block.kind === "hint"
    ? []
    : [element(block.kind === "text" ? "p" : "h3", {}, block.content)];
}

/**
 * The place of the chosen point, or else of the worst.
 * @param {Timeline} timeline
 */
export function chosenPlace({ start, step }) {
  const worst = document.querySelector("#lag [data-view]")?.getAttribute("data-view");
  return Math.floor((Number(chosen("at") || worst?.replace("at=", "")) - start) / step);
}

/**
 * @param {Timeline} timeline
 * @param {number} place
 * @param {boolean} [isMinor]
 */
export const choosePlace = ({ start, step }, place, isMinor) =>
  choose({ at: String(start + place * step) }, { section: "timeline", isMinor });

/**
 * The answer for a point at which no load was measured.
 * @param {Timeline} timeline
 * @param {number} place
 * @returns {LagAnswer}
 */
function emptyAnswer({ start, step, times, repeated_times, players }, place) {
  if (times[place] === undefined) {
    return {
      command: "lag",
      blocks: [{ kind: "text", content: "That time is not in this report." }],
    };
  }
  const [from, to] = [place, place + 1].map((at) => new Date(start + at * step).toISOString());
  const time = repeated_times[place] ?? wallTime(times[place]);
  const what = players[place] === null ? "No server reported" : "No load was measured";
  return {
    command: `lag --from ${from.slice(0, 16)}Z --to ${to.slice(0, 16)}Z`,
    blocks: [{ kind: "text", content: `${what} at ${time}.` }],
  };
}

/**
 * @param {Timeline} timeline
 * @param {string} flags
 */
export function showLag(timeline, flags) {
  const [title, holder] = ["lag-title", "lag-answer"].map((id) => byId(id, HTMLElement));
  const code = /** @type {HTMLElement} */ (document.querySelector("#lag code"));
  const worst = { title: title.textContent, code: code.textContent, answer: holder.children[0] };
  /** @type {ReturnType<typeof unpackAnswers> | undefined} */
  let answers;

  follow(["at"], async () => {
    const all = chosen("at") ? await (answers ??= unpackAnswers()) : [];
    if (!chosen("at")) {
      [title.textContent, code.textContent] = [worst.title, worst.code];
      holder.replaceChildren(worst.answer);
      return;
    }
    const place = chosenPlace(timeline);
    const answer = all[place] ?? emptyAnswer(timeline, place);
    const shown = element("div", {}, ...answer.blocks.flatMap(blockElements));
    shown.dataset.command = answer.command;
    typeset(shown);
    explainTerms(shown);
    title.textContent = "The chosen quarter hour";
    code.textContent = `maplens ${answer.command}${flags}`;
    holder.replaceChildren(shown);
  });

  const measured = [...timeline.times.keys()].filter((place) =>
    timeline.loads.some(({ values }) => values[place] !== null),
  );
  /** @param {number | undefined} place */
  const go = (place) => place === undefined || choosePlace(timeline, place, true);
  byId("earlier", HTMLElement).onclick = () =>
    go(measured.findLast((it) => it < chosenPlace(timeline)));
  byId("later", HTMLElement).onclick = () => go(measured.find((it) => it > chosenPlace(timeline)));
}
