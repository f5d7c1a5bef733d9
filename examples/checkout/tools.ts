import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { defineTool, ToolError } from 'durable-plan';
import { z } from 'zod';

const size = z.object({ folder: z.string(), files: z.int(), lines: z.int(), longest: z.string().nullable() });
const licences = z.array(z.object({ licence: z.string(), packages: z.int() }));
const lockFile = z.object({
  packages: z.record(z.string(), z.object({ license: z.string().optional(), dev: z.boolean().optional() })),
});

function inside(workspace: string, name: string): string {
  const file = path.resolve(workspace, name);
  if (path.relative(workspace, file).split(path.sep)[0] !== '..') return file;
  throw new ToolError(`${name} is outside the workspace.`, { type: 'security' });
}

function table(header: string[], rows: (string | number)[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

const countLines = defineTool({
  name: 'checkout.count_lines',
  description: 'Count the TypeScript files under a folder, and their lines',
  effect: 'read',
  input: z.object({ folder: z.string() }),
  output: size,
  async run({ folder }, { workspace }) {
    const root = inside(workspace, folder);
    const files = [];
    for (const name of await readdir(root, { recursive: true })) {
      if (!name.endsWith('.ts')) continue;
      const text = await readFile(path.join(root, name), 'utf8');
      files.push({ name, lines: text.trimEnd().split('\n').length });
    }
    const [longest] = files.sort((a, b) => b.lines - a.lines);
    return {
      folder,
      files: files.length,
      lines: files.reduce((sum, file) => sum + file.lines, 0),
      longest: longest ? `${longest.name} (${String(longest.lines)} lines)` : null,
    };
  },
});

const listLicences = defineTool({
  name: 'checkout.list_licences',
  description: 'Count the run-time dependencies in package-lock.json by licence',
  effect: 'read',
  input: z.object({}),
  output: licences,
  async run(_args, { workspace }) {
    const lock = lockFile.parse(JSON.parse(await readFile(path.join(workspace, 'package-lock.json'), 'utf8')));
    const counts = new Map<string, number>();
    for (const [place, { license = 'not stated', dev }] of Object.entries(lock.packages)) {
      if (place !== '' && !dev) counts.set(license, (counts.get(license) ?? 0) + 1);
    }
    return [...counts].map(([licence, packages]) => ({ licence, packages })).sort((a, b) => b.packages - a.packages);
  },
});

const checkLinks = defineTool({
  name: 'checkout.check_links',
  description: 'Find links to missing files in the Markdown pages of some folders',
  effect: 'read',
  input: z.object({ folders: z.array(z.string()) }),
  output: z.object({ broken: z.array(z.string()) }),
  async run({ folders }, { workspace }) {
    const broken = [];
    for (const folder of folders) {
      const root = inside(workspace, folder);
      for (const page of (await readdir(root)).filter((name) => name.endsWith('.md'))) {
        const text = await readFile(path.join(root, page), 'utf8');
        for (const [, target = ''] of text.matchAll(/\]\(([\w./-]+)[#)]/g)) {
          if (!existsSync(path.join(root, target))) broken.push(`${path.join(folder, page)}: ${target}`);
        }
      }
    }
    return { broken };
  },
});

const render = defineTool({
  name: 'report.render',
  description: 'Put the findings into one Markdown page',
  effect: 'read',
  input: z.object({ sizes: z.array(size), licences, broken_links: z.array(z.string()) }),
  output: z.string(),
  run(args) {
    const sizeRows = args.sizes.map(({ folder, files, lines, longest }) => [folder, files, lines, longest ?? '']);
    const licenceRows = args.licences.map(({ licence, packages }) => [licence, packages]);
    return [
      '# Checkout report',
      '## Size',
      table(['Folder', 'Files', 'Lines', 'Longest file'], sizeRows),
      '## Licences of run-time dependencies',
      table(['Licence', 'Packages'], licenceRows),
      '## Broken links',
      args.broken_links.map((link) => `- ${link}`).join('\n') || 'None.',
    ].join('\n\n');
  },
});

const save = defineTool({
  name: 'report.save',
  description: 'Write a text file in the workspace',
  effect: 'write',
  input: z.object({ path: z.string(), text: z.string() }),
  output: z.object({ path: z.string() }),
  async run(args, { workspace }) {
    const file = inside(workspace, args.path);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, `${args.text}\n`);
    return { path: args.path };
  },
});

export default [countLines, listLicences, checkLinks, render, save];
