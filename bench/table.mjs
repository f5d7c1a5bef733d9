// Measures how the processor time and the memory of reading and writing a table grow from 10,000 rows to 100,000.
// After `npm run build`: node bench/table.mjs [ROUNDS]
//
// Each sample is a new process that makes one call as a worker does, after an untimed one on 1,000 rows. Memory is the
// rise of the peak resident size. The figures are medians.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { callTool } from '../dist/calls/call.js';
import { buildCatalog } from '../dist/catalog/index.js';
import { resolveConfig } from '../dist/config/index.js';
import { inRounds, median, readRepeats } from './rounds.mjs';
import { range } from './shapes.mjs';

const sizes = [10_000, 100_000];
const target = 12;

const rowsOf = (size) =>
  range(size).map((at) => ({
    sku: String(at).padStart(7, '0'),
    product: `Crème bowl, size ${at % 40}`,
    quantity: at % 500,
    price: (at % 9000) / 100,
    note: at % 10 === 0 ? 'Says "fragile"' : '',
  }));

/** One call as a worker makes it, in a process of its own, so that the peak of memory is this call's. */
async function sample(folder, work, size) {
  const catalog = await buildCatalog(resolveConfig({}, folder));
  const argsFor = (count) => ({
    path: `${count}.csv`,
    ...(work === 'write' ? { rows: rowsOf(count) } : { numbers: ['quantity', 'price'] }),
  });
  async function call(args) {
    if (work === 'write') fs.rmSync(path.join(folder, args.path), { force: true });
    const job = { tool: `filesystem.${work}_table`, args, idempotencyKey: 'bench', attempt: 1, timeoutMs: 600_000 };
    const { output, error } = await callTool(catalog, job, { signal: new AbortController().signal, log() {} });
    assert.equal(error, undefined);
    return output;
  }
  await call(argsFor(1000));
  const before = process.memoryUsage.rss();
  const args = argsFor(size);
  const start = process.cpuUsage();
  const output = await call(args);
  const { user, system } = process.cpuUsage(start);
  const peak = process.resourceUsage().maxRSS * 1024;
  if (work === 'read') assert.deepEqual(output.rows, rowsOf(size));
  await catalog.close();
  return { cpuMs: (user + system) / 1000, peakMiB: peak / 2 ** 20, addedMiB: (peak - before) / 2 ** 20 };
}

async function compare(folder, work, rounds) {
  const samples = await inRounds(sizes, rounds, (size) =>
    JSON.parse(execFileSync(process.execPath, [import.meta.filename, '--sample', folder, work, String(size)])),
  );
  return ['cpuMs', 'peakMiB', 'addedMiB'].map((key) => {
    const [small, large] = samples.map((each) => median(each.map((one) => one[key])));
    const ratio = Number((large / small).toFixed(1));
    const figures = { [sizes[0]]: Math.round(small), [sizes[1]]: Math.round(large), ratio };
    return [`${work}, ${key}`, { ...figures, [`at most ${target}`]: ratio <= target ? 'met' : 'MISSED' }];
  });
}

if (process.argv[2] === '--sample') {
  const [folder, work, size] = process.argv.slice(3);
  console.log(JSON.stringify(await sample(folder, work, Number(size))));
} else {
  const rounds = readRepeats(process.argv[2] ?? '5');
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'dplan-table-'));
  try {
    const figures = [...(await compare(folder, 'write', rounds)), ...(await compare(folder, 'read', rounds))];
    console.log(`${os.availableParallelism()} × ${os.cpus()[0]?.model}, Node ${process.version}`);
    console.table(Object.fromEntries(figures));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
