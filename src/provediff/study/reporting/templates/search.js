"use strict";
const search = document.getElementById("search");
const rows = [...document.querySelectorAll("#changes tbody tr")].map((row) => [row, row.textContent.toLowerCase()]);
search.addEventListener("input", () => {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const [row, text] of rows) row.hidden = !words.every((word) => text.includes(word));
  document.getElementById("matches").textContent = `${rows.filter(([row]) => !row.hidden).length} of ${rows.length}`;
});
