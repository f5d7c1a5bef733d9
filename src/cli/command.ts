import { Command } from 'commander';
import type { ExitCode } from './exit.js';
import { helpItem, helpSection } from './help-text.js';

/** What is said of a command, in Markdown. Links start from docs/reference/, whose commands.md is made of this. */
interface Manual {
  examples: string[];
  rules: string[];
  /** Further rules, by topic. They are too long for the help. */
  details: Map<string, string[]>;
  json?: string;
}

export class DocumentedCommand extends Command {
  readonly manual: Manual = { examples: [], rules: [], details: new Map() };

  rules(...rules: string[]): this {
    this.manual.rules.push(...rules);
    return this;
  }

  details(topic: string, rules: string[]): this {
    this.manual.details.set(topic, rules);
    return this;
  }

  printsJson(value: string): this {
    this.manual.json = value;
    return this;
  }
}

/** A command with what all have in common: `--json`, and its rules and examples at the end of its help. */
export function defineCommand(name: string, description: string, examples: string[]): DocumentedCommand {
  const command = new DocumentedCommand(name);
  command.manual.examples = examples;
  return command
    .description(description)
    .option('--json', 'print JSON on standard output, and nothing else')
    .addHelpText('after', () => manualText(name, command.manual));
}

function manualText(name: string, { examples, rules, details, json }: Manual): string {
  const topics = [...details.keys()].join(', ').toLowerCase();
  const more = topics ? [`docs/reference/commands.md#${name} has more: ${topics}.`] : [];
  const items = [...rules, ...more].map((rule) => helpItem('- ', rule));
  return [
    helpSection('Rules', items),
    helpSection('With --json', json === undefined ? [] : [helpItem('', json)]),
    helpSection(
      'Examples',
      examples.map((example) => `  ${example}`),
    ),
  ]
    .filter(Boolean)
    .join('\n');
}

/** Makes the code that an action returns the exit code of the process. */
export function action<Args extends unknown[]>(
  perform: (...args: Args) => Promise<ExitCode>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await perform(...args);
  };
}
