/** OpenID Connect's code flow. The provider is first called when somebody signs in, so its outage stops nothing else. */
import * as client from 'openid-client';
import { z } from 'zod';
import { ConfigError } from '../../config/error.js';
import type { OidcConfig } from '../../config/server.js';
import { limits } from '../../limits.js';
import { makeDiagnostic } from '../../plan/index.js';
import { personName } from '../../plan/schema-fields.js';
import { accountName } from '../../protocol.js';
import { messageOf } from '../../thrown.js';
import { proxiedFetch } from '../../tools/http/proxied-fetch.js';
import type { Site } from '../context.js';
import { HttpError } from '../errors.js';

/** What ties the provider's answer to the browser that asked for it. */
export const checksSchema = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });
type Checks = z.infer<typeof checksSchema>;

/** The "@" keeps a provider from naming a user who has only a token. Some providers give `true` as text. */
const verifiedEmail = z.object({ email: personName.includes('@'), email_verified: z.literal([true, 'true']) });
const groupsClaim = z.union([z.array(z.string()), z.string().transform((one) => [one])]).catch([]);

function authentication({ clientSecretEnv }: OidcConfig): client.ClientAuth {
  if (clientSecretEnv === null) return client.None();
  const secret = process.env[clientSecretEnv]?.trim();
  if (!secret) {
    const message = `The client's secret in ${clientSecretEnv} is empty or not set.`;
    const hint = 'Set it to the secret that the provider gave, or leave the field out for a client that has none.';
    throw new ConfigError([makeDiagnostic('schema', ['server', 'oidc', 'client_secret_env'], message, hint)]);
  }
  // Every provider should take a secret in the header, but they disagree on how it is escaped there.
  return (server, ...request) => {
    const inBody = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    (inBody ? client.ClientSecretPost : client.ClientSecretBasic)(secret)(server, ...request);
  };
}

/** An error's `cause` may hold the provider's whole reply, tokens too, so only messages are read. */
function causeOf(error: unknown): string {
  if (error instanceof client.ResponseBodyError) return `${error.error}: ${error.error_description ?? error.message}`;
  if (error instanceof client.WWWAuthenticateChallengeError) return "The client's id or secret was refused.";
  return error instanceof Error && error.cause instanceof Error
    ? `${error.message}: ${error.cause.message}`
    : messageOf(error);
}

export class Provider {
  readonly #authentication: client.ClientAuth;
  #discovery: Promise<client.Configuration> | undefined;

  constructor(
    readonly config: OidcConfig,
    private readonly log: Site['log'],
  ) {
    this.#authentication = authentication(config);
  }

  /** Where to send the browser, and what it must bring back. */
  async begin(callback: string): Promise<{ url: string; checks: Checks }> {
    const provider = await this.discover();
    const checks = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    // Groups come under either of these, and a provider may refuse a scope that it does not list.
    const more = ['profile', 'groups'].filter((scope) => provider.serverMetadata().scopes_supported?.includes(scope));
    const { href } = client.buildAuthorizationUrl(provider, {
      redirect_uri: callback,
      scope: ['openid', 'email', ...more].join(' '),
      state: checks.state,
      nonce: checks.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(checks.verifier),
      code_challenge_method: 'S256',
    });
    return { url: href, checks };
  }

  /** Who signed in, given the URL at which the browser came back. */
  async finish(answer: URL, checks: Checks): Promise<{ name: string; groups: string[] }> {
    const provider = await this.discover();
    const sources = await this.claims(provider, answer, checks).catch((error: unknown) => {
      if (!(error instanceof client.AuthorizationResponseError)) throw this.failure(error);
      const reason = error.error_description ?? error.error;
      throw new HttpError(403, 'sign_in_refused', `The provider did not sign you in: ${reason}`);
    });
    // An address and the word that it is verified count only side by side.
    const email = sources.map((claims) => verifiedEmail.safeParse(claims).data?.email).find(Boolean);
    if (email === undefined) {
      const message = 'The provider gave no verified email address. Verify yours there, and sign in again.';
      throw new HttpError(403, 'email_unverified', message);
    }
    const groups = sources.flatMap((claims) => groupsClaim.parse(claims.groups));
    return { name: accountName(email), groups: groups.map(accountName) };
  }

  /** Those of the ID token, and those that a provider gives only when asked. */
  private async claims(provider: client.Configuration, answer: URL, checks: Checks): Promise<client.JsonObject[]> {
    const tokens = await client.authorizationCodeGrant(provider, answer, {
      expectedState: checks.state,
      expectedNonce: checks.nonce,
      pkceCodeVerifier: checks.verifier,
    });
    const claims = tokens.claims();
    if (!claims) throw new Error('It gave no ID token.');
    const isWhole = 'email_verified' in claims && 'groups' in claims;
    if (isWhole || !provider.serverMetadata().userinfo_endpoint) return [claims];
    return [claims, await client.fetchUserInfo(provider, tokens.access_token, claims.sub)];
  }

  private discover(): Promise<client.Configuration> {
    const { issuer, clientId } = this.config;
    this.#discovery ??= client
      .discovery(new URL(issuer), clientId, undefined, this.#authentication, {
        [client.customFetch]: proxiedFetch,
        timeout: limits.signIn.providerMs / 1000,
        // The config allows http only on loopback.
        execute: issuer.startsWith('http:') ? [client.allowInsecureRequests] : [],
      })
      .catch((error: unknown) => {
        this.#discovery = undefined;
        throw this.failure(error);
      });
    return this.#discovery;
  }

  private failure(error: unknown): HttpError {
    this.log.warn('Sign-in through the provider failed.', { issuer: this.config.issuer, error: causeOf(error) });
    const message = `Sign-in through ${this.config.issuer} failed, and the server's log says why. Try again.`;
    return new HttpError(502, 'provider_failed', message);
  }
}
