import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer } from '../terminal/output.js';
import { safeJson } from '../terminal/text.js';

export const schemaCommand = defineCommand('schema', 'Print the JSON Schema of a plan, for editors and models', [
  'dplan schema > plan.schema.json',
]).action(action(showSchema));

async function showSchema(): Promise<ExitCode> {
  const { planJsonSchema } = await import('../../plan/index.js');
  const schema = planJsonSchema();
  answer(schema, () => [safeJson(schema, 2)]);
  return exitCodes.ok;
}
