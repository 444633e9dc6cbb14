const ORANGE = [213, 94, 0], BLUE = [0, 114, 178];
const view = { clip: null, other: null, step: 0, playing: true, marked: false, onChoose: [] };

const isApart = clip => clip.unlike && !clip.sure;
const groupOf = clip => isApart(clip) ? undefined : data.groups.find(group => group.key === clip.group);

/** The member nearest its group's centre, of those that the teacher has left in it. */
function typicalOf(group, except) {
  if (group.model) return group.model;
  const rank = clip => clip.mapped === group.key ? clip.rank : data.clips.length;
  const members = data.clips.filter(clip => clip.group === group.key && clip.media && !isApart(clip) && clip !== except);
  return members.sort((a, b) => rank(a) - rank(b))[0];
}

/** Another clip may have more or fewer steps, and is shown at the same share of its motion. */
function stepOf(clip) {
  const matched = view.marked && clip !== view.clip ? view.clip.difference.other_phase : undefined;
  return Math.floor(clip.media.times.length * (matched ?? (view.step + 0.5) / view.clip.media.times.length));
}

const strips = new Map();
function drawStep(canvas, clip, strip) {
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (!clip) return context;
  if (!strips.has(strip)) strips.set(strip, Object.assign(new Image(), { onload: drawScreens, src: strip }));
  const image = strips.get(strip), side = image.naturalWidth / data.columns, step = stepOf(clip);
  const [column, row] = [step % data.columns, Math.floor(step / data.columns)];
  if (side) context.drawImage(image, column * side, row * side, side, side, 0, 0, canvas.width, canvas.height);
  return context;
}

function drawOverlay() {
  const canvas = $("overlay"), context = canvas.getContext("2d", { willReadFrequently: true });
  const [own, other] = [view.clip, view.other].map(clip =>
    drawStep(canvas, clip, clip?.media.templates).getImageData(0, 0, canvas.width, canvas.height).data);
  const both = context.createImageData(canvas.width, canvas.height);
  const ink = (amount, color) => 1 - Math.min(1, amount / 180) * (1 - color / 255);
  for (let i = 0; i < own.length; i += 4) {
    for (let c = 0; c < 3; c++) both.data[i + c] = 250 * ink(own[i], ORANGE[c]) * ink(other[i], BLUE[c]);
    both.data[i + 3] = 255;
  }
  context.putImageData(both, 0, 0);
}

const LIMBS = ["left", "right"].flatMap(side => [["head", "shoulder", "elbow", "hand"], ["shoulder", "hips", "knee", "foot"]]
  .map(parts => parts.map(part => ["head", "hips"].includes(part) ? part : `${side} ${part}`)));

/** Draws the very two postures that the words compare, and returns the place of their part. */
function drawFigures({ own, other, part }) {
  const context = drawStep($("overlay")), side = $("overlay").width, all = [own, other].flatMap(Object.values);
  const ends = [0, 1].map(axis => [Math.min, Math.max].map(end => end(...all.map(place => place[axis]))));
  const metres = 1.36 * Math.max(...ends.map(([least, most]) => most - least));
  const shares = place => ends.map(([least, most], axis) => 0.5 + (axis ? -1 : 1) * (place[axis] - (least + most) / 2) / metres);
  for (const [figure, color] of [[other, BLUE], [own, ORANGE]]) {
    const at = name => shares(figure[name]).map(share => side * share);
    Object.assign(context, { strokeStyle: `rgb(${color})`, fillStyle: `rgb(${color})`, lineWidth: 3, lineJoin: "round" });
    for (const limb of LIMBS) context.stroke(new Path2D(limb.filter(name => name in figure).map((name, index) => `${index ? "L" : "M"}${at(name)}`).join("")));
    for (const name in figure) {
      context.beginPath();
      context.arc(...at(name), name === part ? 8 : name === "head" ? 11 : 3, 0, 2 * Math.PI);
      context.fill();
    }
  }
  return shares([0, 1].map(axis => (own[part][axis] + other[part][axis]) / 2));
}

