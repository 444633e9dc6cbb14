// The whole map is always in view, and no point covers another.
const SHAPES = [
  "M1 0A1 1 0 1 1-1 0A1 1 0 1 1 1 0", "M-.8-.8H.8V.8H-.8Z", "M0-1.1L1.1 0L0 1.1L-1.1 0Z",
  "M-.4-1H.4V-.4H1V.4H.4V1H-.4V.4H-1V-.4H-.4Z",
];
const colorOf = group => group ? data.colors[group.style % data.colors.length] : "#8a93a1";
const shapeOf = group => SHAPES[(group?.style ?? 0) % SHAPES.length];

function figure(tag, attributes, ...children) {
  const node = document.createElementNS($("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const symbolOf = group => figure("svg", { class: "symbol", viewBox: "-1.2 -1.2 2.4 2.4" }, figure("path", { d: shapeOf(group), fill: colorOf(group) }));

/** Returns each point's nearest place in the frame that is a `gap` away from all earlier ones. */
function spreadOut(points, gap, width, height) {
  const cells = new Map(), cellOf = (x, y) => Math.floor(x / gap) + 4096 * Math.floor(y / gap);
  const around = [-4097, -4096, -4095, -1, 0, 1, 4095, 4096, 4097];
  const isFree = (x, y) => Math.min(x, y, width - x, height - y) > gap / 2 &&
    around.every(step => !cells.get(cellOf(x, y) + step)?.some(([u, v]) => Math.hypot(u - x, v - y) < gap));
  return points.map(([wantedX, wantedY]) => {
    let x = wantedX, y = wantedY;
    for (let turn = 1; !isFree(x, y) && turn < 40 * points.length; turn++) {
      const reach = 0.3 * gap * Math.sqrt(turn), angle = 2.39996 * turn; // a sunflower's spiral
      [x, y] = [wantedX + reach * Math.cos(angle), wantedY + reach * Math.sin(angle)];
    }
    cells.set(cellOf(x, y), [...cells.get(cellOf(x, y)) ?? [], [x, y]]);
    return [x, y];
  });
}

function layOut(width, height) {
  const angle = $("turn").valueAsNumber * Math.PI / 180, key = String([width, height, angle]);
  if (layOut.key === key) return layOut.last;
  const gap = Math.min(28, 0.5 * Math.sqrt(width * height / data.clips.length));
  const flat = data.clips.map(({ position: [x, y = 0, z = 0] }) => [x * Math.cos(angle) + z * Math.sin(angle), -y]);
  const [across, down] = [width, height].map((length, axis) => {
    const values = flat.map(point => point[axis]), least = Math.min(...values), most = Math.max(...values);
    return { middle: (least + most) / 2, scale: (length - 2 * gap - 8) / (most - least || 1e-9) };
  });
  const scale = Math.min(across.scale, down.scale);
  const points = flat.map(([x, y]) => [width / 2 + scale * (x - across.middle), height / 2 + scale * (y - down.middle)]);
  return Object.assign(layOut, { key, last: { gap, places: spreadOut(points, gap, width, height) } }).last;
}

function drawMap() {
  const { width, height } = $("map").getBoundingClientRect();
  if (!width) return;
  const { gap, places } = layOut(width, height), radius = 0.32 * gap;
  const ring = (clip, size, kind) => {
    const index = data.clips.indexOf(clip); // a saved typical clip is a copy of its point
    const [cx, cy] = places[index < 0 ? data.clips.findIndex(({ name }) => name === clip.name) : index];
    return figure("circle", { cx, cy, r: size, class: kind });
  };
  const points = data.clips.map((clip, index) => {
    const group = groupOf(clip), transform = `translate(${places[index]}) scale(${radius})`;
    return figure("path", { class: "point", d: shapeOf(group), fill: colorOf(group), transform }, figure("title", {}, clip.name));
  });
  const typical = data.groups.map(group => typicalOf(group)).filter(clip => clip?.position);
  $("map").setAttribute("viewBox", `0 0 ${width} ${height}`);
  $("map").replaceChildren(...points, ...typical.map(clip => ring(clip, 1.5 * radius, "ring")), ring(view.clip, 1.5 * radius + 3, "ring chosen"));
  const named = data.groups.filter(group => group.key).map(group => [symbolOf(group), group.name]);
  const chosen = figure("svg", { class: "symbol", viewBox: "-8 -8 16 16" }, figure("circle", { r: 6, fill: "none", stroke: "currentColor", "stroke-width": 3 }));
  $("legend").replaceChildren(...[...named, [chosen, view.clip.name]].map(([symbol, name]) =>
    make("span", { title: name }, symbol, make("span", { className: "one-line" }, name))));
}

$("map").onclick = event => {
  const { left, top } = $("map").getBoundingClientRect();
  const distances = layOut.last.places.map(([x, y]) => Math.hypot(event.clientX - left - x, event.clientY - top - y));
  const nearest = Math.min(...distances), clip = data.clips[distances.indexOf(nearest)];
  if (nearest < 30 && clip.media) choose(clip);
};
$("turning").hidden = data.clips[0].position.length < 3;
$("turn").oninput = drawMap;
new ResizeObserver(() => view.clip && drawMap()).observe($("map").parentNode);
