// The HTML report in headless Chromium. The parts run in one process, to share a browser and stores.

import "./layout.js";
import "./maps.js";
import "./places.js";
import "./stalls.js";
import "./timeline.js";
import "./words.js";