/** A body's part lies elsewhere in each picture. Moving pixels differ at one place in all. */
function placeOf({ across, down, part }, clip, strip) {
  const parts = clip.media.parts?.[strip] ?? clip.media.parts?.templates;
  return parts ? parts[stepOf(clip)][part].map(percent => percent / 100) : [across, down];
}

function drawScreens() {
  for (const [id, clip] of [["own", view.clip], ["typical", view.other]]) {
    drawStep($(id), clip, clip?.media.footage ?? clip?.media.templates);
    $(`${id}-caption`).textContent = clip ? `${clip.name}, ${clip.media.times[stepOf(clip)].toFixed(1)}\u00a0s` : "No other clip to compare";
  }
  const figures = view.marked && view.clip.difference.figures, between = figures ? drawFigures(figures) : drawOverlay();
  const from = figures?.view ?? data.view;
  $("overlay-caption").textContent = `Both${from ? `, from the ${from}` : ""}${figures ? "" : "; dark where they agree"}`;
  $("step").value = view.step;
  if (!view.marked) return;
  for (const [id, clip, strip] of [["own", view.clip, "footage"], ["typical", view.other, "footage"], ["overlay", view.clip, "templates"]]) {
    if (!clip) continue;
    const canvas = $(id), context = canvas.getContext("2d");
    const [across, down] = (id === "overlay" && between) || placeOf(view.clip.difference, clip, strip);
    context.beginPath();
    context.arc(across * canvas.width, down * canvas.height, canvas.width / 8, 0, 2 * Math.PI);
    for (const [strokeStyle, lineWidth] of [["#000", 7], ["#f0e442", 3]]) {
      Object.assign(context, { strokeStyle, lineWidth }).stroke();
    }
  }
}

function play(playing) {
  Object.assign(view, { playing, marked: false });
  $("play").textContent = playing ? "Pause" : "Play";
}

function fillGroups(select, groups, key) {
  const options = keepChildren(select, groups.map(group => group.key), key => new Option("", key));
  for (const group of groups) options.get(group.key).text = group.name;
  select.value = key;
}

function compare() {
  const { clip } = view, group = data.groups.find(group => group.key === $("against").value);
  const isTypical = Boolean(group) && (typicalOf(group) === clip || clip.typicalOf === group.key);
  view.other = group && clip.typicalOf !== group.key ? typicalOf(group, clip) : undefined;
  view.marked = false;
  // The words are about the clip that was typical when the map was made.
  const differs = !isTypical && Boolean(group) && group.key === clip.difference?.against && (Boolean(group.model) || (view.other?.rank === -1 && view.other.mapped === group.key));
  $("difference").textContent = isTypical ? "This is the group's most typical clip." : differs ? clip.difference.text : "";
  $("show-difference").hidden = !differs;
  drawScreens();
}

function choose(clip) {
  if (clip !== view.clip) play(!matchMedia("(prefers-reduced-motion)").matches);
  view.clip = clip;
  $("chosen").textContent = $("chosen").title = clip.name + (isApart(clip) ? " (unlike any group)" : "");
  $("step").max = clip.media.times.length - 1;
  fillGroups($("against"), data.groups.filter(group => typicalOf(group)), clip.against ?? clip.group);
  compare();
  drawMap();
  for (const listener of view.onChoose) listener(clip);
}

$("against").onchange = compare;
$("play").onclick = () => play(!view.playing);
$("step").oninput = () => {
  play(false);
  view.step = Number($("step").value);
  drawScreens();
};
$("show-difference").onclick = () => {
  play(false);
  view.step = Math.floor(view.clip.difference.phase * view.clip.media.times.length);
  view.marked = true;
  drawScreens();
};
setInterval(() => {
  if (!view.playing || !view.clip) return;
  view.step = (view.step + 1) % view.clip.media.times.length;
  drawScreens();
}, 3800 / data.clips.at(-1).media.times.length);
