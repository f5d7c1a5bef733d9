/** Who the caller is. */
import type { Context, Hono, MiddlewareHandler } from 'hono';
import { limits } from '../../limits.js';
import { dataDirectory } from '../../local/disk.js';
import { noteUse } from '../../local/idle.js';
import type { Env, Site, Visitor } from '../context.js';
import { HttpError } from '../errors.js';
import { SealedCookie } from './cookies.js';
import { signInRoutes } from './routes.js';
import { readTokens, tokenHolder } from './tokens.js';
import { asVisitor, sessionSchema, visitorOf } from './visitors.js';

export { checkOrigins, protectiveHeaders } from './origins.js';

interface SignIn {
  routes: Hono<Env>;
  /** Lets through only somebody who is signed in, and sets `visitor`. */
  guard: MiddlewareHandler<Env>;
}

/** Throws a ConfigError if a token or the provider's secret is unfit. */
export function createSignIn(site: Site): SignIn {
  const { config, log, runs } = site;
  const holders = readTokens(site);
  const sessions = new SealedCookie(site, 'session', sessionSchema, limits.signIn.sessionMs);
  if (holders.length === 0 && !config.server.oidc && !site.ofLocalStack)
    log.warn('Nobody can sign in. Give a user a token_env in the config, or set server.oidc.');

  /** Who sent the request, or else what to tell them. */
  async function identify(c: Context<Env>): Promise<Visitor | string> {
    // A proxy in front may use another scheme for itself.
    const [, token] = /^Bearer +(.*)$/i.exec(c.req.header('authorization') ?? '') ?? [];
    if (token !== undefined) {
      const holder = tokenHolder(holders, token);
      return holder ? asVisitor(holder.user) : 'No user has this token.';
    }
    const session = await sessions.read(c);
    const visitor = session && visitorOf(site, holders, session.value);
    return visitor
      ? { ...visitor, expiresAt: session.endsAt }
      : 'Sign in, or send a token as "Authorization: Bearer TOKEN".';
  }

  return {
    routes: signInRoutes(site, holders, sessions),
    async guard(c, next) {
      const found = await identify(c);
      if (typeof found === 'string') {
        c.header('www-authenticate', 'Bearer');
        throw new HttpError(401, 'unauthenticated', found);
      }
      c.set('visitor', found);
      if (runs.temporal.isLocal) noteUse(dataDirectory(config));
      await next();
    },
  };
}
