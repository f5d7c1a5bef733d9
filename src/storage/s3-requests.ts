import { setTimeout as sleep } from 'node:timers/promises';
import type { S3Config } from '../config/storage.js';
import { variable } from '../config/variable.js';
import { limits } from '../limits.js';
import { proxiedFetch } from '../tools/http/proxied-fetch.js';
import { StorageError } from './error.js';
import { S3Credentials } from './s3-credentials.js';

export interface S3Request {
  method: 'GET' | 'PUT' | 'DELETE';
  path: string;
  /** Asks for a page of the objects whose paths start with `path`. */
  lists?: { after?: string; token?: string };
  headers?: Record<string, string>;
  body?: Uint8Array;
  /** The path of the object that a PUT copies. */
  copies?: string;
  /** Fails if no reply comes. A second try could succeed while the first is still on its way. */
  mustBeAnswered?: true;
}

export interface S3Reply {
  status: number;
  headers: Headers;
  body: Buffer;
  /** S3's name for what went wrong, such as NoSuchKey. */
  code: string | null;
}

/** 409 says that a conditional write overlapped another, and that neither need have won. */
const passingStatuses = [408, 409, 429, 500, 502, 503, 504];

/** How S3 refuses credentials that have run out or been replaced. */
const staleCodes: (string | null)[] = ['ExpiredToken', 'InvalidToken', 'TokenRefreshRequired', 'InvalidAccessKeyId'];

function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause === undefined ? '' : reasonOf(error.cause)) || error.message;
}

function fixFor({ status, code }: S3Reply, credentials: string): string {
  if (code === 'NoSuchBucket') return 'Create the bucket, or correct storage.s3.bucket.';
  if (status === 401 || status === 403 || staleCodes.includes(code)) {
    return `Check ${credentials}, and that they may get, put, delete and list in the bucket.`;
  }
  if (status === 501) return 'Use a server that supports conditional writes (If-None-Match).';
  return status < 500 ? 'Check storage.s3.endpoint and storage.s3.region.' : "The server's log may say why.";
}

/** Signed requests to one bucket, each with a deadline and retries. */
export class Bucket {
  readonly name: string;
  private readonly url: string;
  /** What comes before a path in an object's key. */
  readonly prefix: string;
  private readonly place: string;
  private readonly bucketUrl: string;
  private readonly region: string;
  private readonly credentials: S3Credentials;

  constructor({ bucket, endpoint, region, prefix = '' }: S3Config) {
    this.region = region ?? variable('AWS_REGION') ?? variable('AWS_DEFAULT_REGION') ?? 'us-east-1';
    const server = (endpoint ?? `https://s3.${this.region}.amazonaws.com`).replace(/\/+$/, '');
    const place = `${bucket}/${prefix}`.replace(/\/$/, '');
    this.place = place;
    this.url = `${server}/${place}`;
    this.bucketUrl = `${server}/${bucket}`;
    this.prefix = `${place}/`.slice(bucket.length + 1);
    this.name = `s3://${place} at ${server}`;
    this.credentials = new S3Credentials(this.name);
  }

  /** The request may arrive more than once. Throws unless the reply is a success, a missing key or a failed condition. */
  async send(request: S3Request): Promise<S3Reply> {
    const { attempts, patienceMs, retryMs } = limits.storage;
    const action = request.method === 'GET' ? 'read' : 'written';
    const startedAt = Date.now();
    for (let attempt = 1; ; attempt++) {
      const signed = await this.sign(request);
      const isLast = (): boolean => attempt >= attempts || Date.now() - startedAt >= patienceMs;
      const reply = await exchange(signed, request).catch((cause: unknown) => {
        if (!isLast() && !request.mustBeAnswered) return null;
        const fix = 'Check that the server is running, and that storage.s3.endpoint names it.';
        throw new StorageError(this.name, `cannot be ${action} (${reasonOf(cause)})`, fix, { cause });
      });
      if (reply !== null) {
        const { status, code } = reply;
        if ([200, 204, 412].includes(status) || (code === 'NoSuchKey' && request.method !== 'PUT')) return reply;
        const mayPass = passingStatuses.includes(status) || (staleCodes.includes(code) && this.credentials.forget());
        if (!mayPass || isLast()) {
          const reason = `HTTP ${status} ${code ?? ''}`.trim();
          throw new StorageError(
            this.name,
            `cannot be ${action} (${reason})`,
            fixFor(reply, this.credentials.description),
          );
        }
      }
      await sleep(retryMs * 2 ** (attempt - 1) * (0.5 + Math.random()));
    }
  }

  private listUrl(path: string, { after, token }: NonNullable<S3Request['lists']>): string {
    const query = new URLSearchParams({ 'list-type': '2', prefix: this.prefix + path });
    if (token !== undefined) query.set('continuation-token', token);
    else if (after !== undefined) query.set('start-after', this.prefix + after);
    return `${this.bucketUrl}?${query.toString()}`;
  }

  private async sign({ method, path, lists, copies, ...request }: S3Request): Promise<{ url: URL; headers: Headers }> {
    const credentials = await this.credentials.get();
    const { AwsV4Signer } = await import('aws4fetch');
    const url = lists ? this.listUrl(path, lists) : `${this.url}/${path}`;
    const headers = { ...request.headers, ...(copies && { 'x-amz-copy-source': `/${this.place}/${copies}` }) };
    const target = { url, service: 's3', region: this.region };
    return new AwsV4Signer({ method, headers, ...target, ...credentials }).sign();
  }
}

/** One request and its reply. The deadline grows with the bytes that travel. */
async function exchange(signed: { url: URL; headers: Headers }, { method, body, copies }: S3Request): Promise<S3Reply> {
  const deadline = new AbortController();
  const allow = (bytes: number): NodeJS.Timeout =>
    setTimeout(
      () => deadline.abort(new Error('no answer in time')),
      limits.storage.requestMs + bytes / limits.storage.slowestBytesPerMs,
    );
  let timer = allow(copies === undefined ? (body?.length ?? 0) : limits.outputBytes);
  try {
    const { signal } = deadline;
    const response = await proxiedFetch(signed.url, {
      method,
      headers: signed.headers,
      body,
      signal,
      redirect: 'manual',
    });
    const { status, headers } = response;
    clearTimeout(timer);
    timer = allow(Number(headers.get('content-length') ?? limits.outputBytes));
    const bytes = Buffer.from(await response.arrayBuffer());
    const code = response.ok ? null : (/<Code>(\w+)<\/Code>/.exec(bytes.toString())?.[1] ?? null);
    return { status, headers, body: bytes, code };
  } finally {
    clearTimeout(timer);
  }
}
