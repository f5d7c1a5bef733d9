/** Checks a name or a value against the tools, models and secrets that exist, the policy and JSON Schema. */
import { hasExpression } from '../../expression/index.js';
import { didYouMean } from '../../expression/nearest.js';
import {
  type Effect,
  isJsonObject,
  type JsonObject,
  own,
  type Quorum,
  type Saving,
  savingIn,
  type ToolFacts,
} from '../../protocol.js';
import { argumentProblems } from '../json-schema.js';
import { schemaFault } from '../json-validator.js';
import { type Path, stringsIn } from '../path.js';
import type { Document } from '../read/document.js';
import { quote } from '../wording.js';
import type { ExpressionField } from './expression-field.js';
import type { Findings } from './findings.js';

export interface ToolSignature {
  name: string;
  effect: Effect;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  /** Arguments that may hold no expression. */
  literal: readonly string[];
  saving?: Saving;
}

export interface NamedPlans {
  names(): string[];
  /** Undefined if no plan has this name. */
  read(name: string): Document | undefined;
  /** The hint for an unknown name when no known one helps. */
  advice?: string;
}

export interface Shortfall {
  message: string;
  hint: string;
}

export interface CatalogView {
  /** Without it, named sub-plans are neither checked nor compiled. */
  plans?: NamedPlans;
  /** Without it, tools and their arguments are not checked. */
  tools?: ReadonlyMap<string, ToolSignature>;
  denies?: (tool: string) => boolean;
  /** Why a tool that is missing cannot be known just now. */
  unavailable?: (tool: string) => string | undefined;
  /** Whether a planner is configured, which decides `on_failure` for some imported plans. */
  planner?: boolean;
  /** The names of the configured models. Without it, models are not checked. */
  models?: readonly string[];
  /** Without it, any secret may go to any tool. */
  secrets?: { names: readonly string[]; allows(secret: string, tool: string): boolean };
  /** The policy's say on each tool, and its `guard`. Without it, outside text is not followed. */
  policy?: { facts: (tool: string) => ToolFacts; guard?: boolean };
  /** Why nobody could meet a quorum, if that is so. */
  shortfall?: (quorum: Quorum) => Shortfall | undefined;
}

export function checkModel(
  given: string | undefined,
  llmPath: Path,
  { models }: CatalogView,
  findings: Findings,
): void {
  const name = given ?? 'default';
  if (!models || models.includes(name)) return;
  const path = given === undefined ? llmPath : [...llmPath, 'model'];
  const advice = `Add ${quote(name)} under "models" in the config, with its provider and model.`;
  if (models.length === 0) findings.add('unknown_model', path, `The config has no models. ${advice}`);
  else {
    const lead = given === undefined ? 'The step sets no "model", and no' : 'No';
    const hint = findings.hint(name, new Set(models)) ?? advice;
    const repair = given === undefined ? undefined : findings.repair(name, new Set(models));
    findings.add('unknown_model', path, `${lead} model is named ${quote(name)}.`, hint, repair);
  }
}

export function checkSecret(
  name: string,
  { path, call }: ExpressionField,
  catalog: CatalogView,
  findings: Findings,
): void {
  const { secrets, tools } = catalog;
  if (!secrets) return;
  if (!secrets.names.includes(name)) {
    const hint = findings.hint(name, new Set(secrets.names)) ?? 'Add it under "secrets" in the config.';
    findings.add('unknown_secret', path, `No secret is named ${quote(name)}.`, hint);
  } else if (call && (!tools || usableTool(call.tool, catalog)) && !secrets.allows(name, call.tool)) {
    const message = `The secret ${quote(name)} is not listed for ${quote(call.tool)}.`;
    findings.add('denied', path, message, 'Add the tool to the secret\'s "tools" in the config.');
  }
}

/** Undefined for a tool that is unknown or denied, which is a fault reported elsewhere. */
export function usableTool(name: string | undefined, { tools, denies }: CatalogView): ToolSignature | undefined {
  return name === undefined || denies?.(name) ? undefined : tools?.get(name);
}

export function checkSchema(schema: unknown, path: Path, findings: Findings): void {
  const fault = isJsonObject(schema) ? schemaFault(schema) : null;
  if (fault !== null) findings.add('schema', path, `This is not a valid JSON Schema: ${fault}.`);
}

export function isAllowed(name: string, path: Path, { denies }: CatalogView, findings: Findings): boolean {
  if (!denies?.(name)) return true;
  findings.add('denied', path, `The policy forbids ${quote(name)}.`, 'See "policy" in the config.');
  return false;
}

export function findTool(
  name: string,
  path: Path,
  catalog: CatalogView,
  findings: Findings,
): ToolSignature | undefined {
  const { tools } = catalog;
  if (tools && !tools.has(name)) {
    const hint = [didYouMean(name, tools.keys()), '`dplan tools` lists them all.'].filter(Boolean).join(' ');
    const trouble = catalog.unavailable?.(name);
    const repair = trouble === undefined ? findings.repair(name, tools) : undefined;
    findings.add('unknown_tool', path, `No tool is named ${quote(name)}.`, trouble ?? hint, repair);
    return undefined;
  }
  return isAllowed(name, path, catalog, findings) ? tools?.get(name) : undefined;
}

export function expressionPaths(value: unknown): Path[] {
  return [...stringsIn(value, [])].filter(([text]) => hasExpression(text)).map(([, path]) => path);
}

export function checkArgs(
  tool: ToolSignature,
  args: JsonObject,
  path: Path,
  catalog: CatalogView,
  findings: Findings,
): void {
  const saving = savingIn(tool, args);
  if (saving) isAllowed(saving.as, [...path, saving.argument], catalog, findings);
  for (const name of tool.literal) {
    if (expressionPaths(own(args, name)).length === 0) continue;
    const message = `The argument ${quote(name)} of ${quote(tool.name)} may hold no expression.`;
    findings.add('unsafe_template', [...path, name], message, 'Pass the value in another argument.');
  }
  for (const problem of argumentProblems(tool.inputSchema, args, expressionPaths(args))) {
    findings.add('invalid_args', [...path, ...problem.path], problem.message, problem.hint, problem.repair);
  }
}
