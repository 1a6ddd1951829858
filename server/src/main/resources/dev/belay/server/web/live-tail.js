// Polls for arriving events while the page is visible and not paused. The server keeps no state for a tail.

import { STALE_AFTER_MILLIS, UNRESPONSIVE_MESSAGE, fetchPage, patchElement, showStaleWarning } from "./refresh.js";

const RETRY_DELAY_MILLIS = 3000;

const tail = document.getElementById("tail");
const tableBody = tail.querySelector("tbody");
const toggle = document.getElementById("tail-toggle");
const maxRowCount = Number(tail.dataset.maxRows);
let nextUrl = tail.dataset.nextUrl;
let updatedAt = new Date();
let arrivedCount = 0;
let skippedCount = 0;
let isCountExact = true;
let isPaused = false;
let polling = null;

const formatEventCount = (count) => `${isCountExact ? "" : "At least "}${count.toLocaleString("en-US")} ${count === 1 ? "event" : "events"}`;

/** The status is a live region, so it changes only with the connection's state, never with an event. */
function showStatus(text, severity) {
  const badge = document.getElementById("tail-status");
  if (badge.textContent !== text) Object.assign(badge, { textContent: text, className: `badge ${severity}` });
}

function showFailure(cause) {
  showStatus("Reconnecting", "warn");
  showStaleWarning(cause, updatedAt);
}

function applyUpdate(page) {
  const update = page.getElementById("tail").dataset;
  const rowsByEventId = new Map([...tableBody.rows].map((row) => [row.dataset.key, row]));
  for (const state of page.querySelectorAll("#tail-states > *")) {
    const current = rowsByEventId.get(state.dataset.key)?.querySelector("[data-delivery-state]");
    if (current) patchElement(current, state.firstElementChild);
  }
  const newRows = [...page.querySelectorAll("#tail tbody tr")].filter((row) => !rowsByEventId.has(row.dataset.key));
  for (const row of newRows) row.classList.add("arrived");
  tableBody.prepend(...newRows);
  for (const row of [...tableBody.rows].slice(maxRowCount)) {
    if (!row.contains(document.activeElement)) row.remove();
  }
  document.getElementById("tail-table").hidden = tableBody.rows.length === 0;
  tail.querySelector(".empty").hidden = tableBody.rows.length > 0;

  skippedCount += Number(update.skippedCount);
  arrivedCount += Number(update.skippedCount) + newRows.length;
  isCountExact &&= update.countExact === "true";
  if (arrivedCount > 0) document.getElementById("tail-count").textContent = `${formatEventCount(arrivedCount)} arrived`;
  document.getElementById("tail-skipped").hidden = skippedCount === 0;
  document.getElementById("tail-skipped-count").textContent = `${formatEventCount(skippedCount)} skipped.`;
  nextUrl = update.nextUrl;
  updatedAt = new Date();
}

function endSession() {
  isPaused = true;
  showStatus("Signed out", "bad");
  showStaleWarning("Your session has ended.", updatedAt);
  toggle.hidden = true;
  document.getElementById("tail-sign-in").hidden = false;
}

/** A failed request leaves the cursor unchanged, so the next one also returns the events that arrived meanwhile. */
async function pollUntilAborted(signal, delayMillis) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, delayMillis));
    if (signal.aborted) return;
    const staleTimer = setTimeout(() => showFailure(UNRESPONSIVE_MESSAGE), STALE_AFTER_MILLIS);
    const shownIds = [...tableBody.rows].slice(0, maxRowCount).map((row) => row.dataset.key);
    const { page, failure, signInUrl } = await fetchPage(`${nextUrl}&shown=${shownIds.join(".")}`, signal);
    clearTimeout(staleTimer);
    if (signal.aborted) return;
    if (signInUrl) return endSession();
    if (page) {
      applyUpdate(page);
      showStatus("Live", "good");
      document.getElementById("stale-warning").hidden = true;
    } else {
      showFailure(failure);
    }
    delayMillis = page ? Number(tail.dataset.intervalMillis) : RETRY_DELAY_MILLIS;
  }
}

function restartPolling(delayMillis) {
  polling?.abort();
  polling = new AbortController();
  if (!isPaused && !document.hidden) pollUntilAborted(polling.signal, delayMillis);
}

toggle.addEventListener("click", () => {
  isPaused = !isPaused;
  toggle.textContent = isPaused ? "Resume" : "Pause";
  showStatus(isPaused ? "Paused" : "Connecting", "plain");
  restartPolling(0);
});
document.addEventListener("visibilitychange", () => restartPolling(0));

showStatus("Live", "good");
toggle.hidden = false;
restartPolling(Number(tail.dataset.intervalMillis));
