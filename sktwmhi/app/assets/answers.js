// What the model and the map make of each new clip.
const ask = () => start("try", { model: $("model").value || null });
const paragraph = (className, text) => text ? [make("p", { className }, plainly(text))] : [];
const warnings = (doubts = []) => doubts.flatMap(doubt => paragraph("note", doubt[0].toUpperCase() + doubt.slice(1)));

function labelPart({ fault, text, detail, shares, doubts }) {
  if (fault) return make("div", {}, ...paragraph("callout warning", fault));
  const bars = Object.entries(shares ?? {}).sort((a, b) => b[1] - a[1]).slice(0, 5).map(([label, share]) => make("div", { className: "bar note" },
    make("span", { className: "one-line" }, `${Math.round(100 * share)}% ${label}`), make("progress", { value: share, ariaLabel: label })));
  return make("div", {}, make("h4", {}, text), ...bars, ...shares ? [] : paragraph("note", detail), ...warnings(doubts));
}

function groupPart({ fault, verdict, advice, difference, page, doubts }) {
  if (fault) return make("div", {}, ...paragraph("callout warning", fault));
  const watch = make("button", {
    onclick() {
      $("attempt").querySelector("iframe").src = $("attempt").querySelector("a").href = `files/${page}`;
      $("attempt").showModal();
    },
  }, "Watch it beside the group");
  return make("div", {}, make("h4", {}, verdict), ...advice ? [make("p", { className: "callout" }, advice)] : [], ...paragraph("", difference), ...warnings(doubts), watch);
}

store.watch(() => {
  const events = store.all("event").filter(event => !event.dropped).sort((a, b) => a.event - b.event);
  const isOutdated = event => data.answers[event.key]?.outdated ?? true;
  for (const [key, card] of $("videos").kept) {
    const own = events.filter(event => event.video === key && data.answers[event.key]);
    card.querySelector(".watch").textContent = "Check the moment";
    keepChildren(card.querySelector(".answers"), own.map(event => event.key), id => {
      const { label, group, outdated } = data.answers[id], event = store.records[`event:${id}`];
      const isDoubtful = event.confidence !== null && event.confidence < data.doubtful;
      const notes = [videoOf(key).many && `At ${event.event.toFixed(1)} s.`, isDoubtful && "The moment is doubtful, so check it.", outdated && "This answer is out of date."];
      return make("div", { className: `answer${outdated ? " outdated" : ""}` },
        ...paragraph("note", notes.filter(Boolean).join(" ")), ...label ? [labelPart(label)] : [], ...group ? [groupPart(group)] : []);
    });
  }
  const isEdited = Object.keys(data.records).some(id => id.startsWith("video:") && ["mirror", "fps"].some(name => data.records[id][name] !== store.records[id]?.[name]));
  $("answer").hidden = !(isEdited || events.some(isOutdated) || store.all("video").some(video => video.pending));
});
$("answer").onclick = $("model").onchange = ask;
$("attempt").onclose = () => { $("attempt").querySelector("iframe").src = "about:blank"; };
acceptUploads(ask);
