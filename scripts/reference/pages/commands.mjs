import { declaredCommands } from '../../../dist/cli/declared-commands.js';
import { exitMeanings } from '../../../dist/cli/exit.js';
import { commandGroups } from '../../../dist/cli/program.js';
import { bullets, code, table } from '../markdown.mjs';

export const title = 'Commands';
export const source = 'the commands in src/cli/commands/ and src/operations/';

const introduction = `\`dplan help COMMAND\` shows a command's flags, rules and examples in the terminal, and \`dplan --version\` the version.
[Everyday work with runs](../guides/runs.md) shows them in use.`;

const common = `## For every command

- The [config](config.md) is the file that \`DPLAN_CONFIG\` names, or else the project's.
- With \`--json\`, standard output holds one line of JSON. Progress, and whatever a tool module prints, goes to standard
  error. A refusal is \`{error: {code, message}, diagnostics}\`, unless the command says otherwise.
- With \`DPLAN_TOKEN\`, whatever a command starts, changes, decides or deletes goes through
  [the server](../guides/team.md), as the token's owner.
- Control characters, bidirectional marks and invisible characters (U+200B, U+2060 to U+2064, U+FEFF and the tags) in
  plans, outputs, errors and logs are shown as escapes, such as \`\\u001b\`. Printed commands are quoted for the shell.
- Colour is used only on a terminal, and not with \`NO_COLOR\`. Tables fit the terminal, or else \`COLUMNS\`, or else 80.`;

const groupRules = {
  Decisions: `- Only the first decision on a request counts, unless it takes several approvals. A refused one exits 4 and changes
  nothing. So does JSON in a flag that does not parse.
- A bare step's id answers only its first request of a kind. After that, name the request, such as \`push@2\`.
- \`--by\` is recorded without being verified, unless the command goes through the server.
- If no worker is up, the command exits 5, but the decision is kept, and takes effect when one is back.

[How a run works](../concepts/runs.md) says when each kind of request opens.`,
};

/** The help writes flags bare, and `*` as itself. */
const sentence = (text) =>
  (text[0].toUpperCase() + text.slice(1)).replace(/--[a-z-]+|\S*[*_@]\S*(?<![,;)])|(?<= )-(?= )/g, code);

function operandOf(argument) {
  const name = argument.name().toUpperCase() + (argument.variadic ? '…' : '');
  return argument.required ? name : `[${name}]`;
}

const flagOf = ({ flags }) => flags.replace(/<(.*)>/, (_, value) => value.toUpperCase().replace('...', '…'));

function flagRow(option, { options }) {
  const { description, argChoices, defaultValue, conflictsWith } = option;
  const others = options.filter((other) => conflictsWith.includes(other.attributeName()));
  const facts = [
    sentence(description),
    argChoices && `One of ${argChoices.map(code).join(', ')}`,
    defaultValue && `The default is ${code(defaultValue)}`,
    others.length > 0 && `Not with ${others.map(({ long }) => code(long)).join(', ')}`,
  ];
  return [code(flagOf(option)), facts.filter(Boolean).join('. ')];
}

function section(command) {
  const { examples, rules, details, json } = command.manual;
  const { registeredArguments: operands, options } = command;
  const required = options.filter(({ mandatory }) => mandatory);
  const usage = ['dplan', command.name(), ...operands.map(operandOf), ...required.map(flagOf)].join(' ');
  const rows = [
    ...operands.map((operand) => [code(operandOf(operand)), sentence(operand.description)]),
    ...options.filter(({ long }) => long !== '--json').map((option) => flagRow(option, command)),
  ];
  return [
    `### ${code(command.name())}`,
    code(usage),
    `${command.description()}.`,
    ['```sh', ...examples, '```'].join('\n'),
    rows.length > 0 && table(['Argument', 'Meaning'], rows),
    bullets(rules),
    json && `**With \`--json\`:** ${json}`,
    ...[...details].flatMap(([topic, items]) => [`**${topic}**`, bullets(items)]),
  ].filter(Boolean);
}

export function sections() {
  const groups = commandGroups(declaredCommands);
  const link = (command) => `[${code(command.name())}](#${command.name()})`;
  return [
    introduction,
    bullets(groups.map(([group, commands]) => `${group}: ${commands.map(link).join(', ')}`)),
    common,
    '## Exit codes',
    table(['Code', 'Meaning'], Object.entries(exitMeanings)),
    ...groups.flatMap(([group, commands]) => [
      `## Commands for ${group.toLowerCase()}`,
      groupRules[group] ?? '',
      ...commands.flatMap(section),
    ]),
  ];
}
