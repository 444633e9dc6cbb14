/** Lets a teacher name, advise and correct the groups. Every edit goes to the store. */
function editMap(store) {
  const undoable = [];
  const sorted = data.clips.toSorted((a, b) => byName(a.name, b.name));

  function change(patch) {
    undoable.push(store.edit(patch));
    $("undo").disabled = false;
  }

  const move = (clip, group) => change({ [`clip:${clip.id}`]: { group, sure: true, unlike: false } });

  function carry(tile, clip, press) {
    const picture = make("img", { className: "carried", src: clip.media.thumbnail });
    let pointer, target;
    function follow() {
      if (!picture.isConnected) return;
      const { clientX: x, clientY: y } = pointer, edge = 90;
      scrollBy(0, (Math.max(0, y - innerHeight + edge) - Math.max(0, edge - y)) / 4);
      aim(x, y);
      requestAnimationFrame(follow);
    }
    function aim(x, y) {
      Object.assign(picture.style, { left: `${x}px`, top: `${y}px` });
      target?.classList.remove("target");
      target = document.elementsFromPoint(x, y).find(node => node.matches("#groups .group"));
      target?.classList.add("target");
    }
    followPointer(tile, press, {
      drag(event) {
        pointer = event;
        if (picture.isConnected) return;
        document.body.append(picture);
        follow();
      },
      drop(event) {
        if (event) aim(event.clientX, event.clientY);
        picture.remove();
        target?.classList.remove("target");
        tile.droppedAt = performance.now();
        if (event && target && target.key !== groupOf(clip)?.key) move(clip, target.key);
      },
    });
  }

  function makeTile(clip) {
    const picture = make("img", { src: clip.media.thumbnail, alt: "", draggable: false });
    const tile = make("button", { className: "member", clip }, picture, make("span", {}, clip.name), make("b"));
    tile.onpointerdown = press => { if (!press.button) carry(tile, clip, press); };
    tile.onclick = () => {
      if (performance.now() - tile.droppedAt < 300) return;
      choose(clip);
      $("player").scrollIntoView({ block: "nearest" });
    };
    return tile;
  }

  function drawMembers(section, clips, typical) {
    for (const [clip, tile] of keepChildren(section.querySelector(".members"), clips, makeTile)) {
      tile.lastChild.textContent = [clip === typical && "typical", clip.sure && "sure"].filter(Boolean).join(", ");
    }
  }

  function makeCard(key) {
    const card = Object.assign(fromTemplate("group-card"), { key }), id = `group:${key}`;
    const [name, advice, fault] = [".name", ".advice", ".fault"].map(part => card.querySelector(part));
    const refuse = isTaken => { fault.hidden = !isTaken; name.ariaInvalid = isTaken; };
    let before;
    name.onfocus = () => { before = store.records[id].name; };
    name.oninput = () => {
      const isTaken = data.groups.some(other => other.key !== key && folded(other.name) === folded(name.value));
      refuse(isTaken);
      store.edit({ [id]: { name: isTaken || !name.value.trim() ? before : name.value.trim() } });
    };
    name.onblur = () => {
      name.value = store.records[id]?.name ?? "";
      name.ariaInvalid = false;
    };
    advice.oninput = () => store.edit({ [id]: { advice: advice.value, written: true } });
    card.querySelector(".remove").onclick = () => {
      const group = store.records[id];
      if (!confirm(`Remove “${group.name}” with its advice? Its clips will be shared among the other groups.`)) return;
      const members = store.all("clip").filter(clip => clip.group === key);
      change({ [id]: { ...group, removed: true }, ...Object.fromEntries(members.map(clip => [clip.id, { group: null, sure: false }])) });
    };
    card.firstElementChild.prepend(symbolOf(store.records[id]));
    return card;
  }

  function draw() {
    data.groups = store.all("group").sort((a, b) => a.style - b.style);
    for (const clip of data.clips) {
      const { group, sure, unlike } = store.records[`clip:${clip.id}`];
      const isThere = data.groups.some(({ key }) => key === group);
      Object.assign(clip, { group: isThere ? group : null, sure: sure && isThere, unlike });
    }
    const cards = keepChildren($("groups"), data.groups.map(group => group.key), makeCard);
    for (const group of data.groups) {
      const card = cards.get(group.key), part = name => card.querySelector(`.${name}`);
      const members = sorted.filter(clip => groupOf(clip) === group);
      card.style.setProperty("--color", colorOf(group));
      showValue(part("name"), group.name);
      showValue(part("advice"), group.advice);
      part("printed-advice").textContent = group.advice;
      part("count").textContent = counted(members.length, "clip");
      part("remove").disabled = data.groups.length === 1;
      drawMembers(card, members, typicalOf(group));
    }
    for (const [id, belongs] of [["unlike", isApart], ["loose", clip => !clip.group && !isApart(clip)]]) {
      $(id).hidden = !sorted.some(belongs);
      drawMembers($(id), sorted.filter(belongs));
    }
    $("undo").disabled = !undoable.length;
    choose(view.clip ?? sorted.find(clip => groupOf(clip) && clip.difference) ?? sorted[0]);
  }

  view.onChoose = () => {
    const { clip } = view;
    fillGroups($("move"), data.groups, groupOf(clip)?.key);
    Object.assign($("sure"), { checked: clip.sure, disabled: clip.group === null });
    for (const [other, button] of keepChildren($("neighbors"), clip.neighbors.map(index => data.clips[index]), () => make("button", { className: "quiet one-line" }))) {
      Object.assign(button, { textContent: other.name, onclick: () => choose(other) });
    }
    for (const tile of document.querySelectorAll(".member")) tile.ariaPressed = tile.clip === clip;
  };
  $("move").onchange = () => move(view.clip, $("move").value);
  $("sure").onchange = () => change({ [`clip:${view.clip.id}`]: { sure: $("sure").checked } });
  $("undo").onclick = () => store.edit(undoable.pop());
  $("add-group").onclick = () => {
    // A removed group's number is not used again, or a table's advice for it would pass to this one.
    const records = Object.values(store.records);
    const texts = records.flatMap(({ key, name, mapped, given }) => [key, name, mapped, given]);
    const number = 1 + texts.reduce((last, text) => Math.max(last, /^group (\d{1,9})$/i.exec(text)?.[1] ?? 0), 0);
    const style = 1 + Math.max(...data.groups.map(group => group.style));
    const key = `group ${number}`;
    change({ [`group:${key}`]: { key, name: `Group ${number}`, advice: "", written: false, style, removed: false } });
    $("groups").lastChild.querySelector(".name").focus();
  };
  store.watch(draw);
}
