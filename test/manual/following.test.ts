// Follows each page from top to bottom, as a reader would: saves its files, types its commands and reads what they print.
import { expect, test } from 'vitest';
import { blocksOf, commandsIn, pages } from '../docs/manual.js';
import { deeds } from './deeds.js';
import { Shell } from './shell.js';

const followable = pages.filter((page) => blocksOf(page).some(({ language }) => language === 'console'));

function openShell({ onTestFinished }) {
  const shell = new Shell();
  onTestFinished(() => shell.close());
  return shell;
}

test.for(followable)('%s', { timeout: 300_000 }, async (page, context) => {
  const shell = openShell(context);
  for (const { language, text, file } of blocksOf(page)) {
    if (file) shell.write(file, text);
    else if (language === 'reader') await deeds[text](shell, context);
    else if (language === 'console') for (const entry of commandsIn(text)) await shell.run(entry, context.signal);
  }
});

test('a command that ends or prints otherwise than its page says is found', async (context) => {
  const shell = openShell(context);
  const [fails, misprints, fits] = commandsIn('$ false\n$ echo b; echo a\na\nb\n$ echo one  two three\none …three\n');
  await expect(shell.run(fails)).rejects.toThrow('exits with 1');
  await expect(shell.run(misprints)).rejects.toThrow('says that it prints');
  expect(await shell.run(fits)).toBe('one two three\n');
});
