"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const $ = id => document.getElementById(id);
const ORANGE = [213, 94, 0], BLUE = [0, 114, 178];
const SYMBOLS = ["circle", "square", "diamond", "cross"];
const view = { clip: null, other: null, step: 0, playing: true, marked: false, onChoose() {} };

const nameOf = group => group.name.trim() || group.key;
const colorOf = group => data.colors[group.style % data.colors.length];
// Plotly reads tags and entities in its labels, and the user's text must stay text.
const plain = text => text.replace(/[&<>%]/g, sign => `&#${sign.charCodeAt(0)};`);

function trace(clips, marker, more) {
  const [x, y, z] = [0, 1, 2].map(axis => clips.map(clip => clip.position[axis]));
  const solid = data.clips[0].position.length === 3;
  return {
    type: solid ? "scatter3d" : "scatter", mode: "markers", x, y, ...(solid && { z }),
    marker: { ...marker, size: marker.size * (solid ? 0.6 : 1) },
    hovertext: clips.map(clip => plain(clip.name)), hoverinfo: "text", showlegend: false,
    customdata: clips.map(clip => data.clips.indexOf(clip)), ...more,
  };
}

function drawMap() {
  const size = data.clips.length > 80 ? 8 : 13;
  const members = key => data.clips.filter(clip => clip.group === key);
  const traces = data.groups.map(group => trace(
    members(group.key),
    { size, color: colorOf(group), symbol: SYMBOLS[group.style % SYMBOLS.length] },
    { name: plain(nameOf(group)), showlegend: data.groups.length <= 10 },
  ));
  const typical = data.groups.map(typicalOf).filter(clip => clip?.position);
  traces.push(
    trace(members(null), { size, color: "#8a93a1" }),
    trace(typical, { size: size + 9, color: "#566070", symbol: "circle-open" }),
    trace([view.clip], { size: size + 15, color: "#000", symbol: "square-open" }, { name: plain(view.clip.name), showlegend: true }),
  );
  const bare = () => ({ title: { text: "" }, showticklabels: false, showspikes: false, zeroline: false });
  Plotly.react("map", traces, {
    margin: { l: 5, r: 5, t: 5, b: 5 }, hovermode: "closest", uirevision: "kept",
    legend: { orientation: "h", y: 0, yanchor: "top", itemclick: false, itemdoubleclick: false },
    xaxis: { visible: false }, yaxis: { visible: false, scaleanchor: "x" },
    scene: { xaxis: bare(), yaxis: bare(), zaxis: bare() },
  }, { displayModeBar: false, showTips: false, responsive: true });
}

/** The member nearest its group's centre, of those that the teacher has left in it. */
function typicalOf(group) {
  if (group.model) return group.model;
  const rank = clip => clip.mapped === group.key ? clip.rank : data.clips.length;
  return data.clips.filter(clip => clip.group === group.key && clip.media).sort((a, b) => rank(a) - rank(b))[0];
}

const strips = new Map();
function drawStep(canvas, strip) {
  if (!strips.has(strip)) strips.set(strip, Object.assign(new Image(), { onload: drawScreens, src: strip }));
  const image = strips.get(strip), side = image.naturalWidth / data.columns;
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.clearRect(0, 0, canvas.width, canvas.height);
  const [column, row] = [view.step % data.columns, Math.floor(view.step / data.columns)];
  if (side) context.drawImage(image, column * side, row * side, side, side, 0, 0, canvas.width, canvas.height);
  return context;
}

function drawOverlay() {
  const canvas = $("overlay"), context = canvas.getContext("2d", { willReadFrequently: true });
  const [own, other] = [view.clip, view.other].map(clip =>
    drawStep(canvas, clip.media.templates).getImageData(0, 0, canvas.width, canvas.height).data);
  const both = context.createImageData(canvas.width, canvas.height);
  const ink = (amount, color) => 1 - Math.min(1, amount / 180) * (1 - color / 255);
  for (let i = 0; i < own.length; i += 4) {
    for (let c = 0; c < 3; c++) both.data[i + c] = 255 * ink(own[i], ORANGE[c]) * ink(other[i], BLUE[c]);
    both.data[i + 3] = 255;
  }
  context.putImageData(both, 0, 0);
}

/** A body's part lies elsewhere in each picture. Moving pixels differ at one place in all. */
function placeOf({ across, down, part }, parts) {
  return parts ? parts[view.step][part].map(percent => percent / 100) : [across, down];
}

function drawScreens() {
  for (const [id, clip] of [["own", view.clip], ["typical", view.other]]) {
    drawStep($(id), clip.media.footage ?? clip.media.templates);
    $(`${id}-caption`).textContent = `${clip.name}, ${clip.media.times[view.step].toFixed(1)} s`;
  }
  drawOverlay();
  $("step").value = view.step;
  if (!view.marked) return;
  const screens = [["own", view.clip, "footage"], ["typical", view.other, "footage"], ["overlay", view.clip, "templates"]];
  for (const [id, { media }, strip] of screens) {
    const canvas = $(id), context = canvas.getContext("2d");
    const [across, down] = placeOf(view.clip.difference, media.parts?.[strip] ?? media.parts?.templates);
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
  select.replaceChildren(...groups.map(group => new Option(nameOf(group), group.key, false, group.key === key)));
}

function compare() {
  const group = data.groups.find(group => group.key === $("against").value);
  view.other = group ? typicalOf(group) : view.clip;
  view.marked = false;
  const difference = view.clip.difference;
  $("finding").hidden = group?.key !== difference?.against || !difference;
  $("difference").textContent = difference?.text ?? "";
  drawScreens();
}

function choose(clip) {
  const first = !view.clip;
  if (clip !== view.clip) play(!matchMedia("(prefers-reduced-motion)").matches);
  view.clip = clip;
  $("chosen").textContent = clip.name + (clip.unlike ? " (unlike any group)" : "");
  $("step").max = clip.media.times.length - 1;
  fillGroups($("against"), data.groups.filter(typicalOf), clip.against ?? clip.group);
  compare();
  drawMap();
  view.onChoose();
  if (first) $("map").on("plotly_click", ({ points }) => {
    const clicked = data.clips[points[0].customdata];
    // A 3-D map reports a click while it is drawing, and can't be redrawn until that ends.
    if (clicked.media && clicked !== view.clip) setTimeout(() => choose(clicked));
  });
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
}, data.anonymous ? 450 : 80);
