import fs from 'node:fs/promises';
import type { Config } from '../../config/index.js';
import { fields, list, name, text } from '../schemas.js';
import type { Tool } from '../tool.js';
import { Workspace } from '../workspace.js';
import { exitError, runProcess } from './process.js';

type Args = ({ command: string } | { argv: [string, ...string[]] }) & {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
};

const input = fields(
  {},
  {
    command: name('A line for /bin/sh. It may hold no expression: pass values in "env" and read them as "$NAME".'),
    argv: {
      ...list({ type: 'string' }, 'A program and its arguments, run with no shell. Items may hold expressions.'),
      minItems: 1,
    },
    cwd: { ...name('The folder to run in, relative to the workspace.'), default: '.' },
    env: {
      type: 'object',
      description:
        "Variables to set. Of the worker's, only PATH, HOME, USER, locale, TMPDIR and SSH_AUTH_SOCK are kept.",
      propertyNames: { pattern: '^[^=]+$' },
      additionalProperties: { type: 'string' },
    },
    stdin: text('Text for its standard input, which is otherwise empty.'),
  },
);

export function shellTools(config: Config): Tool[] {
  const execute: Tool<Args> = {
    name: 'shell.execute_command',
    description:
      'Run a command and wait for it. Give either "command" or "argv". An exit code other than 0 fails the step. There is no undo.',
    // `oneOf` would say the same, but its diagnostic names no argument.
    input: {
      ...input,
      if: { required: ['argv'] },
      then: { properties: { command: false } },
      else: { required: ['command'] },
    },
    output: fields({
      stdout: text('Its standard output, with any final newline.'),
      stderr: text('Its standard error.'),
      return_code: { type: 'integer', description: 'Its exit code, which is 0.' },
    }),
    effect: 'write',
    literal: ['command'],
    async run({ cwd = '.', env, stdin, ...line }, { signal }) {
      await fs.mkdir(config.workspace, { recursive: true });
      const folder = await (await Workspace.open(config)).folder(cwd);
      const [program, ...args] = 'argv' in line ? line.argv : ['/bin/sh', '-c', '--', line.command];
      const exit = await runProcess({ program, args, cwd: folder, env, stdin, signal });
      if (exit.code !== 0) throw exitError('argv' in line ? JSON.stringify(program) : 'The command', exit);
      return { stdout: exit.stdout, stderr: exit.stderr, return_code: exit.code };
    },
  };
  return [execute];
}
