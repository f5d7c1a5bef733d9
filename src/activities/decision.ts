import { messageOf } from '../catalog/call-error.js';
import { jsonSchemaMiss } from '../catalog/tool-schema.js';
import type { DecisionCheck } from '../protocol.js';
import type { Site } from './site.js';

async function problemOf({ catalog }: Site, check: DecisionCheck): Promise<string | null> {
  const tool = check.tool === null ? undefined : catalog.tools.get(check.tool);
  if ('args' in check) {
    const parsed = await tool?.parseArgs(check.args);
    return !parsed || parsed.ok ? null : parsed.message;
  }
  const miss = check.expect && jsonSchemaMiss(check.expect, check.output);
  if (miss) return `The output misses \`expect\`. ${miss}`;
  const own = await tool?.outputProblem(check.output);
  return own ? `The output misses the tool's schema. ${own}` : null;
}

/** A zod schema runs the user's code, and its exception is a reason to refuse like any other. */
export function checkDecision(site: Site, check: DecisionCheck): Promise<string | null> {
  return problemOf(site, check).catch(messageOf);
}
