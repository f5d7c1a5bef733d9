import { sourceNamed, takenIn, union } from '../guard/flow.js';
import { actionOf, openRequest } from '../requests/requests.js';
import { expandInstruction, stepNames, tryField } from '../run/names.js';
import type { Run, Step } from '../run/run.js';
import { resolveArgs } from '../steps/arguments.js';
import { failStep } from '../steps/failure.js';
import { has, Rule } from '../versions/rules.js';
import type { ActionOf, Kind } from './kind.js';

function ask(run: Run, step: Step<ActionOf<'task'>>): void {
  const { text } = step.spec.action;
  const problem = resolveArgs(run, step);
  const message = problem
    ? { error: problem }
    : tryField('task', () => expandInstruction(run, text, stepNames(run, step)));
  if (message.error) return failStep(run, step, message.error);
  const { feedback } = step.record.attempt;
  openRequest(run, step, {
    kind: 'task',
    reason: 'task',
    message: message.value,
    action: actionOf(run, step),
    context: feedback === undefined ? null : { feedback },
    timeoutMs: has(run, Rule.tasksTimeOut) ? step.spec.timeoutMs : undefined,
  });
}

export const task: Kind<ActionOf<'task'>> = {
  begin: ask,
  timer: ask,
  preview: (_, { spec }) => ({ task: spec.action.text }),
  gateName: () => undefined,
  editable: 'args',
  taint: (run, step) => union([step.record.attempt.byAgent && sourceNamed(step.id), takenIn(run, step)]),
};
