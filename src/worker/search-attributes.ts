import { Connection } from '@temporalio/client';
import type { ConnectionOptions } from '../config/connection.js';
import { limits } from '../limits.js';
import { searchAttributeNames } from '../protocol.js';

const keyword = 2;

/** Registers the search attributes where this worker may, and says whether the namespace has them. */
export async function ensureSearchAttributes(options: ConnectionOptions & { address: string }): Promise<boolean> {
  const { namespace, ...rest } = options;
  const connection = Connection.lazy({ ...rest, interceptors: [] });
  const { operatorService } = connection;
  const missing = async (): Promise<string[]> => {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    return Object.values(searchAttributeNames).filter((name) => Number(customAttributes[name]) !== keyword);
  };
  try {
    return await connection.withDeadline(Date.now() + limits.client.callMs, async () => {
      const names = await missing();
      if (names.length === 0) return true;
      const searchAttributes = Object.fromEntries(names.map((name) => [name, keyword]));
      // Another worker may be adding them too, so the list decides and not this call.
      await operatorService.addSearchAttributes({ namespace, searchAttributes }).catch(() => undefined);
      return (await missing()).length === 0;
    });
  } catch {
    return false;
  } finally {
    await connection.close();
  }
}
