// Measures `dplan validate`: its start against Node's own, and its growth from 2,000 to 20,000 steps.
// With another build, it measures the two in turns instead.
// Usage: node bench/validate.mjs [ROUNDS] [--against FOLDER|COMMIT]
//
// It times whole commands, and gives medians.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { stringify } from 'yaml';
import { againstTarget, otherBuild } from './builds.mjs';
import { scratchProject } from './project.mjs';

const { values, positionals } = parseArgs({ options: { against: { type: 'string' } }, allowPositionals: true });
const rounds = Number(positionals[0] ?? 5);
const other = values.against && path.join(await otherBuild(values.against), 'dist/cli/main.js');
const { cwd, main, remove } = await scratchProject();

// Node tells nothing of a child's CPU time or memory, so the child reports its own as it ends.
const [probe, usageFile] = ['probe.cjs', 'usage.json'].map((name) => path.join(cwd, name));
writeFileSync(
  probe,
  `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(usageFile)}, JSON.stringify(process.resourceUsage())));`,
);

function once(args) {
  const started = performance.now();
  execFileSync(process.execPath, ['--require', probe, ...args], { cwd });
  const wallMs = performance.now() - started;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usageFile, 'utf8'));
  return { wallMs, cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMiB: maxRSS / 1024 };
}

function measure(args, times) {
  return medians(Array.from({ length: times }, () => once(args)));
}

function medians(samples) {
  const median = (key) => Math.round(samples.map((sample) => sample[key]).sort((a, b) => a - b)[samples.length >> 1]);
  return { wallMs: median('wallMs'), cpuMs: median('cpuMs'), peakMiB: median('peakMiB') };
}

function validating(count, format) {
  const steps = Array.from({ length: count }, (_, at) => ({
    id: `s${at}`,
    description: `Step ${at} of the chain`,
    tool: 'bench.echo',
    args: { value: at === 0 ? 0 : `\${{ steps.s${at - 1}.output }}` },
    needs: at < 2 ? [] : [`s${at >> 1}`],
  }));
  const file = `plan-${count}.${format}`;
  writeFileSync(path.join(cwd, file), format === 'json' ? JSON.stringify({ steps }, null, 2) : stringify({ steps }));
  return [main, 'validate', file];
}

function against(base, measured, target) {
  const ratio = (key) => Number((measured[key] / base[key]).toFixed(1));
  return { ...measured, wallRatio: ratio('wallMs'), cpuRatio: ratio('cpuMs'), target };
}

function besideOther([, ...args], times) {
  const samples = new Map([main, other].map((build) => [build, []]));
  for (let round = 0; round < times; round++)
    for (const build of round % 2 ? [other, main] : [main, other]) samples.get(build).push(once([build, ...args]));
  const [ours, theirs] = [...samples.values()].map(medians);
  const ratio = (key) => Number((ours[key] / theirs[key]).toFixed(2));
  const ratios = { wallRatio: ratio('wallMs'), cpuRatio: ratio('cpuMs'), peakRatio: ratio('peakMiB') };
  return { wallMs: ours.wallMs, otherWallMs: theirs.wallMs, ...ratios, target: againstTarget };
}

function rowsBesideOther() {
  const rows = {};
  for (const format of ['json', 'yaml']) {
    rows[`5 steps, ${format}`] = besideOther(validating(5, format), rounds * 3);
    rows[`20,000 steps, ${format}`] = besideOther(validating(20_000, format), rounds);
  }
  return rows;
}

function rowsAlone() {
  const node = measure(['-e', '0'], rounds * 3);
  const rows = { 'node -e 0': node };
  for (const format of ['json', 'yaml']) {
    rows[`5 steps, ${format}`] = against(node, measure(validating(5, format), rounds * 3), 6);
    const medium = measure(validating(2000, format), rounds);
    rows[`2,000 steps, ${format}`] = medium;
    rows[`20,000 steps, ${format}`] = against(medium, measure(validating(20_000, format), rounds), 12);
  }
  return rows;
}

try {
  console.table(other ? rowsBesideOther() : rowsAlone());
} finally {
  await remove();
}
