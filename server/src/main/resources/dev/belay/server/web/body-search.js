// Continues a search in bodies in the background, by following its Continue link and appending the matches.

import { fetchPage } from "./refresh.js";

const ROWS_PER_RUN = 50;
const MAX_ROWS = 1000;

const results = document.getElementById("results");
const rows = results.querySelector("tbody").rows;
const failureMessage = document.getElementById("search-failure");
const announcement = document.getElementById("search-announcement");
const button = document.getElementById("search-toggle");
const continueLink = document.getElementById("search-continue");
let nextUrl = continueLink?.href;
let runningSearch = null;

function appendResults(page) {
  results.querySelector("tbody").append(...page.querySelectorAll("#results tbody tr"));
  for (const element of results.querySelectorAll("[data-needs-matches]")) element.hidden = rows.length === 0;
  document.getElementById("search-progress").replaceWith(page.getElementById("search-progress"));
  nextUrl = page.getElementById("search-continue")?.getAttribute("href");
}

/** `stateText` describes a search that is not finished. */
function showState(stateText) {
  const countText = rows.length === 0 ? "No matches" : `${rows.length.toLocaleString("en-US")} ${rows.length === 1 ? "match" : "matches"}`;
  const heading = document.getElementById("search-heading");
  heading.textContent = `${countText}${nextUrl ? " so far" : ""}${heading.dataset.suffix ?? ""}`;
  document.getElementById("search-state").textContent = nextUrl ? stateText : "";
  if (!nextUrl && document.activeElement === button) heading.focus({ preventScroll: true });
  button.textContent = runningSearch ? "Stop" : "Continue";
  button.hidden = !nextUrl;
  const footer = document.getElementById("search-more");
  footer.hidden = !nextUrl || rows.length < ROWS_PER_RUN;
  footer.querySelector("button").textContent = runningSearch ? "Stop" : "Find more";
}

/** Searches until the table has `targetRowCount` rows. Only the start and the end are announced. */
async function runSearch(targetRowCount) {
  const { signal } = (runningSearch = new AbortController());
  failureMessage.hidden = true;
  announcement.textContent = "Searching.";
  while (nextUrl && rows.length < targetRowCount) {
    showState("Searching…");
    const { page, failure } = await fetchPage(nextUrl, signal);
    if (signal.aborted) break;
    if (failure) {
      failureMessage.textContent = `The search was interrupted. ${failure}`;
      failureMessage.hidden = false;
      break;
    }
    appendResults(page);
  }
  runningSearch = null;
  showState(rows.length < targetRowCount ? "Stopped." : "");
  announcement.textContent = `${document.getElementById("search-heading").textContent}. ${document.getElementById("search-progress").innerText}`;
}

function toggleSearch() {
  if (runningSearch) runningSearch.abort();
  else if (rows.length >= MAX_ROWS) location.assign(nextUrl);
  else runSearch(rows.length + ROWS_PER_RUN);
}

if (continueLink) {
  continueLink.remove();
  for (const toggle of results.querySelectorAll("[data-search-toggle]")) toggle.addEventListener("click", toggleSearch);
  runSearch(ROWS_PER_RUN);
}
