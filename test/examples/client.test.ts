import path from 'node:path';
import { test } from 'vitest';
import { root } from '../docs/manual.js';
import { Shell } from '../manual/shell.js';

test('the script starts a run, approves its step and prints the result', { timeout: 120_000 }, async (context) => {
  const shell = new Shell();
  context.onTestFinished(() => shell.close());
  const jiti = path.join(root, 'node_modules/.bin/jiti');
  const command = `cp node_modules/durable-plan/examples/client*.ts . && "${jiti}" client.ts`;
  await shell.run({ command, prints: ['Save this note?', 'accepted: …true', 'completed'] }, context.signal);
});
