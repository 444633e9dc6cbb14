"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const films = document.querySelectorAll("script[data-start]");
const SAME_REPETITION = 0.3; // seconds by which another run of split may have moved an event

const items = data.items;
const labels = [...new Set(data.labels)];
const undoable = [];
let current = 0;

// The browser keeps each repetition's work under a key of its own, so that neither a second
// tab nor another run of split on the same recording wipes the others.
const prefixOf = (item) => `sktwmhi-split:${item.recording}:`;

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    byId("unkept").hidden = false;
    window.onbeforeunload = (event) => event.preventDefault();
  }
}

function restore() {
  for (const item of items) {
    item.key = prefixOf(item) + item.found;
    item.work = { label: "", dropped: false, event: null };
  }
  withStorage((storage) => {
    const keys = Object.keys(storage);
    for (const item of items) {
      const gap = (key) => Math.abs(key.slice(prefixOf(item).length) - item.found);
      const near = keys.filter((key) => key.startsWith(prefixOf(item)) && gap(key) < SAME_REPETITION);
      if (!near.length) continue;
      item.key = near.sort((a, b) => gap(a) - gap(b))[0];
      item.work = JSON.parse(storage.getItem(item.key));
    }
    const known = JSON.parse(storage.getItem(`${prefixOf(items[0])}labels`)) ?? [];
    for (const label of [...known, ...items.map((item) => item.work.label)]) {
      if (label && !labels.includes(label)) labels.push(label);
    }
  });
}

function keep(item, work) {
  item.work = work;
  withStorage((storage) => storage.setItem(item.key, JSON.stringify(work)));
}

function change(targets, edit) {
  undoable.push({ index: current, before: targets.map((item) => [item, item.work]) });
  for (const item of targets) keep(item, { ...item.work, ...edit(item) });
  byId("saved").hidden = true;
  draw();
}

function undo() {
  const step = undoable.pop();
  if (!step) return;
  for (const [item, work] of step.before) keep(item, work);
  show(step.index);
}

const eventOf = (item) => item.work.event ?? item.found;

const isChecked = (item) => item.work.event !== null;
const isDoubtful = (item) => item.row.review !== "" && !isChecked(item) && !item.work.dropped;

function showDoubtful() {
  const later = items.findIndex((item, index) => index > current && isDoubtful(item));
  if (items.some(isDoubtful)) show(later < 0 ? items.findIndex(isDoubtful) : later);
}

function setLabel(label) {
  change([items[current]], () => ({ label, dropped: false }));
  if (label) show(current + 1);
}

function toggleDropped() {
  const dropped = !items[current].work.dropped;
  change([items[current]], () => ({ dropped }));
  if (dropped) show(current + 1);
}

function nudge(targets, frames) {
  change(targets, (item) => ({
    event: Math.min(Math.max(eventOf(item) + frames / item.fps, 1 / item.fps), item.last),
  }));
}

function clock(item) {
  const digits = item.fps / item.slowdown > 100 ? 3 : 2;
  const total = Number((eventOf(item) * item.slowdown).toFixed(digits));
  return `${Math.floor(total / 60)}:${(total % 60).toFixed(digits).padStart(digits + 3, "0")}`;
}

function element(tag, text, ...children) {
  const node = document.createElement(tag);
  node.append(text, ...children);
  return node;
}

function drawRow(item, index) {
  const frames = Math.round((eventOf(item) - item.found) * item.fps);
  const nudged = frames ? `${frames > 0 ? "+" : "−"}${Math.abs(frames)}` : "";
  const label = item.work.dropped ? "dropped" : item.work.label;
  const sure = isChecked(item) ? "checked" : `${item.row.confidence} ${item.row.review}`;
  const cells = [index + 1, clock(item), label, nudged, item.row.found_by, sure, item.name];
  const row = element("tr", ...cells.map((text) => element("td", text)));
  row.className = item.work.dropped ? "dropped" : isDoubtful(item) ? "doubtful" : "";
  row.setAttribute("aria-current", index === current);
  row.onclick = () => {
    show(index);
    byId("editor").scrollIntoView({ block: "nearest" });
  };
  return row;
}

function drawLabel(label, index) {
  const count = items.filter(({ work }) => work.label === label && !work.dropped).length;
  const button = element("button", `${label} (${count}) `, index < 9 ? element("kbd", index + 1) : "");
  const { work } = items[current];
  button.setAttribute("aria-pressed", work.label === label && !work.dropped);
  button.onclick = () => setLabel(label);
  return button;
}

