/** The commands that operations declare. A required field of the input is an operand, and any other is an option. */
import { Option } from 'commander';
import { z } from 'zod';
import { operations } from '../operations/index.js';
import { perform, receiptIn, type RunOperation } from '../operations/operation.js';
import { readJson } from '../protocol/typed-json.js';
import { action, defineCommand, type DocumentedCommand } from './command.js';
import { decisionCommand } from './commands/decide.js';
import { withCaller } from './connect.js';
import { exitCodes, type ExitCode } from './exit.js';
import { ArgumentError } from './failure.js';
import { showReceipt } from './receipt.js';
import { answer } from './terminal/output.js';
import { safeJson } from './terminal/text.js';

type Declaration = NonNullable<RunOperation['command']>;

/** `decisionCommand` has its own words for the first two, and a command is sent once, so it needs no token. */
const senderFields = ['run_id', 'reason', 'token'];

/** Those that belong under a heading of the help. */
export function declaredCommands(
  group: string,
  entries: Record<string, RunOperation> = operations,
): DocumentedCommand[] {
  return Object.entries(entries).flatMap(([name, operation]) =>
    operation.command?.group === group ? [commandFor(name, operation, operation.command)] : [],
  );
}

function commandFor(name: string, operation: RunOperation, declaration: Declaration): DocumentedCommand {
  const { description, examples, rules = [], accepted } = declaration;
  const command = (accepted ? decisionCommand : defineCommand)(name, description, examples).rules(...rules);
  if (accepted) command.printsJson('`{accepted, reason}`.');
  const fields = Object.entries<z.ZodType>(operation.input.shape);
  const operands = accepted ? ['run_id'] : [];
  for (const [field, schema] of fields) {
    if (accepted && senderFields.includes(field)) continue;
    if (schema.safeParse(undefined).success) {
      const value = isSwitch(schema) ? '' : ' <value>';
      command.addOption(new Option(`${flagOf(field)}${value}`, schema.description));
    } else {
      command.argument(`<${field.replace(/_id$/, '')}>`, schema.description);
      operands.push(field);
    }
  }

  const given = (field: string): unknown =>
    operands.includes(field)
      ? command.args[operands.indexOf(field)]
      : command.getOptionValue(new Option(flagOf(field)).attributeName());
  const run = async (): Promise<ExitCode> => {
    const input = Object.fromEntries(fields.map(([field, schema]) => [field, parse(field, schema, given(field))]));
    const output = await withCaller((caller) => perform(operation, input, caller), command.opts<{ by?: string }>().by);
    if (accepted) return showReceipt(String(input.run_id), receiptIn(output), accepted.says, accepted.next);
    answer(output, () => [safeJson(output, 2)]);
    return exitCodes.ok;
  };
  return command.action(action(run));
}

function flagOf(field: string): string {
  return `--${field.replaceAll('_', '-')}`;
}

function isSwitch(schema: z.ZodType): boolean {
  return z.toJSONSchema(schema).type === 'boolean';
}

/** What is typed is text if the field takes only text, and otherwise JSON. */
function parse(field: string, schema: z.ZodType, typed: unknown): unknown {
  const value = typeof typed === 'string' && z.toJSONSchema(schema).type !== 'string' ? readJson(typed) : typed;
  if (value instanceof Error) throw new ArgumentError(`The value of ${field} is not JSON (${value.message}).`);
  const { data, error } = schema.safeParse(value);
  if (error) throw new ArgumentError(`The value of ${field} cannot be used. ${z.prettifyError(error)}`);
  return data;
}
