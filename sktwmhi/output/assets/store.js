/** Records of fields by id, with the edits that no file holds yet laid over them.
 *
 * The browser keeps each edited record under a key of its own, so edits outlast a reload, and two
 * tabs see each other's. Several `scope`s of records can share one `name`.
 */
class Store {
  constructor(name, base, scope = "") {
    Object.assign(this, { prefix: `sktwmhi:${name}:`, base, scope, edits: new Map(), isVolatile: false, listeners: [] });
    // Chromium silently gives a storage that is empty, and is never saved, to a page that asks before
    // the browser has registered it. Making a blob's address waits for that.
    URL.revokeObjectURL(URL.createObjectURL(new Blob()));
    this.recall();
    addEventListener("storage", ({ key }) => {
      if (key === null || key.startsWith(this.prefix)) this.recall();
    });
    addEventListener("beforeunload", event => {
      if (this.isVolatile && this.edits.size) event.preventDefault();
    });
  }

  withStorage(action) {
    try {
      if (!this.isVolatile) action(localStorage);
    } catch {
      this.isVolatile = true; // it is forbidden or full, so only this tab has the edits
    }
  }

  recall() {
    this.withStorage(storage => {
      const keys = Object.keys(storage).filter(key => key.startsWith(this.prefix));
      this.edits = new Map(keys.map(key => [key.slice(this.prefix.length), JSON.parse(storage.getItem(key))]));
    });
    this.refresh();
  }

  refresh(base = this.base) {
    Object.assign(this, { base, records: { ...base } });
    for (const [key, { fields }] of this.edits) {
      const id = key.slice(this.scope.length);
      if (key.startsWith(this.scope)) this.records[id] = { ...base[id], ...fields };
    }
    for (const listener of this.listeners) listener();
  }

  /** Calls a function now, and after each change. */
  watch(listener) {
    this.listeners.push(listener);
    listener();
  }

  /** Returns the records whose ids open with `kind:`, each with the rest of its id as `key`. */
  all(kind, records = this.records) {
    return Object.entries(records)
      .filter(([id, record]) => id.startsWith(`${kind}:`) && !record.removed)
      .map(([id, record]) => ({ ...record, id, key: id.slice(kind.length + 1) }));
  }

  /** Sets fields of records, and returns the edits that would undo that. */
  edit(patch) {
    const undoing = {};
    for (const [id, changed] of Object.entries(patch)) {
      const old = this.records[id], key = this.scope + id;
      undoing[id] = old ? Object.fromEntries(Object.keys(changed).map(name => [name, old[name] ?? null])) : { removed: true };
      const entry = { fields: { ...this.edits.get(key)?.fields, ...changed }, token: newId() };
      this.edits.set(key, entry);
      this.withStorage(storage => storage.setItem(this.prefix + key, JSON.stringify(entry)));
    }
    this.refresh();
    return undoing;
  }

  /** Forgets edits that a file now holds, unless they have been edited again. */
  forget(entries) {
    for (const [key, { token }] of entries) {
      if (this.edits.get(key)?.token !== token) continue;
      this.edits.delete(key);
      this.withStorage(storage => {
        if (JSON.parse(storage.getItem(this.prefix + key))?.token === token) storage.removeItem(this.prefix + key);
      });
    }
  }
}
