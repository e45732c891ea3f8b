// Drawing a camera's zone, ignored areas and lines on its picture.
//
// A shape is {kind, points, name}, with points as [x, y] in shares of the picture. A line has two,
// and its inside is on the right of the way from the first to the second.

import { fill, h, icon, percent, svg } from "./dom.js";
import { button } from "./parts.js";

const DIGITS = 3;
/** What an arrow key moves a corner by, and with Shift ten times that. */
const NUDGE = 0.005;
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KINDS = { zone: "Zone", ignore: "Ignored area", line: "Line" };
const box = (left, top, right, bottom) => [[left, top], [right, top], [right, bottom], [left, bottom]];
const FIRST_POINTS = {
  zone: () => box(0.1, 0.1, 0.9, 0.9),
  ignore: () => box(0.4, 0.35, 0.6, 0.65),
  line: () => [[0.5, 0.85], [0.5, 0.15]],
};

const within = (share) => Number(Math.min(Math.max(share, 0), 1).toFixed(DIGITS));
const middle = ([x1, y1], [x2, y2]) => [within((x1 + x2) / 2), within((y1 + y2) / 2)];
const at = ([x, y]) => ({ left: percent(x), top: percent(y) });

/** A line's `inside` is a side or a point. */
function isOnTheRight(inside, [x0, y0], [x1, y1]) {
  if (!Array.isArray(inside)) return inside === "right";
  return (x1 - x0) * (inside[1] - y0) > (y1 - y0) * (inside[0] - x0);
}

function shapesOf({ zone, ignore, lines }) {
  const line = ([name, { from, to, inside, presence }]) => ({
    kind: "line",
    name,
    presence,
    points: isOnTheRight(inside, from, to) ? [from, to] : [to, from],
  });
  return structuredClone([
    ...(zone ? [{ kind: "zone", points: zone }] : []),
    ...ignore.map((points) => ({ kind: "ignore", points })),
    ...Object.entries(lines).map(line),
  ]);
}

