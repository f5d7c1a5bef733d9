import { chmodSync, lstatSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fixDocument, rewriteFile } from '../../src/plan/fix.js';
import { checkPlan, readDocument } from '../../src/plan/index.js';
import { forPlanner } from '../../src/plan/planner-hints.js';
import { catalog, checkText, places } from './catalog.js';

const check = async ({ value, numbers, locate }) =>
  locate(checkPlan(value, { ...catalog, spelling: { plan: numbers } }).diagnostics);
const mended = async (text, file = 'plan.yaml') => (await fixDocument(readDocument(text, file), check)).document.text;
const plan = (step) =>
  `# Kept\ninputs: { region: eu }\nsteps:\n  - { id: first, tool: shop.list } # too\n  - id: second\n    ${step}\n`;

test.each([
  ['tool: shop.ordr   # why', 'tool: shop.order   # why'],
  [
    'tool: "shop.ordr"\n    args: { txet: 5, speed: fsat }',
    'tool: "shop.order"\n    args: { text: \'5\', speed: fast }',
  ],
  ['wait: 1\n    if: inputs.regoin == "eu"', 'wait: 1\n    when: \'inputs.region == "eu"\''],
  ['wait: 1\n    when: "{{ inputs.region }}"', 'wait: 1\n    when: "${{ inputs.region }}"'],
  ['wait: 1\n    depends_on: frist', 'wait: 1\n    depends_on: first'],
  ['wait: 1\n    on_failure: contniue', 'wait: 1\n    on_failure: continue'],
  ['plan: deplyo\n    args: { verison: 2 }', "plan: deploy\n    args: { version: '2' }"],
  [
    'tool: shop.order\n    args: { any: [01234, { version: 3.10 }] }',
    "tool: shop.order\n    args: { any: ['01234', { version: '3.10' }] }",
  ],
  [`task: "\${{ 'The region is ' + region }}"`, `task: "\${{ 'The region is ' + inputs.region }}"`],
  ['task: |\n        One ${inputs.region}\n      # note', 'task: |\n        One ${{ inputs.region }}\n      # note'],
  [
    'wait: 1\n    for_each:\n      - |\n        a ${inputs.region} b',
    'wait: 1\n    for_each:\n      - |\n        a ${{ inputs.region }} b',
  ],
  [
    "task: 'For ${inputs.region}: {{steps.first.output.totl}}'",
    "task: 'For ${{ inputs.region }}: ${{ steps.first.output.total }}'",
  ],
  [
    "task: 'steps.frist has ${{ steps.frist.ouput.items.length }}'",
    "task: 'steps.frist has ${{ len(steps.first.output.items) }}'",
  ],
  ["task: '${{ region }} ${{ step.first.status }}'", "task: '${{ inputs.region }} ${{ steps.first.status }}'"],
  [
    'task: | # note\n      One\n        ${inputs.region}\n    optional: true',
    'task: | # note\n      One\n        ${{ inputs.region }}\n    optional: true',
  ],
  [
    'task: >-\n      One ${inputs.region}\n    optional: true',
    'task: >-\n      One ${{ inputs.region }}\n    optional: true',
  ],
  [
    "repeat: { until: output }\n    task: 'After ${previous.next}'",
    "repeat: { until: output }\n    task: 'After ${{ previous.next }}'",
  ],
  [
    "task: Count\n    judge: { rules: [{ when: error, action: retry, feedback: '{{ error_type }}: {{ error }}, for {{ goal }}' }] }",
    "task: Count\n    judge: { rules: [{ when: error, action: retry, feedback: '${{ error_type }}: ${{ error }}, for ${{ goal }}' }] }",
  ],
])('mends %j', async (before, after) => {
  expect(await mended(plan(before))).toBe(plan(after));
  expect(checkText(plan(after)).diagnostics).toEqual([]);
});

