import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { Client, Connection } from '@temporalio/client';
import { describe, inject, test, type TestContext } from 'vitest';
import { PlanClient } from '../../src/client.js';

async function connect({ onTestFinished }: TestContext, temporal: { address?: string; namespace?: string } = {}) {
  const config = { temporal: { address: inject('temporalAddress'), task_queue: randomUUID(), ...temporal } };
  const client = await PlanClient.connect({ config });
  onTestFinished(() => client.close());
  return client;
}

describe.concurrent('with no worker', () => {
  test('a bad plan or id is refused before anything starts', async (context) => {
    const client = await connect(context);
    const { expect } = context;
    await expect(client.start({ inputs: { x: null }, steps: [] })).rejects.toMatchObject({
      diagnostics: [{ code: 'missing_input' }],
    });
    for (const id of ['', ' ', 'a\nb', 'x'.repeat(201)]) {
      await expect(client.start({ steps: [] }, { id })).rejects.toMatchObject({ code: 'invalid_id' });
    }
    expect(await client.list()).toEqual([]);
  });

  test('an unknown run is named as such', async (context) => {
    const run = (await connect(context)).get(randomUUID());
    for (const call of [() => run.status(), () => run.result(), () => run.abort()]) {
      await context.expect(call()).rejects.toMatchObject({ name: 'UsageError', code: 'unknown_run' });
    }
  });

  test('an open run says that no worker answers, and a terminated one needs none', async (context) => {
    const { expect } = context;
    const connection = Connection.lazy({ address: inject('temporalAddress') });
    context.onTestFinished(() => connection.close());
    const id = randomUUID();
    const handle = await new Client({ connection }).workflow.start('runPlan', {
      workflowId: id,
      taskQueue: id,
      args: [{ plan: { steps: [] } }],
    });
    const run = (await connect(context)).get(id);
    await expect(run.status()).rejects.toMatchObject({ code: 'no_worker' });
    await handle.terminate();
    expect(await run.result()).toMatchObject({ run_id: id, status: 'aborted', steps: [] });
  });

  test('a server that hangs up is unreachable', async (context) => {
    const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    context.onTestFinished(() => void server.close());
    await once(server, 'listening');
    const client = await connect(context, { address: `127.0.0.1:${String((server.address() as AddressInfo).port)}` });
    await context
      .expect(client.list())
      .rejects.toMatchObject({ name: 'UnreachableError', code: 'temporal_unreachable' });
  });

  test('a missing namespace is named', async (context) => {
    const client = await connect(context, { namespace: 'absent' });
    await context.expect(client.list()).rejects.toThrow('no namespace "absent"');
    await context.expect(client.get('a').status()).rejects.toThrow('no namespace "absent"');
  });
});
