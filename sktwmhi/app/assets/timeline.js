function clockText(time, digits) {
  const total = Number(time.toFixed(digits));
  return `${Math.floor(total / 60)}:${(total % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}`;
}

/** A stretch of a video with its events. A press on one chooses or drags it; any other seeks. */
class Lane {
  constructor(element, { seek, pick, drag, drop }) {
    const layer = () => make("div", { className: "layer" });
    Object.assign(this, { element, ticks: layer(), layer: layer(), marks: [], from: 0, to: 1 });
    [this.studied, this.playhead] = ["studied", "playhead"].map(className => make("div", { className }));
    element.append(this.ticks, this.studied, this.layer, this.playhead);
    addEventListener("resize", () => { this.width = 0; });
    element.onpointerdown = press => {
      if (press.button) return;
      const mark = this.markAt(press), grip = mark ? mark.time - this.timeAt(press) : 0;
      const at = event => this.timeAt(event) + grip;
      followPointer(element, press, mark
        ? { tap: () => pick(mark), drag: event => drag(mark, at(event)), drop: event => drop(mark, event && at(event)) }
        : { tap: event => seek(at(event)), drag: event => seek(clamp(at(event), this.from, this.to)) });
    };
  }

  timeAt({ clientX }) {
    const { left, width } = this.element.getBoundingClientRect();
    return this.from + (this.to - this.from) * (clientX - left) / width;
  }

  markAt(press) {
    const { top, height, width } = this.element.getBoundingClientRect();
    if (press.clientY - top < 0.36 * height) return undefined;
    const pixels = mark => Math.abs(mark.time - this.timeAt(press)) * width / (this.to - this.from);
    const near = this.marks.filter(mark => pixels(mark) < (press.pointerType === "touch" ? 22 : 10));
    return near.sort((a, b) => pixels(a) - pixels(b))[0];
  }

  share = time => `${100 * (time - this.from) / (this.to - this.from)}%`;

  /** Each mark has a `key`, a `time`, a `kind` and perhaps a `color`. `studied` is two times. */
  draw([from, to], marks, studied) {
    Object.assign(this, { from, to, marks: marks.filter(({ time }) => from - 0.1 < time && time < to + 0.1) });
    const pixel = (to - from) / ((this.width ||= this.element.clientWidth) || 800), wanted = 80 * pixel; // to measure it lays the page out
    const step = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800].find(step => step >= wanted) ?? 3600;
    const ticks = [];
    for (let count = Math.max(0, Math.ceil(from / step)); count * step < to; count++) {
      ticks.push(make("div", { className: "tick" }, clockText(count * step, step < 1 ? 1 : 0)));
      ticks.at(-1).style.left = this.share(count * step);
    }
    this.ticks.replaceChildren(...ticks);
    // Thousands of marks are slow to draw, and hide each other.
    const visible = [...new Map(this.marks.map(mark => [Math.round(mark.time / pixel / 4) + mark.kind, mark])).values()];
    const nodes = keepChildren(this.layer, visible.map(mark => mark.key), () => make("div"));
    for (const { key, time, kind, color } of visible) {
      const node = nodes.get(key), look = String([this.share(time), kind, color]);
      if (node.look === look) continue;
      Object.assign(node, { look, className: `mark ${kind}` });
      node.style.left = this.share(time);
      node.style.setProperty("--color", color ?? "");
    }
    this.studied.hidden = !studied;
    if (studied) Object.assign(this.studied.style, { left: this.share(studied[0]), width: this.share(from + studied[1] - studied[0]) });
  }

  showPlayhead(time) {
    this.playhead.style.left = this.share(time);
  }
}
