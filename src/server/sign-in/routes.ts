/** The routes by which a browser gets a session and gives it up. All are open. */
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { limits } from '../../limits.js';
import type { Env, Site } from '../context.js';
import { HttpError } from '../errors.js';
import { SealedCookie } from './cookies.js';
import { linkPath, nameOnTicket } from './link.js';
import { localPath, publicUrl } from './origins.js';
import { checksSchema, Provider } from './provider.js';
import { type Holder, tokenHolder } from './tokens.js';
import { asVisitor, knownGroups, type Session, sessionOf, visitorOf } from './visitors.js';

const callbackPath = '/auth/callback';
const pastedSchema = z.object({ token: z.string().trim(), next: z.string().optional() });
const flowSchema = checksSchema.extend({ next: z.string() });

export function signInRoutes(site: Site, holders: Holder[], sessions: SealedCookie<Session>): Hono<Env> {
  const { config, log } = site;
  const provider = config.server.oidc && new Provider(config.server.oidc, log);
  const admit = async (c: Context<Env>, session: Session): Promise<void> => {
    await sessions.write(c, session);
    log.info('Signed in', { name: session.name, way: session.way });
  };
  const sendTo = (c: Context<Env>, next?: string): Response => c.redirect(publicUrl(site, c) + localPath(next), 303);
  const requireProvider = (): Provider => {
    if (provider) return provider;
    throw new HttpError(404, 'not_found', 'This server has no provider to sign in with. Set server.oidc.');
  };
  // A cookie for each flow, since several tabs may be signing in at once.
  const flowCookie = (state = ''): SealedCookie<z.infer<typeof flowSchema>> =>
    new SealedCookie(site, 'flow', flowSchema, limits.signIn.flowMs, `-${state.slice(0, 8)}`);
  const bounded = bodyLimit({
    maxSize: limits.signIn.bodyBytes,
    onError() {
      throw new HttpError(413, 'too_large', `A sign-in takes at most ${limits.signIn.bodyBytes} bytes.`);
    },
  });

  return new Hono<Env>()
    .get('/auth/ways', (c) => c.json({ token: holders.length > 0, provider: !!provider, link: site.ofLocalStack }))

    .post('/auth/token', bounded, async (c) => {
      const pasted = pastedSchema.safeParse(await c.req.json().catch(() => null)).data;
      if (!pasted) throw new HttpError(400, 'bad_request', 'Send the token in JSON, as {"token": "…"}.');
      const holder = tokenHolder(holders, pasted.token);
      if (!holder) throw new HttpError(401, 'unauthenticated', 'No user has this token. Check that it is whole.');
      await admit(c, sessionOf(holder));
      return c.json({ ...asVisitor(holder.user), next: localPath(pasted.next) });
    })

    .post('/auth/sign-out', (c) => {
      sessions.clear(c);
      return c.body(null, 204);
    })

    .get(linkPath, async (c) => {
      const name = await nameOnTicket(site, c.req.query('ticket'));
      if (name !== null) await admit(c, { way: 'link', name });
      else if (!(await sessions.read(c))) {
        const message = 'This link has expired, or is for another server. `dplan open` makes a new one.';
        throw new HttpError(401, 'unauthenticated', message);
      }
      return sendTo(c, c.req.query('next'));
    })

    .get('/auth/provider', async (c) => {
      const { url, checks } = await requireProvider().begin(publicUrl(site, c) + callbackPath);
      await flowCookie(checks.state).write(c, { ...checks, next: localPath(c.req.query('next')) });
      return c.redirect(url, 303);
    })

    .get(callbackPath, async (c) => {
      const asked = requireProvider();
      const base = publicUrl(site, c);
      const cookie = flowCookie(c.req.query('state'));
      const flow = (await cookie.read(c))?.value;
      if (!flow || flow.state !== c.req.query('state')) {
        const message = `This sign-in took too long, or was not begun in this browser. Begin again at ${base}/auth/provider`;
        throw new HttpError(400, 'bad_request', message);
      }
      cookie.clear(c);
      const { name, groups } = await asked.finish(new URL(base + callbackPath + new URL(c.req.url).search), flow);
      const session: Session = {
        way: 'provider',
        name,
        issuer: asked.config.issuer,
        groups: knownGroups(config, groups),
      };
      if (!visitorOf(site, holders, session)) {
        log.info('Somebody whom the config does not list was turned away.', { name, groups });
        const message = `${name} has no role here. Ask to be listed under "users" in the config, or for a group that is.`;
        throw new HttpError(403, 'forbidden', message);
      }
      await admit(c, session);
      return sendTo(c, flow.next);
    });
}
