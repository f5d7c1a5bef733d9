/** The users' tokens, of which only digests are kept. */
import { createHash, timingSafeEqual } from 'node:crypto';
import { ConfigError } from '../../config/error.js';
import type { User } from '../../config/server.js';
import { limits } from '../../limits.js';
import { makeDiagnostic } from '../../plan/index.js';
import type { Diagnostic } from '../../protocol.js';
import type { Site } from '../context.js';

export interface Holder {
  user: User;
  digest: Buffer;
}

function digestOf(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}

function faultOf(token: string, earlier: Holder[]): string | null {
  const least = limits.signIn.leastTokenCharacters;
  if (token.length < least) return `has fewer than ${least} characters`;
  if (/[^!-~]/.test(token)) return 'has a space or a character outside ASCII, which a header cannot carry';
  const twin = tokenHolder(earlier, token);
  return twin ? `is also that of ${JSON.stringify(twin.user.name)}` : null;
}

/** Throws a ConfigError for a token that is unfit. One that is not set shuts out only its user. */
export function readTokens({ config, log }: Pick<Site, 'config' | 'log'>): Holder[] {
  const holders: Holder[] = [];
  const problems: Diagnostic[] = [];
  for (const user of config.users) {
    if (user.tokenEnv === null) continue;
    const token = process.env[user.tokenEnv]?.trim();
    const whose = `The token of ${JSON.stringify(user.name)} in ${user.tokenEnv}`;
    if (!token) {
      log.warn(`${whose} is empty or not set, so that user has none. Set it, and start the server again.`);
      continue;
    }
    const fault = faultOf(token, holders);
    const hint = 'Give each user a random value of their own, as from `openssl rand -hex 32`.';
    if (fault) problems.push(makeDiagnostic('schema', ['users', user.name, 'token_env'], `${whose} ${fault}.`, hint));
    else holders.push({ user, digest: digestOf(token) });
  }
  if (problems.length > 0) throw new ConfigError(problems);
  return holders;
}

/** Every digest is compared, so the time taken says nothing of any token. */
export function tokenHolder(holders: Holder[], token: string): Holder | undefined {
  const given = digestOf(token);
  return holders.filter(({ digest }) => timingSafeEqual(given, digest))[0];
}
