// The results file: { rows: [...] }, where each row holds its own samples, date, machine and versions.
import fs from 'node:fs';
import path from 'node:path';
import { format, resolveConfig } from 'prettier';
import { median } from './rounds.mjs';

export const defaultResults = path.join(import.meta.dirname, 'results.json');
export const againstResults = path.join(import.meta.dirname, 'against.json');

export const labels = {
  dplan: 'dplan',
  unshared: 'dplan, sharing off',
  other: 'the other build',
  bare: 'bare Temporal',
  stock: 'stock Temporal',
  langgraph: 'LangGraph.js',
  dbos: 'DBOS',
  path: 'critical path',
};

const order = ['chain', 'wide', 'writes', 'orders', 'plans', 'graph', 'command', 'cold'];
const rank = ({ name }) => order.indexOf(name.split(':')[0]);

export function readRows(file) {
  if (!fs.existsSync(file)) return [];
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')).rows.toSorted((a, b) => rank(a) - rank(b));
  } catch (error) {
    throw new Error(`${file} is not a results file (${error.message}). Name another.`, { cause: error });
  }
}

export async function writeFormatted(file, text, parser) {
  const formatted = await format(text, { ...(await resolveConfig(import.meta.filename)), parser });
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, formatted);
}

/** A row is replaced whole, so that no ratio sets one run's samples against another's. */
export function saveRow(file, row) {
  const rows = [...readRows(file).filter(({ name }) => name !== row.name), row];
  return writeFormatted(file, JSON.stringify({ rows }), 'json');
}

/** Milliseconds for each side, and for what was calculated. */
export function mediansOf({ samples, calculated }) {
  return { ...Object.fromEntries(Object.entries(samples).map(([side, ms]) => [side, median(ms)])), ...calculated };
}

export const seconds = (ms) => `${(ms / 1000).toFixed(ms < 1000 ? 3 : 2)} s`;

/** One line for each target. A target with several sides is held against the fastest. */
export function verdictsOf(row) {
  const medians = mediansOf(row);
  return row.targets.map(({ against, atMost }) => {
    const absent = ['dplan', ...against].filter((side) => !(side in medians));
    if (absent.length > 0) return `not judged without ${absent.map((side) => labels[side]).join(' and ')}`;
    const [best] = against.toSorted((a, b) => medians[a] - medians[b]);
    const ratio = medians.dplan / medians[best];
    return `${ratio.toFixed(3)} × ${labels[best]}, target at most ${atMost}: ${ratio <= atMost ? 'met' : 'MISSED'}`;
  });
}
