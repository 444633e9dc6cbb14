// What a repetition's record means. `workflows/project/table.py` has the fields.
const DEFAULT_BEFORE = 1;
const isPoint = follow => follow.includes(",");
const isNumber = label => /^[+-]?[\d.,]+( ?\D*)?$/.test(label);
const isDoubtful = event => event.confidence !== null && event.confidence < data.doubtful && !event.dropped;

/** Returns where a path is at a time, unless the athlete was not followed then. */
function placeAt({ points }, time) {
  if (time < points[0][0] - 1 || time > points.at(-1)[0] + 1) return undefined;
  const next = points.findIndex(([at]) => at > time);
  if (next <= 0) return points.at(next).slice(1);
  const [a, b] = [points[next - 1], points[next]], share = (time - a[0]) / (b[0] - a[0]);
  return [1, 2].map(axis => a[axis] + share * (b[axis] - a[axis]));
}

/** Returns the path of a repetition's athlete. One that has none goes with whoever is picked. */
const pathsOf = (event, { marks, tracks }) => marks.filter(({ id }) => event.track ? id === event.track : tracks?.includes(id));

/** Returns the first and the last time of the window that is studied. */
function windowOf(event, settings, video) {
  if (settings.whole) return [event.start, event.end];
  const length = event.before ?? (settings.before ?? DEFAULT_BEFORE) * video.slowdown;
  return [Math.max(video.clock.first, event.event - length), event.event];
}

/** Returns the edit that puts a window's end, or a whole motion's `start`, at a time. */
function moved(event, part, time, { whole }, source) {
  const { clock } = source;
  let { start, event: moment, end, follow } = event;
  if (part === "start") {
    start = clamp(time, clock.first, clock.stepped(end, -1, 0));
    moment = Math.max(moment, start);
  } else {
    time = clamp(time, clock.timeOf(1), clock.last);
    const isElsewhere = time <= start || (whole ? time > 2 * end - start : time > end);
    if (isElsewhere && Math.abs(time - (whole ? end : moment)) > 10 * clock.period) { // so all of the motion moves
      const shift = time - (whole ? end : moment);
      [start, moment, end] = [start, moment, end].map(at => clamp(at + shift, clock.first, clock.last));
    }
    [moment, end] = whole ? [moment >= end ? time : Math.min(moment, time), time] : [time, Math.max(end, time)];
    start = Math.min(start, moment, clock.stepped(end, -1, 0));
  }
  // A point names the athlete only where they are at the time.
  const place = isPoint(follow) && pathsOf(event, source).map(path => placeAt(path, moment))[0];
  return { start, event: moment, end, confidence: null, follow: place ? place.map(at => Math.max(0, Math.round(at))).join(",") : follow };
}
