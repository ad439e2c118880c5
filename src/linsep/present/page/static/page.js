// Starts the page's parts, and works its buttons.

const pageData = JSON.parse(document.getElementById("page-data").textContent);
if (pageData.calculator) startCalculator(pageData.calculator);
startPlots(pageData.plots);

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // A page on plain http, or in a mail preview, may not use the clipboard.
      source.closest("details").open = true;
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: now copy it";
    }
    setTimeout(() => (button.textContent = "Copy"), 2500);
  });
}

document.getElementById("more-mistakes")?.addEventListener("click", (event) => {
  document.querySelector(".rows").classList.add("all");
  event.target.hidden = true;
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details.unfold:not([open])")) {
    folded.open = true;
    addEventListener("afterprint", () => (folded.open = false), { once: true });
  }
});
