// Lets a teacher name, advise and correct the groups. Every edit goes to the store.
const HOLD = 400; // milliseconds for which a finger rests on a clip to lift it; otherwise it scrolls
const moveClip = (clip, group) => store.edit({ [`clip:${clip.id}`]: { group, sure: true, unlike: false } });

function carry(tile, clip, press) {
  const picture = make("img", { className: "carried", src: clip.media.thumbnail });
  let pointer = press, target, isHeld = press.pointerType !== "touch";
  function aim({ clientX: x, clientY: y }) {
    Object.assign(picture.style, { left: `${x}px`, top: `${y}px` });
    target?.classList.remove("target");
    target = document.elementsFromPoint(x, y).find(node => node.matches("#groups .group"));
    target?.classList.add("target");
  }
  function follow() {
    if (!picture.isConnected) return;
    const y = pointer.clientY, edge = 90;
    if (pointer !== press) scrollBy(0, (Math.max(0, y - innerHeight + edge) - Math.max(0, edge - y)) / 4);
    aim(pointer);
    requestAnimationFrame(follow);
  }
  function lift() {
    isHeld = tile.isLifted = true;
    if (picture.isConnected) return;
    document.body.append(picture);
    follow();
  }
  const timer = isHeld ? undefined : setTimeout(lift, HOLD);
  followPointer(tile, press, {
    drag(event) {
      pointer = event;
      if (isHeld) lift();
      else clearTimeout(timer);
    },
    drop(event) {
      if (!event || !picture.isConnected) return;
      aim(event);
      tile.droppedAt = performance.now();
      if (target && target.key !== groupOf(clip)?.key) moveClip(clip, target.key);
    },
    end() {
      clearTimeout(timer);
      picture.remove();
      target?.classList.remove("target");
      tile.isLifted = false;
    },
  });
}

view.onTile = (tile, clip) => {
  tile.onpointerdown = press => { if (!press.button) carry(tile, clip, press); };
  tile.addEventListener("touchmove", event => tile.isLifted && event.preventDefault(), { passive: false });
  tile.oncontextmenu = event => { if (tile.isLifted) event.preventDefault(); };
};

view.onCard = (card, key) => {
  const id = `group:${key}`, [name, advice, fault] = [".name", ".advice", ".fault"].map(part => card.querySelector(part));
  let before, step; // all that is typed in one go is one step
  name.onfocus = advice.onfocus = () => { [before, step] = [store.records[id].name, newId()]; };
  name.oninput = () => {
    const isTaken = data.groups.some(other => other.key !== key && folded(other.name) === folded(name.value));
    [fault.hidden, name.ariaInvalid] = [!isTaken, isTaken];
    store.edit({ [id]: { name: isTaken || !name.value.trim() ? before : name.value.trim() } }, { step });
  };
  name.onblur = () => {
    name.value = store.records[id]?.name ?? "";
    name.ariaInvalid = false;
  };
  advice.oninput = () => store.edit({ [id]: { advice: advice.value, written: true } }, { step });
  card.querySelector(".remove").onclick = () => {
    if (!confirm(`Remove “${store.records[id].name}” with its advice? Its clips will be shared among the other groups.`)) return;
    const members = store.all("clip").filter(clip => clip.group === key);
    store.edit({ [id]: { removed: true }, ...Object.fromEntries(members.map(clip => [clip.id, { group: null, sure: false }])) });
  };
};

view.newsOf = clip => clip.group === clip.mapped && clip.news;
view.onChoose.push(clip => {
  fillGroups($("move"), data.groups, groupOf(clip)?.key);
  Object.assign($("sure"), { checked: clip.sure, disabled: clip.group === null });
});
$("move").onchange = () => moveClip(view.clip, $("move").value);
$("sure").onchange = () => store.edit({ [`clip:${view.clip.id}`]: { sure: $("sure").checked } });
$("undo").onclick = () => store.undo();
$("redo").onclick = () => store.redo();
$("add-group").onclick = () => {
  // A removed group's number is not used again, or a table's advice for it would pass to this one.
  const texts = Object.values(store.records).flatMap(({ key, name, mapped, given }) => [key, name, mapped, given]);
  const number = 1 + texts.reduce((last, text) => Math.max(last, /^group (\d{1,9})$/i.exec(text)?.[1] ?? 0), 0);
  const style = 1 + Math.max(...data.groups.map(group => group.style));
  store.edit({ [`group:group ${number}`]: { name: `Group ${number}`, advice: "", written: false, style, removed: false } });
  $("groups").lastChild.querySelector(".name").focus();
};

store.watch(() => {
  data.groups = store.all("group").sort((a, b) => a.style - b.style);
  for (const clip of data.clips) {
    const { group, sure, unlike } = store.records[`clip:${clip.id}`];
    const isThere = data.groups.some(({ key }) => key === group);
    Object.assign(clip, { group: isThere ? group : null, sure: sure && isThere, unlike });
  }
  const cards = drawGroups();
  for (const group of data.groups) {
    const part = name => cards.get(group.key).querySelector(`.${name}`);
    showValue(part("name"), group.name);
    showValue(part("advice"), group.advice);
    part("remove").disabled = data.groups.length === 1;
  }
  [$("undo").disabled, $("redo").disabled] = [!store.done.length, !store.undone.length];
  const listed = news => sorted.filter(clip => view.newsOf(clip) === news).map(clip => `${clip.name} (${groupOf(clip)?.name ?? "no group"})`).join(", ");
  const lines = [["New", listed("new")], ["Moved", listed("moved")]];
  $("news").textContent = lines.filter(([, names]) => names).map(line => line.join(" at the last update: ")).join("\n");
  $("news").hidden = !$("news").textContent;
});
