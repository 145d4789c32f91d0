// Copy the browser libraries into the package with their licences, so that users need no Node and no CDN.
// To upgrade one: change its version in package.json, then `npm install && npm run vendor`.
import { copyFileSync } from "node:fs";

const FILES = {
  "cytoscape/dist/cytoscape.min.js": "graphs/static/cytoscape.min.js",
  "cytoscape/LICENSE": "graphs/static/cytoscape.LICENSE",
};

for (const [from, to] of Object.entries(FILES)) copyFileSync(`node_modules/${from}`, `src/relatum/${to}`);