test.each([
  ['another word', 'tool: git.pull', 'unknown_tool'],
  ['a field that is there already', 'wait: 1\n    when: true\n    if: false', 'schema'],
  ['a number that may be meant as one', 'tool: shop.order\n    args: { any: 2.50 }', 'changed_number'],
  ['a numbered name', "task: '${{ inputs.region2 }}'", 'unknown_input'],
  ["a comprehension's variable", "task: '${{ [region for region in [1]] + [region] }}'", 'expression'],
  ["a script's variable", "for_each: [1]\n    task: 'for item in a b; do echo ${item}; done'", 'wrong_braces'],
  ["another language's filter", "task: '{{ inputs.region | upper }}'", 'wrong_braces'],
  [
    'an argument that takes no expression',
    "tool: shell.run\n    args: { command: 'echo ${inputs.region}' }",
    'wrong_braces',
  ],
])('has no fix for %s', async (_, step, code) => {
  const { diagnostics } = checkText(plan(step));
  expect(diagnostics.map((one) => [one.code, one.fix])).toEqual([[code, undefined]]);
  expect(await mended(plan(step))).toBe(plan(step));
});

test.each([
  "task: '${HOME} {{ name }} {{ stepsize }} ${item}'",
  'task: "${{ \'{{ steps.first.output }}\' }}"',
  "tool: shell.run\n    for_each: [1]\n    args: { command: 'for item in *; do echo ${item}; done' }",
  "code: { language: javascript, source: 'result = `${inputs.a}`' }",
])('braces that are not ours pass in %j', (step) => {
  expect(places(checkText(plan(step)))).toEqual([]);
});

test('JSON keeps its comments, and a fenced block its prose', async () => {
  const json = (tool, key) =>
    `Here:\n\`\`\`json\n{"steps": [ // all\n {"id": "a", "tool": "${tool}", "${key}": true},]}\n\`\`\`\n`;
  expect(await mended(json('git.psuh', 'aproval'), 'reply.md')).toBe(json('git.push', 'approval'));
});

test('a number that gets quotes keeps its digits', async () => {
  const json = (text) => `{"steps": [{"id": "a", "tool": "shop.order", "args": {"text": ${text}}}]}`;
  expect(await mended(json('3.10'), 'plan.json')).toBe(json('"3.10"'));
});

test('a fault behind an alias is mended where it is written', async () => {
  const text = (tool) => `steps:\n  - &a { id: a, tool: ${tool} }\n  - { <<: *a, id: b }\n`;
  expect(await mended(text('git.psuh'))).toBe(text('git.push'));
});

test('a fix that would do more than it says is left out, and the others are made', async () => {
  const text = (tool) => plan(`tool: shop.order\n    args: { text: &n 42, count: *n }\n    undo: { tool: ${tool} }`);
  expect(await mended(text('git.psuh'))).toBe(text('git.push'));
  expect(await mended(plan('wait: 1\n    if: true\n    condition: false'))).toContain(
    'when: true\n    condition: false',
  );
});

test.each([
  ['UTF-8 with a BOM', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16LE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(text, 'utf16le').swap16()],
])('a file in %s keeps its encoding, line ends, mode and link', async (_, encode) => {
  const folder = mkdtempSync(join(tmpdir(), 'dplan-fix-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [file, link] = [join(folder, 'plan.yaml'), join(folder, 'link.yaml')];
  writeFileSync(file, encode('# Zoë\r\nstep: []\n'));
  chmodSync(file, 0o640);
  symlinkSync(file, link);
  await rewriteFile(link, await mended(readFileSync(file)));
  expect(readFileSync(file)).toEqual(encode('# Zoë\r\nsteps: []\n'));
  expect([statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([0o640, true]);
});

test('a planner is not told to run a command or to edit the config', () => {
  const text = `inputs: {a: null}\nsteps: [{id: a, tool: git.psuh}, {id: b, tool: shop.list}, {id: c, llm: {prompt: Hi}}, {id: d, tool: shop.order, args: {text: '\${{ secrets.KEY }}'}}]`;
  const context = { inputs: {}, models: [], denies: (name) => name === 'shop.list', secrets: { names: [] } };
  const told = checkText(text, context).diagnostics.map(forPlanner);
  expect(told.map(({ hint }) => hint)).toEqual([null, 'Did you mean "git.push"?', null, null, null]);
  expect(JSON.stringify(told)).not.toMatch(/config|dplan/);
});
