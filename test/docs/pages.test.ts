import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { configSchema } from '../../src/config/index.js';
import { readDocument } from '../../src/plan/index.js';
import { blocksOf, filesUnder, pages, root, textOf } from './manual.js';

const unindented = (text) => `\n${text.replace(/^\s+/gm, '')}`;
const examples = filesUnder('examples', /\.(yaml|ts|mjs)$/).map((file) => unindented(textOf(file)));

/** Code is run as a file of its page, or as a part of an example. A config may stand alone, and is then checked. */
function faultsOf({ language, text, file }, isFollowed) {
  if (!['yaml', 'ts', 'js'].includes(language) || (file && isFollowed)) return [];
  if (examples.some((example) => example.includes(unindented(text)))) return [];
  const { value } = language === 'yaml' ? readDocument(text, 'block.yaml') : {};
  const isConfig = value && Object.keys(value).every((key) => key in configSchema.shape);
  return isConfig ? (configSchema.safeParse(value).error?.issues ?? []) : [`No test runs this:\n${text}`];
}

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsNowhere(page, link) {
  const [file, anchor] = link.split('#');
  const target = file ? path.join(path.dirname(page), file) : page;
  return !existsSync(path.join(root, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

describe.each(pages)('%s', (page) => {
  test('its code is tested', () => {
    const blocks = blocksOf(page);
    const isFollowed = blocks.some(({ language }) => language === 'console');
    expect(blocks.flatMap((block) => faultsOf(block, isFollowed))).toEqual([]);
  });

  test('its links lead to files and headings', () => {
    const links = [...textOf(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => link);
    expect(links.filter((link) => leadsNowhere(page, link))).toEqual([]);
  });
});

test.each(['- { id: a, tool: git.log }', 'policy: { denny: git.log }'])('the block "%s" is found out', (text) => {
  expect(faultsOf({ language: 'yaml', text })).toHaveLength(1);
});

test('the README leads to every page', () => {
  expect(pages.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`))).toEqual([]);
});
