/** The files that `dplan init` writes. */
import { lstatSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { configNames } from '../config/find.js';
import { messageOf } from '../thrown.js';
import { ArgumentError } from './failure.js';

const config = `# Every setting is optional. \`dplan tools\` shows what plans can call.

# Built-in tools stay inside this folder.
workspace: .

# Your own tools, as JavaScript or TypeScript modules.
# tools: [./tools.ts]

policy:
  # A model that has read outside text cannot aim a write unasked.
  guard: true
  # A built-in tool that changes something asks for approval, unless you trust it.
  # trust: [git.create_branch]
  # deny: [shell.*]
`;

const plan = `id: hello
goal: Write a note about this machine and this folder

inputs:
  - { name: name, type: string, default: world } # Give another with --input name=ops

steps:
  - id: machine
    tool: system.get_info

  - id: folder
    tool: filesystem.list_directory
    args: { path: . }

  # A step can read the output of others. This one waits for your approval.
  - id: note
    tool: filesystem.write_file
    approval: Write hello.txt?
    args:
      path: hello.txt
      content: |
        Hello, \${{ inputs.name }}.
        This folder has \${{ len(steps.folder.output.entries) }} entries.
        This machine: \${{ steps.machine.output }}

output: \${{ steps.note.output.path }}
`;

const test = `# \`dplan test\` runs these with no server, and makes no write. \`dplan test --faults\` also tries each call failing.
plan: plan.yaml
tests:
  - name: the note greets by name
    inputs: { name: ops }
    real: [system.get_info]
    mocks:
      folder: { output: { path: ., entries: [] } }
      note: { output: { path: hello.txt } }
    decisions: { note: approve }
    expect:
      status: completed
      output: hello.txt
      check: "'Hello, ops.' in steps.note.args.content"

  - name: a rejected note is not written
    real: [system.get_info, filesystem.list_directory]
    decisions: { note: reject }
    expect:
      status: rejected
      calls: [system.get_info, filesystem.list_directory]
`;

export function writeStarter(folder: string): { created: string[]; kept: string[] } {
  const files = [
    { name: 'dplan.config.yaml', rivals: configNames, text: config },
    { name: 'plan.yaml', rivals: ['plan.yaml'], text: `# yaml-language-server: $schema=${schemaFor(folder)}\n${plan}` },
    // It would fail against a plan that was already there.
    { name: 'plan.test.yaml', rivals: ['plan.test.yaml'], text: test, goesWith: 'plan.yaml' },
  ];
  const created: string[] = [];
  const kept: string[] = [];
  for (const { name, rivals, text, goesWith } of files) {
    const existing = rivals.find((rival) => lstatSync(path.join(folder, rival), { throwIfNoEntry: false }));
    if (existing !== undefined) kept.push(existing);
    else if (goesWith === undefined || created.includes(goesWith)) {
      create(path.join(folder, name), text);
      created.push(name);
    }
  }
  return { created, kept };
}

function create(file: string, text: string): void {
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    throw new ArgumentError(`${messageOf(error)}. Run \`dplan init\` in a folder that you can write to.`);
  }
}

/** The project's own copy of the package comes first, since that path also holds on other machines. */
function schemaFor(folder: string): string {
  const installed = './node_modules/durable-plan/dist/plan.schema.json';
  if (lstatSync(path.join(folder, installed), { throwIfNoEntry: false })) return installed;
  return pathToFileURL(path.join(import.meta.dirname, '../plan.schema.json')).href;
}
