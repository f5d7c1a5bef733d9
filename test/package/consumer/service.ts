// Embeds a worker and a client. scripts/check-package.mjs compiles and runs this against the installed tarball.
import { execFileSync } from 'node:child_process';
import { loadPlan, PlanClient, type Report } from 'durable-plan';
import { createWorker } from 'durable-plan/worker';
import { z } from 'zod';
import tools from './tools.js';

const stack = execFileSync('node_modules/.bin/dplan', ['up', '--json'], { encoding: 'utf8' });
const { address } = z.object({ address: z.string() }).parse(JSON.parse(stack));
const config = { temporal: { address, task_queue: 'embedded' } };

const worker = await createWorker({ config, tools });
const client = await PlanClient.connect({ config });
const report: Report = await worker.runUntil(client.execute(await loadPlan('own.yaml')));
await client.close();

// @ts-expect-error A status is text. This would compile if the package's types were lost.
report.status satisfies number;
console.log(JSON.stringify(report.output));
