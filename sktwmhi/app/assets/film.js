/** A video's frames by number and by the time that a player shows. See `video/film.py`. */
class Clock {
  constructor(facts) {
    Object.assign(this, facts, { period: (facts.last - facts.first) / (facts.count - 1) });
  }

  timeOf(frame) {
    frame = clamp(frame, 0, this.count - 1);
    return this.times ? this.times[frame] : this.first + frame * this.period;
  }

  /** The frame that is showing at a time. As in the library, times may be rounded to 1 ms. */
  frameAt(time) {
    const limit = time + Math.min(0.00101, this.period / 4);
    let [low, high] = [0, this.count - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.timeOf(middle) <= limit) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** A time some frames later, and as far into its frame. The first frame can end no window. */
  stepped(time, frames, least = 1) {
    const from = this.frameAt(time), to = clamp(from + frames, least, this.count - 1);
    const start = this.timeOf(to), later = start + time - this.timeOf(from);
    return this.frameAt(later) === to ? Math.min(later, this.last) : start;
  }
}

/** Plays a film whose parts are fetched as they are needed, and stops on any frame. */
class Film {
  constructor(video) {
    Object.assign(this, { video, message: video.parentNode.querySelector("p"), wanted: 0 });
    video.addEventListener("timeupdate", () => this.feed());
    video.addEventListener("waiting", () => this.feed());
  }

  /** Shows nothing, so that one video is never taken for the next. */
  clear() {
    URL.revokeObjectURL(this.video.src);
    this.video.removeAttribute("src");
    this.video.load();
    Object.assign(this, { source: undefined, media: undefined, buffer: undefined, wanted: 0 });
    this.message.textContent = "Loading…";
  }

  /** Shows a source, which has a `clock` and gives a `part` by its number. */
  load(source) {
    if (source === this.source) return;
    this.clear();
    const media = new MediaSource();
    Object.assign(this, { source, media, faults: new Map(), isFeeding: false });
    media.addEventListener("sourceopen", () => {
      if (media !== this.media) return;
      media.duration = this.nParts * data.part;
      this.buffer = media.addSourceBuffer('video/mp4; codecs="avc1.640028"');
      this.feed();
    }, { once: true });
    this.video.src = URL.createObjectURL(media);
  }

  get nParts() {
    const { count, rate } = this.source.clock;
    return Math.ceil((count + rate) / (data.part * rate));
  }

  get frame() {
    if (!this.source || !this.video.readyState) return this.wanted;
    return Math.min(Math.floor(this.video.currentTime * this.source.clock.rate), this.source.clock.count - 1);
  }

  seek(frame) {
    this.wanted = clamp(frame, 0, this.source.clock.count - 1);
    if (this.video.readyState) this.video.currentTime = (this.wanted + 0.5) / this.source.clock.rate;
    this.feed();
  }

  holds(part) {
    const ranges = this.buffer.buffered, [from, to] = [(part + 0.1) * data.part, (part + 0.9) * data.part];
    return Array.from({ length: ranges.length }).some((_, index) => ranges.start(index) <= from && to <= ranges.end(index));
  }

  /** Gives the browser the part that it shows and the next two, until it lacks none. */
  async feed() {
    if (this.isFeeding || !this.buffer) return;
    this.isFeeding = true;
    const { source, buffer, faults } = this;
    const updated = () => new Promise(done => buffer.addEventListener("updateend", done, { once: true }));
    while (this.media.readyState !== "closed") {
      const now = Math.floor(this.frame / (data.part * source.clock.rate));
      const hasFailed = part => performance.now() - faults.get(part)?.time < 4000;
      const part = [now, now + 1, now + 2].find(part => part < this.nParts && !this.holds(part) && !hasFailed(part));
      this.message.textContent = this.holds(now) ? "" : faults.get(now)?.text ?? "Loading…";
      if (part === undefined) break;
      try {
        const bytes = await source.part(part);
        if (buffer !== this.buffer) return;
        const isFirst = !this.video.readyState;
        buffer.timestampOffset = part * data.part;
        buffer.appendBuffer(bytes); // the browser makes room by dropping parts that are far away
        await updated();
        if (buffer !== this.buffer) return;
        if (isFirst) this.video.currentTime = (this.wanted + 0.5) / source.clock.rate;
        if (!this.holds(part)) throw new Error("This browser cannot play H.264 video.");
      } catch (error) {
        if (buffer !== this.buffer) return;
        faults.set(part, { text: error.message, time: performance.now() });
        if (this.video.error) {
          this.message.textContent = "This browser cannot play H.264 video.";
          break;
        }
      }
    }
    this.isFeeding = false;
  }
}
