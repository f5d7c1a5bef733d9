import { thrownMessage } from '../catalog/call-error.js';
import type { CatalogTool } from '../catalog/index.js';
import { jsonSchemaMiss } from '../catalog/tool-schema.js';
import { argumentProblems } from '../plan/json-schema.js';
import { stringsIn } from '../plan/path.js';
import type { DecisionCheck, JsonObject } from '../protocol.js';
import type { Site } from './site.js';

const secretReference = /\$\{\{[\s(]*secrets\b/;

/** Text that waits for a secret cannot be judged yet. The call checks all the arguments again once it is filled in. */
async function argsProblem(tool: CatalogTool, args: JsonObject): Promise<string | null> {
  const unfilled = [...stringsIn(args, [])].filter(([text]) => secretReference.test(text)).map(([, path]) => path);
  if (unfilled.length > 0) {
    const problems = argumentProblems(tool.inputSchema, args, unfilled);
    return problems.map(({ message }) => message).join(' ') || null;
  }
  const parsed = await tool.parseArgs(args);
  return parsed.ok ? null : parsed.message;
}

async function problemOf({ catalog }: Site, check: DecisionCheck): Promise<string | null> {
  const tool = check.tool === null ? undefined : catalog.tools.get(check.tool);
  if ('args' in check) return tool ? argsProblem(tool, check.args) : null;
  const miss = check.expect && jsonSchemaMiss(check.expect, check.output);
  if (miss) return `The output misses \`expect\`. ${miss}`;
  const own = await tool?.outputProblem(check.output);
  return own ? `The output misses the tool's schema. ${own}` : null;
}

/** A zod schema runs the user's code, and its exception is a reason to refuse like any other. */
export function checkDecision(site: Site, check: DecisionCheck): Promise<string | null> {
  return problemOf(site, check).catch(thrownMessage);
}
