/** Reads the signal of a shared activity. Anybody may have sent it, and reading it never throws. */
import { isJsonObject, type Json, type JsonObject, type StretchReport } from '../../protocol.js';
import { sizeOf } from '../run/values.js';

function isError(error: Json | undefined): boolean {
  if (!isJsonObject(error)) return false;
  const { type, message, retryAfterMs = 0 } = error;
  return typeof type === 'string' && typeof message === 'string' && typeof retryAfterMs === 'number';
}

function isOutcome({ kind, output, error, trouble = '', undo }: JsonObject): boolean {
  const isUndo = undo === undefined || (isJsonObject(undo) && typeof undo.tool === 'string' && isJsonObject(undo.args));
  if (kind === 'returned') return isUndo && output !== undefined;
  if (kind === 'unusable') return isUndo && output !== undefined && isError(error);
  if (kind === 'not_begun') return typeof trouble === 'string';
  return (kind === 'threw' || kind === 'refused' || kind === 'cut_off') && isUndo && isError(error);
}

function isAmount(value: Json | undefined): boolean {
  return typeof value === 'number' && value >= 0 && value < Infinity;
}

function isUsage({ tokens, costUsd, inputTokens = 0, model = '', problem = '' }: JsonObject): boolean {
  return [tokens, costUsd, inputTokens].every(isAmount) && typeof model === 'string' && typeof problem === 'string';
}

function isResult({ outcome, calls, ms = 0, usage = { tokens: 0, costUsd: 0 } }: JsonObject): boolean {
  const isCounted = (calls === 0 || calls === 1) && isAmount(ms) && isJsonObject(usage) && isUsage(usage);
  return isJsonObject(outcome) && isOutcome(outcome) && isCounted;
}

function isListOf(list: Json | undefined, fits: (item: JsonObject) => boolean): boolean {
  const isPair = (pair: Json): boolean =>
    Array.isArray(pair) && Number.isInteger(pair[0]) && isJsonObject(pair[1]) && fits(pair[1]);
  return Array.isArray(list) && list.every(isPair);
}

export function isStretchReport(report: unknown): report is StretchReport {
  if (!isJsonObject(report)) return false;
  const canBeWritten = (args: JsonObject): boolean => sizeOf(args) < Infinity;
  return Number.isInteger(report.begun) && isListOf(report.args, canBeWritten) && isListOf(report.results, isResult);
}
