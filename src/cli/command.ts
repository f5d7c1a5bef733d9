import { Command } from 'commander';
import type { ExitCode } from './exit.js';

/** A command with what all have in common: `--json`, and examples at the end of its help. */
export function defineCommand(name: string, description: string, examples: string[]): Command {
  return new Command(name)
    .description(description)
    .option('--json', 'print JSON on standard output, and nothing else')
    .addHelpText('after', ['', 'Examples:', ...examples.map((example) => `  ${example}`)].join('\n'));
}

/** Makes the code that an action returns the exit code of the process. */
export function action<Args extends unknown[]>(
  perform: (...args: Args) => Promise<ExitCode>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await perform(...args);
  };
}
