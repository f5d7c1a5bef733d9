import { z } from 'zod';
import type { Json } from '../../protocol.js';
import { type Dialect, planPart, someHas, unwrapped } from './conversion.js';
import { type Fields, id, name, object, text } from './fields.js';

export const forgeAgent: Dialect = {
  recognises(document) {
    const { steps, plan_id: planId, objective } = unwrapped(document);
    if (!Array.isArray(steps) || someHas(steps, 'id')) return false;
    if (someHas(steps, 'step_id') && someHas(steps, 'operation')) return true;
    return planId !== undefined && objective !== undefined;
  },

  convert(document, conversion) {
    const plan = planPart(document);
    const policy = document.child('execution_policy');
    conversion.plan
      .set('id', plan.take('plan_id', id)?.toString())
      .set('goal', plan.take('objective', text))
      .set('on_failure', 'stop')
      .set('rollback', policy?.take('rollback_on_failure', z.boolean()), policy?.at('rollback_on_failure'))
      .place(['steps'], plan.at('steps'));
    const retry = retryOf(policy);
    let previous: string[] = [];
    for (const source of plan.items('steps')) {
      const step = conversion.readStep(source, 'step_id').set('description', source.take('rationale', text));
      const [tool, operation] = [source.require('tool', name), source.require('operation', name)];
      const args = source.take('arguments', object);
      if (tool === undefined || operation === undefined) conversion.setNoAction(step);
      else {
        step.set('tool', `${tool}.${operation}`, source.at('tool'));
        step.set('args', args && conversion.data(args), source.at('arguments'));
      }
      step.set('retry', retry, policy?.path).place(['retry', 'delay'], policy?.at('retry_delay_seconds') ?? []);
      step.keepRest(source.rest());
      conversion.setNeeds(step, previous);
      previous = typeof step.fields.id === 'string' ? [step.fields.id] : [];
    }
  },
};

function retryOf(policy: Fields | undefined): Json {
  const retries = policy?.take('max_retries_per_step', z.int().min(0)) ?? 0;
  if (retries === 0) return 1;
  return { attempts: retries + 1, delay: policy?.take('retry_delay_seconds', z.number().min(0)) ?? 0, backoff: 1 };
}
