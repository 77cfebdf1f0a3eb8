// Suggests entities as the user types. "/" focuses the field, and the arrow keys move in the list.
const form = document.querySelector("[role=search]");
const field = form?.elements.q;
const list = form?.querySelector(".suggestions");
let isLoading = false;

// One request at a time, so that a fast typist does not queue searches on the server.
async function updateSuggestions() {
  if (isLoading) return;
  const text = field.value;
  if (!text.trim()) return list.replaceChildren();
  isLoading = true;
  try {
    const response = await fetch(`/suggestions?${new URLSearchParams(new FormData(form))}`);
    list.innerHTML = response.ok ? await response.text() : "";
  } finally {
    isLoading = false;
  }
  if (field.value !== text) updateSuggestions();
}

function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    const targets = [field, ...list.querySelectorAll("a")];
    targets.at((targets.indexOf(document.activeElement) + step) % targets.length).focus();
    event.preventDefault();
  } else if (event.key === "Escape") {
    field.focus();
    list.replaceChildren();
  }
}

if (form) {
  field.addEventListener("input", updateSuggestions);
  form.addEventListener("keydown", moveFocus);
  for (const type of ["focusin", "pointerdown"]) {
    document.addEventListener(type, ({ target }) => form.contains(target) || list.replaceChildren());
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      field.focus();
      field.select();
      event.preventDefault();
    }
  });
}
