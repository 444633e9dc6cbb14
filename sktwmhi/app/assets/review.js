// Lets a person check, add and label repetitions. Every edit goes to the store.
const LABEL_COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#7a5fc9", "#56b4e9", "#8c6d1f", "#1c2430"];
const PAGE = 100; // rows of the list
const isLabelling = data.scope === "clips";
const player = new Film($("film")), stillPlayer = new Film($("still"));
const sources = new Map(), parts = new Map();
let events = [], labels = [], settings, currentId, shownKey, closeUp, dragged, heldUntil = 0, isPlaying = true, chosenLoop = "around", firstRow = 0;

/** Returns a video's record, with its exact clock and its marks once they have come. */
function sourceOf(key) {
  const record = store.records[`video:${key}`];
  if (sources.get(key)?.stamp !== record.stamp || !sources.has(key)) {
    const source = { key, stamp: record.stamp, clock: new Clock(record.clock), marks: [] };
    source.part = number => {
      const name = `${number} ${key}`, bytes = parts.get(name) ?? request(addressOf("part", key, record, { number })).then(response => response.arrayBuffer());
      parts.delete(name);
      parts.set(name, bytes);
      if (parts.size > 60) parts.delete(parts.keys().next().value);
      bytes.catch(() => parts.delete(name));
      return bytes;
    };
    sources.set(key, source);
  }
  const { name, size, slowdown, follow, crop, tracks, many, pending } = record;
  return Object.assign(sources.get(key), { name, size, slowdown, follow, crop, tracks, many, pending });
}

function opened(key) {
  const source = sourceOf(key);
  return source.opening ??= request(addressOf("film", key, source)).then(response => response.json()).then(
    ({ clock, marks }) => Object.assign(source, { clock: new Clock(clock), marks, isOpen: true }),
    error => {
      source.opening = undefined;
      if (key === shownKey) player.message.textContent = stillPlayer.message.textContent = error.message;
      return source;
    });
}

const current = () => events.find(event => event.id === currentId);
const shown = () => sourceOf(shownKey);
const markedTime = event => settings.whole ? event.end : event.event;
const playhead = () => shown().clock.timeOf(player.source === shown() ? player.frame : 0);
const colorOf = label => label ? LABEL_COLORS[labels.indexOf(label) % LABEL_COLORS.length] : undefined;
const timeText = (time, { clock }) => clockText(time, clock.period < 0.01 ? 3 : 2);
const isMeasured = () => 2 * labels.filter(isNumber).length > labels.length;

/** Returns a label that nobody has confirmed. It may be from before that label was renamed. */
function suggested(event) {
  const label = event && settings.suggest && !event.label && !event.dropped && store.answer?.suggestions?.labels[event.key];
  return labels.includes(label) ? label : undefined;
}

// Editing

const change = edits => store.edit(edits, { about: currentId });

/** Edits repetitions as they are shown, which a search may have replaced by the time this arrives. */
function edit(targets, fields) {
  change(Object.fromEntries(targets.map(event => [event.id, { ...fields(event), seen: event }])));
}

async function travel(id) {
  const target = () => events.find(event => event.id === id);
  if (!target()) await store.sync();
  if (target()) show(target());
}

function setLabel(label) {
  edit([current()], () => ({ label, dropped: false }));
  if (label) step(1);
}

function rename(old, name) {
  const label = labels.find(other => other !== old && folded(other) === folded(name)) ?? name.trim();
  const kept = [...new Set(labels.map(other => other === old ? label : other))].filter(Boolean);
  const users = store.all("event").filter(event => event.label === old);
  change({ settings: { labels: kept }, ...Object.fromEntries(users.map(({ id }) => [id, { label }])) });
}

function toggleDropped() {
  const dropped = !current().dropped;
  edit([current()], () => ({ dropped }));
  if (dropped) step(1);
}

/** Moves this recording's events, or those of all the single clips. Nobody has checked them by that. */
function nudgeAll(frames) {
  const isAlike = event => shown().many ? event.video === shownKey : !sourceOf(event.video).many;
  edit(events.filter(isAlike), event => ({ ...nudged(event, frames), confidence: event.confidence }));
}

function nudged(event, frames, part = "mark") {
  const source = sourceOf(event.video), from = part === "start" ? event.start : markedTime(event);
  return moved(event, part, source.clock.stepped(from, frames, part === "start" ? 0 : 1), settings, source);
}

