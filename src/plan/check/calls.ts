/** Checks what steps call against the tools, the policy and JSON Schema. */
import { hasExpression } from '../../expression/index.js';
import { didYouMean } from '../../expression/nearest.js';
import { type Effect, isJsonObject, type JsonObject, own } from '../../protocol.js';
import { argumentProblems } from '../json-schema.js';
import { schemaFault } from '../json-validator.js';
import type { StepOutline } from '../outline.js';
import { type Path, stringsIn } from '../path.js';
import { quote } from '../wording.js';
import type { Findings } from './findings.js';

export interface ToolSignature {
  name: string;
  effect: Effect;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  /** Arguments that may hold no expression. */
  literal: readonly string[];
}

export interface Catalog {
  /** Without it, tools and their arguments are not checked. */
  tools?: ReadonlyMap<string, ToolSignature>;
  denies?: (tool: string) => boolean;
}

export function checkCalls({ fields: step, path, damaged }: StepOutline, catalog: Catalog, findings: Findings): void {
  checkSchema(step.expect, [...path, 'expect'], findings);
  checkSchema(step.llm?.schema, [...path, 'llm', 'schema'], findings);
  for (const action of ['llm', 'code'] as const) {
    if (step[action]) isAllowed(action, [...path, action], catalog, findings);
  }

  const tool = step.tool === undefined ? undefined : findTool(step.tool, [...path, 'tool'], catalog, findings);
  if (tool && (step.args || !damaged)) checkArgs(tool, step.args ?? {}, [...path, 'args'], findings);
  if (tool && !damaged) {
    const effect = step.effect ?? tool.effect;
    const stated = `the effect of ${quote(tool.name)} is ${effect}`;
    if (step.until && effect !== 'read')
      findings.add('schema', [...path, 'until'], `"until" needs a read, and ${stated}.`);
    if (step.batch && effect === 'write') {
      findings.add('schema', [...path, 'batch'], `"batch" is not for writes, and ${stated}.`);
    }
  }

  const undoTool = step.undo && findTool(step.undo.tool, [...path, 'undo', 'tool'], catalog, findings);
  if (undoTool) checkArgs(undoTool, step.undo?.args ?? {}, [...path, 'undo', 'args'], findings);
}

function checkSchema(schema: unknown, path: Path, findings: Findings): void {
  const fault = isJsonObject(schema) ? schemaFault(schema) : null;
  if (fault !== null) findings.add('schema', path, `This is not a valid JSON Schema: ${fault}.`);
}

function isAllowed(name: string, path: Path, { denies }: Catalog, findings: Findings): boolean {
  if (!denies?.(name)) return true;
  findings.add('denied', path, `The policy forbids ${quote(name)}.`, 'See "policy" in the config.');
  return false;
}

export function findTool(name: string, path: Path, catalog: Catalog, findings: Findings): ToolSignature | undefined {
  const { tools } = catalog;
  if (tools && !tools.has(name)) {
    const hint = [didYouMean(name, tools.keys()), '`dplan tools` lists them all.'].filter(Boolean).join(' ');
    findings.add('unknown_tool', path, `No tool is named ${quote(name)}.`, hint);
    return undefined;
  }
  return isAllowed(name, path, catalog, findings) ? tools?.get(name) : undefined;
}

function expressionPaths(value: unknown): Path[] {
  return [...stringsIn(value, [])].filter(([text]) => hasExpression(text)).map(([, path]) => path);
}

function checkArgs(tool: ToolSignature, args: JsonObject, path: Path, findings: Findings): void {
  for (const name of tool.literal) {
    if (expressionPaths(own(args, name)).length === 0) continue;
    const message = `The argument ${quote(name)} of ${quote(tool.name)} may hold no expression.`;
    findings.add('unsafe_template', [...path, name], message, 'Pass the value in another argument.');
  }
  for (const problem of argumentProblems(tool.inputSchema, args, expressionPaths(args))) {
    findings.add('invalid_args', [...path, ...problem.path], problem.message, problem.hint);
  }
}
