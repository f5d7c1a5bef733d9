// Measures how much a worker grows while a command prints a great deal, and how soon a follower gets a line. Linux only.
// After `npm run build`: node bench/logs.mjs [--mib 1024]
//
// Growth is the rise of the peak resident size of a new worker and its tools' process, with a secret to mask and a
// store in a folder. It is taken once each for long lines, short lines, and bytes with no line break.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { PlanClient } from 'durable-plan';
import { scratchProject } from './project.mjs';
import { timed } from './timing.mjs';

const MiB = 2 ** 20;
const mib = Number(parseArgs({ options: { mib: { type: 'string', default: '1024' } } }).values.mib);
if (!Number.isInteger(mib) || mib < 1) {
  console.error('--mib takes a whole number of 1 or more.');
  process.exit(2);
}

// With a secret to look for, all that is printed goes through the mask.
process.env.BENCH_TOKEN = 'a-token-that-is-never-printed';
const { cwd, down, interrupt, remove } = await scratchProject({
  policy: { trust: ['shell.*'] },
  secrets: { TOKEN: { env: 'BENCH_TOKEN', tools: ['shell.*'] } },
});

const sources = {
  'lines of 80 bytes': `yes ${'x'.repeat(79)}`,
  'lines of 2 bytes': 'yes',
  'NUL bytes, no line': 'cat /dev/zero',
};

const planOf = (command) => ({
  id: 'logs',
  steps: [{ id: 'print', tool: 'shell.execute_command', args: { command } }],
});

const statusOf = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

const mibOf = (pids, field) => pids.reduce((sum, pid) => sum + statusOf(pid, field), 0) / 1024;

/** The worker, which is the parent of a command, and the tools' process. */
async function workerProcesses(client) {
  const worker = (await client.execute(planOf('echo $PPID'))).steps[0].output.stdout.trim();
  const children = fs.readFileSync(`/proc/${worker}/task/${worker}/children`, 'utf8').trim().split(' ');
  const runsTools = (pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('child-main');
  return [worker, ...children.filter((pid) => fs.existsSync(`/proc/${pid}`) && runsTools(pid))];
}

function storedBytes() {
  const logs = path.join(cwd, '.dplan/blobs/logs');
  const found = fs.readdirSync(logs, { recursive: true }).map((name) => fs.statSync(path.join(logs, name)));
  return found.reduce((sum, each) => sum + (each.isFile() ? each.size : 0), 0);
}

async function flood(client, source) {
  const pids = await workerProcesses(client);
  // This sets the kernel's record of the peak back to the present size.
  for (const pid of pids) fs.writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const [before, stored] = [mibOf(pids, 'VmRSS'), storedBytes()];
  const run = await client.start(planOf(`${source} | head -c ${mib * MiB}`));
  const { ms, value } = await timed(() => run.wait({ until: 'done', signal: interrupt.signal }));
  assert.equal(value.status, 'completed');
  return {
    'growth (MiB)': Math.round(mibOf(pids, 'VmHWM') - before),
    'time (s)': Number((ms / 1000).toFixed(1)),
    'stored (MiB)': Number(((storedBytes() - stored) / MiB).toFixed(1)),
  };
}

async function delays(client) {
  const run = await client.start(planOf('for i in $(seq 50); do date +%s%3N; sleep 0.13; done'));
  const found = [];
  for await (const { text } of run.logs({ follow: true, signal: interrupt.signal })) found.push(Date.now() - text);
  assert.equal(found.length, 50);
  return found.sort((a, b) => a - b);
}

/** A worker keeps the memory that it once took, so each measurement gets a new one. */
async function withNewWorker(measure) {
  const client = await PlanClient.connect({ cwd });
  try {
    return await measure(client);
  } finally {
    await client.close();
    await down();
  }
}

try {
  const rows = {};
  for (const [name, source] of Object.entries(sources))
    rows[name] = await withNewWorker((client) => flood(client, source));
  const waits = await withNewWorker(delays);
  console.log(`${os.availableParallelism()} × ${os.cpus()[0]?.model}, Node ${process.version}, ${mib} MiB printed`);
  console.table(rows);
  console.log(
    `A follower had a line after ${waits[waits.length / 2]} ms at the median, and ${waits.at(-1)} ms at most.`,
  );
  console.log('Targets: growth of under 100 MiB for 1,024 MiB, and a line within 1,000 ms.');
} finally {
  await remove();
}
