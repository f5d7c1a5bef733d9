// The runs on which the console and its routes are timed, and a local stack for them. Each run ends in a task.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { PlanClient } from 'durable-plan';
import { atEnd } from './compare/resources.mjs';
import { scratchProject } from './project.mjs';
import { range } from './shapes.mjs';

const lanes = 20;
export const review = (needs) => ({ id: 'review', task: 'Look at it', needs });

/** Twenty chains side by side. */
function woven(length) {
  const step = (at) => ({
    id: `s${at}`,
    tool: 'bench.echo',
    args: { value: at },
    needs: at < lanes ? [] : [`s${at - lanes}`],
  });
  const steps = range(length).map(step);
  return { concurrency: lanes, steps: [...steps, review(steps.slice(-lanes).map(({ id }) => id))] };
}

const loop = (step) => ({ steps: [{ id: 's0', ...step }, review(['s0'])] });
export const smallPlan = woven(100);
export const largePlans = {
  steps: woven(10_000),
  instances: loop({ tool: 'bench.echo', for_each: 'range(100000)', args: { value: '${{ item }}' }, batch: 500 }),
  outputs: loop({ tool: 'noise.read', for_each: 'range(100)', args: { bytes: 2 ** 20 } }),
};

/** Gives a link to its server, an operator's token and a client. */
export async function startStack() {
  const token = (process.env.BENCH_TOKEN = randomUUID());
  const { cwd, dplan, remove } = await scratchProject({
    tools: ['tools.mjs', 'noise.mjs'].map((name) => path.join(import.meta.dirname, name)),
    server: { listen: '127.0.0.1:0' },
    users: { bench: { role: 'operator', token_env: 'BENCH_TOKEN' } },
  });
  atEnd(remove);
  const url = (await dplan('up')).console_url;
  const client = await PlanClient.connect({ cwd });
  atEnd(() => client.close());
  return { url, token, client };
}