/** `values()` gives the settings that were changed. `onChange` is told of each change. */
export function drawing(camera, canvas, onChange) {
  const shapes = shapesOf(camera);
  const changed = new Set();
  const outlines = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  const [handles, list] = [h("div"), h("ul.shapes")];
  const board = h("div.board", canvas, outlines, handles);
  const of = (kind) => shapes.filter((shape) => shape.kind === kind);
  const title = (shape) =>
    shape.kind === "zone" ? KINDS.zone : `${KINDS[shape.kind]} ${of(shape.kind).indexOf(shape) + 1}`;
  const adders = Object.keys(KINDS).map((kind) =>
    button("", [icon("plus"), KINDS[kind]], () => add(kind)),
  );
  /** Functions that put each mark where its point now is. */
  let placers = [];

  function touch(shape) {
    changed.add(shape.kind);
    for (const place of placers) place();
    onChange();
  }

  function add(kind) {
    const shape = { kind, points: FIRST_POINTS[kind](), name: `line ${of("line").length + 1}` };
    shapes.push(shape);
    rebuild(shape, 0);
  }

  /** Draw all afresh after a change to `shape`, and focus its corner `index`. */
  function rebuild(shape, index) {
    placers = [];
    board.style.setProperty("--aspect", canvas.width / canvas.height);
    fill(outlines, shapes.map(outline));
    fill(handles, shapes.map((each) => h(`div.${each.kind}`, marks(each))));
    fill(list, shapes.map(entry));
    adders[0].hidden = of("zone").length > 0;
    if (!shape) return placers.forEach((place) => place());
    touch(shape);
    (handles.children[shapes.indexOf(shape)]?.querySelectorAll(".corner")[index] ?? adders[1]).focus();
  }

  function outline(shape) {
    const element = svg("polygon", { class: shape.kind });
    placers.push(() => element.setAttribute("points", shape.points.join(" ")));
    draggable(element, shape, () => shape.points);
    return element;
  }

  function marks(shape) {
    const { points } = shape;
    const placed = (element, where) => {
      placers.push(() => Object.assign(element.style, at(where())));
      return element;
    };
    const corners = points.map((point, index) => placed(corner(shape, index), () => point));
    if (shape.kind === "line") return [corners, placed(h("span.inside", "in"), () => inside(points))];
    const splitters = points.map((point, index) => {
      const between = () => middle(point, points[(index + 1) % points.length]);
      const onclick = () => {
        points.splice(index + 1, 0, between());
        rebuild(shape, index + 1);
      };
      const label = `${title(shape)}: add a corner after ${index + 1}`;
      return placed(h("button.splitter", { type: "button", "aria-label": label, onclick }, "+"), between);
    });
    return [corners, splitters];
  }

  /** A point just off a line's middle, on its inside. */
  function inside([from, to]) {
    const { width, height } = canvas;
    const angle = Math.atan2((to[1] - from[1]) * height, (to[0] - from[0]) * width);
    const [x, y] = middle(from, to);
    return [x - 0.04 * Math.sin(angle), y + (0.04 * Math.cos(angle) * width) / height];
  }

  function corner(shape, index) {
    const point = shape.points[index];
    const remove = () => {
      if (shape.points.length <= 3) return;
      shape.points.splice(index, 1);
      rebuild(shape, 0);
    };
    const onkeydown = (event) => {
      if (event.key === "Delete" || event.key === "Backspace") return remove();
      if (!KEYS[event.key]) return;
      event.preventDefault();
      const step = event.shiftKey ? 10 * NUDGE : NUDGE;
      KEYS[event.key].forEach((way, axis) => (point[axis] = within(point[axis] + way * step)));
      touch(shape);
    };
    const label = `${title(shape)}: corner ${index + 1}`;
    const element = h("button.corner", { type: "button", "aria-label": label, onkeydown, ondblclick: remove });
    draggable(element, shape, () => [point]);
    return element;
  }

  function draggable(element, shape, moved) {
    element.onpointerdown = (down) => {
      const { width, height } = board.getBoundingClientRect();
      const starts = structuredClone(moved());
      element.setPointerCapture(down.pointerId);
      element.onpointermove = (move) => {
        const shifts = [(move.clientX - down.clientX) / width, (move.clientY - down.clientY) / height];
        shifts.forEach((shift, axis) => {
          const shares = starts.map((start) => start[axis]);
          const allowed = Math.min(Math.max(shift, -Math.min(...shares)), 1 - Math.max(...shares));
          moved().forEach((point, index) => (point[axis] = within(shares[index] + allowed)));
        });
        touch(shape);
      };
    };
    element.onlostpointercapture = () => (element.onpointermove = null);
  }

  function entry(shape) {
    const remove = () => {
      shapes.splice(shapes.indexOf(shape), 1);
      rebuild(shape);
    };
    const oninput = ({ target }) => touch(Object.assign(shape, { name: target.value }));
    const flip = () => touch(Object.assign(shape, { points: shape.points.reverse() }));
    return h(
      `li.${shape.kind}`,
      shape.kind === "line"
        ? [
            h("input", { value: shape.name, required: true, "aria-label": `Name of ${title(shape)}`, oninput }),
            button("", "Swap in and out", () => (flip(), rebuild(shape, 0))),
          ]
        : h("span", title(shape)),
      button(".quiet.square", icon("bin"), remove, { "aria-label": `Remove ${title(shape)}` }),
    );
  }

  function values() {
    const lines = of("line").map(({ name, presence, points: [from, to] }) => [
      name.trim(),
      { from, to, inside: "right", ...(presence === false && { presence }) },
    ]);
    if (new Map(lines).size < lines.length) throw new Error("Give each line a name of its own.");
    return {
      ...(changed.has("zone") && { zone: of("zone")[0]?.points ?? null }),
      ...(changed.has("ignore") && { ignore: of("ignore").map((shape) => shape.points) }),
      ...(changed.has("line") && { lines: Object.fromEntries(lines) }),
    };
  }

  rebuild();
  return { element: h("div.stack", board, h("div.row", adders), list), values, redraw: () => rebuild() };
}
