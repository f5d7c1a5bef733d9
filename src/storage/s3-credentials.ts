import { setTimeout as sleep } from 'node:timers/promises';
import { variable } from '../config/variable.js';
import { limits } from '../limits.js';
import { messageOf } from '../thrown.js';
import { StorageError } from './error.js';

interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** AWS's chain keeps what it has found, and renews that before it expires. */
async function openChain(): Promise<() => Promise<Keys>> {
  const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
  // By default a process reads the files in ~/.aws once, and would miss a new login.
  return defaultProvider({ ignoreCache: true });
}

/** The credentials for one bucket: the variables, or else what AWS's provider chain finds. */
export class S3Credentials {
  private chain: ReturnType<typeof openChain> | null = null;

  constructor(private readonly store: string) {}

  /** For a message. */
  get description(): string {
    return usesVariables()
      ? 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY'
      : 'the credentials of the AWS profile or role';
  }

  /** The variables are read here, since AWS's chain would put AWS_PROFILE before them. */
  async get(): Promise<Keys> {
    if (!usesVariables()) return this.fromChain();
    const accessKeyId = variable('AWS_ACCESS_KEY_ID');
    const secretAccessKey = variable('AWS_SECRET_ACCESS_KEY');
    if (accessKeyId === undefined || secretAccessKey === undefined) {
      const fix = 'Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither to use a profile or a role.';
      throw new StorageError(this.store, 'has no credentials', fix);
    }
    return { accessKeyId, secretAccessKey, sessionToken: variable('AWS_SESSION_TOKEN') };
  }

  /** Keys in a file say nothing of their expiry, so only S3 can tell. Gives whether a new search may find others. */
  forget(): boolean {
    this.chain = null;
    return !usesVariables();
  }

  private async fromChain(): Promise<Keys> {
    const provide = await (this.chain ??= openChain());
    const found = new AbortController();
    const late = sleep(limits.storage.credentialsMs, null, { signal: found.signal }).then(() => {
      throw new Error('no answer in time');
    });
    try {
      const { accessKeyId, secretAccessKey, sessionToken } = await Promise.race([provide(), late]);
      return { accessKeyId, secretAccessKey, sessionToken };
    } catch (cause) {
      const fix = 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, log in to a profile, or give this machine a role.';
      throw new StorageError(this.store, `has no credentials (${messageOf(cause)})`, fix, { cause });
    } finally {
      found.abort();
    }
  }
}

/** Half a pair counts: it is a mistake, and must not lead to another identity in silence. */
function usesVariables(): boolean {
  return (variable('AWS_ACCESS_KEY_ID') ?? variable('AWS_SECRET_ACCESS_KEY')) !== undefined;
}
