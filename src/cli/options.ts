import { InvalidArgumentError, Option } from 'commander';

export const planArgumentHelp =
  "a JSON, YAML, TypeScript or JavaScript file, a name in the config's plans folder, or - for standard input";

export function detachOption(): Option {
  return new Option('--detach', 'return once a worker has accepted the plan').conflicts('yes');
}

export function yesOption(): Option {
  return new Option('-y, --yes', 'approve each approval as it opens, except those of the policy and the guard');
}

/** An option with a fixed set of values, which like a plan's may be in any letter case. */
export function choiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((text) => {
    if (choices.includes(text.toLowerCase())) return text.toLowerCase();
    throw new InvalidArgumentError(`Choose one of ${choices.join(', ')}.`);
  });
}

export function inputsOption(): Option {
  return new Option('--inputs <file>', 'a JSON or YAML file of inputs, or - for standard input; --input beats it');
}

export function orderOption(): Option {
  return choiceOption('--order <order>', "replace the plan's order", ['listed', 'graph']);
}

export function concurrencyOption(): Option {
  return new Option('--concurrency <n>', "replace the plan's concurrency").argParser(parseCount);
}

export function formatOption(): Option {
  return choiceOption('--format <format>', 'text, or a Mermaid flowchart', ['text', 'mermaid']);
}

export interface ProseOption {
  prose?: string;
}

export function proseOption(): Option {
  const description = "what an imported plan's prose steps become: tasks (the default), or goals for the planner";
  return choiceOption('--prose <mode>', description, ['task', 'plan']);
}

export function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a whole number of 1 or more.');
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function trialOption(): Option {
  return new Option('--dry-run', 'show what would be kept, run afresh, added and dropped, and change nothing');
}
