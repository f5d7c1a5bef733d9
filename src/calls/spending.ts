/** Reads what a tool gives `ctx.spend`. Nothing here throws, since that would make a finished write look failed. */
import { thrownMessage } from '../catalog/thrown-message.js';
import { nearest } from '../expression/index.js';
import { limits } from '../limits.js';
import { isJsonObject, type Usage } from '../protocol.js';
import type { Spending } from '../tools/tool.js';
import { cut } from './call-error.js';

const fields: (keyof Spending)[] = [
  'tokens',
  'inputTokens',
  'input_tokens',
  'outputTokens',
  'output_tokens',
  'costUsd',
  'cost_usd',
  'model',
];

/** The fields that can be read count, whatever is wrong with the others. */
export function readSpending(given: unknown, mask: (text: string) => string): Usage {
  const problems: string[] = [];
  let usage: Usage = { tokens: 0, inputTokens: 0, costUsd: 0 };
  try {
    if (isJsonObject(given)) usage = readFields(given, problems);
    else problems.push('It takes an object, such as { tokens: 120, costUsd: 0.002 }.');
  } catch (error) {
    problems.push(thrownMessage(error));
  }
  const safe = (text: string): string => cut(mask(text), limits.summaryCharacters);
  const [problem] = problems;
  return {
    ...usage,
    ...(usage.model !== undefined && { model: safe(usage.model) }),
    ...(problem !== undefined && { problem: safe(problem) }),
  };
}

function readFields(given: Record<string, unknown>, problems: string[]): Usage {
  const amount = (...spellings: (keyof Spending)[]): number | undefined => {
    const found: number[] = [];
    for (const name of spellings) {
      const value = given[name];
      // Larger amounts could add up to Infinity, which JSON cannot hold.
      if (typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER) found.push(value);
      else if (value != null) problems.push(`"${name}" must be a finite number that is not negative.`);
    }
    return found.length > 0 ? Math.max(...found) : undefined;
  };
  for (const name of Object.keys(given).filter((key) => !fields.some((field) => field === key))) {
    const guess = nearest(name, fields);
    const hint = guess ? `Did you mean "${guess}"?` : 'Use tokens, inputTokens, outputTokens, costUsd or model.';
    problems.push(`It has no field ${JSON.stringify(name)}. ${hint}`);
  }
  const input = amount('inputTokens', 'input_tokens');
  const output = amount('outputTokens', 'output_tokens');
  const tokens = Math.ceil(Math.max(amount('tokens') ?? 0, (input ?? 0) + (output ?? 0)));
  const { model } = given;
  return {
    tokens,
    inputTokens: Math.floor(input ?? (output === undefined ? 0 : tokens - output)),
    costUsd: amount('costUsd', 'cost_usd') ?? 0,
    // A name that is no text costs nothing, so it is no reason to doubt the amounts.
    ...(typeof model === 'string' && model !== '' && { model }),
  };
}
