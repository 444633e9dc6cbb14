const store = new Store(`map:${data.revision}`, data.records);
const names = new Map(data.clips.map(clip => [clip.id, clip.name]));

function correctionsOf(records) {
  const all = kind => store.all(kind, records);
  const groups = all("group").sort((a, b) => a.style - b.style)
    .map(({ key, name, advice, written, style }) => ({ key, name, advice, written, style }));
  const clips = all("clip").map(({ key: id, mapped, group, sure, unlike, given, row }) => {
    const isThere = groups.some(({ key }) => key === group);
    return { id, name: names.get(id), mapped, group: isThere ? group : null, sure: sure && isThere, unlike, given, row };
  });
  return JSON.stringify({ format: data.format, revision: data.revision, groups, clips, ignores_labels: data.ignores_labels }, null, 1);
}

// Making the map again replaces this page. Edits can't be laid over other groups, but they are
// offered as the file that they would have made.
const UNSAVED = "sktwmhi:unsaved-map:";
function offerStranded(storage) {
  const key = Object.keys(storage).find(key => key.startsWith(UNSAVED) && key !== UNSAVED + data.revision &&
    JSON.parse(storage.getItem(key)).clips.some(clip => names.has(clip.id)));
  $("stranded").hidden = !key;
  $("forget-stranded").onclick = () => {
    storage.removeItem(key);
    offerStranded(storage);
  };
  $("save-stranded").onclick = () => {
    download(storage.getItem(key), "corrections", ".json");
    $("forget-stranded").click();
  };
}

editMap(store);
store.withStorage(offerStranded);
offerSaving(store, {
  id: "saved", stem: "corrections", suffix: ".json",
  text: () => correctionsOf(store.records),
  untouched: correctionsOf(data.records),
  onState: isUnsaved => store.withStorage(storage =>
    isUnsaved ? storage.setItem(UNSAVED + data.revision, correctionsOf(store.records)) : storage.removeItem(UNSAVED + data.revision)),
});
