/** The `server`, `users` and `groups` sections: where the server listens, and who may sign in. */
import { z } from 'zod';
import { makeDiagnostic } from '../plan/index.js';
import { personName } from '../plan/schema-fields.js';
import { quote } from '../plan/wording.js';
import { accountName, type Diagnostic, type Role, roles } from '../protocol.js';
import { variableName } from './access.js';
import { baseUrl, inAnyCase, markdown, oneOrMore, text } from './fields.js';

export interface OidcConfig {
  issuer: string;
  clientId: string;
  clientSecretEnv: string | null;
}

export interface ServerConfig {
  listen: { host: string; port: number };
  /** With no slash at its end. */
  url: string | null;
  keyEnv: string | null;
  oidc: OidcConfig | null;
}

export interface User {
  name: string;
  role: Role;
  groups: string[];
  tokenEnv: string | null;
}

export interface UserGroup {
  name: string;
  role: Role;
}

interface Accounts {
  users: User[];
  groups: UserGroup[];
}

/** Of a host as a URL spells it. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** A port alone is on loopback. */
export const listenSchema = z.union([z.string(), z.number()]).transform((given, ctx) => {
  const [, v6, other, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]+)):)?(\d{1,5})$/i.exec(String(given)) ?? [];
  if (Number(port) <= 0xffff) return { host: v6 ?? other ?? '127.0.0.1', port: Number(port) };
  ctx.addIssue({ code: 'custom', message: 'must be a host and a port, such as 127.0.0.1:8240' });
  return z.NEVER;
});

const oidc = z.strictObject({
  issuer: baseUrl('https://id.example.com')
    .refine(
      (given) => !given.startsWith('http:') || isLoopback(URL.parse(given)?.hostname ?? 'localhost'),
      'must be an https URL, since nothing else proves who answers',
    )
    .describe("The provider's URL. It needs https, except on loopback."),
  client_id: text.describe('The id of the application that you registered.'),
  client_secret_env: variableName
    .nullable()
    .default(null)
    .describe('The variable that holds its secret, if it has one.'),
});

const aboutUrl = {
  description: "The address at which people reach the server. Links and the provider's redirect go by it.",
  details: markdown(
    "Set it behind a proxy, since `X-Forwarded-*` headers are not read. So that a stranger's page cannot use",
    "somebody's browser, the server answers 403 to:",
    '',
    '- A `Host` that is not that of `url` or `listen`, or loopback. The port is not compared, and a server that',
    'listens beyond loopback takes any IP address.',
    '- An `Origin` that is not its own or that of `url`. Another port is another origin, and there is no CORS.',
    '',
    '`/healthz` and `/hooks/NAME` are exempt.',
  ),
};

const aboutKeyEnv = {
  description:
    'The variable that holds the key, of at least 32 characters. Without it, the first server makes ' +
    '`.dplan/server.key`.',
  details: markdown(
    'The key encrypts sessions, and signs what a server sends to a run. Whoever has it can act as anyone. All',
    'servers and workers need the same one, so restart them together to change it. Everybody must then sign in',
    'again. Recorded decisions stand, but one still on its way is refused.',
  ),
};

const aboutOidc = {
  description: 'The OpenID Connect provider that people sign in with.',
  details: markdown(
    'Register a web application for the authorization code flow, with `server.url` and `/auth/callback` as its',
    "redirect URI. A person's name is their email address in lower case. It counts only with",
    '`email_verified: true`, so a provider that never sends that cannot be used. Groups come from the claim',
    '`groups`.',
    '',
    'The server uses PKCE, and asks for `openid` and `email`, with `profile` and `groups` if the provider lists',
    'them. The secret goes in the body if the provider offers `client_secret_post`, and otherwise in the header.',
    'While the provider is down, tokens and sessions work, and a new sign-in gets 502. The flow is tested against',
    '`oidc-provider`, and against no hosted provider.',
  ),
};

