import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer } from '../terminal/output.js';
import { safe } from '../terminal/text.js';

export const workerCommand = defineCommand('worker', 'Run a worker in the foreground, until SIGTERM or Ctrl-C', [
  'TEMPORAL_ADDRESS=localhost:7233 dplan worker',
])
  .rules(
    'On SIGTERM or Ctrl-C it drains, and exits 0. Allow 75 s before SIGKILL. See [running for a ' +
      'team](../guides/team.md).',
    'It exits 2 if the config is wrong or the metrics port is taken, and 5 if Temporal is out of reach at the ' +
      'start or lacks the namespace.',
    "It logs to standard error, at the config's `log.level`: one JSON object a line, or a short line on a " +
      'terminal.',
  )
  .details('Its log', [
    "A line has `time`, `level` and `message`. Those of Temporal's SDK have `source`, which is `sdk` or `core`. " +
      'What a tool prints by itself passes through unchanged.',
    'A line about an attempt has `run_id`, `step_id`, `tool`, `attempt`, `duration_ms`, `outcome` and ' +
      "`error_type`. It never has arguments, an output or an error's message, which may quote either.",
    'At `debug`: `Attempt returned`, before the judge sees it, and `Attempt not begun`, for a call that was put ' +
      'off at no cost. The second is a `warn` if the store is the cause.',
    'At `info`: `Worker started`, `Worker draining` and `Worker stopped`, though not from `createWorker`; a ' +
      "tool's `ctx.log`, with secrets masked; and `Write reconciled`, with the tool's answer in `done`.",
    'At `warn`: `Attempt failed`, whose `outcome` is `threw`, `unusable`, `refused` or `cut_off`; `Write in ' +
      "doubt`, which after a worker's death has `marker` in place of `step_id`; `Write still in doubt`, if " +
      '`reconcile` could not tell; and `Spans were dropped`, at most once in ten minutes.',
    "At `error`: `A tool left an error unhandled`, after which the worker goes on, and `The tools' process …`, " +
      'when that ended or was stuck and a new one takes over.',
    'Lines are held for up to 0.2 s to put them in order, so `kill -9` loses the last ones. [`events`](#events) ' +
      "has a run's full record.",
  ])
  .printsJson('`{pid, task_queue}`, once it is polling.')
  .action(action(work));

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
