/** Reads what a planner has replied. */
import type { Catalog } from '../catalog/index.js';
import { limits } from '../limits.js';
import { findJson } from '../models/find-json.js';
import { placeInPlan } from '../plan/check/places.js';
import { readDocument } from '../plan/index.js';
import { settleNumbers } from '../plan/numbers.js';
import { isJsonObject, type Json } from '../protocol.js';

/** Text that holds no plan stays as it is, and the check of the revision says what is wrong with it. */
export function readAnswer(output: Json, { checkContext }: Catalog): Json {
  if (typeof output !== 'string') return output;
  const { value, numbers } = readDocument(output, null);
  if (typeof value !== 'object' || value === null) return output;
  const [plan, base] = Array.isArray(value) ? [{ steps: value }, ['steps']] : [value, []];
  return settleNumbers(value, numbers, (path) => placeInPlan(plan, [...base, ...path], checkContext)).value;
}

const finalFields = ['steps', 'done', 'give_up'];
const answerFields = [...finalFields, 'describe'];

function isAnswer(value: Json): boolean {
  return isJsonObject(value) && answerFields.some((field) => Object.hasOwn(value, field));
}

/** JSON is looked for first, since YAML would take "Here it is: {…}" for a mapping. */
export function readModelAnswer(text: string, catalog: Catalog): Json {
  const isYaml = new RegExp(`^(${answerFields.join('|')}):`, 'm').test(text);
  const found = isYaml ? null : findJson(text, { bracket: '{', fits: isAnswer });
  if (found && 'fault' in found && found.rivals?.some(isAnswer)) return text;
  return found && 'value' in found && isAnswer(found.value) ? found.value : readAnswer(text, catalog);
}

/** The names or words of the tools that the answer asks about. Undefined unless that is all it does. */
export function queriesIn(answer: Json): string[] | undefined {
  if (!isJsonObject(answer) || answer.describe === undefined) return undefined;
  const says = (value: Json | undefined): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  if (finalFields.some((field) => says(answer[field]))) return undefined;
  const { queriesInLookup, queryCharacters } = limits.models.tools;
  const queries = [answer.describe]
    .flat()
    .flatMap((query) => (typeof query === 'string' && query.trim().slice(0, queryCharacters)) || []);
  return queries.length > 0 ? queries.slice(0, queriesInLookup) : undefined;
}
