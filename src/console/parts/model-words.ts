/** What a model is asked, as labelled values in the order in which it reads them. */
import { withoutFileData } from '../../protocol/model-words.js';
import { isJsonObject, type Json, type JsonObject } from '../../protocol.js';
import { bounds } from '../bounds.js';

export interface Words {
  label: string;
  value: Json;
}

function messageWords(message: Json): Words {
  const { role, content = null, ...rest } = isJsonObject(message) ? message : {};
  const isPlain = (role === 'user' || role === 'assistant' || role === 'system') && Object.keys(rest).length === 0;
  return isPlain ? { label: `Message from the ${role}`, value: content } : { label: 'Message', value: message };
}

/** `rest` is all else that was given. */
export function wordsIn(given: JsonObject): { words: Words[]; rest: JsonObject } {
  const { system, messages, results, prompt, files, ...rest } = withoutFileData(given);
  const labelled = (label: string, value: Json | undefined): Words[] =>
    value === undefined || (Array.isArray(value) && value.length === 0) ? [] : [{ label, value }];
  const isFew = Array.isArray(messages) && messages.length <= bounds.namesInList;
  const words = [
    ...labelled('System prompt', system),
    ...(isFew ? messages.map(messageWords) : labelled('Messages', messages)),
    ...labelled('What came of its calls', results),
    ...labelled('Prompt', prompt),
    ...labelled('Files', files),
  ];
  return { words, rest };
}
