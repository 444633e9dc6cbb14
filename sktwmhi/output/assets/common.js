"use strict";
const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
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

/** Returns a file's name in pieces, between which a line may break. */
const breakable = name => name.split(/(?<=[_/])/).flatMap(piece => [piece, make("wbr")]);
