/** What a model is asked, as a person is shown it. */
import { count } from './amounts.js';
import { isJsonObject, type Json, type JsonObject } from './json.js';
import type { Request, StepReport } from './report.js';
import { partNamed } from './step-tree/agents.js';

function describeFile(file: Json): Json {
  if (!isJsonObject(file) || typeof file.data !== 'string') return file;
  const { data, media_type } = file;
  // Data that was cut for a page has no size to tell.
  const size = data.endsWith('…') ? '' : `, ${count(Math.floor((3 * data.replace(/=?=$/, '').length) / 4))} bytes`;
  return `(${typeof media_type === 'string' ? media_type : 'data'}${size})`;
}

/** Only for a model's words: a tool's argument of that name is shown as it is. */
export function withoutFileData(words: JsonObject): JsonObject {
  return Array.isArray(words.files) ? { ...words, files: words.files.map(describeFile) } : words;
}

export function shownArgs({ kind, args }: Pick<StepReport, 'kind' | 'args'>): JsonObject {
  return kind === 'llm' || kind === 'agent' ? withoutFileData(args) : args;
}

/** Its `action` then holds all that its `args` do. */
export function asksModel({ tool, action }: Request): boolean {
  return tool === null && typeof action?.model === 'string';
}

export function shownRequest(request: Request): Request {
  if (!asksModel(request)) return request;
  return { ...request, args: null, action: withoutFileData(request.action ?? {}) };
}

/** Only its model can take an agent's turn, so nobody completes it by hand. */
export function isAboutTurn(request: Request): boolean {
  const isWholeAgent = request.action?.max_turns !== undefined;
  return asksModel(request) && !isWholeAgent && partNamed(request.step_id ?? '')?.role === 'turn';
}
