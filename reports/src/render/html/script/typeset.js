// Readies the answers' text for a narrow screen. The words stay as they are.

import { element } from "./dom.js";

/** A date, or a number with its unit. A line must not break inside one. */
const FIGURE = /(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?|\d[\d,.]* (?:[KMGT]iB|[µm]?s|min|[Bhd])\b)/;

/** @param {Element} part */
export function typeset(part) {
  const sentences = part.querySelectorAll("p, code, td.long, h3 a");
  for (const text of [...sentences].flatMap((it) => [...it.childNodes])) {
    if (!(text instanceof Text)) continue;
    const pieces = text.data.split(FIGURE);
    text.replaceWith(
      ...pieces.map((it, at) => (at % 2 ? element("span", { className: "figure" }, it) : it)),
    );
  }
  // On a phone, a table with sentences becomes a list, where each cell needs its own heading.
  for (const table of part.querySelectorAll("table")) {
    if (!table.querySelector("td.long:not(:first-child)")) continue;
    table.classList.add("wordy");
    for (const cell of table.querySelectorAll("td")) {
      cell.dataset.title = table.rows[0].cells[cell.cellIndex].textContent ?? "";
    }
  }
}
