import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer } from '../terminal/output.js';
import { safeJson } from '../terminal/text.js';

export const schemaCommand = defineCommand('schema', 'Print the JSON Schema of a plan, for editors and models', [
  'dplan schema > plan.schema.json',
])
  .rules(
    'It is of draft 7, and ships as `durable-plan/plan.schema.json`. For an editor with the YAML language server, ' +
      'begin a plan with `# yaml-language-server: $schema=./node_modules/durable-plan/dist/plan.schema.json`.',
    'It covers the native format and its other spellings, such as `depends_on`. Tools, needs, expressions, ' +
      'durations and fields that exclude each other are left to `dplan validate`.',
  )
  .printsJson('The schema.')
  .action(action(showSchema));

async function showSchema(): Promise<ExitCode> {
  const { planJsonSchema } = await import('../../plan/index.js');
  const schema = planJsonSchema();
  answer(schema, () => [safeJson(schema, 2)]);
  return exitCodes.ok;
}
