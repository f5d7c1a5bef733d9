// A Temporal worker with the SDK's defaults. Usage: node worker.mjs ADDRESS
import path from 'node:path';
import { NativeConnection, Worker } from '@temporalio/worker';
import * as orderSteps from '../orders/steps.mjs';
import { taskQueue } from './client.mjs';

const echo = async (value) => value;

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.argv[2] }),
  taskQueue,
  workflowsPath: path.join(import.meta.dirname, 'workflows.mjs'),
  activities: { echo, ...orderSteps },
});
console.log('The worker is ready.');
await worker.run();
