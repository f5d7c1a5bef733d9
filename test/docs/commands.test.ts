// Most commands that the manual and the help mention are never run, so their names and flags are checked here.
import { expect, test } from 'vitest';
import { declaredCommands } from '../../src/cli/declared-commands.js';
import { helpItem } from '../../src/cli/help-text.js';
import { commandGroups } from '../../src/cli/program.js';
import { blocksOf, pages, textOf } from './manual.js';

const commands = commandGroups(declaredCommands).flatMap(([, group]) => group);
const flagsOf = new Map(
  commands.map((each) => [each.name(), each.options.flatMap(({ short, long }) => [short, long])]),
);

/** A word in capitals, or an ellipsis, stands for any command. */
function faultsOfCall(words) {
  const [name] = words.filter((word) => !word.startsWith('-') && word !== 'help');
  if (/^([A-Z]+|…)$/.test(name)) return [];
  const known = name === undefined ? ['--json', '--version', '-V'] : flagsOf.get(name);
  if (!known) return [`no command ${name}`];
  const flags = words.flatMap((word) => /^\[?(--?[a-z][\w-]*)/i.exec(word)?.[1] ?? []);
  return flags.filter((flag) => ![...known, '--help', '-h'].includes(flag)).map((flag) => `no flag ${flag}`);
}

/** After `mcp add`, the word is the name of a server. */
function faultsOf(line) {
  const bare = line.replace(/'[^']*'|"[^"]*"/g, 'TEXT').replace(/(^| )#.*/, '');
  const calls = [...bare.matchAll(/(?<=^|[\s(])(?<!mcp add )dplan +([^|&;>)]+)/g)];
  return calls.flatMap(([, call]) => faultsOfCall(call.trim().split(/\s+/))).map((fault) => `${line}: ${fault}`);
}

function mentionsIn(page) {
  const scripts = blocksOf(page).filter(({ language }) => language === 'sh');
  const prose = textOf(page).replace(/^ *```.*?^ *```/gms, '');
  return [
    ...scripts.flatMap(({ text }) => text.replaceAll('\\\n', ' ').split('\n')),
    ...[...prose.matchAll(/(`+)(.+?)\1/gs)].map(([, , span]) => span),
  ];
}

test('the pages name only commands and flags that exist', () => {
  const faults = pages.flatMap((page) =>
    mentionsIn(page)
      .flatMap(faultsOf)
      .map((fault) => `${page}: ${fault}`),
  );
  expect(faults).toEqual([]);
});

test('so do the examples of the help', () => {
  expect(commands.flatMap(({ manual }) => manual.examples.flatMap(faultsOf))).toEqual([]);
});

test.each([
  ['dplan rnu plan.yaml', 1],
  ['dplan help rnu', 1],
  ['A=b npx dplan init && dplan run plan.yaml --follow -x', 2],
  ['claude mcp add dplan -- dplan mpc', 1],
  ['dplan logs RUN -f --json | jq -r .text # not --this', 0],
  ['dplan abort RUN --reason "a --b"', 0],
  ['dplan help COMMAND', 0],
])('"%s" has %i faults', (line, count) => {
  expect(faultsOf(line)).toHaveLength(count);
});

test('every command says what --json prints, unless it speaks MCP', () => {
  expect(commands.filter(({ manual }) => !manual.json).map((command) => command.name())).toEqual(['mcp']);
});

test('in the help, a link gives the path of its page', () => {
  expect(helpItem('- ', 'See [tests](../guides/testing.md) and [`run`](#run).')).toBe(
    '  - See tests (docs/guides/testing.md) and `run`.',
  );
});
