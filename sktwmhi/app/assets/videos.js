// The list of videos, and picking the athlete in one.
const SIDES = { near: "the nearest", far: "the farthest", left: "the one on the left", right: "the one on the right" };
const videoOf = key => store.records[`video:${key}`];
const pictureOf = (key, time, side) => addressOf("picture", key, videoOf(key), { time, side });

function openPicker(key) {
  const { size: [width, height], clock, slowdown, follow, crop } = videoOf(key), scene = $("scene");
  const opening = openPicker.last = {}, hint = text => { $("picker-hint").textContent = text; };
  let people, clicked;

  function frame(node, [left, top, right, bottom]) {
    const percents = [left / width, top / height, (right - left) / width, (bottom - top) / height].map(share => `${100 * share}%`);
    [node.style.left, node.style.top, node.style.width, node.style.height] = percents;
    node.hidden = false;
    return node;
  }

  function decide(choice) {
    const isAlike = video => String(video.size) === String([width, height]) || !(choice.crop || choice.follow.includes(","));
    const videos = $("for-all").checked ? store.all("video").filter(isAlike).map(video => video.key) : [key];
    store.edit(Object.fromEntries(videos.map(name => [`video:${name}`, choice])));
    $("picker").close();
  }

  /** Returns each person who is seen at about this moment, the smallest first, with their box. */
  function inView() {
    const gap = ([time]) => Math.abs(time - $("moment").valueAsNumber), area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
    const nearest = people.map(({ follow, boxes }) => ({ follow, seen: boxes.toSorted((a, b) => gap(a) - gap(b))[0] }));
    return nearest.filter(({ seen }) => gap(seen) < 0.5 * slowdown).map(({ follow, seen }) => ({ follow, box: seen.slice(1) })).sort((a, b) => area(a) - area(b));
  }

  function pickAt([x, y]) {
    if (!people) { // the click holds until they are found
      clicked = [x, y];
      return hint("Looking for the person you clicked…");
    }
    const person = inView().find(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
    if (person) decide({ follow: person.follow, crop: "" });
    else hint("Nobody is found there. Try a later moment, choose a side below, or drag a box round the area in which the athlete moves.");
  }

  function draw() {
    scene.firstChild.src = pictureOf(key, $("moment").value, 1280);
    $("people").replaceChildren(...(people ? inView() : []).reverse().map((person, index) => frame(make("button", {
      className: "person", ariaPressed: person.follow === follow,
      ariaLabel: `Person ${index + 1}, ${["on the left", "in the middle", "on the right"][clamp(Math.floor(1.5 * (person.box[0] + person.box[2]) / width), 0, 2)]}`,
      onclick: () => decide({ follow: person.follow, crop: "" }),
    }), person.box)));
  }

  const pointOf = ({ clientX, clientY }) => {
    const bounds = scene.getBoundingClientRect();
    return [clamp((clientX - bounds.left) / bounds.width, 0, 1) * width, clamp((clientY - bounds.top) / bounds.height, 0, 1) * height].map(Math.floor);
  };
  scene.onpointerdown = press => {
    const boxTo = event => [Math.min, Math.max].flatMap(end => [0, 1].map(axis => end(pointOf(press)[axis], pointOf(event)[axis])));
    followPointer(scene, press, {
      tap: event => pickAt(pointOf(event)),
      drag: event => frame($("box"), boxTo(event)),
      drop(event) {
        const [left, top, right, bottom] = boxTo(event ?? press);
        $("box").hidden = true;
        if (Math.min(right - left, bottom - top) > height / 10) decide({ follow: "", crop: String([left, top, right - left, bottom - top]) });
        else if (event) pickAt(pointOf(press)); // a finger that slipped
      },
    });
  };
  for (const button of $("picker").querySelectorAll("[data-side]")) {
    button.ariaPressed = !crop && button.dataset.side === follow;
    button.onclick = () => decide({ follow: button.dataset.side, crop: "" });
  }
  const [left, top, across, down] = crop.split(",").map(Number), last = Math.min(clock.last, clock.first + 4.5 * slowdown);
  frame($("box"), [left, top, left + across, top + down]).hidden = !crop;
  Object.assign($("moment"), { min: clock.first, max: last, value: Math.min(clock.first + 0.4 * slowdown, last), onchange: draw });
  $("for-all").checked = false;
  $("for-all").parentNode.style.visibility = store.all("video").length > 1 ? "" : "hidden";
  scene.style.setProperty("--shape", width / height);
  scene.firstChild.removeAttribute("src");
  hint("Click the athlete. Looking for people…");
  draw();
  $("picker").showModal();
  request(addressOf("people", key, {})).then(response => response.json()).catch(error => Object.assign([], { fault: error.message })).then(found => {
    if (openPicker.last !== opening || !$("picker").open) return;
    people = found;
    hint(found.length ? "Click the athlete. If they are not in view yet, try a later moment."
      : `${found.fault ?? "No person is recognised in the first seconds."} You can drag a box round the area in which the athlete moves.`);
    draw();
    if (clicked && found.length) pickAt(clicked);
  });
}

function makeVideoCard(key) {
  const card = fromTemplate("video-card"), part = name => card.querySelector(`.${name}`);
  const set = fields => store.edit({ [`video:${key}`]: fields });
  part("pick").onclick = card.firstElementChild.onclick = () => videoOf(key).is_track || openPicker(key);
  part("watch").href = `review?${new URLSearchParams({ of: data.scope, video: key })}`;
  part("many").onchange = ({ target }) => set({ many: Boolean(target.value) });
  part("athlete").oninput = ({ target }) => set({ athlete: target.value });
  part("height").onchange = ({ target }) => set({ height: target.value });
  part("fps").onchange = ({ target }) => target.reportValidity() && set({ fps: target.valueAsNumber || null });
  for (const name of ["mirror", "left_out"]) part(name).onchange = ({ target }) => set({ [name]: target.checked });
  part("remove").onclick = () => {
    const question = `Remove ${videoOf(key).name}? If its file is in the project, it is moved to the folder “${data.removed}”. Your work on it returns if you add it again.`;
    if (confirm(question)) store.sync().then(() => post(addressOf("remove", key, {}))).then(() => store.sync(), error => say(error.message));
  };
  part("toggle").onclick = () => {
    part("more").hidden = !part("more").hidden;
    part("toggle").ariaExpanded = !part("more").hidden;
  };
  return card;
}

store.watch(() => {
  const videos = store.all("video").sort((a, b) => data.scope === "new" ? b.added - a.added : byName(a.key, b.key));
  const skippers = video => Object.entries(data.scope === "new" ? {} : store.answer?.results ?? data.results).filter(([, { skipped }]) => skipped.includes(video.key));
  const cards = keepChildren($("videos"), videos.map(({ key }) => key), makeVideoCard);
  for (const video of videos) {
    const card = cards.get(video.key), part = name => card.querySelector(`.${name}`), { first, last, rate } = video.clock;
    const seconds = last - first, length = seconds < 90 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${Math.round(seconds / 60)} min`;
    const skipped = skippers(video).map(([result]) => `The ${result === "map" ? "groups" : result} could not use it.`);
    const fault = video.left_out || video.pending ? "" : plainly(video.fault) || skipped.join(" ");
    const state = video.left_out ? "left out" : video.pending ? "not searched yet" : fault ? "needs a look" : video.many || video.count !== 1 ? counted(video.count, "repetition") : "ready";
    const picture = pictureOf(video.key, (first + last) / 2, 320);
    if (card.firstElementChild.getAttribute("src") !== picture) card.firstElementChild.src = picture;
    part("pick").hidden = part("fps").parentNode.hidden = video.is_track;
    card.classList.toggle("left-out", video.left_out);
    card.querySelector("h3").textContent = card.querySelector("h3").title = video.name;
    part("facts").textContent = [video.athlete, length, state, video.pixels && !video.pending && "from pixels alone"].filter(Boolean).join(" · ");
    part("trouble").textContent = video.copy_of ? `This is a copy of ${plainly(video.copy_of)}${video.left_out ? ", so it is left out" : ", so it counts twice"}.` : fault;
    part("trouble").hidden = !part("trouble").textContent;
    part("who").textContent = video.crop ? "✓ in your box" : video.follow ? `✓ ${SIDES[video.follow] ?? "the one you clicked"}` : "";
    part("many").value = video.many ? "yes" : "";
    part("watch").hidden = video.left_out;
    showValue(part("athlete"), video.athlete);
    showValue(part("height"), video.height);
    showValue(part("fps"), video.fps ?? "");
    part("fps").placeholder = Math.round(rate * video.slowdown);
    for (const name of ["mirror", "left_out"]) part(name).checked = video[name];
  }
  const problems = store.all("problem").map(({ text }) => plainly(text));
  $("problems").replaceChildren(...problems.length ? [make("p", { className: "callout warning" }, problems.join("\n"))] : []);
  $("drop").classList.toggle("first", !videos.length);
});
