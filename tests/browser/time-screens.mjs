// For scripts/bench: how long each screen takes, from an empty cache until nothing on it is loading.

import { launchBrowser } from "./harness/browser.mjs";

const TRIES = 5;
const { url, paths, credentials } = JSON.parse(process.argv[2]);
const browser = await launchBrowser();

/** Runs in the page. */
function timeIfShown() {
  const text = globalThis.document.querySelector("main")?.textContent ?? "";
  return /server_\d|agent-\d/.test(text) && !text.includes("Loading") && performance.now();
}

async function time(path) {
  const context = await browser.newContext({ baseURL: url });
  await context.request.post("/api/v1/sessions", { data: credentials, failOnStatusCode: true });
  const page = await context.newPage();
  await page.goto(path, { waitUntil: "commit" });
  const shown = await page.waitForFunction(timeIfShown);
  const milliseconds = await shown.jsonValue();
  await context.close();
  return milliseconds;
}

const slowest = {};
for (const path of paths) {
  for (let turn = 0; turn < TRIES; turn++) slowest[path] = Math.max(slowest[path] ?? 0, await time(path));
}
await browser.close();
console.log(JSON.stringify(slowest));
