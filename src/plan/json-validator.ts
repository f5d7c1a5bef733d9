/** Compiles JSON Schemas, loading ajv on first use. */
import { createRequire } from 'node:module';
import type { Ajv, Options, ValidateFunction } from 'ajv';
import { limits } from '../limits.js';
import type { JsonObject } from '../protocol.js';
import { messageOf } from '../thrown.js';

const require = createRequire(import.meta.url);
const drafts = {
  draft7: (): unknown => require('ajv'),
  draft2019: (): unknown => require('ajv/dist/2019.js'),
  draft2020: (): unknown => require('ajv/dist/2020.js'),
};

/** Many patterns in the wild escape characters that the `u` flag forbids escaping. */
function lenientRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

/** Compiling a meta-schema costs more than the rest of a check, and ajv refuses malformed keywords without one. */
const options: Options = {
  allErrors: true,
  verbose: true,
  strict: false,
  ownProperties: true,
  logger: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  multipleOfPrecision: 9,
  code: { regExp: Object.assign(lenientRegExp, { code: 'lenientRegExp' }) },
};

/** A validator, or why there is none. */
type Compiled = ValidateFunction | string;

/** Each schema gets its own instance, so that two with one `$id` do not collide. */
function compileAs(draft: () => unknown, schema: JsonObject): Compiled {
  // `require` is untyped, and each draft's module exports a class like Ajv.
  const Draft = draft() as typeof Ajv;
  try {
    return new Draft(options).removeKeyword('id').compile({ ...schema, $async: false });
  } catch (error) {
    return messageOf(error);
  }
}

function compile(schema: JsonObject): Compiled {
  const declared = typeof schema.$schema === 'string' ? schema.$schema : '';
  if (declared.includes('draft-0')) return compileAs(drafts.draft7, schema);
  if (declared.includes('2019-09')) return compileAs(drafts.draft2019, schema);
  const compiled = compileAs(drafts.draft2020, schema);
  return typeof compiled === 'string' && !declared ? compileAs(drafts.draft7, schema) : compiled;
}

const byObject = new WeakMap<JsonObject, Compiled>();
const byText = new Map<string, Compiled>();

export function validatorOf(schema: JsonObject): Compiled {
  const known = byObject.get(schema);
  if (known !== undefined) return known;
  const text = JSON.stringify(schema);
  const compiled = byText.get(text) ?? compile(schema);
  if (byText.size >= limits.cachedValidators) byText.clear();
  byText.set(text, compiled);
  byObject.set(schema, compiled);
  return compiled;
}

/** Why a schema does not compile. */
export function schemaFault(schema: JsonObject): string | null {
  const compiled = validatorOf(schema);
  return typeof compiled === 'string' ? compiled : null;
}
