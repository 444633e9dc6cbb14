// The browser keeps the work, and must give it to the right repetitions after `split` has been run
// again, perhaps with other options or for another athlete. So each edited record notes its
// `identity`: the recording's content, the time as a player shows it, and the athlete's place.
const [SAME_TIME, SAME_PLACE] = data.same; // real seconds, and a share of the picture's longer side
const found = Object.entries(data.records).filter(([id]) => id.startsWith("event:")).map(([, event]) => event);
const videos = Object.keys(data.records).filter(id => id.startsWith("video:")).map(id => id.slice("video:".length));
const videoOf = event => data.records[`video:${event.video}`];

function identityOf(event) {
  const { content, marks, slowdown } = videoOf(event);
  const place = pathsOf(event, marks).map(path => placeAt(path, event.event))[0] ?? null;
  return { content, place, slowdown, crop: event.crop, follow: event.follow, times: [event.start, event.event, event.end] };
}

function isSameAthlete(a, b, { size }) {
  if (!a.place || !b.place) return a.crop === b.crop && a.follow === b.follow;
  const isInside = ({ place }, { crop }) => !crop || [0, 1].every(axis => {
    const box = crop.split(",").map(Number);
    return box[axis] <= place[axis] && place[axis] <= box[axis] + box[axis + 2];
  });
  return apart(a.place, b.place) < SAME_PLACE * Math.max(...size) && isInside(a, b) && isInside(b, a);
}

function isSameMoment(a, b) {
  const isWithin = (one, { times }) => times[0] <= one.times[1] && one.times[1] <= times[2];
  return Math.abs(a.times[1] - b.times[1]) < SAME_TIME * Math.max(a.slowdown, b.slowdown) || (isWithin(a, b) && isWithin(b, a));
}

class ReviewStore extends Store {
  /** Gives each repetition of this page the id under which the browser has its work, if it has. */
  refresh() {
    const kept = [...this.edits].filter(([, { fields }]) => fields.identity).map(([id, { fields }]) => ({ ...fields, id }));
    const pairs = [], ids = new Map(), base = {};
    for (const event of found) {
      const own = event.identity ??= identityOf(event);
      for (const { id, identity, removed } of kept) {
        if (identity.content === own.content && !removed && isSameMoment(own, identity) && isSameAthlete(own, identity, videoOf(event))) {
          pairs.push({ event, id, gap: Math.abs(own.times[1] - identity.times[1]) });
        }
      }
    }
    const taken = new Set();
    for (const { event, id } of pairs.sort((a, b) => a.gap - b.gap)) {
      if (!ids.has(event) && !taken.has(id)) ids.set(event, taken.add(id) && id);
    }
    for (const event of found) base[ids.get(event) ?? `event:r${digest(JSON.stringify(event.identity)).replace(".", "x")}`] = event;
    // An added event shows wherever the one that it was modelled on does.
    for (const { id, identity, beside } of kept.filter(({ id, beside }) => beside && !taken.has(id))) {
      const model = found.find(event => event.identity.content === identity.content &&
        isSameMoment(event.identity, beside) && isSameAthlete(event.identity, beside, videoOf(event)));
      if (model) base[id] = { ...model, identity, beside, found_by: "", confidence: null };
    }
    for (const key of videos) base[`video:${key}`] = data.records[`video:${key}`];
    const settings = { ...data.records.settings };
    for (const name in settings) Object.assign(settings, this.edits.get(settingKey(name))?.fields);
    const records = { ...base, settings, [SAVED]: this.edits.get(SAVED)?.fields };
    for (const [id, { fields }] of this.edits) {
      if (!id.startsWith("event:") || !base[id]) continue;
      // Whom to follow and what to crop are this run's, though a point moves with its event.
      const { video, crop, follow, found_by } = base[id];
      records[id] = { ...base[id], ...fields, video, crop, found_by, follow: isPoint(follow) && isPoint(fields.follow ?? "") ? fields.follow : follow };
    }
    if (!records[SAVED]) delete records[SAVED];
    Object.assign(this, { base, records });
    for (const listener of this.listeners) listener();
  }

  edit({ settings, ...patch }) {
    for (const [id, fields] of Object.entries(patch)) {
      if (this.base[id]?.identity) patch[id] = { ...fields, identity: this.records[id].identity };
    }
    const names = Object.keys(settings ?? {}), old = this.records.settings;
    const undoing = super.edit({ ...patch, ...Object.fromEntries(names.map(name => [settingKey(name), { [name]: settings[name] }])) });
    for (const name of names) delete undoing[settingKey(name)];
    return settings ? { ...undoing, settings: Object.fromEntries(names.map(name => [name, old[name]])) } : undoing;
  }
}

const contents = videos.map(key => data.records[`video:${key}`].content);
// A choice on the page holds until `split` is given another value for that very setting.
const settingKey = name => `settings:${digest(JSON.stringify([contents, name, data.records.settings[name]]))}`;
const SAVED = `saved:${digest(JSON.stringify([contents, found]))}`;
const store = new ReviewStore("review", {});

/** Returns a repetition's cells, as `Repetition.row` does. */
function rowOf(event, settings) {
  const video = videoOf(event), [from, to] = windowOf(event, settings, video), fixed = time => time.toFixed(4);
  return {
    file: event.video, event_seconds: fixed(to), label: event.dropped ? "" : event.label,
    before_seconds: settings.whole || settings.before ? fixed(to - from) : "",
    crop: event.crop, follow: event.follow, found_by: settings.whole ? "end of motion" : event.found_by,
    confidence: event.confidence?.toFixed(2) ?? "", review: isDoubtful(event) ? "doubtful" : "", dropped: event.dropped ? "yes" : "",
    phases: [event.start, event.event, event.end].map(fixed).join(" "), timed_by: "player", ...video.cells, row_id: event.key,
  };
}

function tableOf(records) {
  const events = store.all("event", records).sort((a, b) => videos.indexOf(a.video) - videos.indexOf(b.video) || a.event - b.event);
  const rows = events.map(event => rowOf(event, records.settings));
  const isUsed = header => !["before_seconds", "crop", "follow"].includes(header) || rows.some(row => row[header]);
  const headers = Object.keys(Object.assign({}, ...rows)).filter(isUsed);
  // A spreadsheet would run such text as a formula; the loader takes the apostrophe off again.
  const cell = (text = "") => `"${(/^'*(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  return `\ufeff${[headers.join(","), ...rows.map(row => headers.map(header => cell(row[header])).join(","))].join("\r\n")}\r\n`;
}

review(store, {
  open: async video => video,
  async part(_, key, number) {
    const text = $(`part-${videos.indexOf(key)}-${number}`)?.textContent;
    if (!text) throw new Error("This page holds the film only near the repetitions. `sktwmhi app` shows all of it.");
    return Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
  },
  onAdd: (fields, model) => [newId(), { ...fields, identity: identityOf(fields), beside: model.beside ?? model.identity }],
});
const asFound = Object.fromEntries(Object.entries(store.base).filter(([, record]) => found.includes(record)));
offerSaving(store, {
  id: SAVED, stem: "repetitions", suffix: ".csv",
  text: () => tableOf(store.records),
  untouched: tableOf({ ...asFound, settings: data.records.settings }),
});
