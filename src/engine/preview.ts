/** Shows a person what a step would do, beside its tool and arguments. */
import { defaultRetry, type JsonObject } from '../protocol.js';
import type { Run, Step } from './run.js';
import { effectOf, toolOf } from './steps.js';
import { subPlanOf } from './tree.js';

export function actionOf(run: Run, step: Step): JsonObject {
  const { expect, undo } = step.spec;
  return {
    ...workOf(run, step),
    ...(expect && { expect }),
    ...(undo && { undo: { tool: undo.tool, args: undo.args, also_failed: undo.alsoFailed } }),
  };
}

function workOf(run: Run, step: Step): JsonObject {
  const { action, retry = defaultRetry } = step.spec;
  const conduct = {
    effect: effectOf(run, step),
    retry: { attempts: retry.attempts, ...(retry.on && { on: retry.on }) },
  };
  switch (action.kind) {
    case 'task':
      return { task: action.text };
    case 'wait':
      return { wait: action.duration };
    case 'plan':
      return { plan: step.record.written ?? describePlan(run, step) };
    case 'llm':
      return {
        ...step.record.args,
        model: action.model ?? 'default',
        ...(action.schema && { schema: action.schema }),
        ...conduct,
      };
    case 'code':
      return { language: action.language, source: action.source, ...conduct };
    case 'tool':
      return conduct;
  }
}

/** An approval covers nothing inside a sub-plan, so an outline of its steps is enough. */
function describePlan({ state }: Run, { spec, record }: Step): JsonObject {
  const { id = null, steps = [] } = subPlanOf(state, spec, record) ?? {};
  return {
    id,
    steps: steps.map((step) => ({
      id: step.id,
      [step.action.kind]: toolOf(step) ?? true,
      ...(step.args && { args: step.args }),
    })),
  };
}