function nudge(frames, part) {
  edit([current()], event => nudged(event, frames, part));
  if (part === "start") seekTo(current().start);
}

const moveTo = (event, part, time) => edit([event], () => moved(event, part, time, settings, sourceOf(event.video)));

/** Adds an event at the playhead, as long as the nearest one. It is of the athlete who is picked. */
function add() {
  const source = shown(), time = Math.max(playhead(), source.clock.timeOf(1));
  const gap = event => Math.abs(markedTime(event) - time), track = current()?.video === shownKey ? current().track : undefined;
  const model = events.filter(event => event.video === shownKey && event.track === (track ?? event.track)).sort((a, b) => gap(a) - gap(b))[0];
  if (model && gap(model) < source.clock.period) return show(model);
  const like = model ?? { start: time - source.slowdown, event: time, end: time };
  const whose = model && !source.pending ? model : { ...source, track: source.pending || !source.many ? "" : source.tracks[0] ?? "" };
  const shift = time - markedTime(like), { follow } = moved({ ...like, follow: whose.follow, track: whose.track }, "mark", time, settings, source);
  const [start, event, end] = [like.start, like.event, like.end].map(at => clamp(at + shift, source.clock.first, source.clock.last));
  const id = `event:${newId()}`, times = { start, event, end, before: null, found_by: "", confidence: null };
  store.edit({ [id]: { video: shownKey, ...times, follow, crop: whose.crop, track: whose.track, label: "", dropped: false } }, { about: id });
  show(events.find(event => event.id === id));
}

function setLength(before) {
  const own = store.all("event").filter(event => event.before !== null);
  change({ settings: { before }, ...Object.fromEntries(own.map(({ id }) => [id, { before: null }])) });
  watchWindow();
}

// Playing

/** Returns the first and the last frame of the loop, if there is one. */
function loop() {
  const event = current(), source = shown();
  if (!event || event.video !== shownKey || $("loop").value === "on") return undefined;
  const [from, to] = windowOf(event, { ...settings, before: $("length").valueAsNumber }, source);
  const [lead, trail] = $("loop").value === "around" ? [0.2, settings.whole ? 0.2 : 0.8] : [0, 0];
  return [from - lead * source.slowdown, to + trail * source.slowdown].map(time => source.clock.frameAt(time));
}

function setPlaying(playing) {
  isPlaying = playing;
  heldUntil = 0;
  $("play").firstChild.textContent = playing ? "Pause" : "Play";
  const video = $("film");
  video.playbackRate = video.defaultPlaybackRate = clamp($("speed").value * shown().slowdown, 0.07, 16);
  if (playing) video.play().catch(() => {}); // moving on before it has started is no fault
  else video.pause();
}

function seekFrame(frame) {
  setPlaying(false);
  if (player.source !== shown()) return;
  const [first, last] = loop() ?? [];
  if (frame < first || frame > last) $("loop").value = "on";
  player.seek(frame);
}

const seekTo = time => seekFrame(shown().clock.frameAt(time));

function watchWindow() {
  $("loop").value = "window";
  restart(true);
}

function restart(playing = isPlaying) {
  if (player.source !== shown()) return;
  player.seek(loop()?.[0] ?? (player.frame === shown().clock.count - 1 ? 0 : player.frame));
  setPlaying(playing);
}

function drawMarks(player, event, time) {
  const source = shown(), [width, height] = source.size, picture = player.video.nextSibling;
  const paths = event ? pathsOf(event, source) : [];
  const rings = paths.map(path => placeAt(path, time)).filter(Boolean)
    .map(([x, y]) => `<circle cx="${x.toFixed(1)}" cy="${y.toFixed(1)}" r="${Math.max(width, height) / 45}"/>`);
  const [left, top, across, down] = (event?.crop ?? "").split(",").map(Number);
  const shapes = rings.join("") + (down ? `<rect x="${left}" y="${top}" width="${across}" height="${down}"/>` : "");
  picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
  if (picture.shapes !== shapes) picture.innerHTML = picture.shapes = shapes; // numbers only
}

