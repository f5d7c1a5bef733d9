import type { Event, JobCommand } from '../engine/index.js';
import type { Environment } from '../protocol.js';
import { activities, persistently } from './activities.js';
import { runCall } from './calls.js';

/** Does a job for the engine, and gives the event that answers it. It never rejects. */
export async function perform(command: JobCommand, environment: Environment): Promise<Event> {
  const { job } = command;
  switch (command.type) {
    case 'call':
      return { type: 'called', job, result: await runCall(command, environment) };
    case 'check':
      return { type: 'checked', job, problem: await persistently('Check a decision').checkDecision(command.check) };
    case 'notify': {
      // A notice may be a write, so one that a crash cuts off is not sent again.
      const problems = await activities({
        summary: `Notify: ${command.notice.type}`,
        startToCloseTimeout: '2m',
        heartbeatTimeout: environment.heartbeatTimeoutMs,
        retry: { maximumAttempts: 1 },
      })
        .notify(command.notice)
        .catch(() => ['A notice may be lost: the worker stopped while sending it.']);
      return { type: 'notified', job, problems };
    }
  }
}
