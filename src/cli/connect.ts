import type { PlanClient } from '../client.js';
import { showProgress } from './progress.js';

export async function withClient<T>(use: (client: PlanClient) => Promise<T>, { refresh = false } = {}): Promise<T> {
  const { PlanClient } = await import('../client.js');
  const client = await PlanClient.connect({ refresh, onProgress: showProgress });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}
