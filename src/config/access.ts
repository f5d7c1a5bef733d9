/** The `secrets`, `http` and `github` sections: what tools may reach, and with which credentials. */
import { z } from 'zod';
import { glob } from '../plan/schema-fields.js';
import { baseUrl, markdown, oneOrMore } from './fields.js';
import { type Host, hostSchema } from './hosts.js';

export interface Secret {
  name: string;
  env: string;
  tools: string[];
  hosts: Host[];
}

export interface HttpConfig {
  allowHosts: Host[];
}

export interface GithubConfig {
  tokenEnv: string;
  baseUrl: string;
}

export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable, not its value');

const hosts = oneOrMore(z.string()).default([]).pipe(z.array(hostSchema));

const secret = z.strictObject({
  env: variableName.optional().describe("The worker's variable that holds the value. Default: the secret's name."),
  tools: oneOrMore(glob).describe('The tools that may be given it. `*` matches any characters.'),
  hosts: hosts.describe(
    'Where an `http.*` call that holds it may go, redirects included. Written as under [`http`](#http).',
  ),
});

export const secretsSchema = z
  .record(z.string(), secret)
  .transform((given): Secret[] =>
    Object.entries(given).map(([name, { env = name, ...rest }]) => ({ name, env, ...rest })),
  );

const aboutAllowHosts = {
  description: 'Hosts that may be reached although their address is loopback, private or otherwise not public.',
  details: markdown(
    'An entry is a name or an address, with a port or without one for any port. `*.example.com` covers the names',
    'below `example.com`, and not that name itself.',
    '',
    'The check holds behind a proxy too. For a host that is not listed, the worker looks the name up and refuses a',
    'private address. With https the proxy then gets the name, and TLS checks who answers. With http it is asked',
    'for a tunnel to that very address. So list a host that only the proxy can look up, or to which it allows no',
    'tunnel.',
  ),
};

export const httpSchema = z
  .strictObject({ allow_hosts: hosts.meta(aboutAllowHosts) })
  .transform((given): HttpConfig => ({ allowHosts: given.allow_hosts }));

export const githubSchema = z
  .strictObject({
    token_env: variableName
      .default('GITHUB_TOKEN')
      .describe("The worker's variable that holds the token, which is masked like a secret."),
    base_url: baseUrl('https://github.example.com/api/v3')
      .nullable()
      .default(null)
      .describe('For GitHub Enterprise Server, `https://HOST/api/v3`. Default: `https://api.github.com`.'),
  })
  .transform((given): GithubConfig => ({
    tokenEnv: given.token_env,
    baseUrl: given.base_url?.replace(/\/+$/, '') ?? 'https://api.github.com',
  }));

export const aboutSecrets = {
  description:
    "Values that a plan can use and not see, by name. A plan writes `${{ secrets.NAME }}` in a step's " + 'arguments.',
  details: markdown(
    'A call fails as `denied` if the variable is not set or the tool is not listed, and as `security` if the host',
    'is not. [Containment](../concepts/containment.md#secrets) says what masking catches.',
  ),
};
