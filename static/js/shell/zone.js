// Tells the server the reader's time zone, so that the sidebar and the usage page can count their days.

// Finding the zone takes longer than all the other scripts of a page, so it is put off for this long.
const DELAY_MS = 300;

const dependsOnZone = Boolean(document.querySelector("[data-zone]"));

function tellZone() {
  const cookie = `glm_playground_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
  const isSet = () => document.cookie.split("; ").includes(cookie);
  if (isSet()) return;
  document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
  if (isSet() && dependsOnZone) location.reload();
}

if (dependsOnZone) tellZone();
else setTimeout(tellZone, DELAY_MS);
