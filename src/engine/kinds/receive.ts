import { expandWords } from '../../expression/index.js';
import { eventName, eventNameProblem } from '../../protocol.js';
import { sourceNamed, takenIn, union } from '../guard/flow.js';
import { actionOf, openRequest } from '../requests/requests.js';
import { stepNames, tryField } from '../run/names.js';
import type { Run, Step } from '../run/run.js';
import { failStep } from '../steps/failure.js';
import type { ActionOf, Kind } from './kind.js';

function listen(run: Run, step: Step<ActionOf<'receive'>>): void {
  const { action, timeoutMs } = step.spec;
  const given = tryField('receive', () => expandWords(action.event, stepNames(run, step)));
  if (given.error) return failStep(run, step, given.error);
  const problem = eventNameProblem(given.value);
  if (problem) return failStep(run, step, { type: 'limit', message: `In \`receive\`: ${problem}` });
  const event = eventName(given.value);
  openRequest(run, step, {
    kind: 'event',
    reason: 'event',
    message: `Waiting for the event ${JSON.stringify(event)}.`,
    action: actionOf(run, step),
    context: { event },
    timeoutMs: action.timeoutMs ?? timeoutMs,
  });
}

export const receive: Kind<ActionOf<'receive'>> = {
  begin: listen,
  timer: listen,
  preview: (_, { spec }) => ({ receive: spec.action.event }),
  gateName: () => undefined,
  editable: null,
  goesStale: true,
  taint: (run, step) => union([sourceNamed(step.id), takenIn(run, step)]),
};
