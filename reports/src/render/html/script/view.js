// What the reader has chosen lives in the address, as in `#maps&kind=Lazy`. So Back, a reload and a
// shared link all show the same page.

/** @typedef {"q" | "kind" | "sort" | "rows" | "map" | "at" | "heat"} Choice */

/**
 * What an entry of the browser's history holds beside its address.
 * @typedef {object} Entry
 * @property {number} [scrollY] Where the reader last was.
 * @property {Choice[]} [added] The choices that the step to it changed.
 */

/** Browsers limit how often a page may change its history. */
const SCROLL_REST_MS = 150;

/** @type {(() => void)[]} */
const followers = [];

function address() {
  const [section, ...choices] = location.hash.slice(1).split("&");
  return { section, choices: new URLSearchParams(choices.join("&")) };
}

/** @returns {Entry} */
const entry = () => history.state ?? {};

const keepPlace = () => history.replaceState({ ...entry(), scrollY }, "");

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
  if (isMinor) {
    history.replaceState({ ...entry(), scrollY }, "", hash);
  } else if (hash !== location.hash) {
    keepPlace();
    history.pushState({ scrollY, added: Object.keys(changes) }, "", hash);
  }
  followers.forEach((follower) => follower());
}

/**
 * Takes a choice back, and leaves no step of it in the history.
 * @param {Choice} choice
 */
export function undo(choice) {
  if (entry().added?.includes(choice)) history.back();
  else choose({ [choice]: "" }, { isMinor: true });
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

const showSection = () => document.getElementById(address().section)?.scrollIntoView();

/** Where the reader was at this entry, or else at its section. */
function showPlace() {
  const top = entry().scrollY;
  if (top === undefined) showSection();
  else scrollTo({ top });
}

/**
 * Makes links keep the choices, and Back the reader's place. Call it once the sections have their
 * height.
 */
export function followLinks() {
  // The browser would go to the top of the section that an address names.
  history.scrollRestoration = "manual";
  let resting = 0;
  addEventListener("scroll", () => {
    clearTimeout(resting);
    resting = window.setTimeout(keepPlace, SCROLL_REST_MS);
  });
  addEventListener("beforeunload", keepPlace);
  addEventListener("popstate", () => {
    clearTimeout(resting);
    followers.forEach((follower) => follower());
    showPlace();
    // Some browsers go to the section all the same, after this event.
    requestAnimationFrame(showPlace);
  });
  for (const link of document.querySelectorAll("a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const changes = Object.fromEntries(new URLSearchParams(link.dataset.view));
      const section = link.hash.slice(1);
      choose(changes, { section });
      const target = document.getElementById(section);
      if (!target || target.contains(link)) return;
      showSection();
      keepPlace();
      // The next Tab goes on from there, as after an ordinary link.
      target.tabIndex = -1;
      target.focus({ preventScroll: true });
    });
  }
  showPlace();
}

/**
 * Turns the present entry into one that shows some choices in a section.
 * @param {Partial<Record<Choice, string>>} changes
 * @param {string} section
 */
export function redirect(changes, section) {
  choose(changes, { section, isMinor: true });
  showSection();
  keepPlace();
}
