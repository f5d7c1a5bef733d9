import os from 'node:os';
import path from 'node:path';

/** A path in the folder that all projects of this user share. */
export function inUserCache(name: string): string {
  const configured = process.env.XDG_CACHE_HOME;
  const cache = configured && path.isAbsolute(configured) ? configured : path.join(os.homedir(), '.cache');
  return path.join(cache, 'durable-plan', name);
}
