/** What a sender knows of its values that JSON cannot carry, and the rules on inputs that need no schema. */
import { type Json, type JsonObject, own } from './json.js';

/** An unquoted number that does not print as it was written, such as `3.10` or `01234`. */
export type WrittenNumber = { path: (string | number)[]; written: string };

/** It goes beside a plan, since only the worker knows which places take text. */
export type Spelling = {
  plan?: WrittenNumber[];
  inputs?: WrittenNumber[];
  /** The inputs that were typed as text, and are to be read by their declared types. */
  texts?: string[];
};

/** Undefined if it says nothing. */
export function spellingOf(spelling: Spelling = {}): Spelling | undefined {
  const parts = Object.entries(spelling).filter(([, part]: [string, unknown[] | undefined]) => part?.length);
  return parts.length > 0 ? Object.fromEntries(parts) : undefined;
}

/** A plan's `inputs` as a list of declarations, in whichever form they were written. */
export function inputsAsList(inputs: Json[] | JsonObject): Json[] {
  if (Array.isArray(inputs)) return inputs;
  return Object.entries(inputs).map(([name, value]) => ({ name, ...(value !== null && { default: value }) }));
}

/** Text that people mean as false. Like all text that is not empty, it is true. */
export function readsAsFalse(value: Json | undefined): value is string {
  return typeof value === 'string' && /^(false|no|off|0)$/i.test(value.trim());
}

export function falseTextRefusal(name: string, text: string): { message: string; hint: string } {
  const shown = JSON.stringify(name);
  return {
    message: `The input ${shown} is the text ${JSON.stringify(text.trim())}, which a condition takes for true.`,
    hint: `Declare it as inputs: [{name: ${shown}, type: boolean}] and give it true or false. If it is text, declare it with type: string.`,
  };
}

/** What is wrong with the inputs that stand bare in a plan's conditions, if anything. */
export function falseTextIn(inConditions: readonly string[], inputs: JsonObject): string | undefined {
  for (const name of inConditions) {
    const value = own(inputs, name);
    if (readsAsFalse(value)) return Object.values(falseTextRefusal(name, value)).join(' ');
  }
  return undefined;
}
