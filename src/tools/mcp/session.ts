/** One connection to an MCP server, from its handshake to its end. */
import { createRequire } from 'node:module';
import { Client, ProtocolError, ProtocolErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { McpServerConfig } from '../../config/mcp.js';
import { limits } from '../../limits.js';
import type { JsonObject } from '../../protocol.js';
import { longestTimerMs } from '../../timer.js';
import { ToolError, type ToolErrorOptions } from '../tool.js';
import { HttpLink } from './http-link.js';
import { HttpRefusal } from './http-response.js';
import { answerLostCode, type Link, NotDelivered } from './link.js';
import { ProcessLink } from './process-link.js';

const manifest = z.object({ name: z.string(), version: z.string() });
const clientInfo = manifest.parse(createRequire(import.meta.url)('../../../package.json'));

/** Looser than the SDK's schema, under which one odd tool would cost the whole list. */
const page = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface CalledTool {
  name: string;
  inputSchema?: JsonObject;
}

export class Session {
  private client = new Client(clientInfo);
  private link?: Link;
  private calls = 0;
  private retired = false;
  private closing?: Promise<void>;

  constructor(
    private readonly config: McpServerConfig,
    private readonly root: string,
    private readonly onClosed: () => void,
  ) {}

  get usable(): boolean {
    return !this.retired && this.link?.ending === undefined;
  }

  /** Connects, and gives the server's tools as it lists them. */
  async open(): Promise<unknown[]> {
    const options = { timeout: limits.mcp.longestStartMs };
    await this.connect(options);
    this.client.onclose = () => {
      this.retired = true;
      this.onClosed();
    };
    const tools: unknown[] = [];
    let cursor: string | null | undefined;
    for (let pages = 0; pages < limits.mcp.pages; pages++) {
      const listed = await this.client.request(
        { method: 'tools/list', params: cursor ? { cursor } : {} },
        page,
        options,
      );
      tools.push(...listed.tools);
      cursor = listed.nextCursor;
      if (!cursor) return tools;
    }
    throw new Error(`its list of tools has more than ${limits.mcp.pages} pages`);
  }

  async call({ name, inputSchema }: CalledTool, args: JsonObject, signal: AbortSignal): Promise<unknown> {
    this.calls++;
    try {
      // The step's timeout bounds the call, through `signal`. The SDK's own would end it after a minute.
      const options = { signal, timeout: longestTimerMs };
      const params = { name, arguments: args };
      if (this.client.getProtocolEra() !== 'modern')
        return await this.client.request({ method: 'tools/call', params }, z.unknown(), options);
      // From the definition, the SDK copies into headers the arguments that the server wants there.
      const toolDefinition = { name, inputSchema: { ...inputSchema, type: 'object' as const } };
      return await this.client.callTool(params, { ...options, toolDefinition });
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof NotDelivered) this.retired = true;
      throw this.callError(error);
    } finally {
      if (--this.calls === 0 && this.retired) void this.close();
    }
  }

  close(): Promise<void> {
    this.retired = true;
    return (this.closing ??= Promise.resolve(this.link?.close()).then(this.onClosed));
  }

  /** No call was made, so any may be tried again, unless the server has denied access. */
  startError(error: unknown): ToolError {
    const options: ToolErrorOptions = isForbidden(error)
      ? { type: 'denied' }
      : { type: 'connection_error', retryable: true, retryAfterMs: askedWait(error) };
    return new ToolError(this.describe('did not start', error), options);
  }

  /** The handshake of 2025 goes first, since an older server may exit or stay silent on any other first message. */
  private async connect(options: { timeout: number }): Promise<void> {
    try {
      await this.client.connect(this.newLink(), options);
    } catch (error) {
      if (!refusesHandshake(error)) throw error;
      await this.link?.close();
      if (this.retired) throw error;
      this.client = new Client(clientInfo, { versionNegotiation: { mode: 'auto' } });
      await this.client.connect(this.newLink(), options);
    }
  }

  private newLink(): Link {
    return (this.link = 'url' in this.config ? new HttpLink(this.config) : new ProcessLink(this.config, this.root));
  }

  /** One message with the server's name, what happened and why, and the end of its stderr. */
  private describe(what: string, error: unknown): string {
    const log = this.link?.log?.trim();
    const cause = (error instanceof ProtocolError ? undefined : this.link?.ending) ?? causeOf(error);
    const message = `The MCP server "${this.config.name}" ${what}: ${cause.replace(/\.$/, '')}.`;
    return this.masked(log ? `${message} Its stderr ends: ${log}` : message);
  }

  private callError(error: unknown): ToolError {
    const retryAfterMs = askedWait(error);
    const refused = (type: string): ToolError =>
      new ToolError(this.describe('refused the call', error), { type, retryAfterMs });
    if (isForbidden(error)) return refused('denied');
    if (error instanceof ProtocolError && error.code !== answerLostCode)
      return refused(error.code === Number(ProtocolErrorCode.InvalidParams) ? 'invalid_args' : 'tool_error');
    if (error instanceof SdkHttpError && error.status < 500 && error.status !== 408)
      return refused(error.status === 429 ? 'rate_limit' : 'tool_error');
    const type = 'connection_error';
    if (error instanceof NotDelivered)
      return new ToolError(this.describe('was not called', error), { type, retryable: true });
    return new ToolError(this.describe('gave no answer to the call', error), { type, retryAfterMs });
  }

  /** What came from the worker's environment is likely a key, and a failing server may print it. */
  private masked(message: string): string {
    return Object.values('url' in this.config ? this.config.headers : this.config.env)
      .map((given) => (typeof given === 'string' ? undefined : process.env[given.env]))
      .reduce<string>((text, value) => (value ? text.replaceAll(value, '***') : text), message);
  }
}

function isForbidden(error: unknown): boolean {
  return error instanceof SdkHttpError && error.status === 403;
}

function askedWait(error: unknown): number | undefined {
  return error instanceof HttpRefusal ? error.retryAfterMs : undefined;
}

/** The 2026 protocol has no `initialize`, and leaves open how a server refuses it. */
function refusesHandshake(error: unknown): boolean {
  if (error instanceof SdkHttpError) return [400, 404, 405].includes(error.status);
  return error instanceof ProtocolError && ![answerLostCode, ProtocolErrorCode.InternalError].includes(error.code);
}

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const status = error instanceof SdkHttpError ? `HTTP ${error.status}, ` : '';
  const inner = error.cause instanceof Error ? ` (${error.cause.message})` : '';
  return (status + error.message + inner).slice(0, limits.mcp.logCharacters);
}
