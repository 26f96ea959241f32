// Reads the page's data, and brings its sections to life.

import { followThemeAndPaper } from "./chart.js";
import { drawCurve } from "./curve.js";
import { followDetail } from "./detail.js";
import { byId } from "./dom.js";
import { drawHeat } from "./heat.js";
import { showLag } from "./lag.js";
import { drawScatter } from "./scatter.js";
import { showTable } from "./table.js";
import { explainTerms } from "./terms.js";
import { drawStalls } from "./stalls.js";
import { drawTimeline } from "./timeline.js";
import { typeset } from "./typeset.js";
import { followLinks } from "./view.js";

/** @type {PageData} */
const data = JSON.parse(byId("data", HTMLScriptElement).text);
/** @type {(row: unknown[]) => unknown} */
const withKeys = (row) => Object.fromEntries(data.maps.keys.map((key, at) => [key, row[at]]));
const allMaps = /** @type {MapRow[]} */ (data.maps.rows.map(withKeys));

followThemeAndPaper();
typeset(document.body);
document.querySelectorAll("section:not(#terms), .tiles").forEach(explainTerms);
showTable(allMaps);
// A section with nothing to draw says why instead, and has no chart.
if (document.getElementById("timeline-chart")) drawTimeline(data.timeline);
if (data.stalls) drawStalls(data.stalls, data.timeline);
if (document.getElementById("lag")) showLag(data.timeline, data.lag_flags);
if (document.getElementById("cost-chart")) drawScatter(allMaps);
if (document.getElementById("heat-chart")) drawHeat(allMaps);
if (data.curve) drawCurve(data.curve, data.curve_axes);
followLinks();
followDetail(allMaps, data.days);
