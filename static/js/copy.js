// Copy buttons. A reply's button copies its Markdown source, a block's its code, and a field's its value.
const sources = {
  code: (button) => button.closest(".code").querySelector("pre").textContent,
  source: (button) => button.closest(".reply").querySelector("[data-source]").content.textContent,
  field: (button) => button.parentElement.querySelector("input").value,
};

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  await write(sources[button.dataset.copy](button));
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

// A page on plain HTTP, as on a home network, has no navigator.clipboard.
function write(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}
