/** Hands a text to the browser's downloads. The name is new, so the browser needn't change it. */
function download(text, stem, suffix) {
  download.last = Math.max(Date.now() - 6e4 * new Date().getTimezoneOffset(), (download.last ?? 0) + 1000);
  const [day, time] = new Date(download.last).toISOString().split(/[T.]/);
  const name = `${stem}-${day}-${time.replaceAll(":", "")}${suffix}`;
  make("a", { href: URL.createObjectURL(new Blob([text])), download: name }).click();
  return name;
}

function digest(text) {
  let value = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x1000193);
  return `${text.length}.${value >>> 0}`;
}

/** Runs an offline page's Save button, and says whether the last download is what the page shows.
 *
 * `untouched` is the text before any edit, and `onState` hears whether there is unsaved work.
 */
function offerSaving(store, { id, stem, suffix, text, untouched, onState }) {
  $("save").onclick = () => store.edit({ [id]: { name: download(text(), stem, suffix), digest: digest(text()) } });
  store.watch(() => {
    const now = text(), last = store.records[id], isSaved = last?.digest === digest(now);
    const isUnsaved = !isSaved && Boolean(last || now !== untouched);
    $("saved").hidden = !isSaved;
    $("saved-name").textContent = isSaved ? last.name : "";
    $("unsaved").hidden = !isUnsaved;
    $("unkept").hidden = !store.isVolatile;
    onState?.(isUnsaved);
  });
}
