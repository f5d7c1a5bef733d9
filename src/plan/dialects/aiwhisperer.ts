import type { Json } from '../../protocol.js';
import { quote } from '../wording.js';
import { type Dialect, hasNativeAction, someHas } from './conversion.js';
import { anything, type Fields, id, text } from './fields.js';

const idKeys = ['step_id', 'subtask_id', 'name'];
const sections = {
  type: 'Type',
  instructions: 'Instructions',
  input_artifacts: 'Input artifacts',
  output_artifacts: 'Output artifacts',
  constraints: 'Constraints',
  validation_criteria: 'Validation criteria',
};

export const aiWhisperer: Dialect = {
  recognises({ plan, steps, natural_language_goal: goal }) {
    if (!Array.isArray(plan) || steps !== undefined || hasNativeAction(plan)) return false;
    return goal !== undefined || someHas(plan, 'step_id', 'subtask_id', 'agent_spec');
  },

  convert(document, conversion) {
    conversion.plan
      .set('id', document.take('task_id', id)?.toString())
      .set('goal', document.take('natural_language_goal', text))
      .set('on_failure', 'continue')
      .place(['steps'], document.at('plan'));
    const context = section('Overall context', document.peek('overall_context', anything));
    const sources = document.items('plan');
    const owners = ownersOfNames(sources);
    const listed = new Set(sources.map(idOf));
    for (const source of sources) {
      const description = source.take('description', text);
      const step = conversion.readStep(source, idKeyOf(source)).set('description', description);
      const spec = source.child('agent_spec');
      const details = Object.entries(sections).map(([key, title]) =>
        section(title, (spec?.has(key) ? spec : source).take(key, anything)),
      );
      const parts = [description, ...details].filter(Boolean);
      conversion.setProse(
        step,
        [...(parts.length > 0 ? parts : [idOf(source)]), context].filter(Boolean).join('\n\n'),
        source.path,
      );
      conversion.readNeeds(step, source, 'depends_on', (need) => {
        const [owner = need, another] = listed.has(need) ? [] : (owners.get(need) ?? []);
        if (another !== undefined) {
          source.refuse(source.at('depends_on'), `Several steps are named ${quote(need)}.`, "Use the step's id.");
        }
        return owner;
      });
      step.keepRest(source.rest());
    }
  },
};

function idKeyOf(step: Fields): string {
  return idKeys.find((key) => step.has(key)) ?? 'step_id';
}

function idOf(step: Fields): string {
  return asText(step.value[idKeyOf(step)] ?? null);
}

/** The ids of the steps that go by each name. */
function ownersOfNames(steps: Fields[]): Map<string, string[]> {
  const owners = new Map<string, string[]>();
  for (const step of steps) {
    for (const alias of new Set(idKeys.filter((key) => step.has(key)).map((key) => asText(step.value[key] ?? null)))) {
      owners.set(alias, [...(owners.get(alias) ?? []).slice(0, 1), idOf(step)]);
    }
  }
  return owners;
}

function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function section(title: string, value: Json = ''): string {
  if (Array.isArray(value))
    return value.length > 0 ? `${title}:\n${value.map((item) => `- ${asText(item)}`).join('\n')}` : '';
  const body = asText(value).trim();
  return body && `${title}:${body.includes('\n') ? '\n' : ' '}${body}`;
}
