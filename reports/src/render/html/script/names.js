// Finds maps by name, and shortens names for charts.

/**
 * As the commands compare names: without case, outer spaces or a final `.gat`.
 * @param {string} name
 */
function keyOf(name) {
  const folded = name.trim().toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize("NFC");
  return folded.replace(/(?<=\S)\s*\.gat$/, "");
}

/** @param {string} text */
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/**
 * @param {string} glob
 * @returns {string}
 */
const globSource = (glob) =>
  glob.replace(/\[([!^]?)(.[^\]]*)\]|\{([^{}]*)\}|./gsu, (part, not, letters, choices) => {
    if (letters) return `[${not ? "^" : ""}${escaped(letters)}]`;
    if (choices !== undefined) return `(?:${choices.split(",").map(globSource).join("|")})`;
    return part === "*" ? ".*" : part === "?" ? "." : escaped(part);
  });

/**
 * Finds what `--map` does. Text that is no pattern or file name also finds the names that hold it,
 * so that the list narrows as it is typed.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
export function nameMatcher(text) {
  const key = keyOf(text);
  if (/\.gat\s*$/i.test(text) || /[*?]|\[.+\]|\{.*\}/.test(key)) {
    try {
      const pattern = new RegExp(`^${globSource(key.replace(/\*+/g, "*"))}$`, "su");
      return (name) => keyOf(name) === key || pattern.test(keyOf(name));
    } catch {
      // A range such as [z-a] is no pattern, but a name may hold it.
    }
  }
  return (name) => keyOf(name).includes(key);
}

/**
 * The maps that a text finds, by their names or their aliases.
 * @param {MapRow[]} maps
 * @param {(name: string) => boolean} matches
 */
export const mapsNamed = (maps, matches) =>
  maps.filter((map) => matches(map.map) || map.aliases?.some(matches));

/**
 * The map that a link means: the one of that name, or else the only one that a search finds.
 * @param {MapRow[]} maps
 * @param {string} text
 */
export function linkedMap(maps, text) {
  const [named] = mapsNamed(maps, (name) => keyOf(name) === keyOf(text));
  const found = mapsNamed(maps, nameMatcher(text));
  return named ?? (found.length === 1 ? found[0] : undefined);
}

/**
 * Cuts names to about `room` letters, keeping the part of each that tells it from the others.
 * @param {string[]} names
 * @param {number} room
 */
export function shortNames(names, room) {
  const spelled = names.map((name) => [...name]);
  const tails = spelled.map((letters) => letters.slice(1 - room).join(""));
  return spelled.map((letters, at) => {
    if (letters.length <= room) return names[at];
    const twins = spelled.filter((_, other) => other !== at && tails[other] === tails[at]);
    if (twins.length === 0) return `…${tails[at]}`;
    const differs = twins.map((twin) => letters.findIndex((it, place) => it !== twin[place]));
    const half = Math.floor(room / 2);
    const from = Math.max(0, Math.max(...differs) - Math.floor(half / 2));
    const part = letters.slice(from, from + half).join("");
    return `${from > 0 ? "…" : ""}${part}…${letters.slice(2 - half).join("")}`;
  });
}
