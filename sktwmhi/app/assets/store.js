/** The records of a scope as the server last sent them, with the edits that are on their way.
 *
 * Each edit goes to the project's files at once. One that can't waits in an outbox, which the next
 * page of this project sends, should this tab be closed first.
 */
class Store {
  constructor() {
    const prefix = `sktwmhi:outbox:${data.project}:`;
    Object.assign(this, { base: data.records ?? {}, version: data.version, outbox: [], name: prefix + newId(), listeners: [], done: [], undone: [] });
    this.withStorage(storage => {
      const names = Object.keys(storage).filter(name => name.startsWith(prefix));
      this.outbox = names.flatMap(name => JSON.parse(storage.getItem(name))).sort((a, b) => a.time - b.time);
      this.keep();
      if (!this.isVolatile) names.forEach(name => storage.removeItem(name));
    });
    this.refresh();
    addEventListener("beforeunload", event => { if (this.isVolatile && this.outbox.length) event.preventDefault(); });
  }

  /** What a page wants to hear besides its records. */
  asking = () => ({});

  withStorage(action) {
    try {
      action(localStorage);
    } catch {
      this.isVolatile = true; // it is forbidden or full, so only this tab has the outbox
    }
  }

  keep() {
    this.withStorage(storage => this.outbox.length ? storage.setItem(this.name, JSON.stringify(this.outbox)) : storage.removeItem(this.name));
  }

  refresh() {
    this.records = { ...this.base };
    for (const { edits } of this.outbox.filter(({ scope }) => scope === data.scope)) {
      for (const [id, { seen, ...fields }] of Object.entries(edits)) this.records[id] = { ...this.records[id] ?? seen, ...fields };
    }
    for (const listener of this.listeners) listener();
  }

  /** Calls a function now, and after each change. */
  watch(listener) {
    this.listeners.push(listener);
    listener();
  }

  /** Returns the records whose ids open with `kind:`, each with the rest of its id as `key`. */
  all(kind) {
    const prefix = `${kind}:`, found = [];
    for (const id in this.records) {
      const record = this.records[id];
      if (id.startsWith(prefix) && !record.removed) found.push(Object.assign(record, { id, key: id.slice(prefix.length) }));
    }
    return found;
  }

  send(entry) {
    this.outbox.push({ edits: {}, ...entry, scope: data.scope, token: newId(), time: Date.now() });
    this.keep();
    this.refresh();
    this.sync();
  }

  /** Sets fields of records. Edits of one `step` are undone together, and `about` is noted with it. */
  edit(edits, { step = newId(), about } = {}) {
    if (this.done.at(-1)?.step !== step) this.done.push({ step, about });
    this.undone.length = 0;
    this.send({ edits, step });
  }

  /** Has the server take back this tab's last step, but for what was changed again since. */
  undo(from = this.done, to = this.undone) {
    const last = from.pop();
    if (!last) return undefined;
    to.push({ ...last, step: newId() });
    this.send({ undo: last.step, step: to.at(-1).step });
    return last.about;
  }

  redo() {
    return this.undo(this.undone, this.done);
  }

  /** Sends the edits and takes in what has changed. One exchange runs at a time, so none is overtaken. */
  sync() {
    showSaving();
    return this.queued ??= (async () => {
      await this.running;
      this.queued = undefined;
      await (this.running = this.exchange());
    })();
  }

  async exchange() {
    clearTimeout(this.timer);
    const question = { entries: this.outbox, scope: data.scope, version: this.version, results: "results" in data, model: $("without-model")?.hidden === false };
    const answer = await post("sync", { ...question, ...this.asking() }).catch(error => ({ fault: error.message, done: [] }));
    const isBusy = answer.job?.state === "running" || answer.improvement?.state === "running";
    this.timer = setTimeout(() => this.sync(), isBusy ? POLL_BUSY : POLL);
    this.outbox = this.outbox.filter(({ token }) => !answer.done.includes(token));
    if (answer.done.length) this.keep();
    const told = ({ suggestions, improvement, results }) => JSON.stringify([suggestions, improvement, results]);
    const changes = Object.entries(answer.changes ?? {});
    const isNews = answer.records || changes.length || answer.done.length || told(answer) !== told(this.answer ?? {});
    Object.assign(this, { answer, base: answer.records ?? this.base, version: answer.version ?? this.version });
    for (const [id, record] of changes) {
      if (record) this.base[id] = record;
      else delete this.base[id];
    }
    if (hear(answer)) return;
    if (isNews) this.refresh();
    showSaving();
  }
}
