import { z } from 'zod';
import { escapeText } from '../../expression/index.js';
import { isJsonObject, type Json, type JsonObject } from '../../protocol.js';
import { childOf } from '../path.js';
import { type Dialect, hasNativeAction, planPart, someHas, unwrapped } from './conversion.js';
import type { Draft } from './draft.js';
import { type Fields, id, name, object, text } from './fields.js';
import { convertAction } from './hive-actions.js';
import { HiveNames } from './hive-names.js';
import { convertRules } from './hive-rules.js';

const actionKeys = ['action_type', 'function_name', 'tool_name'];
const keys = z.union([z.array(name), name]);

export const hive: Dialect = {
  recognises(document) {
    const { steps, goal_id: goalId } = unwrapped(document);
    if (!Array.isArray(steps) || hasNativeAction(steps)) return false;
    const actions = steps.map((step) => (isJsonObject(step) ? (step.action ?? null) : null));
    if (someHas(actions, ...actionKeys)) return true;
    const marked = goalId !== undefined || document.evaluation_rules !== undefined;
    return marked && (steps.length === 0 || someHas(steps, 'action'));
  },

  convert(document, conversion) {
    const plan = planPart(document);
    const context = Object.entries(plan.take('context', object) ?? {});
    // A native input whose default is null is required, so nulls are written where they are used.
    const inputs = context.filter(([, value]) => value !== null);
    const nulls = context.filter(([, value]) => value === null);
    conversion.plan
      .set('id', plan.take('id', id)?.toString())
      .set('goal', goalOf(document, plan), document.has('goal') ? document.at('goal') : plan.at('description'))
      .set('inputs', inputs.length > 0 ? Object.fromEntries(inputs) : undefined, plan.at('context'))
      .set('on_failure', 'replan')
      .place(['steps'], plan.at('steps'))
      .keep(nulls.length > 0 ? { context: Object.fromEntries(nulls) } : {});
    convertRules(document, conversion);

    const names = new HiveNames(conversion, new Map(context));
    const steps = plan.items('steps').map((source) => {
      const step = conversion.readStep(source, 'id');
      const outputs = [...new Set([source.peek('expected_outputs', keys) ?? []].flat())];
      const type = childOf(source.value.action, 'action_type');
      const isModel = typeof type === 'string' && type.toLowerCase() === 'llm_call';
      return { source, step, producer: names.declare(step.fields.id, outputs, isModel) };
    });
    for (const { source, step, producer } of steps) {
      step.set('description', source.take('description', text));
      names.beginStep(conversion.readNeeds(step, source, 'dependencies'));
      convertAction({ source, step, outputs: producer.outputs, names, conversion });
      convertConduct(source, step);
      step.keepRest(source.rest());
      names.endStep(producer);
    }
  },
};

/** An export of a graph of nodes has loops and routing that no list of steps can hold. */
export function isHiveGraph({ graph, steps, plan }: JsonObject): boolean {
  return steps === undefined && plan === undefined && Array.isArray(childOf(graph, 'nodes'));
}

function convertConduct(source: Fields, step: Draft): void {
  if (source.take('requires_approval', z.boolean())) {
    const message = source.take('approval_message', text);
    step.set('approval', message ? escapeText(message) : true, source.at('requires_approval'));
  }
  if (step.fields.plan !== undefined) return;
  const attempts = source.take('max_retries', z.int().min(0));
  if (attempts !== undefined) step.set('retry', Math.max(attempts, 1), source.at('max_retries'));
}

function goalOf(document: Fields, plan: Fields): Json | undefined {
  if (typeof document.value.goal === 'string') return document.take('goal', text);
  const goal = document.child('goal');
  if (!goal) return plan.take('description', text);
  const standIn = [goal.value.name, plan.value.description].find((each) => typeof each === 'string' && each !== '');
  const description = standIn ? goal.take('description', text) || standIn : goal.require('description', name);
  if (description === undefined) return undefined;
  const criteria = descriptionsIn(goal, 'success_criteria').map((each) => ({ description: each }));
  const constraints = descriptionsIn(goal, 'constraints');
  return {
    description,
    ...(criteria.length > 0 && { success_criteria: criteria }),
    ...(constraints.length > 0 && { constraints }),
  };
}

function descriptionsIn(goal: Fields, key: string): string[] {
  const plain = z.array(name);
  if (plain.safeParse(goal.value[key]).success) return goal.take(key, plain) ?? [];
  return goal.keptItems(key).flatMap((item) => item.require('description', name) ?? []);
}
