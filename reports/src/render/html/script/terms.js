// Lets a reader look up the glossary's words where they stand.

import { element } from "./dom.js";

const GLOSSARY = [...document.querySelectorAll("#terms [data-pattern]")].map((entry) => ({
  entry,
  pattern: new RegExp(`\\b(?:${entry.getAttribute("data-pattern")})\\b`, "i"),
}));

const MEANING = element("dl", { id: "meaning", popover: "auto" });

/**
 * @param {Element} entry
 * @param {string} word
 */
function termButton(entry, word) {
  const onclick = () => {
    MEANING.replaceChildren(entry.cloneNode(true));
    // An open dialog makes all that is outside it inert.
    (button.closest("dialog") ?? document.body).append(MEANING);
    MEANING.showPopover();
  };
  const button = element("button", { className: "term", onclick }, word);
  return button;
}

/**
 * Marks the first use of each word in some sentences and headings.
 * @param {Element} part
 */
export function explainTerms(part) {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  for (const { entry, pattern } of GLOSSARY) {
    walker.currentNode = part;
    for (let text = walker.nextNode(); text instanceof Text; text = walker.nextNode()) {
      const [found, parent] = [pattern.exec(text.data), text.parentElement];
      if (!found || !parent?.matches("p, dt, thead th")) continue;
      const word = text.splitText(found.index);
      word.splitText(found[0].length);
      word.replaceWith(termButton(entry, found[0]));
      break;
    }
  }
}
