import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from '../../../src/console/graph/layout.js';

// Browsers have it, and Node from version 21.
Map.groupBy ??= (items, keyOf) =>
  items.reduce((groups, item) => groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]), new Map());

const [wide, tall] = [
  { width: 1200, height: 300 },
  { width: 300, height: 1200 },
];
const box = (id, needs = [], parent = null) => ({ id, needs, parent });
const ends = ({ lines }) => lines.map(({ from, to }) => `${from}>${to}`);
const axes = [
  ['x', 'width'],
  ['y', 'height'],
];
const overlap = (a, b) => axes.every(([at, size]) => a[at] < b[at] + b[size] && b[at] < a[at] + a[size]);
const holds = (a, b) => axes.every(([at, size]) => a[at] <= b[at] && b[at] + b[size] <= a[at] + a[size]);

/** A box stands inside an earlier one or at the top, and needs some of its earlier siblings. */
const graphs = fc
  .array(fc.tuple(fc.nat(5), fc.uniqueArray(fc.nat(11), { maxLength: 5 })), { maxLength: 20, size: 'max' })
  .map((picks) =>
    picks.reduce((boxes, [inside, wanted], at) => {
      const parent = (inside < 3 && boxes[inside]?.id) || null;
      const needs = boxes.filter((each, index) => each.parent === parent && wanted.includes(index));
      return [
        ...boxes,
        box(
          `s${at}`,
          needs.map(({ id }) => id),
          parent,
        ),
      ];
    }, []),
  );

test('no boxes overlap, each lies inside its parent, and each comes after what it needs', () => {
  const property = fc.property(graphs, fc.constantFrom(wide, tall), (boxes, room) => {
    const layout = layOut({ boxes, room });
    const placed = new Map(layout.boxes.map((each) => [each.id, each]));
    const [at, size] = axes[layout.isAcross ? 0 : 1];
    expect(layout.boxes).toHaveLength(boxes.length);
    for (const { id, parent, needs } of boxes) {
      const own = placed.get(id);
      const siblings = boxes.filter((each) => each.parent === parent && each.id !== id);
      expect(siblings.filter((each) => overlap(own, placed.get(each.id)))).toEqual([]);
      expect(holds(placed.get(parent) ?? { ...layout, x: 0, y: 0 }, own)).toBe(true);
      for (const need of needs) expect(placed.get(need)[at] + placed.get(need)[size]).toBeLessThan(own[at]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a need that follows from the others, or is not shown, gets no line', () => {
  const boxes = [box('a', ['absent']), box('b', ['a']), box('c', ['b']), box('d', ['a', 'c'])];
  expect(ends(layOut({ boxes, room: wide }))).toEqual(['a>b', 'b>c', 'c>d']);
});

test('a chain runs the way that fits, whatever is open in it and whatever its steps are called', () => {
  const chain = [box('constructor'), box('__proto__', ['constructor']), box('toString', ['__proto__'])];
  const inside = [...'abcdefgh'].map((id) => box(id, [], 'toString'));
  for (const boxes of [chain, [...chain, ...inside]])
    expect([wide, tall].map((room) => layOut({ boxes, room }).isAcross)).toEqual([true, false]);
});
