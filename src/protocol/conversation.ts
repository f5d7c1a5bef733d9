/** What the engine and the worker say to each other about a model's call. */
import type { Json, JsonObject } from './json.js';

/** What the action `llm` takes. Expressions give some of these, so the worker checks their shapes. */
export type ModelArgs = {
  model: string;
  system?: string;
  /** A list of `{role, content}`. In an agent's later turns there is none, and a `prompt` only if there is news. */
  messages?: Json;
  prompt?: string;
  /** A list of workspace paths and of `{data, media_type}`. They go with the last message from the user. */
  files?: Json;
  temperature?: number;
  schema?: JsonObject;
  /** With the call's `feedback`: the answer that was not accepted. */
  last_answer?: Json;
  /** What came of the calls of the turn before, in their order. */
  results?: CallAnswer[];
  /** Set for an agent's turn, whose output is then a `TurnOutput`. */
  agent?: Offer & { after: string | null };
};

export type CallAnswer = { id: string; content: string; failed?: true };

/** What an agent may call. */
export type Offer = {
  tools: string[];
  plans: { name: string; description: string | null; inputs: Json }[];
};

/** With a `fault`, it is not to be made, and `tool` may be a name that the model made up. */
export type ChosenCall = ({ tool: string } | { plan: string }) & {
  /** No other call of the conversation has it. */
  id: string;
  args: JsonObject;
  fault?: { type: string; message: string };
};

export type TurnOutput = {
  /** What the model said beside its calls. */
  text?: string;
  calls?: ChosenCall[];
  /** Set if there are no calls: the text, or with a `schema` the checked value. */
  answer?: Json;
  /** Under this name the store has the conversation up to here, which the next turn gives as `after`. */
  stored?: string;
};