function draw() {
  const item = items[current];
  const dropped = items.filter(({ work }) => work.dropped).length;
  const labelled = items.filter(({ work }) => work.label && !work.dropped).length;
  const state = item.work.dropped ? "dropped" : item.work.label;
  byId("progress").textContent =
    `${labelled} labelled, ${dropped} dropped, ${items.length - labelled - dropped} to go`;
  byId("heading").textContent = `${current + 1} of ${items.length}${state ? `: ${state}` : ""}`;
  if (isDoubtful(item)) byId("heading").append(" (doubtful: check the last frame)");
  const doubtful = items.filter(isDoubtful).length;
  byId("doubtful").replaceChildren(`Next doubtful (${doubtful}) `, element("kbd", "D"));
  byId("doubtful").disabled = !doubtful;
  for (const part of document.querySelectorAll(".review")) {
    part.hidden = items.every(({ row }) => !row.review);
  }
  byId("time").textContent = clock(item);
  byId("drop").replaceChildren(item.work.dropped ? "Keep " : "Drop ", element("kbd", "X"));
  byId("undo").disabled = !undoable.length;
  byId("labels").replaceChildren(...labels.map(drawLabel));
  byId("rows").replaceChildren(...items.map(drawRow));
  // A window ends on the frame that is showing at the event; the middle of it is safe to seek to.
  const frame = Math.floor((eventOf(item) - films[current].dataset.start + 0.001) * item.rate);
  byId("still").currentTime = (Math.max(frame, 0) + 0.5) / item.rate;
}

function show(index) {
  current = Math.min(Math.max(index, 0), items.length - 1);
  const bytes = Uint8Array.from(atob(films[current].textContent), (text) => text.charCodeAt(0));
  const previous = byId("film").src;
  byId("film").src = byId("still").src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
  URL.revokeObjectURL(previous);
  draw();
}

function csvCell(text) {
  // A spreadsheet would run such text as a formula; the loader takes the apostrophe off again.
  const safe = /^'*(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return `"${safe.replaceAll('"', '""')}"`;
}

function save() {
  const lines = items.map((item) => {
    const { label, dropped } = item.work;
    const event = eventOf(item) * item.slowdown;
    const row = {
      ...item.row,
      event_seconds: event.toFixed(4),
      label: dropped ? "" : label,
      dropped: dropped ? "yes" : "",
    };
    if (isChecked(item)) row.confidence = row.review = "";
    if (row.before_seconds) row.before_seconds = Math.min(row.before_seconds, event).toFixed(4);
    return data.columns.map((column) => csvCell(row[column] ?? "")).join(",");
  });
  const text = `\ufeff${[data.columns.join(","), ...lines].join("\r\n")}\r\n`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = data.table;
  link.click();
  byId("saved").hidden = false;
}

const ACTIONS = [
  ["save", "s", save],
  ["play", " ", () => (byId("film").paused ? play() : byId("film").pause())],
  ["previous", "arrowleft", () => show(current - 1)],
  ["next", "arrowright", () => show(current + 1)],
  ["drop", "x", toggleDropped],
  ["clear", "0", () => setLabel("")],
  ["undo", "u", undo],
  ["earlier", ",", () => nudge([items[current]], -1)],
  ["later", ".", () => nudge([items[current]], 1)],
  ["confirm", "c", () => nudge([items[current]], 0)],
  ["doubtful", "d", showDoubtful],
  ["all-earlier", "[", () => nudge(items, -1)],
  ["all-later", "]", () => nudge(items, 1)],
];
for (const [id, , action] of ACTIONS) byId(id).onclick = action;

document.onkeydown = (event) => {
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (isShortcut || event.target.matches("input, select")) return;
  const isNumber = /^[1-9]$/.test(event.key);
  const label = isNumber && labels[event.key - 1];
  const [id, , action] = ACTIONS.find(([, key]) => key === event.key.toLowerCase()) ?? [];
  if (!isNumber && !action) return;
  event.preventDefault();
  if (event.repeat && (label || id === "drop" || id === "save")) return; // a key held too long
  if (label) setLabel(label);
  else if (action) action();
  else byId("new-label").focus();
};

byId("adding").onsubmit = (event) => {
  event.preventDefault();
  const typed = byId("new-label").value.trim();
  if (!typed) return;
  const label = labels.find((known) => known.toLowerCase() === typed.toLowerCase()) ?? typed;
  if (!labels.includes(label)) labels.push(label);
  withStorage((storage) => storage.setItem(`${prefixOf(items[0])}labels`, JSON.stringify(labels)));
  event.target.reset();
  document.activeElement.blur();
  setLabel(label);
};

// Moving on before a film has started rejects its promise, which is no fault.
const play = () => byId("film").play().catch(() => {});
byId("film").onloadeddata = play;
byId("film").onplay = byId("film").onpause = () => {
  byId("play").firstChild.textContent = byId("film").paused ? "Play " : "Pause ";
};
byId("speed").onchange = ({ target }) => {
  byId("film").playbackRate = byId("film").defaultPlaybackRate = Number(target.value);
  target.blur();
};
window.onstorage = () => {
  restore();
  draw();
};

restore();
show(items.findIndex(({ work }) => !work.label && !work.dropped));
