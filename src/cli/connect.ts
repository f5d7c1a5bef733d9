import type { PlanClient } from '../client.js';
import type { Config } from '../config/index.js';
import type { Actor } from '../operations/actor.js';
import type { RunCaller } from '../operations/operation.js';
import { showProgress } from './progress.js';
import { ownToken } from './token.js';

/** Without an actor, the client acts as the OS user, who is an operator. With `DPLAN_TOKEN`, a server makes its changes. */
export async function withClient<T>(
  use: (client: PlanClient) => Promise<T>,
  { refresh = false, actor }: { refresh?: boolean; actor?: Actor } = {},
): Promise<T> {
  const { connectAs } = await import('../client.js');
  const token = ownToken();
  const api = token ? await import('../server/api/remote.js') : undefined;
  const remoteFor = api && ((config: Config) => api.remoteFor(config, token));
  const client = await connectAs(actor, { refresh, onProgress: showProgress }, remoteFor);
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

/** Connects to perform an operation directly. `by` is the flag of that name. */
export async function withCaller<T>(use: (caller: RunCaller) => Promise<T>, by?: string): Promise<T> {
  const [{ callerOf }, { osUser, withClaims }] = await Promise.all([
    import('../client.js'),
    import('../operations/actor.js'),
  ]);
  return withClient((client) => use(callerOf(client)), { actor: withClaims(osUser('operator'), { by }) });
}