export const serverSchema = z
  .strictObject({
    listen: listenSchema
      .prefault('127.0.0.1:8240')
      .describe(
        'A host and a port, or a port alone for loopback. Port 0 picks a free one. The local stack takes only the ' +
          'port.',
      ),
    url: baseUrl('https://plans.example.com').nullable().default(null).meta(aboutUrl),
    key_env: variableName.nullable().default(null).meta(aboutKeyEnv),
    oidc: oidc.nullable().default(null).meta(aboutOidc),
  })
  .transform(({ listen, url, key_env, oidc }): ServerConfig => ({
    listen,
    url: url?.replace(/\/+$/, '') ?? null,
    keyEnv: key_env,
    oidc: oidc && { issuer: oidc.issuer, clientId: oidc.client_id, clientSecretEnv: oidc.client_secret_env },
  }));

const role = inAnyCase(z.enum(roles));

/** The name of a directory's group, as in "cn=ops, dc=example", has commas of its own. */
const groupName = personName.refine(
  (given) => !given.includes(',') || given.includes('='),
  'must be one name, or a list in brackets such as [finance, ops]',
);

const aboutTokenEnv = {
  description: "The server's variable that holds their token.",
  details: markdown(
    'A token has at least 20 characters of ASCII and no space, and belongs to one user, or the server does not',
    'start. If the variable is not set, the server warns. Wrong guesses are not slowed down, so use a random token',
    'and never a password.',
  ),
};

const user = z.strictObject({
  role: role.describe('What they may do.'),
  groups: oneOrMore(groupName).default([]).describe("Their groups, which a request's `approvers` may name."),
  token_env: variableName.nullable().default(null).meta(aboutTokenEnv),
});

function refuseTwins(given: Record<string, unknown>, ctx: z.RefinementCtx): void {
  const spellings = new Map<string, string>();
  for (const name of Object.keys(given)) {
    const twin = spellings.get(accountName(name));
    spellings.set(accountName(name), name);
    if (twin === undefined) continue;
    const message = `${quote(name)} and ${quote(twin)} are one name, since an address is the same in any case.`;
    ctx.addIssue({ code: 'custom', path: [name], message, params: { hint: 'Keep one of the two.' } });
  }
}

export const usersSchema = z
  .record(personName, user)
  .superRefine(refuseTwins)
  .transform((given): User[] =>
    Object.entries(given).map(([name, { role, groups, token_env }]) => ({
      name: accountName(name),
      role,
      groups: groups.map(accountName),
      tokenEnv: token_env,
    })),
  );

export const groupsSchema = z
  .record(personName, z.strictObject({ role: role.describe('The role of its members.') }))
  .superRefine(refuseTwins)
  .transform((given): UserGroup[] =>
    Object.entries(given).map(([name, { role }]) => ({ name: accountName(name), role })),
  );

/** Every group that has a role or a listed member. */
export function groupNames({ users, groups }: Accounts): Set<string> {
  return new Set([...groups.map(({ name }) => name), ...users.flatMap((user) => user.groups)]);
}

export function accountProblems(accounts: Accounts): Diagnostic[] {
  const groups = groupNames(accounts);
  const hint = 'Rename one of them: a list of approvers could not tell them apart.';
  return accounts.users
    .filter(({ name }) => groups.has(name))
    .map(({ name }) => makeDiagnostic('schema', ['users', name], `${quote(name)} is both a user and a group.`, hint));
}

export const aboutUsers = {
  description: 'Who may sign in, by name. A person who comes through the provider is named by their email address.',
  details: markdown(
    'A `viewer` reads runs, logs, plans, tools, triggers and locks, and checks plans. An `approver` also answers',
    'requests and sends events. An `agent` reads and starts runs, and revises, resumes and aborts its own and does',
    'their tasks. An `operator` may do everything. No name may be both a user and a group.',
  ),
};

export const aboutGroups = {
  description: 'Roles for the groups that the provider claims, by name.',
  details: markdown(
    'An entry under `users` wins, even over a higher role. Anyone else gets the first of `operator`, `approver`,',
    '`agent` and `viewer` that a group of theirs has. With none they get 403, and the log shows their address and',
    'the groups claimed.',
    '',
    'A claimed group counts only if the config names it, here or for some user. So name there any group that is to',
    "stand among a request's `approvers`.",
  ),
};
