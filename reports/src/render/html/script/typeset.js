// Readies the answers' text for a narrow screen. The words stay as they are.

import { element } from "./dom.js";

/** A flag, a date, or a number with its unit. A line must not break inside one. */
const FIGURE =
  /(--[a-z-]+|\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?|\d[\d,.]* (?:[KMGT]iB|[µm]?s|min|[Bhd])\b)/;

const COMMAND = /`(maplens [^`]+)`/;

/**
 * @param {Iterable<Element>} parents
 * @param {RegExp} pattern With one group.
 * @param {(text: string) => Element} wrap
 */
function wrapMatches(parents, pattern, wrap) {
  for (const text of [...parents].flatMap((it) => [...it.childNodes])) {
    if (!(text instanceof Text)) continue;
    text.replaceWith(...text.data.split(pattern).map((it, at) => (at % 2 ? wrap(it) : it)));
  }
}

/** @param {Element} part */
export function typeset(part) {
  wrapMatches(part.querySelectorAll("p"), COMMAND, (text) => element("code", {}, text));
  const sentences = part.querySelectorAll("p, code, td.long, .comparison td, h3 a");
  wrapMatches(sentences, FIGURE, (text) => element("span", { className: "figure" }, text));
  // On a phone, a table with sentences becomes a list, where each cell needs its own heading.
  for (const table of part.querySelectorAll("table")) {
    if (!table.querySelector("td.long:not(:first-child)")) continue;
    table.classList.add("wordy");
    for (const cell of table.querySelectorAll("td")) {
      cell.dataset.title = table.rows[0].cells[cell.cellIndex].textContent ?? "";
    }
  }
}
