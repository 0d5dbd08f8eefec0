"use strict";

const SIGNS = { added: "+", removed: "−", gap: "⋯" };
const byId = (id) => document.getElementById(id);
const choices = [...document.querySelectorAll("[data-judgement]")];
const note = byId("note");

let entries = [];
let position = 0;
let isShown = false;
let isBusy = false;
const unsavedNotes = new Map(); // of findings that have no label yet

async function ask(route, entry) {
  const options = entry && { method: "POST", body: JSON.stringify(entry), keepalive: true };
  const response = await fetch(route, options).catch(() => {
    throw new Error("provediff is not answering. Start it again, and open the new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function tell(text, tone) {
  byId("message").textContent = text;
  byId("message").className = tone;
}

// A key pressed while the next finding loads is dropped, so nothing is labelled unseen.
async function act(action) {
  if (isBusy) return;
  isBusy = true;
  document.body.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    tell(error.message, "fail");
  } finally {
    isBusy = false;
    document.body.ariaBusy = "false";
  }
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function fileView(file) {
  const rows = file.lines.map((line, index) =>
    element(
      "tr",
      index === file.marked ? `${line.kind} marked` : line.kind,
      element("td", "number code", line.old ?? ""),
      element("td", "number code", line.new ?? ""),
      element("td", "sign code", SIGNS[line.kind] ?? ""),
      element("td", "text code", line.text),
    ),
  );
  const view = element("details", "", element("summary", "", file.path), element("table", "", ...rows));
  if (file.leftOut) view.append(element("p", "faint", `${file.leftOut} more lines are not shown.`));
  else if (!rows.length) view.append(element("p", "faint", "No line of text changed."));
  view.open = true;
  return view;
}

function showDiff(card, files) {
  const diff = byId("diff");
  diff.replaceChildren(...(files ?? []).map(fileView));
  diff.scrollTop = 0;
  const marked = diff.querySelector(".marked");
  if (marked) {
    diff.scrollTop = marked.getBoundingClientRect().top - diff.getBoundingClientRect().top - diff.clientHeight / 3;
  } else if (!files) {
    diff.append(element("p", "faint", "The run kept no diff of this change."));
  } else if (card.place) {
    diff.prepend(element("p", "faint", "The finding points at no line of this diff."));
  }
}

function showProgress() {
  const done = entries.filter((entry) => entry.judgement).length;
  Object.assign(byId("progress"), { max: entries.length, value: done });
  byId("count").textContent = `${done} of ${entries.length} labelled`;
  for (const choice of choices) {
    choice.ariaPressed = String(choice.dataset.judgement === entries[position].judgement);
  }
  if (done === entries.length) tell("Every finding is labelled and saved.", "pass");
}

async function show(index) {
  const entry = entries[index];
  position = index;
  isShown = false;
  byId("position").textContent = `Finding ${index + 1} of ${entries.length}`;
  byId("back").disabled = index === 0;
  byId("forward").disabled = index === entries.length - 1;
  note.value = unsavedNotes.get(entry.key) ?? entry.note;
  showProgress();
  const { card, files } = await ask(`findings/${entry.key}`).catch((error) => {
    byId("finding").hidden = true;
    byId("diff").replaceChildren();
    throw error;
  });
  Object.assign(byId("finding"), { className: `finding ${card.severity}`, hidden: false });
  byId("severity").textContent = card.severity.toUpperCase();
  byId("place").textContent = `${card.place} [${card.id}]`;
  for (const part of ["title", "evidence", "meaning"]) byId(part).textContent = card[part];
  showDiff(card, files);
  isShown = true;
}

async function save(judgement) {
  const { key } = entries[position];
  entries[position] = await ask("labels", { key, judgement, note: note.value }).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
  unsavedNotes.delete(key);
}

async function saveNote() {
  const { key, judgement } = entries[position];
  if (!judgement || !unsavedNotes.has(key)) return;
  await save(judgement);
  tell("The note is saved.", "pass");
}

function nextUnlabelled(after) {
  const later = entries.findIndex((entry, index) => index > after && !entry.judgement);
  return later >= 0 ? later : entries.findIndex((entry) => !entry.judgement);
}

async function label(judgement) {
  if (!isShown) return;
  await save(judgement);
  tell(`Finding ${position + 1} is saved as ${judgement}.`, "pass");
  const next = nextUnlabelled(position);
  if (next < 0) showProgress();
  else await show(next);
}

async function move(step) {
  if (!entries[position + step]) return;
  await saveNote();
  tell("", "");
  await show(position + step);
}

for (const choice of choices) {
  choice.addEventListener("click", () => {
    choice.blur(); // or the space bar would label the next finding too
    act(() => label(choice.dataset.judgement));
  });
}
byId("back").addEventListener("click", () => act(() => move(-1)));
byId("forward").addEventListener("click", () => act(() => move(1)));
note.addEventListener("input", () => unsavedNotes.set(entries[position].key, note.value));
note.addEventListener("blur", (event) => {
  // A button saves the note itself, and must not find the page busy.
  if (!(event.relatedTarget instanceof HTMLButtonElement)) act(saveNote);
});
window.addEventListener("beforeunload", (event) => {
  if ([...unsavedNotes.values()].some(Boolean)) event.preventDefault();
});
// Safari gives a clicked button no focus, which the note's blur relies on.
document.addEventListener("mousedown", (event) => {
  const button = event.target.closest("button");
  if (button) {
    event.preventDefault();
    button.focus();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === note) {
    if (event.key === "Escape") note.blur();
    return;
  }
  const key = event.key.toLowerCase();
  const choice = choices.find((each) => each.dataset.judgement[0] === key);
  if (choice && !event.repeat) choice.click();
  else if (key === "arrowleft") byId("back").click();
  else if (key === "arrowright") byId("forward").click();
  else if (key === "n") note.focus();
  else return;
  event.preventDefault();
});

act(async () => {
  entries = await ask("labels");
  await show(Math.max(nextUnlabelled(-1), 0));
});
