/** A list of sentences. It stands under `sentences` wherever a goal, an id or a setting goes with it. */
import { isJsonObject, type Json } from '../../protocol.js';
import { describeValue } from '../wording.js';
import type { Dialect } from './conversion.js';
import { list, text } from './fields.js';

/** YAML reads `- Then this: do that` as an object. */
function sentenceIn(item: Json): string | undefined {
  if (typeof item === 'string') return item;
  const [pair, another] = isJsonObject(item) ? Object.entries(item) : [];
  if (!pair || another || typeof pair[1] !== 'string') return undefined;
  return /^[a-z_]+$/.test(pair[0]) ? undefined : `${pair[0]}: ${pair[1]}`;
}

export function isSentenceList(value: unknown): value is Json[] {
  return Array.isArray(value) && value.some((item: Json) => sentenceIn(item) !== undefined);
}

export const sentences: Dialect = {
  recognises: (document) => document.steps === undefined && isSentenceList(document.sentences),

  convert(document, conversion) {
    conversion.plan.set('goal', document.take('goal', text)).place(['steps'], document.at('sentences'));
    for (const [index, item] of (document.take('sentences', list) ?? []).entries()) {
      const [id, origin] = [String(index + 1), document.at('sentences', index)];
      const step = conversion.addStep(id, origin);
      const sentence = sentenceIn(item)?.trim();
      conversion.setNeeds(step, index === 0 ? [] : [String(index)]);
      if (!sentence) {
        const hint = sentence === undefined ? 'Put the sentence in quotes.' : undefined;
        document.refuse(origin, `Step ${id} must be a sentence, not ${describeValue(item)}.`, hint);
        conversion.setNoAction(step);
        continue;
      }
      if (/^\[x\]\s/i.test(sentence)) conversion.warnCompleted(id, origin);
      conversion.setProse(step, sentence, origin);
    }
  },
};
