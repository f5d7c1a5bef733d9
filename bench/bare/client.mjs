import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';

export const taskQueue = 'bare';

export async function connect(address) {
  const connection = await Connection.connect({ address });
  const { workflow } = new Client({ connection });
  return {
    execute: (name, size) => workflow.execute(name, { taskQueue, workflowId: randomUUID(), args: [size] }),
    close: () => connection.close(),
  };
}
