// The resident size of the spared processes. A worker's includes that of its tools' process.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { median } from '../rounds.mjs';
import { keepDoing } from './waiting.mjs';

const sampleMs = 2000;
export const mostGrowth = 1.2;
/** The first quarter of a shorter life is too little for a heap to reach its working size. */
const shortestLifeMs = 240_000;

async function processes() {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  return [...stdout.matchAll(/(\d+) +(\d+) +(\d+)/g)].map((row) => row.slice(1).map(Number));
}

function levelOf(name, { since, sizes }) {
  const quarter = (at) => sizes.slice(Math.floor((sizes.length * at) / 4), Math.ceil((sizes.length * (at + 1)) / 4));
  const lifeMs = Date.now() - since;
  return {
    name,
    lifeMs,
    isJudged: lifeMs >= shortestLifeMs,
    early: median(quarter(1)),
    late: median(quarter(3)),
    sizes,
  };
}

/** Gives a function that stops it, and gives the sizes in MiB over each member's last life. */
export function watchMemory(members) {
  const lives = new Map();
  async function sample() {
    const present = members.map(({ name, life }) => ({ name, life })).filter(({ life }) => life);
    const rows = await processes();
    for (const { name, life } of present) {
      if (lives.get(name)?.since !== life.since) lives.set(name, { since: life.since, sizes: [] });
      const own = rows.filter(([pid, parent]) => pid === life.pid || parent === life.pid);
      lives.get(name).sizes.push(own.reduce((sum, [, , kib]) => sum + kib / 1024, 0));
    }
  }
  const stop = keepDoing(sampleMs, sample);
  return async () => {
    await stop();
    return [...lives].map(([name, life]) => levelOf(name, life));
  };
}
