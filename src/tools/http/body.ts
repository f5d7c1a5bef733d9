/** Reads a response's body without ever holding more than the limit. */
import type { Readable, Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { MIMEType, TextDecoder } from 'node:util';
import zlib from 'node:zlib';
import { limits, mebibytes } from '../../limits.js';
import { ToolError } from '../tool.js';

const decompressors = new Map<string, () => Transform>([
  ['gzip', zlib.createGunzip],
  ['x-gzip', zlib.createGunzip],
  ['deflate', zlib.createInflate],
  ['br', zlib.createBrotliDecompress],
]);

function decompressorFor(encoding: string): Transform {
  const create = decompressors.get(encoding);
  if (create) return create();
  throw new ToolError(`The response is encoded as ${JSON.stringify(encoding)}. Only gzip, deflate and br can be read.`);
}

/** Stops, and gives what it has, as soon as that is more than `most` bytes. */
async function readBytes(body: Readable, encoding: string, most: number): Promise<Buffer> {
  const decompressor = encoding === '' || encoding === 'identity' ? null : decompressorFor(encoding);
  // A failure reaches the loop below, since the pipeline destroys the decompressor with it.
  if (decompressor) pipeline(body, decompressor).catch(() => undefined);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // A stream with no encoding set gives buffers.
    for await (const chunk of (decompressor ?? body) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > most) break;
    }
  } catch (error) {
    // An answer to HEAD, a 204 and a 304 may name an encoding and hold nothing.
    if (body.readableDidRead || !body.readableEnded) throw error;
  }
  return Buffer.concat(chunks);
}

function decode(bytes: Buffer, type: string): string {
  try {
    return new TextDecoder(new MIMEType(type).params.get('charset') ?? 'utf-8').decode(bytes);
  } catch {
    return bytes.toString();
  }
}

function encodingOf(headers: Record<string, string>): string {
  return headers['content-encoding']?.trim().toLowerCase() ?? '';
}

export async function readBody(body: Readable, headers: Record<string, string>): Promise<unknown> {
  const bytes = await readBytes(body, encodingOf(headers), limits.outputBytes);
  if (bytes.length > limits.outputBytes) {
    const message = `The response is over ${mebibytes(limits.outputBytes)}. Ask for less, or download it with a command.`;
    throw new ToolError(message, { type: 'limit' });
  }
  const type = headers['content-type'] ?? '';
  const text = decode(bytes, type);
  try {
    return /^[^;]*[/+]json\s*(;|$)/i.test(type) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** The start of a body, for a message. One that cannot be read must not hide the status that came with it. */
export async function readExcerpt(body: Readable, headers: Record<string, string>): Promise<string> {
  const most = limits.http.excerptBytes;
  const bytes = await readBytes(body, encodingOf(headers), most).catch(() => Buffer.alloc(0));
  const text = decode(bytes.subarray(0, most), headers['content-type'] ?? '').trim();
  return bytes.length > most ? `${text}…` : text;
}
