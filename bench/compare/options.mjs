import { parseArgs } from 'node:util';
import { defaultResults, readRows } from '../results.mjs';
import { allRows } from './rows.mjs';

function choose(option, given, known) {
  const names = given?.split(',') ?? known;
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw new Error(`--${option} has no ${JSON.stringify(unknown)}. Choose from ${[...new Set(known)].join(', ')}.`);
}

export function readOptions() {
  const { values } = parseArgs({
    options: {
      only: { type: 'string' },
      sides: { type: 'string' },
      graph: { type: 'string', multiple: true, default: [] },
      repeats: { type: 'string', default: '3' },
      scale: { type: 'string', default: '1' },
      out: { type: 'string', default: defaultResults },
    },
  });
  const [repeats, scale] = [Number(values.repeats), Number(values.scale)];
  if (!Number.isInteger(repeats) || repeats < 1) throw new Error('--repeats takes a whole number of 1 or more.');
  if (!Number.isFinite(scale) || scale <= 0) throw new Error('--scale takes a number above 0, such as 0.1.');
  // A file that cannot be merged into must show before the time is spent.
  readRows(values.out);

  const all = allRows(values.graph, scale);
  const names = all.map(({ name }) => name);
  if (new Set(names).size < names.length) throw new Error('Two --graph files have the same name. Rename one.');
  const only = choose('only', values.only, [...names, 'graph']);
  const sides = choose(
    'sides',
    values.sides,
    all.flatMap((row) => row.sides),
  );
  const rows = all
    .filter(({ name }) => only.includes(name) || only.includes(name.split(':')[0]))
    .map((row) => ({ ...row, sides: row.sides.filter((side) => sides.includes(side)) }))
    .filter((row) => row.sides.length > 0);
  if (rows.length === 0) throw new Error('None of those sides does any of those rows. Widen --sides or --only.');
  return { rows, repeats, scale, out: values.out };
}
