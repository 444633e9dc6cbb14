"use strict";
const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** The form in which two spellings of a name are equal. */
const folded = text => text.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
const newId = () => crypto.getRandomValues(new Uint32Array(2)).reduce((id, part) => id + part.toString(36), "r");

/** Returns an element. Text among the children stays text. */
function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const fromTemplate = id => $(id).content.firstElementChild.cloneNode(true);

/** Gives a parent one child for each key, and keeps those it has, with their focus and touch. */
function keepChildren(parent, keys, create) {
  const old = parent.kept ?? new Map();
  parent.kept = new Map(keys.map(key => [key, old.get(key) ?? create(key)]));
  for (const [key, node] of old) if (!parent.kept.has(key)) node.remove();
  let next = parent.firstChild;
  for (const node of parent.kept.values()) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  return parent.kept;
}

/** Shows a stored value in a field, unless someone is typing there. */
function showValue(field, value) {
  if (field !== document.activeElement || !document.hasFocus()) field.value = value;
}

/** Follows a press of mouse, pen or finger. It becomes a drag once it has travelled a little. */
function followPointer(element, press, { drag, drop, tap }) {
  let isDragging = false;
  const listeners = new AbortController();
  const on = (type, action) => element.addEventListener(type, event => {
    if (event.pointerId === press.pointerId) action(event);
  }, { signal: listeners.signal });
  element.setPointerCapture(press.pointerId);
  on("pointermove", event => {
    isDragging ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 5;
    if (isDragging) drag?.(event);
  });
  on("pointerup", event => {
    listeners.abort();
    (isDragging ? drop : tap)?.(event);
  });
  on("pointercancel", () => {
    listeners.abort();
    if (isDragging) drop?.(null);
  });
}
