import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Connection } from '@temporalio/client';
import { expect, inject, onTestFinished, test } from 'vitest';
import { StackError } from '../../src/local/error.js';
import { startServer } from '../../src/local/server.js';

function folder() {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'dplan server #?'));
  onTestFinished(() => fs.rmSync(directory, { recursive: true, force: true }));
  return directory;
}

test('a server starts over a first start that was cut off, and keeps history for ten years', async () => {
  const directory = folder();
  fs.mkdirSync(path.join(directory, 'temporal.new'));
  fs.writeFileSync(path.join(directory, 'temporal.new', 'temporal.db'), 'half a schema');
  const taken = Number(inject('temporalAddress').split(':')[1]);
  const ports = { port: taken, uiPort: taken };

  const server = await startServer({ cli: inject('temporalCli'), directory, namespace: 'ops', ports });
  onTestFinished(server.stop);

  expect([server.port, server.uiPort]).not.toContain(taken);
  expect((await fetch(`http://127.0.0.1:${server.uiPort}`)).ok).toBe(true);
  const connection = await Connection.connect({ address: server.address });
  const { config } = await connection.workflowService.describeNamespace({ namespace: 'ops' });
  await connection.close();
  expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(3650 * 24 * 3600);
  expect(fs.readdirSync(directory).sort()).toEqual(['server.log', 'temporal']);
});

test('a damaged database is reported with the fix and the end of the log, and is left as it is', async () => {
  const directory = folder();
  const database = path.join(directory, 'temporal', 'temporal.db');
  fs.mkdirSync(path.dirname(database));
  fs.writeFileSync(database, 'no database'.repeat(100));

  const start = startServer({ cli: inject('temporalCli'), directory });

  await expect(start).rejects.toThrow(StackError);
  await expect(start).rejects.toThrow(/did not start.*delete.*The end of .*server\.log.*not a database/s);
  expect(fs.readFileSync(database, 'utf8')).toBe('no database'.repeat(100));
});
