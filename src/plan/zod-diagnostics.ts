import type { z } from 'zod';
import { didYouMean, nearest, surelyMeant } from '../expression/nearest.js';
import { limits } from '../limits.js';
import type { Diagnostic } from '../protocol.js';
import { makeDiagnostic, type Repair } from './diagnostic.js';
import { formatPath, type Path, valueAt } from './path.js';
import { describeValue, listOf, nameHint, quote, typeName } from './wording.js';
import { fieldsAt } from './zod-paths.js';

type Issue = z.core.$ZodIssue;
type Schema = z.core.$ZodType;

/** What other tools call a field. */
const otherNames = new Map([
  ['if', 'when'],
  ['condition', 'when'],
  ['foreach', 'for_each'],
  ['with', 'args'],
]);

/** A zod error does not say which fields exist, so hints for unknown fields need the `schema`. */
export function zodDiagnostics(error: z.ZodError, value: unknown, schema?: Schema): Diagnostic[] {
  const found = new Map<string, Diagnostic>();
  const misspelt = new Set<string>();
  const add = (path: Path, message: string, hint?: string, repair?: Repair): void => {
    const diagnostic = makeDiagnostic('schema', path, message, hint, repair);
    if (!found.has(diagnostic.path)) found.set(diagnostic.path, diagnostic);
  };
  for (const [issue, path] of flatten(error.issues, [])) {
    if (issue.code !== 'unrecognized_keys') {
      const [message, hint] = explain(issue, path, valueAt(value, path));
      add(path, message, hint, repairOf(issue, valueAt(value, path)));
      continue;
    }
    const known = schema ? fieldsAt(schema, path) : [];
    const absent = known.filter((name) => valueAt(value, [...path, name]) === undefined);
    for (const key of issue.keys.slice(0, limits.unknownFieldsInObject)) {
      const other = known.find((name) => name === otherNames.get(key));
      const sure = other ?? surelyMeant(key, known);
      const repair = sure !== undefined && absent.includes(sure) ? { rename: sure } : undefined;
      add([...path, key], `Unknown field ${quote(key)}.`, nameHint(sure ?? key, known), repair);
      const meant = repair?.rename ?? nearest(key, absent);
      if (meant) misspelt.add(formatPath([...path, meant]));
    }
  }
  return [...found.values()].filter(({ path }) => !misspelt.has(path));
}

/** Of a union, follows the option that has the value's type. */
function* flatten(issues: readonly Issue[], base: Path): Generator<[Issue, Path]> {
  for (const issue of issues) {
    const path = [...base, ...issue.path.map((key) => (typeof key === 'number' ? key : String(key)))];
    const options = issue.code === 'invalid_union' ? issue.errors : [];
    const [closest] = options.filter((option) => !option.some(isWrongKind)).sort((a, b) => a.length - b.length);
    if (closest) yield* flatten(closest, path);
    else yield [issue, path];
  }
}

function isWrongKind(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === 'invalid_union') return issue.errors.every((option) => option.some(isWrongKind));
  return issue.code === 'invalid_type' || issue.code === 'invalid_value';
}

function expected(issue: Issue): string[] {
  if (issue.code === 'invalid_type') return [typeName(issue.expected)];
  if (issue.code === 'invalid_value') return issue.values.map(quote);
  return issue.code === 'invalid_union' ? issue.errors.flat().flatMap(expected) : [];
}

function explain(issue: Issue, path: Path, value: unknown): [message: string, hint?: string] {
  const field = path.findLastIndex((key) => typeof key === 'string');
  const subject = field < 0 ? 'The document' : `"${formatPath(path.slice(field))}"`;
  if (value === undefined && issue.code !== 'custom') return [`The field ${subject} is missing.`];
  const kinds = expected(issue);
  if (kinds.length > 0) {
    return [`${subject} must be ${listOf(kinds, 'or')}, not ${describeValue(value)}.`, kindHint(issue, value)];
  }
  if (issue.code === 'too_small' && issue.origin !== 'number' && issue.minimum === 1) {
    return [`${subject} must not be empty.`];
  }
  if (issue.code === 'too_small' && typeof value === 'number') {
    return [`${subject} must be ${issue.inclusive ? 'at least' : 'more than'} ${String(issue.minimum)}.`];
  }
  if (issue.code === 'too_big' && typeof value === 'number') {
    return [`${subject} must be ${issue.inclusive ? 'at most' : 'less than'} ${String(issue.maximum)}.`];
  }
  if (issue.message.startsWith('must ')) return [`${subject} ${issue.message}; it is ${describeValue(value)}.`];
  if (issue.code !== 'custom') return [`${subject} is not valid: ${issue.message}.`];
  const hint: unknown = issue.params?.hint;
  return [issue.message, typeof hint === 'string' ? hint : undefined];
}

function repairOf(issue: Issue, value: unknown): Repair | undefined {
  if (issue.code === 'invalid_value' && typeof value === 'string') {
    const meant = surelyMeant(
      value,
      issue.values.filter((one) => typeof one === 'string'),
    );
    return meant === undefined ? undefined : { value: meant };
  }
  const wantsText = issue.code === 'invalid_type' && issue.expected === 'string';
  return wantsText && typeof value === 'number' ? { value: String(value) } : undefined;
}

function wordsOf(issue: Issue): string[] {
  if (issue.code === 'invalid_value') return issue.values.map(String);
  return issue.code === 'invalid_union' ? issue.errors.flat().flatMap(wordsOf) : [];
}

function kindHint(issue: Issue, value: unknown): string | undefined {
  const words = wordsOf(issue);
  if (words.length > 0 && typeof value === 'string') return didYouMean(value, words) ?? undefined;
  const scalar = typeof value === 'number' || typeof value === 'boolean';
  return scalar && issue.code === 'invalid_type' && issue.expected === 'string' ? 'Put it in quotes.' : undefined;
}
