// A card for each group, with its clips. The app adds its controls through `view`.
const sorted = data.clips.toSorted((a, b) => byName(a.name, b.name));

function makeTile(clip) {
  const picture = make("img", { src: clip.media.thumbnail, alt: "", draggable: false });
  const tile = make("button", { className: "member", clip, title: clip.name }, picture, make("span", {}, ...breakable(clip.name)), make("b"));
  tile.onclick = () => {
    if (performance.now() - tile.droppedAt < 300) return;
    choose(clip);
    $("player").scrollIntoView({ block: "nearest" });
  };
  view.onTile?.(tile, clip);
  return tile;
}

function drawMembers(section, clips, typical) {
  for (const [clip, tile] of keepChildren(section.querySelector(".members"), clips, makeTile)) {
    tile.lastChild.textContent = [clip === typical && "typical", clip.sure && "sure", view.newsOf?.(clip)].filter(Boolean).join(", ");
    tile.classList.toggle("news", Boolean(view.newsOf?.(clip)));
  }
}

function makeCard(key) {
  const card = Object.assign(fromTemplate("group-card"), { key });
  card.firstElementChild.prepend(symbolOf(data.groups.find(group => group.key === key)));
  view.onCard?.(card, key);
  return card;
}

function drawGroups() {
  const cards = keepChildren($("groups"), data.groups.map(group => group.key), makeCard);
  for (const group of data.groups) {
    const card = cards.get(group.key), members = sorted.filter(clip => groupOf(clip) === group);
    card.style.setProperty("--color", colorOf(group));
    const texts = { "title-of": group.name, "advice-of": group.advice, count: counted(members.length, "clip") };
    for (const [name, text] of Object.entries(texts)) card.querySelector(`.${name}`).textContent = text;
    drawMembers(card, members, typicalOf(group));
  }
  for (const [id, belongs] of [["unlike", isApart], ["loose", clip => !clip.group && !isApart(clip)]]) {
    $(id).hidden = !sorted.some(belongs);
    drawMembers($(id), sorted.filter(belongs));
  }
  choose(view.clip ?? sorted.find(clip => groupOf(clip) && clip.difference) ?? sorted[0]);
  return cards;
}

view.onChoose.push(clip => {
  for (const [other, button] of keepChildren($("neighbors"), clip.neighbors.map(index => data.clips[index]), () => make("button", { className: "quiet one-line" }))) {
    Object.assign(button, { textContent: other.name, onclick: () => choose(other) });
  }
  for (const tile of document.querySelectorAll(".member")) tile.ariaPressed = tile.clip === clip;
});
