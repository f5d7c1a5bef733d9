import type { PlanClient } from '../client.js';
import { warn } from './terminal/output.js';
import { safeLines } from './terminal/text.js';

/** Tells what the local stack is doing while the command waits for it. */
export function showProgress(message: string): void {
  warn(safeLines(message));
}

export async function withClient<T>(use: (client: PlanClient) => Promise<T>, { refresh = false } = {}): Promise<T> {
  const { PlanClient } = await import('../client.js');
  const client = await PlanClient.connect({ refresh, onProgress: showProgress });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}
