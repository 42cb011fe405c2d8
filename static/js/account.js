// Signing out leaves none of this user's drafts in the browser.
document.getElementById("sign-out").addEventListener("submit", () => {
  const prefix = `glm-playground.draft.${document.body.dataset.user}.`;
  for (const key of Object.keys(localStorage)) if (key.startsWith(prefix)) localStorage.removeItem(key);
});
