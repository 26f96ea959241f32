// Reads the page's data, and brings its sections to life.

import { followTheme } from "./chart.js";
import { drawCurve } from "./curve.js";
import { showDetail } from "./detail.js";
import { byId } from "./dom.js";
import { drawHeat } from "./heat.js";
import { drawScatter } from "./scatter.js";
import { showTable } from "./table.js";
import { drawTimeline } from "./timeline.js";

/** @type {PageData} */
const data = JSON.parse(byId("data", HTMLScriptElement).text);
/** @type {(row: unknown[]) => unknown} */
const withKeys = (row) => Object.fromEntries(data.maps.keys.map((key, at) => [key, row[at]]));
const allMaps = /** @type {MapRow[]} */ (data.maps.rows.map(withKeys));
/** @param {MapRow} map */
const openMap = (map) => showDetail(map, data.days);

followTheme();
showTable(allMaps, openMap);
// A section with nothing to draw says why instead, and has no chart.
if (document.getElementById("timeline-chart")) drawTimeline(data.timeline);
if (document.getElementById("cost-chart")) drawScatter(allMaps, openMap);
if (document.getElementById("heat-chart")) drawHeat(allMaps, openMap);
if (data.curve) drawCurve(data.curve);
