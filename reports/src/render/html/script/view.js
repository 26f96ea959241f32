// What the reader has chosen lives in the address, as in `#maps&kind=Lazy`. So Back, a reload and a
// shared link all show the same page.

/** @typedef {"q" | "kind" | "sort" | "map" | "at" | "heat"} Choice */

/** @type {(() => void)[]} */
const followers = [];

function address() {
  const [section, ...choices] = location.hash.slice(1).split("&");
  return { section, choices: new URLSearchParams(choices.join("&")) };
}

/** @param {Choice} choice */
export const chosen = (choice) => address().choices.get(choice) ?? "";

/**
 * @param {Partial<Record<Choice, string>>} changes An empty value takes a choice back.
 * @param {{ section?: string, isMinor?: boolean }} how Back skips a minor step.
 */
export function choose(changes, { section = address().section, isMinor = false } = {}) {
  const { choices } = address();
  for (const [choice, value] of Object.entries(changes)) {
    if (value) choices.set(choice, value);
    else choices.delete(choice);
  }
  const hash = `#${section}${choices.size > 0 ? `&${choices}` : ""}`;
  if (hash !== location.hash) history[isMinor ? "replaceState" : "pushState"](null, "", hash);
  followers.forEach((follower) => follower());
}

/**
 * Shows some choices, now and whenever they change.
 * @param {Choice[]} choices
 * @param {() => void} show
 */
export function follow(choices, show) {
  const state = () => JSON.stringify(choices.map(chosen));
  let shown = state();
  followers.push(() => {
    if (shown === state()) return;
    shown = state();
    show();
  });
  show();
}

/** Makes links within the page keep the choices. Call it once the sections have their height. */
export function followLinks() {
  const scroll = () => document.getElementById(address().section)?.scrollIntoView();
  addEventListener("popstate", () => followers.forEach((follower) => follower()));
  for (const link of document.querySelectorAll("a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const changes = Object.fromEntries(new URLSearchParams(link.dataset.view));
      const section = link.hash.slice(1);
      choose(changes, { section });
      const target = document.getElementById(section);
      if (!target || target.contains(link)) return;
      scroll();
      // The next Tab goes on from there, as after an ordinary link.
      target.tabIndex = -1;
      target.focus({ preventScroll: true });
    });
  }
  scroll();
}
