// Tries the editor's draft without leaving the page, which keeps the cursor and the undo history.

import { fetchPage, pageNavigator, patchElement } from "./refresh.js";

const REQUEST_TIMEOUT_MILLIS = 60000;

let form;
let isRunning = false;
let hasNewDraft = false;

function addLineNumbers(textarea) {
  const numbers = Object.assign(document.createElement("pre"), { className: "line-numbers", ariaHidden: "true" });
  const update = () => {
    numbers.textContent = textarea.value.split("\n").map((_, index) => index + 1).join("\n");
    numbers.scrollTop = textarea.scrollTop;
  };
  textarea.before(numbers);
  textarea.addEventListener("input", update);
  textarea.addEventListener("scroll", () => (numbers.scrollTop = textarea.scrollTop));
  update();
}

/** Updates the results, and returns the cause of a failure or else an empty string. */
async function fetchResults() {
  const regions = form.querySelectorAll("[data-result]");
  try {
    const body = new URLSearchParams(new FormData(form));
    const response = await pageNavigator.fetch(form.action, { method: "POST", body, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MILLIS) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.status === 401) return "Your session has ended. Copy your changes, and then reload the page.";
    if (!page.querySelector("form.editor")) return page.querySelector("[data-error]")?.textContent ?? `The server responded with HTTP ${response.status}.`;
    for (const region of regions) patchElement(region, page.getElementById(region.id));
    // A radio button that was clicked ignores its attribute, which an entered id may have changed.
    if (!hasNewDraft) form.querySelectorAll("[type=radio]").forEach((radio) => (radio.checked = radio.defaultChecked));
    return "";
  } catch {
    return "The server is not responding.";
  }
}

/** Sends one request at a time, so that the last results are those of the latest draft. */
async function tryDraft() {
  hasNewDraft = true;
  if (isRunning) return;
  isRunning = true;
  form.ariaBusy = "true";
  while (hasNewDraft) {
    hasNewDraft = false;
    const failure = form.querySelector("#try-failure");
    failure.textContent = await fetchResults();
    failure.hidden = !failure.textContent;
  }
  isRunning = false;
  form.ariaBusy = null;
  // In a single column, the result is below the button.
  form.querySelector("[data-scroll-target]")?.scrollIntoView({ block: "nearest" });
}

/** Replaces the sample payload with the example of the selected event type. */
async function loadSample(select) {
  const { value, form: { elements: { payload } } } = select;
  const { page, failure } = await fetchPage(select.dataset.sampleUrl + encodeURIComponent(value));
  if (select.value !== value) return;
  Object.assign(select.form.querySelector("#try-failure"), { textContent: failure ?? "", hidden: !failure });
  if (!page) return;
  const sample = page.getElementById(payload.id);
  Object.assign(payload, { value: sample.value, rows: sample.rows }).dispatchEvent(new Event("input"));
}

function initializeEditor() {
  const editorForm = document.querySelector("form.editor");
  if (!editorForm || editorForm === form) return;
  form = editorForm;
  form.querySelectorAll(".code-field textarea").forEach(addLineNumbers);

  form.addEventListener("submit", (event) => {
    if (event.submitter?.hasAttribute("formaction")) return;
    event.preventDefault();
    tryDraft();
  });

  form.addEventListener("change", ({ target }) => {
    if (target.dataset.sampleUrl) loadSample(target);
    if (target.type !== "radio") return;
    form.elements.event_id.value = "";
    tryDraft();
  });

  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      tryDraft();
    }
  });
}

initializeEditor();
addEventListener("pagereplace", initializeEditor);
