import { checkWithTool } from '../calls/call.js';
import type { Catalog, CatalogTool } from '../catalog/index.js';
import { thrownMessage } from '../catalog/thrown-message.js';
import { jsonSchemaProblem } from '../catalog/tool-schema.js';
import { limits } from '../limits.js';
import { declarationsIn } from '../plan/inputs/declarations.js';
import { inputProblems } from '../plan/inputs/values.js';
import { argumentProblems } from '../plan/json-schema.js';
import { stringsIn } from '../plan/path.js';
import { shorten } from '../protocol/safe-text.js';
import { type DecisionCheck, type Json, type JsonObject, own } from '../protocol.js';
import type { Resources } from './resources.js';

const secretReference = /\$\{\{[\s(]*secrets\b/;

/** Text that waits for a secret cannot be judged yet. The call checks all the arguments again once it is filled in. */
async function argsProblem(catalog: Catalog, tool: CatalogTool, args: JsonObject): Promise<string | null> {
  const unfilled = [...stringsIn(args, [])].filter(([text]) => secretReference.test(text)).map(([, path]) => path);
  if (unfilled.length > 0) {
    const problems = argumentProblems(tool.inputSchema, args, unfilled);
    return problems.map(({ message }) => message).join(' ') || null;
  }
  return checkWithTool(catalog, tool, { args });
}

function inputsProblem(declared: Json[], inputs: JsonObject): string | null {
  const problems = [...declarationsIn(declared).values()].flatMap((declaration) => {
    const value = own(inputs, declaration.name);
    return value === undefined ? [] : inputProblems(declaration, value);
  });
  const said = problems.map(({ message, hint }) => (hint ? `${message} ${hint}` : message)).join(' ');
  return said ? shorten(`The sub-plan's inputs do not fit. ${said}`, limits.errorMessageCharacters) : null;
}

async function problemOf({ catalog }: Pick<Resources, 'catalog'>, check: DecisionCheck): Promise<string | null> {
  if ('declared' in check) return inputsProblem(check.declared, check.inputs);
  const tool = check.tool === null ? undefined : catalog.tools.get(check.tool);
  if ('args' in check) return tool ? argsProblem(catalog, tool, check.args) : null;
  const miss = check.expect && jsonSchemaProblem(check.expect, check.output);
  if (miss) return `The output misses \`expect\`. ${miss}`;
  return tool ? checkWithTool(catalog, tool, { output: check.output }) : null;
}

/** A schema that throws is a reason to refuse like any other. */
export function checkDecision(resources: Pick<Resources, 'catalog'>, check: DecisionCheck): Promise<string | null> {
  return problemOf(resources, check).catch(thrownMessage);
}
