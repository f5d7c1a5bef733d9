// A Temporal server with the local stack's settings, and workers that a benchmark starts and kills by itself.
import assert from 'node:assert/strict';
import os from 'node:os';
import { Client, Connection } from '@temporalio/client';
import { PlanClient } from 'durable-plan';
import { findTemporal } from '../dist/local/binary.js';
import { freePorts } from '../dist/local/ports.js';
import { databaseArguments, loopback, tuningArguments } from '../dist/local/settings.js';
import { atEnd, releaseAll, scratchFolder, startService, unlessInterrupted } from './compare/resources.mjs';
import { scratchProject } from './project.mjs';

/** How to start the server, whose database is a file in the folder where it runs. */
export async function temporalCommand(partitions) {
  const { port, uiPort } = await freePorts();
  const args = [
    ...['server', 'start-dev', '--db-filename', 'temporal.db', '--log-level', 'error'],
    ...['--ip', loopback, '--port', String(port), '--ui-port', String(uiPort)],
    ...databaseArguments,
    ...tuningArguments.map((setting) => setting.replace(/Partitions=\d+$/, `Partitions=${partitions}`)),
  ];
  const file = await findTemporal({ onProgress: console.error });
  return { file, args, ready: /UI: +http/, address: `${loopback}:${port}` };
}

export async function startCluster(settings, partitions) {
  const { file, args, ready, address } = await temporalCommand(partitions);
  await startService(file, args, { cwd: scratchFolder(), ready });
  const { cwd, main, remove } = await scratchProject({ ...settings, temporal: { address } });
  atEnd(remove);
  const connection = await Connection.connect({ address });
  atEnd(() => connection.close());
  const queue = { namespace: 'default', taskQueue: { name: 'dplan' } };
  const { activityTaskQueuePartitions } = await connection.workflowService.listTaskQueuePartitions(queue);
  assert.equal(activityTaskQueuePartitions.length, partitions, 'The server has another number of partitions.');
  const client = await PlanClient.connect({ cwd });
  atEnd(() => client.close());
  const startWorker = (env) =>
    startService(process.execPath, [main, 'worker', '--json'], {
      cwd,
      env: { ...process.env, ...env },
      ready: /"pid"/,
    });
  return { cwd, client, temporal: new Client({ connection }), startWorker };
}

/** Runs a whole benchmark, and takes away all that it started, however it ends. */
export async function benchmark(measure) {
  console.log(`${os.availableParallelism()} × ${os.cpus()[0]?.model}, Node ${process.version}`);
  console.log(`Load average before the start: ${os.loadavg()[0].toFixed(2)}`);
  try {
    await unlessInterrupted(measure());
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
  await releaseAll();
  process.exit();
}
