/** What the kinds that ask a model have in common. */
import { expand, type Scope as Names } from '../../expression/index.js';
import type { JsonObject, ModelArgs } from '../../protocol.js';
import { expandInstruction, tryField } from '../run/names.js';
import type { Run, Step } from '../run/run.js';
import { resultOf } from '../steps/ledger.js';
import { has, Rule } from '../versions/rules.js';
import type { ActionOf, Kind } from './kind.js';

type Asking = ActionOf<'llm' | 'agent'>;

/** The words of a question are its step's arguments. */
export function expandQuestion(
  run: Run,
  { kind, prompt, messages, system, files }: Asking,
  names: Names,
): ReturnType<NonNullable<Kind['expandArgs']>> {
  return tryField(kind, () => ({
    args: {
      ...(prompt !== undefined && { prompt: expandInstruction(run, prompt, names) }),
      ...(messages !== undefined && { messages: expand(messages, names) }),
      ...(system !== undefined && { system: expandInstruction(run, system, names) }),
      ...(files !== undefined && { files: [expand(files, names)].flat(2).filter((file) => file !== null) }),
    },
    secrets: [],
  }));
}

export function question({ model = 'default', schema, temperature }: Asking, words: JsonObject | undefined): ModelArgs {
  return { ...words, model, ...(schema && { schema }), ...(temperature !== undefined && { temperature }) };
}

/** Feedback means little to a model that cannot see what it is about. */
export function lastAnswerOf(run: Run, { record }: Step): Pick<ModelArgs, 'last_answer'> {
  const { output } = resultOf(record);
  const isShown = record.attempt.feedback !== undefined && output !== undefined && has(run, Rule.retriesShowAnswers);
  return isShown ? { last_answer: output } : {};
}
