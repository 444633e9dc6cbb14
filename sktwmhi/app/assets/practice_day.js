// The answers of a practice: the latest in large, and all of the day's as a chart.
const GREY = "#8a94a3";
const dayKey = () => `practice ${data.project} ${$("judge").value} ${new Date().toDateString()}`;
let day = [];

const isMeasured = answer => answer.measured;
const classesOf = answers => [...new Set(answers.flatMap(one => [...Object.keys(one.cue?.usual ?? one.probabilities), ...one.unlike || isMeasured(one) ? [] : [one.text]]))];
const colourOf = name => data.colors[classesOf(day).indexOf(name) % data.colors.length] ?? GREY;
const signed = value => `${value > 0 ? "+" : ""}${value.toFixed(1)}`;

function coloured(node, name, place = {}) {
  node.style.setProperty("--own", name === null ? data.colors[0] : colourOf(name));
  Object.assign(node.style, place);
  return node;
}

/** Returns the function from a value to its place among some values, as a percentage. */
function scaleOf(values) {
  const least = Math.min(...values), most = Math.max(...values);
  return value => `${most > least ? 100 * (value - least) / (most - least) : 50}%`;
}

function drawCue(cue) {
  $("cue").hidden = !cue;
  if (!cue) return;
  const size = `${Math.abs(cue.value).toFixed(1)} ${cue.unit}`.replace(" %", "%");
  $("cue-text").textContent = `${cue.part} ${size} ${cue.ways[+(cue.value > 0)]}`;
  // The scale stays put from one repetition to the next, so that the dot's place can be learned.
  const reach = 2 * Math.max(...Object.values(cue.usual).map(Math.abs)), at = scaleOf([-reach, reach]);
  $("scale").replaceChildren(
    ...Object.entries(cue.usual).map(([name, value]) => coloured(make("span", { className: "usual one-line" }, name), name, { left: at(value) })),
    coloured(make("span", { className: "now" }), null, { left: at(clamp(cue.value, -reach, reach)) }));
}

/** Shrinks each text until it fits its place with no word broken. The label gets what the others leave. */
function fit() {
  for (const node of ["cue-text", "detail", "label"].map($)) {
    for (let size = 1; size > 0.05; size *= 0.93) {
      node.style.setProperty("--fit", size);
      if (node.scrollWidth <= node.clientWidth && node.scrollHeight <= node.clientHeight + 1) break;
    }
  }
}

function drawAnswer(answer) {
  const text = answer?.text ?? "";
  coloured(Object.assign($("label"), { textContent: text, className: answer?.unlike ? "unlike" : "" }), text);
  const isLikely = answer?.probability && !answer.unlike;
  $("detail").textContent = isLikely ? `${Math.min(99, Math.round(100 * answer.probability))}% likely` : answer?.advice || (answer?.detail ?? "");
  drawCue(answer?.cue);
  fit();
}

/** Returns what the chart's height means, an answer's height, and the lines to read it by. */
function axisOf(answers) {
  const { cue } = answers.findLast(one => one.cue) ?? {}, names = classesOf(answers);
  if (cue) {
    const lines = Object.entries(cue.usual).map(([name, value]) => [`${name} ${signed(value)}`, value]);
    return [`The ${cue.part}, in ${cue.unit}. Up is ${cue.ways[1]}, and the lines are each class's usual place.`, one => one.cue?.value, lines];
  }
  if (isMeasured(answers[0])) {
    const sorted = answers.filter(one => !one.unlike).sort((a, b) => a.label - b.label);
    return ["The estimate.", one => one.unlike ? undefined : one.label, sorted.length ? [sorted[0], sorted.at(-1)].map(one => [one.text, one.label]) : []];
  }
  if (Object.keys(answers[0].probabilities).length === 2) {
    return ["The nearer to a class's line, the more plainly it looked like that class.", one => one.probabilities[names[0]], [[names[0], 1], ["even", 0.5], [names[1], 0]]];
  }
  return ["What each repetition looked like.", one => one.unlike ? undefined : -names.indexOf(one.text), names.map((name, index) => [name, -index])];
}

function drawDay() {
  $("day").hidden = !day.length;
  if (!day.length) return;
  const [words, heightOf, lines] = axisOf(day), dot = one => coloured(make("i", { className: one.unlike ? "unlike" : "" }), isMeasured(one) ? null : one.text);
  const at = scaleOf([...day.map(heightOf).filter(Number.isFinite), ...lines.map(([, value]) => value)]);
  const kinds = Map.groupBy(day, one => isMeasured(one) && !one.unlike ? "Repetitions" : one.text);
  $("tally").replaceChildren(...[...kinds].map(([name, own]) => make("span", {}, dot(own[0]), `${name} `, make("b", {}, own.length))));
  $("axis").textContent = `${words} The latest is on the right.`;
  $("chart").replaceChildren(
    ...lines.map(([name, value]) => coloured(make("div", {}, make("span", { className: "one-line" }, name)), null, { bottom: at(value) })),
    ...day.flatMap((one, index) => {
      const node = dot(one), height = heightOf(one);
      Object.assign(node.style, { left: `${100 * (index + 0.5) / Math.max(day.length, 12)}%`, bottom: at(height) });
      return Number.isFinite(height) ? [Object.assign(node, { title: `${index + 1}: ${one.text} ${one.detail}` })] : [];
    }));
}

function setDay(answers) {
  day = answers;
  drawAnswer(day.at(-1));
  drawDay();
  sessionStorage.setItem(dayKey(), JSON.stringify(day));
}

const loadDay = () => setDay(JSON.parse(sessionStorage.getItem(dayKey()) ?? "[]"));
$("clear").onclick = () => setDay([]);
loadDay();
new ResizeObserver(fit).observe($("answer"));
