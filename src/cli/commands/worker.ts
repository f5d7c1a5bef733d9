import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer } from '../terminal/output.js';
import { safe } from '../terminal/text.js';

export const workerCommand = defineCommand('worker', 'Run a worker in the foreground, until SIGTERM or Ctrl-C', [
  'TEMPORAL_ADDRESS=localhost:7233 dplan worker',
]).action(action(work));

async function work(): Promise<ExitCode> {
  const [{ loadConfig }, { runWorker }] = await Promise.all([
    import('../../config/index.js'),
    import('../../worker/process.js'),
  ]);
  const config = await loadConfig();
  const task_queue = config.temporal.taskQueue;
  await runWorker({
    config,
    onReady: () => {
      answer({ pid: process.pid, task_queue }, () => [
        `Worker ${process.pid} is polling the task queue ${safe(task_queue)}.`,
      ]);
    },
  });
  return exitCodes.ok;
}