function tick(now) {
  requestAnimationFrame(tick);
  if (shownKey === undefined || player.source !== shown()) return;
  const [first, last] = loop() ?? [null, shown().clock.count - 1];
  if (isPlaying && heldUntil && now > heldUntil) restart();
  else if (isPlaying && !heldUntil && player.frame >= last && !$("film").seeking) {
    $("film").pause(); // it rests on the last frame, so that one sees where the window ends
    player.seek(last);
    if (first === null) setPlaying(false);
    else heldUntil = now + 350;
  }
  const time = playhead();
  if (tick.time === time && !tick.isStale) return;
  Object.assign(tick, { time, isStale: false });
  if (!dragged && (time < closeUp[0] || time > closeUp[1])) drawLanes(time);
  for (const lane of lanes) lane.showPlayhead(time);
  $("clock").textContent = $("timeline").ariaValueText = timeText(time, shown());
  $("timeline").ariaValueNow = time.toFixed(1);
  drawMarks(player, current()?.video === shownKey ? current() : undefined, time);
}

// Showing

async function show(event, key = event?.video ?? shownKey) {
  [currentId, shownKey, closeUp] = [event?.id, key, undefined];
  firstRow = Math.max(0, events.indexOf(event) - events.indexOf(event) % PAGE);
  if (event) $("loop").value = chosenLoop;
  if (player.source !== shown()) [player, stillPlayer].forEach(one => one.clear());
  draw();
  const source = await opened(key);
  if (currentId !== event?.id || shownKey !== key || !source.isOpen) return;
  player.load(source);
  stillPlayer.load(source);
  restart(true);
  draw();
  const next = events[events.indexOf(current()) + 1];
  if (next) opened(next.video).then(ahead => {
    const [from, to] = windowOf(next, settings, ahead).map(time => Math.floor(ahead.clock.frameAt(time) / ahead.clock.rate / data.part));
    for (const number of ahead.isOpen ? new Set([from, to]) : []) ahead.part(number);
  });
}

function step(by) {
  const next = events[events.indexOf(current()) + by];
  if (next) show(next);
}

function showDoubtful() {
  const later = events.slice(events.indexOf(current()) + 1).find(isDoubtful) ?? events.find(isDoubtful);
  if (later) show(later);
}

const laneActions = {
  seek: seekTo,
  pick: ({ event }) => show(event),
  drag({ event, part }, time) {
    const { clock } = shown();
    currentId = event.id;
    dragged = { ...event, ...moved(event, part, clock.timeOf(clock.frameAt(time)), settings, shown()) };
    seekFrame(clock.frameAt(part === "start" ? dragged.start : markedTime(dragged)));
    drawEvent(dragged);
    drawLanes();
  },
  drop({ event, part }, time) {
    const { clock } = shown();
    dragged = undefined;
    if (time !== null) moveTo(event, part, clock.timeOf(clock.frameAt(time)));
    const at = markedTime(current());
    if (at < closeUp[0] || at > closeUp[1]) closeUp = undefined;
    draw();
  },
};
const lanes = ["near", "timeline"].map(id => new Lane($(id), laneActions));

function drawLanes(middle) {
  const source = shown(), { first, last } = source.clock;
  const here = events.filter(event => event.video === shownKey).map(event => event.id === dragged?.id ? dragged : event);
  const chosen = here.find(({ id }) => id === currentId);
  const studied = chosen && windowOf(chosen, { ...settings, before: $("length").valueAsNumber }, source);
  if (!closeUp || middle !== undefined) {
    const reach = Math.max(2 * source.slowdown, studied ? 0.7 * (studied[1] - studied[0]) + source.slowdown : 0);
    middle ??= studied ? (studied[0] + studied[1]) / 2 : first + reach;
    closeUp = [middle - reach, middle + reach];
  }
  const marks = here.map(event => ({
    event, key: event.id, part: "mark", time: markedTime(event), color: colorOf(event.label),
    kind: [event === chosen && "current", event.dropped && "dropped", isDoubtful(event) && "doubtful"].filter(Boolean).join(" "),
  }));
  if (chosen && settings.whole) marks.push({ event: chosen, key: "start", part: "start", time: chosen.start, kind: "start" });
  const margin = (last - first) / 80;
  lanes[0].draw(closeUp, marks, studied);
  lanes[1].draw([first - margin, last + margin], marks, studied);
  Object.assign($("timeline"), { ariaValueMin: first.toFixed(1), ariaValueMax: last.toFixed(1) });
  tick.isStale = true;
}

