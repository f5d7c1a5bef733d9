/** The `secrets`, `http` and `github` sections: what tools may reach, and with which credentials. */
import { z } from 'zod';
import { baseUrl, oneOrMore } from './fields.js';
import { type Host, hostSchema } from './hosts.js';
import { glob } from './policy.js';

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

const secret = z.strictObject({ env: variableName.optional(), tools: oneOrMore(glob), hosts });

export const secretsSchema = z
  .record(z.string(), secret)
  .transform((given): Secret[] =>
    Object.entries(given).map(([name, { env = name, ...rest }]) => ({ name, env, ...rest })),
  );

export const httpSchema = z
  .strictObject({ allow_hosts: hosts })
  .transform((given): HttpConfig => ({ allowHosts: given.allow_hosts }));

export const githubSchema = z
  .strictObject({
    token_env: variableName.default('GITHUB_TOKEN'),
    base_url: baseUrl('https://github.example.com/api/v3').nullable().default(null),
  })
  .transform((given): GithubConfig => ({
    tokenEnv: given.token_env,
    baseUrl: given.base_url?.replace(/\/+$/, '') ?? 'https://api.github.com',
  }));
