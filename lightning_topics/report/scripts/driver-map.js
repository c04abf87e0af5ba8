// How often against how much: a point for each subject's praise, and one for its complaints.

import { largest } from "./data.js";
import { svg } from "./dom.js";
import * as draw from "./drawing.js";
import { TONES, UNIT, outcome } from "./tone-parts.js";
import { signedTick } from "./wording.js";

const LEFT = 48;
const TOP = 28;
const BOTTOM = 44;
const LABEL = 12; // points
const LABELLED = 8; // of each tone

const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

// The first place beside a point where a label covers nothing that is `taken`, as [left, top, right, bottom].
function placeFor(label, x, y, taken, width) {
  const length = draw.measure(label, LABEL);
  const [right, left, middle] = [x + 8, x - 8 - length, x - length / 2];
  const starts = [[right, 0], [left, 0], ...[-19, 19].flatMap((rise) => [middle, x - 4, x + 4 - length].map((from) => [from, rise]))];
  return starts
    .map(([from, rise]) => [from, y + rise - 7, from + length, y + rise + 7])
    .find((place) => place[0] >= LEFT && place[2] <= width && !taken.some((other) => overlap(place, other)));
}

// A point is a driver with its `tone`, `name`, `href` and `hint`. The weightiest of each tone come first.
export function driverMap(width, points) {
  const height = width < 500 ? 400 : 500;
  const across = draw.ticks(0, 1.08 * largest(points.map((one) => one.mentions)), width / 110);
  const reach = (sign) => largest([0, ...points.map((one) => 1.05 * sign * one.estimate)]);
  const up = draw.ticks(-reach(-1), reach(1), height / 55);
  const [x, y] = [draw.scale(across, LEFT, width - 16), draw.scale(up, height - BOTTOM, TOP)];

  const placed = points.map((one) => ({ ...one, ...TONES[one.tone], cx: x(one.mentions), cy: y(one.estimate) }));
  const taken = placed.map(({ cx, cy }) => [cx - 6, cy - 6, cx + 6, cy + 6]);
  const labels = Object.keys(TONES)
    .flatMap((tone) => placed.filter((one) => one.tone === tone && one.clear).slice(0, LABELLED))
    .map(({ name, href, cx, cy }) => {
      const place = placeFor(name, cx, cy, taken, width);
      if (!place) return null;
      taken.push([place[0] - 5, place[1], place[2] + 5, place[3]]);
      // A line tells which point a label above or below it names.
      const edge = Math.min(Math.max(cy, place[1]), place[3]);
      const label = svg("a", { href }, draw.text(place[0], place[1] + 7, name, { size: LABEL }));
      return [edge !== cy && draw.rule(cx, cy + 5 * Math.sign(edge - cy), cx, edge, draw.QUIET), label];
    });
  const key = [
    ...Object.values(TONES).map(({ title, colour }) => [title, (a, b) => draw.dot(a, b, 5, colour, true)]),
    ["Could be chance", (a, b) => draw.dot(a, b, 5, draw.QUIET, false)],
  ];
  const parts = [
    draw.small(0, 8, `Difference in ${outcome.name}${UNIT && `, in${UNIT}`}`),
    across.map((value) => [
      draw.rule(x(value), TOP, x(value), height - BOTTOM),
      draw.small(x(value), height - BOTTOM + 13, draw.tickPercent(value), "middle"),
    ]),
    up.map((value) => [
      draw.rule(LEFT, y(value), x(across.at(-1)), y(value), value ? draw.GRID : draw.QUIET),
      draw.small(LEFT - 6, y(value), signedTick(outcome.yes_or_no ? 100 * value : value), "end"),
    ]),
    draw.small((LEFT + width) / 2, height - 9, "Documents that say it", "middle"),
    placed.toReversed().map((one) => draw.mark(one.href, one.hint, draw.dot(one.cx, one.cy, 5, one.colour, one.clear))),
    labels,
  ];
  return [draw.key(width, key), draw.panel(width, height, parts)];
}