function drawEvent(event) {
  const source = shown(), time = event ? markedTime(event) : source.clock.first;
  $("time").textContent = event ? timeText(time, source) : "–";
  if (stillPlayer.source !== source) return;
  const frame = source.clock.frameAt(time);
  if (frame !== stillPlayer.wanted || !$("still").readyState) stillPlayer.seek(frame);
  drawMarks(stillPlayer, event, time);
}

function drawLabels(event) {
  const hasKeys = !isMeasured(), offered = hasKeys || labels.length < 6 ? labels : []; // each measurement is a new label
  const buttons = keepChildren($("labels"), offered, label => make("button", { onclick: () => setLabel(label), title: label },
    make("span", { className: "swatch" }), make("span", { className: "one-line" }, label), make("span", { className: "count" }), make("kbd")));
  offered.forEach((label, index) => {
    const button = buttons.get(label), [swatch, , count, key] = button.children;
    swatch.style.setProperty("--color", colorOf(label));
    count.textContent = `×${events.filter(event => event.label === label && !event.dropped).length}`;
    Object.assign(key, { textContent: index + 1, hidden: index > 8 || !hasKeys });
    Object.assign(button, { ariaPressed: event?.label === label && !event.dropped, disabled: !event });
    button.classList.toggle("suggested", suggested(event) === label);
  });
  $("accept").hidden = !isLabelling;
  $("clear").lastChild.hidden = !hasKeys || !labels.length;
  $("accept").firstChild.textContent = $("accept").title = suggested(event) ? `Confirm “${suggested(event)}”` : "No suggestion";
  for (const [label, row] of keepChildren($("label-list"), offered, () => make("div", { className: "row" }))) {
    if (row.firstChild) continue;
    row.append(
      make("input", { className: "grow", value: label, maxLength: 80, ariaLabel: `Name of ${label}`, onchange: ({ target }) => rename(label, target.value || label) }),
      make("button", { ariaLabel: `Remove ${label}`, onclick: () => rename(label, "") }, "Remove"));
  }
}

const listed = () => events.slice(firstRow, firstRow + PAGE);

function drawList() {
  const rows = keepChildren($("rows"), listed().map(({ id }) => id), id => make("tr", {
    onclick() {
      show(events.find(event => event.id === id));
      $("editor").scrollIntoView({ block: "start" });
    },
  }, make("td", {}, make("button")), ...Array.from({ length: 5 }, () => make("td"))));
  $("pages").hidden = events.length <= PAGE;
  [$("page-back").disabled, $("page-on").disabled] = [!firstRow, firstRow + PAGE >= events.length];
  listed().forEach((event, index) => {
    const row = rows.get(event.id), source = sourceOf(event.video), guess = suggested(event);
    const label = event.dropped ? "dropped" : guess ? `${guess}? (suggested)` : event.label;
    const sure = event.confidence === null ? event.found_by ? "checked" : "" : event.confidence.toFixed(2) + (isDoubtful(event) ? " doubtful" : "");
    [firstRow + index + 1, timeText(markedTime(event), source), label, event.found_by || (settings.whole ? "" : "you"), sure, source.name].forEach((text, column) => {
      const cell = row.cells[column].firstElementChild ?? row.cells[column];
      if (cell.textContent !== String(text)) cell.textContent = text;
    });
    row.cells[2].className = guess ? "suggested" : "";
    Object.assign(row, { className: event.dropped ? "dropped" : isDoubtful(event) ? "doubtful" : "", ariaCurrent: event.id === currentId });
  });
}

