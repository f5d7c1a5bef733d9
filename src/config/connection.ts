import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import type * as envconfig from '@temporalio/envconfig';
import { makeDiagnostic } from '../plan/index.js';
import { messageOf } from '../thrown.js';
import { type Config, ConfigError } from './index.js';

type Profile = ReturnType<typeof envconfig.loadClientConnectConfig>;

export interface ConnectionOptions extends Pick<Profile['connectionOptions'], 'tls' | 'metadata'> {
  /** Null means the local stack. */
  address: string | null;
  namespace: string;
  apiKey?: string;
}

/** How to reach Temporal. Its own variables beat the config, which beats a profile. */
export function connectionOptions(config: Config): ConnectionOptions {
  const { address, namespace } = config.temporal;
  const variables = temporalVariables();
  // A default profile is the whole machine's, and must not move a local project onto a cluster.
  const profileChosen = 'TEMPORAL_PROFILE' in variables || 'TEMPORAL_CONFIG_FILE' in variables;
  if (address === null && !profileChosen) return { address, namespace };

  const onlyBasics = Object.keys(variables).every((name) => ['TEMPORAL_ADDRESS', 'TEMPORAL_NAMESPACE'].includes(name));
  if (onlyBasics && !existsSync(defaultProfileFile())) return { address, namespace };

  const profile = loadProfile(variables);
  const { address: profileAddress, tls, apiKey, metadata } = profile.connectionOptions;
  const cluster = address ?? profileAddress;
  if (cluster === undefined) return { address: null, namespace };
  return {
    address: cluster,
    namespace: namespace === 'default' ? (profile.namespace ?? namespace) : namespace,
    tls,
    apiKey,
    metadata,
  };
}

function temporalVariables(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      name.startsWith('TEMPORAL_') && value ? [[name, value]] : [],
    ),
  );
}

/** Where the `temporal` command keeps its profiles. */
function defaultProfileFile(): string {
  const folders: Partial<Record<NodeJS.Platform, string>> = {
    win32: process.env.APPDATA,
    darwin: path.join(os.homedir(), 'Library', 'Application Support'),
  };
  const folder = folders[process.platform] ?? (process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'));
  return path.join(folder, 'temporalio', 'temporal.toml');
}

function loadProfile(variables: Record<string, string>): Profile {
  const file = variables.TEMPORAL_CONFIG_FILE ?? defaultProfileFile();
  // Required here, not imported, since loading it would slow every command. `require` has no types of its own.
  const { loadClientConnectConfig } = createRequire(import.meta.url)('@temporalio/envconfig') as typeof envconfig;
  try {
    if (variables.TEMPORAL_CONFIG_FILE && !existsSync(file)) throw new Error('TEMPORAL_CONFIG_FILE names no file');
    // The library fails on a file that has no table of profiles.
    const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
    const configSource = { data: /^[\s["']*profile\b/m.test(text) ? text : `${text}\n[profile]` };
    return loadClientConnectConfig({ configSource, overrideEnvVars: { ...variables, TEMPORAL_CONFIG_FILE: file } });
  } catch (error) {
    // A TOML error goes on to quote the file, which may hold an API key.
    const [cause] = messageOf(error).split('\n');
    const message = `Temporal's connection settings cannot be read: ${cause}.`;
    throw new ConfigError([makeDiagnostic('schema', [], message, `Check the TEMPORAL_* variables and ${file}.`)]);
  }
}
