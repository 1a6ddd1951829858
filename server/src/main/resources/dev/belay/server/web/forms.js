// Enhances the forms and the copy buttons of the console and the portal. Each also works without this script.

const COPY_FEEDBACK_MILLIS = 2000;

/** The Clipboard API needs HTTPS or localhost, so a selection is the fallback. */
async function copyText(button) {
  const source = button.closest(".copyable, section").querySelector("[data-copy-source]");
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    getSelection().selectAllChildren(source);
    isCopied = document.execCommand("copy");
  }
  button.textContent = isCopied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), COPY_FEEDBACK_MILLIS);
}

function filterList(input) {
  const searchText = input.value.trim().toLowerCase();
  for (const item of document.querySelectorAll(`#${input.dataset.filterList} > :not(legend)`)) {
    item.hidden = !item.textContent.toLowerCase().includes(searchText);
  }
}

function updateSourceUrl(nameInput) {
  const section = nameInput.closest("[data-url-prefix]");
  section.querySelector("[data-copy-source]").textContent = section.dataset.urlPrefix + nameInput.value.trim();
}

function handleInput(input) {
  if (input.matches("[data-filter-list]")) filterList(input);
  else if (input.matches("[data-url-prefix] input")) updateSourceUrl(input);
}

function addRow(button) {
  const row = button.previousElementSibling.cloneNode(true);
  row.hidden = false;
  row.querySelectorAll("input").forEach((input) => (input.value = ""));
  button.before(row);
  row.querySelector("input").focus();
}

/** The server ignores an empty row. It is only hidden, because `addRow` copies the last one. */
function removeRow(row) {
  row.querySelectorAll("input").forEach((input) => (input.value = ""));
  row.hidden = true;
  row.parentElement.querySelector("[data-add-row]").focus();
}

addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copyText(target);
  else if (target.matches("[data-add-row]")) addRow(target);
  else if (target.matches("[data-remove-row]")) removeRow(target.parentElement);
});

addEventListener("input", ({ target }) => handleInput(target));

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key !== "Enter" || !target.matches("[data-filter-list]")) return;
  // Enter selects the first match, and must not submit a surrounding form.
  event.preventDefault();
  if (target.value.trim()) document.querySelector(`#${target.dataset.filterList} > :not([hidden]) :is(a, input)`)?.click();
});

// The user may have typed before this module ran.
document.querySelectorAll("input").forEach(handleInput);