function draw() {
  const event = current(), count = test => events.filter(test).length;
  const [dropped, labelled, doubtful] = [count(one => one.dropped), count(one => one.label && !one.dropped), count(isDoubtful)];
  const state = event?.dropped ? "dropped" : event?.label;
  $("progress").textContent = `${labelled} labelled, ${dropped} dropped, ${events.length - labelled - dropped} to go`;
  $("heading").textContent = event ? `${events.indexOf(event) + 1} of ${events.length}${state ? `: ${state}` : ""}` : "No event here yet";
  $("doubt").hidden = !event || !isDoubtful(event);
  $("video-name").textContent = shown().name;
  $("film-caption").textContent = event && pathsOf(event, shown()).length ? "The yellow ring marks whom to label." : "\u00a0";
  $("doubtful").firstChild.textContent = `Next doubtful (${doubtful})`;
  $("drop").firstChild.textContent = event?.dropped ? "Keep" : "Drop";
  $("marked").textContent = settings.whole ? "End" : "Event";
  for (const node of document.querySelectorAll(".whole, .lead-up")) node.hidden = node.matches(".whole") !== settings.whole;
  for (const id of Object.keys(ON_EVENT)) $(id).disabled = !event;
  $("doubtful").disabled = !doubtful;
  [$("undo").disabled, $("redo").disabled] = [!store.done.length, !store.undone.length];
  $("which").value = shownKey;
  $("nobody").hidden = store.records[`video:${shownKey}`].pixels !== "nobody";
  $("accept").disabled = !suggested(event);
  if (!$("length").isMoving) $("length").value = settings.before ?? DEFAULT_BEFORE;
  $("length-text").value = `${$("length").valueAsNumber.toFixed(2)} s`;
  drawLabels(event);
  $("edit-labels").disabled = !$("labels").firstChild;
  drawEvent(dragged ?? event);
  drawLanes();
  drawList();
}

function turnPage(by) {
  firstRow += by * PAGE;
  drawList();
}

const ON_EVENT = {
  previous: () => step(-1),
  next: () => step(1),
  clear: () => setLabel(""),
  accept: () => setLabel(suggested(current())),
  drop: toggleDropped,
  confirm: () => edit([current()], () => ({ confidence: null })),
  earlier: frames => nudge(-frames),
  later: frames => nudge(frames),
  here: () => moveTo(current(), "mark", playhead()),
  "start-earlier": frames => nudge(-frames, "start"),
  "start-later": frames => nudge(frames, "start"),
  "start-here": () => moveTo(current(), "start", playhead()),
  "all-earlier": frames => nudgeAll(-frames),
  "all-later": nudgeAll,
};
const ACTIONS = {
  ...ON_EVENT, add,
  undo: () => travel(store.undo()),
  redo: () => travel(store.redo()),
  "page-back": () => turnPage(-1),
  "page-on": () => turnPage(1),
  doubtful: showDoubtful,
  play: () => isPlaying || player.frame < (loop()?.[1] ?? shown().clock.count - 1) ? setPlaying(!isPlaying) : restart(true),
  back: frames => seekFrame(player.frame - frames),
  on: frames => seekFrame(player.frame + frames),
  "edit-labels": () => $("label-dialog").showModal(),
};
for (const [id, action] of Object.entries(ACTIONS)) $(id).onclick = ({ shiftKey }) => action(shiftKey ? 10 : 1);

const KEYS = { ArrowLeft: "←", ArrowRight: "→", " ": "Space", "<": ",", ">": ".", "{": "[", "}": "]" };
const REPEATS = /^[←→,.[\]JLQWUR]$/; // any other key that is held too long does its work once
document.addEventListener("keydown", event => {
  const { target } = event, isArrow = event.key.startsWith("Arrow");
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  // Up and Down change a slider or a menu, so Left and Right always mean the same.
  const isTheirs = target.matches(event.key === " " ? "button, a, input, select, summary" : "input:not([type=range], [type=checkbox])");
  if (isShortcut || (isTheirs && target !== $("length")) || target.closest("dialog") || shownKey === undefined) return;
  let key = KEYS[event.key] ?? event.key.toUpperCase();
  if (target === $("timeline") && isArrow) key = { "←": "J", "→": "L" }[key];
  const button = [...document.querySelectorAll("button kbd:not([hidden])")].find(hint => hint.textContent === key)?.parentNode;
  if (!button) return /^\d$/.test(key) && $("new-label").focus(); // and the digit is typed there
  event.preventDefault();
  if (button.disabled || !button.offsetParent || (event.repeat && !REPEATS.test(key))) return;
  if (ACTIONS[button.id]) ACTIONS[button.id](event.shiftKey && !"[],.".includes(event.key) ? 10 : 1);
  else button.click();
});

// What was clicked keeps no focus, or Space would press it again instead of pausing the film.
$("reviewing").addEventListener("click", ({ target, detail }) => detail && target.closest("button, [type=checkbox]")?.blur());

