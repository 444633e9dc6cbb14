const LABEL_COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#7a5fc9", "#56b4e9", "#8c6d1f", "#1c2430"];

/** Lets a person check, add and label repetitions. Every edit goes to the store.
 *
 * `open(video)` promises a video's exact `clock` and its `marks`; `part(video, number)` promises a
 * part of its film; and `suggestion(event)` gives a label that nobody has confirmed, if any.
 */
function review(store, { open, part, suggestion, onShow, onAdd = fields => [newId(), fields] }) {
  const film = new Film($("film")), still = new Film($("still"));
  const sources = new Map(), parts = new Map(), undoable = [];
  let events = [], labels = [], settings, currentId, shownKey, closeUp, dragged, heldUntil = 0, isPlaying = true, chosenLoop = "around";

  /** Returns a video's record, with what `open` has told of it so far. */
  function sourceOf(key) {
    const record = store.records[`video:${key}`];
    if (sources.get(key)?.stamp !== record.stamp || !sources.has(key)) {
      const source = { key, stamp: record.stamp, clock: new Clock(record.clock), marks: [] };
      source.part = number => {
        const name = `${number} ${key}`, bytes = parts.get(name) ?? part(record, key, number);
        parts.delete(name);
        parts.set(name, bytes);
        if (parts.size > 60) parts.delete(parts.keys().next().value);
        bytes.catch(() => parts.delete(name));
        return bytes;
      };
      sources.set(key, source);
    }
    const { name, size, slowdown, follow = "", crop = "" } = record;
    return Object.assign(sources.get(key), { name, size, slowdown, follow, crop });
  }

  function opened(key) {
    const source = sourceOf(key);
    return source.opening ??= open(store.records[`video:${key}`], key).then(
      ({ clock, marks }) => Object.assign(source, { clock: new Clock(clock), marks, isOpen: true }),
      error => {
        source.opening = undefined;
        if (key === shownKey) film.message.textContent = still.message.textContent = error.message;
        return source;
      });
  }

  const current = () => events.find(event => event.id === currentId);
  const shown = () => sourceOf(shownKey);
  const markedTime = event => settings.whole ? event.end : event.event;
  const playhead = () => shown().clock.timeOf(film.source === shown() ? film.frame : 0);
  const colorOf = label => label ? LABEL_COLORS[labels.indexOf(label) % LABEL_COLORS.length] : undefined;
  const timeText = (time, { clock }) => clockText(time, clock.period < 0.01 ? 3 : 2);
  const suggested = event => event && !event.label && !event.dropped ? suggestion?.(event) : undefined;

  // Editing

  function change(patch) {
    undoable.push({ id: currentId, patch: store.edit(patch) });
    $("undo").disabled = false;
  }

  const edit = (targets, fields) => change(Object.fromEntries(targets.map(event => [event.id, fields(event)])));

  function undo() {
    const step = undoable.pop();
    if (!step) return;
    store.edit(step.patch);
    show(events.find(({ id }) => id === step.id) ?? current());
  }

  function setLabel(label) {
    const isNew = label && !settings.labels.includes(label);
    change({ [currentId]: { label, dropped: false }, ...isNew && { settings: { labels: [...new Set([...labels, label])] } } });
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
    change({ [currentId]: { dropped } });
    if (dropped) step(1);
  }

  function nudge(targets, frames, part = "mark") {
    edit(targets, event => {
      const source = sourceOf(event.video), from = part === "start" ? event.start : markedTime(event);
      return moved(event, part, source.clock.stepped(from, frames, part === "start" ? 0 : 1), settings, source);
    });
    if (part === "start") seekTo(current().start);
  }

  const moveTo = (event, part, time) => edit([event], () => moved(event, part, time, settings, sourceOf(event.video)));

  /** Adds an event at the playhead, of the athlete and the length of the nearest one. */
  function add() {
    const source = shown(), time = Math.max(playhead(), source.clock.timeOf(1));
    const gap = event => Math.abs(markedTime(event) - time);
    const model = events.filter(event => event.video === shownKey).sort((a, b) => gap(a) - gap(b))[0];
    if (model && gap(model) < source.clock.period) return show(model);
    const like = model ?? { start: time - source.slowdown, event: time, end: time, follow: source.follow, crop: source.crop };
    const shift = time - markedTime(like), { follow } = moved(like, "mark", time, settings, source);
    const [start, event, end] = [like.start, like.event, like.end].map(at => clamp(at + shift, source.clock.first, source.clock.last));
    const fields = { video: shownKey, start, event, end, follow, crop: like.crop, label: "", dropped: false, found_by: "", confidence: null, before: null };
    const [key, record] = onAdd({ ...fields, removed: false }, model);
    change({ [`event:${key}`]: record });
    show(events.find(event => event.key === key));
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
    if (film.source !== shown()) return;
    const [first, last] = loop() ?? [];
    if (frame < first || frame > last) $("loop").value = "on";
    film.seek(frame);
  }

  const seekTo = time => seekFrame(shown().clock.frameAt(time));

  function watchWindow() {
    $("loop").value = "window";
    restart(true);
  }

  function restart(playing = isPlaying) {
    if (film.source !== shown()) return;
    film.seek(loop()?.[0] ?? (film.frame === shown().clock.count - 1 ? 0 : film.frame));
    setPlaying(playing);
  }

  function drawMarks(film, event, time) {
    const source = shown(), [width, height] = source.size, picture = film.video.nextSibling;
    const paths = event ? pathsOf(event, source.marks) : [];
    const rings = paths.map(path => placeAt(path, time)).filter(Boolean)
      .map(([x, y]) => `<circle cx="${x.toFixed(1)}" cy="${y.toFixed(1)}" r="${Math.max(width, height) / 45}"/>`);
    const [left, top, across, down] = (event?.crop ?? "").split(",").map(Number);
    const shapes = rings.join("") + (down ? `<rect x="${left}" y="${top}" width="${across}" height="${down}"/>` : "");
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    if (picture.shapes !== shapes) picture.innerHTML = picture.shapes = shapes; // numbers only
  }

  function tick(now) {
    requestAnimationFrame(tick);
    if (shownKey === undefined || film.source !== shown()) return;
    const [first, last] = loop() ?? [null, shown().clock.count - 1];
    if (isPlaying && heldUntil && now > heldUntil) restart();
    else if (isPlaying && !heldUntil && film.frame >= last && !$("film").seeking) {
      $("film").pause(); // it rests on the last frame, so that one sees where the window ends
      film.seek(last);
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
    drawMarks(film, current()?.video === shownKey ? current() : undefined, time);
  }

  // Showing

  async function show(event, key = event?.video ?? shownKey) {
    [currentId, shownKey, closeUp] = [event?.id, key, undefined];
    queueMicrotask(() => onShow?.(shownKey));
    if (event) $("loop").value = chosenLoop;
    if (film.source !== shown()) [film, still].forEach(one => one.clear());
    draw();
    const source = await opened(key);
    if (currentId !== event?.id || shownKey !== key || !source.isOpen) return;
    film.load(source);
    still.load(source);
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
    if (still.source !== source) return;
    const frame = source.clock.frameAt(time);
    if (frame !== still.wanted || !$("still").readyState) still.seek(frame);
    drawMarks(still, event, time);
  }

  function drawLabels(event) {
    const buttons = keepChildren($("labels"), labels, label => make("button", { onclick: () => setLabel(label), title: label },
      make("span", { className: "swatch" }), make("span", { className: "one-line" }, label), make("span", { className: "count" }), make("kbd")));
    labels.forEach((label, index) => {
      const button = buttons.get(label), [swatch, , count, key] = button.children;
      swatch.style.setProperty("--color", colorOf(label));
      count.textContent = `×${events.filter(event => event.label === label && !event.dropped).length}`;
      Object.assign(key, { textContent: index + 1, hidden: index > 8 });
      const hidden = index > 8 && /^[+-]?[\d.,]+( \D*)?$/.test(label); // each measured outcome is a new one
      Object.assign(button, { ariaPressed: event?.label === label && !event.dropped, disabled: !event, hidden });
      button.classList.toggle("suggested", suggested(event) === label);
    });
    $("accept").hidden = !suggestion;
    $("accept").firstChild.textContent = $("accept").title = suggested(event) ? `Confirm “${suggested(event)}”` : "No suggestion";
    for (const [label, row] of keepChildren($("label-list"), labels, () => make("div", { className: "row" }))) {
      if (row.firstChild) continue;
      row.append(
        make("input", { className: "grow", value: label, maxLength: 80, ariaLabel: `Name of ${label}`, onchange: ({ target }) => rename(label, target.value || label) }),
        make("button", { ariaLabel: `Remove ${label}`, onclick: () => rename(label, "") }, "Remove"));
    }
  }

  function drawList() {
    const rows = keepChildren($("rows"), events.map(({ id }) => id), id => make("tr", {
      onclick() {
        show(events.find(event => event.id === id));
        $("editor").scrollIntoView({ block: "start" });
      },
    }, ...Array.from({ length: 6 }, () => make("td"))));
    events.forEach((event, index) => {
      const row = rows.get(event.id), source = sourceOf(event.video), guess = suggested(event);
      const label = event.dropped ? "dropped" : guess ? `${guess}? (suggested)` : event.label;
      const sure = event.confidence === null ? event.found_by ? "checked" : "" : event.confidence.toFixed(2) + (isDoubtful(event) ? " doubtful" : "");
      [index + 1, timeText(markedTime(event), source), label, event.found_by || (settings.whole ? "" : "you"), sure, source.name].forEach((text, column) => {
        if (row.cells[column].textContent !== String(text)) row.cells[column].textContent = text;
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
    $("film-caption").textContent = event && pathsOf(event, shown().marks).length ? "The yellow ring marks whom to label." : "\u00a0";
    $("doubtful").firstChild.textContent = `Next doubtful (${doubtful})`;
    $("drop").firstChild.textContent = event?.dropped ? "Keep" : "Drop";
    $("marked").textContent = settings.whole ? "End" : "Event";
    for (const node of document.querySelectorAll(".whole, .lead-up")) node.hidden = node.matches(".whole") !== settings.whole;
    for (const id of Object.keys(ON_EVENT)) $(id).disabled = !event;
    $("doubtful").disabled = !doubtful;
    $("undo").disabled = !undoable.length;
    $("accept").disabled = !suggested(event);
    $("edit-labels").disabled = !labels.length;
    if (!$("length").isMoving) $("length").value = settings.before ?? DEFAULT_BEFORE;
    $("length-text").value = `${$("length").valueAsNumber.toFixed(2)} s`;
    drawLabels(event);
    drawEvent(dragged ?? event);
    drawLanes();
    drawList();
  }

  const ON_EVENT = {
    previous: () => step(-1),
    next: () => step(1),
    clear: () => setLabel(""),
    accept: () => setLabel(suggested(current())),
    drop: toggleDropped,
    confirm: () => change({ [currentId]: { confidence: null } }),
    earlier: frames => nudge([current()], -frames),
    later: frames => nudge([current()], frames),
    here: () => moveTo(current(), "mark", playhead()),
    "start-earlier": frames => nudge([current()], -frames, "start"),
    "start-later": frames => nudge([current()], frames, "start"),
    "start-here": () => moveTo(current(), "start", playhead()),
    "all-earlier": frames => nudge(events, -frames),
    "all-later": frames => nudge(events, frames),
  };
  const ACTIONS = {
    ...ON_EVENT, add, undo,
    doubtful: showDoubtful,
    play: () => isPlaying || film.frame < (loop()?.[1] ?? shown().clock.count - 1) ? setPlaying(!isPlaying) : restart(true),
    back: frames => seekFrame(film.frame - frames),
    on: frames => seekFrame(film.frame + frames),
    "edit-labels": () => $("label-dialog").showModal(),
  };
  for (const [id, action] of Object.entries(ACTIONS)) $(id).onclick = ({ shiftKey }) => action(shiftKey ? 10 : 1);

  const KEYS = { ArrowLeft: "←", ArrowRight: "→", " ": "Space", "<": ",", ">": ".", "{": "[", "}": "]" };
  const REPEATS = /^[←→,.[\]JLQWU]$/; // any other key that is held too long does its work once
  document.addEventListener("keydown", event => {
    const { target } = event, isArrow = event.key.startsWith("Arrow");
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    const isField = target.matches("input:not([type=range], [type=checkbox]), textarea") || (target.matches("input, select") && (isArrow || event.key === " "));
    if (isShortcut || isField || target.closest("dialog") || shownKey === undefined) return;
    let key = KEYS[event.key] ?? event.key.toUpperCase();
    if (target === $("timeline") && isArrow) key = { "←": "J", "→": "L" }[key];
    const button = [...document.querySelectorAll("button kbd")].find(hint => hint.textContent === key)?.parentNode;
    if (!button && !/^[1-9]$/.test(key)) return;
    event.preventDefault();
    if (!button) $("new-label").focus();
    else if (button.disabled || !button.offsetParent || (event.repeat && !REPEATS.test(key))) return;
    else if (ACTIONS[button.id]) ACTIONS[button.id](event.shiftKey && !"[],.".includes(event.key) ? 10 : 1);
    else button.click();
  });

  $("adding").onsubmit = event => {
    event.preventDefault();
    const typed = $("new-label").value.trim().replace(/\s+/g, " ");
    if (!typed || !current()) return;
    event.target.reset();
    document.activeElement.blur();
    setLabel(labels.find(known => folded(known) === folded(typed)) ?? typed);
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

  store.watch(() => {
    const before = events.indexOf(current()), videos = store.all("video").filter(video => video.clock && !video.left_out).map(({ key }) => key);
    const order = new Map(videos.map((key, index) => [key, index]));
    settings = store.records.settings;
    events = store.all("event").filter(event => order.has(event.video))
      .sort((a, b) => order.get(a.video) - order.get(b.video) || markedTime(a) - markedTime(b));
    labels = [...new Set([...settings.labels, ...store.all("event").map(({ label }) => label)])].filter(Boolean);
    if (!order.has(shownKey)) shownKey = undefined;
    if (shownKey === undefined && videos.length) {
      const first = events.find(event => !event.label && !event.dropped) ?? events[0];
      show(first, first?.video ?? videos[0]);
    } else if (currentId && !current() && shownKey !== undefined) show(events[clamp(before, 0, events.length - 1)]);
    else if (shownKey !== undefined) draw();
  });
  requestAnimationFrame(tick);
  return { showVideo: key => show(events.find(event => event.video === key), key) };
}
