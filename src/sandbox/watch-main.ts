/** A thread beside the interpreter, which never yields. It ends the process if that swells or its worker dies. */
import { workerData } from 'node:worker_threads';
import { limits } from '../limits.js';
import { memorySignal } from './job.js';

setInterval(() => {
  if (process.ppid !== workerData) process.kill(process.pid, 'SIGKILL');
  if (process.memoryUsage.rss() > limits.sandbox.processBytes) process.kill(process.pid, memorySignal);
}, limits.sandbox.watchMs);