$("adding").onsubmit = event => {
  event.preventDefault();
  const typed = $("new-label").value.trim().replace(/\s+/g, " ");
  if (!typed || !current()) return;
  event.target.reset();
  setLabel(labels.find(known => folded(known) === folded(typed)) ?? typed);
  if (!isMeasured()) document.activeElement.blur();
};
$("new-label").onkeydown = ({ key, target }) => {
  if (key === "Escape") target.blur();
};
$("speed").onchange = () => setPlaying(isPlaying);
$("loop").onchange = ({ target }) => {
  if (target.value !== "on") chosenLoop = target.value; // the page sets it too, until the next event
  restart(true);
};
$("length").oninput = () => {
  Object.assign($("length"), { isMoving: true });
  draw();
  watchWindow();
};
$("length").onchange = () => {
  const before = $("length").valueAsNumber;
  $("length").isMoving = false;
  setLength(before);
};
$("sport").onchange = ({ target }) => {
  if (target.value) setLength(Number(target.value));
  target.value = "";
};
addEventListener("resize", () => shownKey !== undefined && drawLanes());

$("suggest").onchange = ({ target }) => store.edit({ settings: { suggest: target.checked } });
const showVideo = key => show(events.find(event => event.video === key), key);
$("which").onchange = ({ target }) => showVideo(target.value);
store.asking = () => isLabelling && { suggest: settings.suggest && [...listed(), ...events.slice(firstRow + PAGE, firstRow + PAGE + 10)].map(({ key }) => key) };

function drawNotices(videos) {
  const { improvement, suggestions } = store.answer ?? {};
  $("nothing").hidden = videos.length > 0;
  $("reviewing").hidden = !videos.length;
  $("unsearched").hidden = !videos.some(video => video.pending);
  $("which").hidden = videos.length < 2;
  const options = keepChildren($("which"), videos.map(({ key }) => key), key => new Option("", key));
  for (const { key, name } of videos) options.get(key).text = name;
  $("suggest").checked = settings.suggest;
  $("suggesting").textContent = !settings.suggest || isMeasured() ? "" : suggestions?.running && events.some(event => event.label)
    ? "Learning from your labels…"
    : "After four labels, the rest get a dashed suggestion. It counts only once you confirm it, so watch the clip first.";
  $("improved").textContent = {
    running: "Learning from your corrections…",
    done: `Learned from your corrections: ${improvement?.count ? counted(improvement.count, "proposal") : "no proposal"} changed.`,
    failed: plainly(improvement?.fault ?? ""),
  }[improvement?.state] ?? "Correct, confirm or drop a few events, and the others improve.";
}

store.watch(() => {
  const before = current(), videos = store.all("video").filter(video => !video.left_out).sort((a, b) => byName(a.key, b.key));
  const order = new Map(videos.map(({ key }, index) => [key, index])), all = store.all("event");
  // A proposal that a search has withdrawn stays while it is watched, or the next key would label another.
  const isWithdrawn = before && before.confidence !== null && !store.records[before.id];
  if (isWithdrawn && store.records[`video:${before.video}`]?.tracks.includes(before.track)) all.push(before);
  settings = store.records.settings;
  events = all.filter(event => order.has(event.video) && !event.aside)
    .sort((a, b) => order.get(a.video) - order.get(b.video) || markedTime(a) - markedTime(b));
  labels = [...new Set([...settings.labels, ...all.map(({ label }) => label)])].filter(Boolean);
  drawNotices(videos);
  if (!order.has(shownKey)) shownKey = undefined;
  if (shownKey === undefined && videos.length) {
    const first = events.find(event => !event.label && !event.dropped) ?? events[0];
    show(first, first?.video ?? videos[0].key);
  } else if (before && !current() && shownKey !== undefined) {
    show(events.find(event => event.video === shownKey && event.end > before.start) ?? events.findLast(event => event.video === shownKey));
  } else if (shownKey !== undefined) draw();
});
requestAnimationFrame(tick);
const wanted = new URLSearchParams(location.search), wantedRow = events.find(({ key }) => key === wanted.get("row"));
if (wantedRow) show(wantedRow);
else if (store.records[`video:${wanted.get("video")}`]?.left_out === false) showVideo(wanted.get("video"));
