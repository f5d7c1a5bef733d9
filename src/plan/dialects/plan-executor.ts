import { isJsonObject } from '../../protocol.js';
import { type Dialect, hasNativeAction, someHas } from './conversion.js';
import { name, object, text } from './fields.js';

const proseKeys = new Set(['id', 'description', 'prerequisites', 'status', 'result', 'error', 'attempts']);

export const planExecutor: Dialect = {
  recognises({ steps, goal }) {
    if (!Array.isArray(steps) || hasNativeAction(steps)) return false;
    if (someHas(steps, 'assigned_agent_tool_id', 'input_data')) return true;
    // Native steps may write `prerequisites` too, so any other key is taken for a misspelt action.
    const onlyProse = steps.every((step) => isJsonObject(step) && Object.keys(step).every((key) => proseKeys.has(key)));
    return typeof goal === 'string' && onlyProse && someHas(steps, 'prerequisites');
  },

  convert(document, conversion) {
    conversion.plan
      .set('goal', document.take('goal', text))
      .set('on_failure', conversion.context.planner ? 'replan' : 'stop')
      .place(['steps'], document.at('steps'));
    for (const source of document.items('steps')) {
      const step = conversion.readStep(source, 'id');
      const isProse = (source.value.assigned_agent_tool_id ?? '') === '';
      const description = isProse ? source.require('description', name) : source.take('description', text);
      const tool = source.take('assigned_agent_tool_id', text);
      const args = source.take('input_data', object);
      step.set('description', description);
      if (tool) step.set('tool', tool, source.at('assigned_agent_tool_id'));
      else if (isProse && description) conversion.setProse(step, description, source.at('description'));
      else conversion.setNoAction(step);
      if (step.fields.wait === undefined) step.set('args', args && conversion.data(args), source.at('input_data'));
      conversion.readNeeds(step, source, 'prerequisites');
      step.keepRest(source.rest());
    }
  },
};
