// Measures `dplan test` against `dplan validate`, and `--faults` against a plain test, as whole commands.
// After `npm run build`: node bench/testing.mjs [--repeats 11]
//
// Each plan is a chain of mocked HTTP calls with a rollback: of five steps three read, one writes with an undo and one
// without. After an untimed round the commands take turns, and the figures are medians.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { stringify } from 'yaml';
import { scratchProject } from './project.mjs';
import { inRounds, median, readRepeats } from './rounds.mjs';
import { range } from './shapes.mjs';
import { timed } from './timing.mjs';

const { values } = parseArgs({ options: { repeats: { type: 'string', default: '11' } } });
const repeats = readRepeats(values.repeats);
const { cwd, main, dplan, remove } = await scratchProject({
  http: { allow_hosts: ['shop.example'] },
  policy: { trust: ['http.request'] },
});

/** Of every five steps three are reads, one is a write with an undo, and one a write without. Each reads the last. */
function stepAt(at) {
  const from = at === 0 ? '${{ inputs.order }}' : `\${{ steps.s${at - 1}.output.body.id }}`;
  const url = `https://shop.example/s${at}`;
  if (at % 5 < 3) return { id: `s${at}`, tool: 'http.get', args: { url, query: { from } } };
  const undo = { tool: 'http.request', args: { method: 'DELETE', url } };
  return {
    id: `s${at}`,
    tool: 'http.request',
    args: { method: 'POST', url, body: { from } },
    ...(at % 5 === 3 && { undo }),
  };
}

function writeFiles(name, steps, tests) {
  const plan = {
    inputs: { order: null },
    rollback: true,
    steps: range(steps).map(stepAt),
    output: `\${{ steps.s${steps - 1}.output.body.id }}`,
  };
  const answer = (id) => ({ output: { status: 200, headers: {}, body: { id } } });
  const testAt = (at) => ({
    name: `order ${at}`,
    inputs: { order: `A${at}` },
    mocks: { 'http.get': answer(`r${at}`), 'http.request': answer(`w${at}`) },
    expect: { status: 'completed', output: `w${at}` },
  });
  writeFileSync(path.join(cwd, `${name}.yaml`), stringify(plan));
  writeFileSync(
    path.join(cwd, `${name}.test.yaml`),
    stringify({ plan: `${name}.yaml`, tests: range(tests).map(testAt) }),
  );
}

/** A command that fails throws, so a wrong result stops the benchmark. */
async function msOf(args) {
  return (await timed(() => execFileSync(process.execPath, [main, ...args], { cwd, stdio: 'pipe' }))).ms;
}

async function compare(base, measured, target) {
  await inRounds([base, measured], 1, msOf);
  const [baseMs, ms] = (await inRounds([base, measured], repeats, msOf)).map(median);
  const ratio = Number((ms / baseMs).toFixed(2));
  return { ms: Math.round(ms), baseMs: Math.round(baseMs), ratio, target, met: ratio <= target };
}

try {
  writeFiles('small', 10, 100);
  writeFiles('large', 50, 1);
  const large = ['test', 'large.test.yaml'];
  const [{ faults }] = (await dplan(...large, '--faults')).tests;
  console.table({
    '100 tests of 10 steps, against validate': await compare(
      ['validate', 'small.yaml'],
      ['test', 'small.test.yaml'],
      3,
    ),
    [`${faults.length} faults of 50 steps, against the test`]: await compare(large, [...large, '--faults'], 10),
  });
} finally {
  await remove();
}
