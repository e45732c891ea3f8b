// Builds elements. A string always becomes a text node, so nothing a user typed can be markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("p.hint", {title: "x", onclick}, "text", child)`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...rest);
}

/** Replace an element's children. Arrays are flattened, and null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `icons.svg#${name}` }));

const CONTROLS = "a[href], button, input, select";
const drawnFrom = new WeakMap();

/** Put the keyboard's focus on a control in `element`, or failing that on the element itself. */
export function focusIn(element, index = 0) {
  const controls = [...element.querySelectorAll(CONTROLS)];
  const target = controls[index] ?? controls.at(-1) ?? element;
  if (!target.matches(CONTROLS)) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/**
 * Make `parent` show `draw(item)` for each item. The element of an unchanged item stays in place,
 * so a refresh takes away neither the focus nor a picture that has loaded. If the focused item
 * changes or goes, the focus moves to the one that takes its place.
 */
export function show(parent, items, draw) {
  const focused = document.activeElement;
  const row = [...parent.children].findIndex((child) => child.contains(focused));
  const control = [...(parent.children[row]?.querySelectorAll(CONTROLS) ?? [])].indexOf(focused);
  const old = new Map([...parent.children].map((child) => [drawnFrom.get(child), child]));
  const wanted = items.map((item) => {
    const key = JSON.stringify(item);
    const element = old.get(key) ?? draw(item);
    old.delete(key);
    drawnFrom.set(element, key);
    return element;
  });
  const keep = new Set(wanted);
  for (const child of [...parent.children]) if (!keep.has(child)) child.remove();
  wanted.forEach((element, index) => {
    if (parent.children[index] !== element)
      parent.insertBefore(element, parent.children[index] ?? null);
  });
  if (row < 0 || document.activeElement === focused) return;
  const heir = focused.isConnected ? focused : (wanted[row] ?? wanted.at(-1));
  focusIn(heir ?? document.querySelector("#view h1"), Math.max(control, 0));
}

export const percent = (share) => `${100 * share}%`;
