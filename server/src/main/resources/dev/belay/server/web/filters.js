// Enhances the filter form of a list with the browser's time zone, time pickers and name suggestions.

import { formatLocalDateTime, timeZone } from "./times.js";

const SUGGESTION_DELAY_MILLIS = 150;
const REQUEST_TIMEOUT_MILLIS = 10000;

/** Omits the trailing parts that the filter's default supplies, such as the time in "2027-01-06 00:00". */
function formatFilterTime(date, isUntil) {
  const text = formatLocalDateTime(date);
  return isUntil && text.endsWith(" 23:59:59.999") ? text.slice(0, 10) : text.replace(isUntil ? /(:00)?\.000$/ : /( 00:00:00|:00)?\.000$/, "");
}

function enhanceTimeField(field) {
  const input = field.querySelector("input");
  if (input.dataset.instant) {
    const localText = formatFilterTime(new Date(input.dataset.instant), input.name === "until");
    input.defaultValue = localText;
    // A local time is ambiguous when daylight saving time ends, so an unedited field keeps its instant.
    input.form.addEventListener("formdata", ({ formData }) => {
      if (input.value === localText) formData.set(input.name, input.dataset.instant);
    });
  }
  field.append(field.querySelector("template").content);
  field.querySelector("template").remove();
  const picker = field.querySelector("[type=datetime-local]");
  const copyValueToPicker = () => {
    const [, date, time = "00:00"] = input.value.trim().match(/^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d))?/) ?? [];
    picker.value = date ? `${date}T${time}` : "";
  };
  copyValueToPicker();
  input.addEventListener("input", copyValueToPicker);
  picker.addEventListener("input", () => (input.value = picker.value.replace("T", " ")));
  field.querySelector("button").addEventListener("click", () => picker.showPicker());
}

/** The page lists only the first names, so the server is asked for those that match the input. */
function enhanceNameField(input) {
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const text = input.value;
      try {
        const url = `${input.dataset.suggestionsUrl}?${new URLSearchParams({ text })}`;
        const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(REQUEST_TIMEOUT_MILLIS) });
        const names = await response.json();
        if (input.value === text) input.list.replaceChildren(...names.map((name) => new Option("", name)));
      } catch {
        // Suggestions are optional, and submitting the form reports the failure.
      }
    }, SUGGESTION_DELAY_MILLIS);
  });
}

for (const input of document.querySelectorAll("input[name=time_zone]")) input.value = timeZone;
document.querySelectorAll(".time-field").forEach(enhanceTimeField);
document.querySelectorAll("[data-suggestions-url]").forEach(enhanceNameField);
