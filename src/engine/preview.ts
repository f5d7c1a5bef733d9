/** Shows a person what a step would do, beside its tool and arguments. */
import { defaultRetry, type JsonObject } from '../protocol.js';
import type { Run, Step } from './run.js';
import { effectOf } from './steps.js';

export function actionOf(run: Run, step: Step): JsonObject {
  const { action, retry = defaultRetry, expect, undo } = step.spec;
  switch (action.kind) {
    case 'task':
      return { task: action.text, ...(expect && { expect }) };
    case 'wait':
      return { wait: action.duration };
    default:
      return {
        effect: effectOf(run, step),
        retry: { attempts: retry.attempts, ...(retry.on && { on: retry.on }) },
        ...(expect && { expect }),
        ...(undo && { undo: { tool: undo.tool, args: undo.args, also_failed: undo.alsoFailed } }),
      };
  }
}
