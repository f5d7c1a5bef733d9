// A loopback stand-in for model providers: Anthropic's Messages API, and the Chat Completions API of OpenAI and others.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { requestFault, signatureOf } from './model-rules.js';

export const apiKey = 'sk-stand-in-0123456789';
const anthropicErrors = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;

const fragments = (text) => text.match(/[^]{1,3}/gu) ?? [];

let callsMade = 0;

/** Arguments that are text go out as they are. */
function callsOf({ calls = [] }) {
  return calls.map(([name, args = {}, id = `call_${++callsMade}`]) => {
    return { id, name, input: typeof args === 'string' ? args : JSON.stringify(args) };
  });
}

function thoughtsOf(body, { reasoning, redacted }) {
  return [
    ...(reasoning ? [{ type: 'thinking', thinking: reasoning, signature: signatureOf(body, reasoning) }] : []),
    ...(redacted ? [{ type: 'redacted_thinking', data: signatureOf(body, null) }] : []),
  ];
}

const formats = {
  '/v1/messages': {
    keyOf: (headers) => headers['x-api-key'],
    error: (status, message) => ({ type: 'error', error: { type: anthropicErrors[status] ?? 'api_error', message } }),
    reply: (body, { text, end, reason, usage, ...rest }) => ({
      id: 'msg_1',
      type: 'message',
      role: 'assistant',
      model: body.model,
      content: [
        ...thoughtsOf(body, rest),
        ...(text ? [{ type: 'text', text }] : []),
        ...callsOf(rest).map((call) => ({ type: 'tool_use', ...call })),
      ],
      stop_reason:
        reason !== undefined
          ? reason
          : ({ cut: 'max_tokens', refused: 'refusal' }[end] ?? (rest.calls ? 'tool_use' : 'end_turn')),
      stop_sequence: null,
      usage: { input_tokens: 100, output_tokens: 20, ...usage },
    }),
    // The text of the arguments stands in the body as JSON, with all its digits.
    body: (reply) =>
      JSON.stringify(reply).replace(/"input":("(?:[^"\\]|\\.)*")/g, (_, text) => `"input":${JSON.parse(text) || '{}'}`),
    stream({ content, stop_reason, usage, ...message }) {
      const event = (type, fields) => `event: ${type}\n${data({ type, ...fields })}`;
      const start = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
      let [index, open] = [-1, undefined];
      const close = () => (open ? event('content_block_stop', { index }) : '');
      function delta(type, text) {
        let begin = '';
        if (open !== type) {
          begin = close() + event('content_block_start', { index: ++index, content_block: { type, [type]: '' } });
          open = type;
        }
        return begin + event('content_block_delta', { index, delta: { type: `${type}_delta`, [type]: text } });
      }
      function block(content_block, deltas = []) {
        const begin = close() + event('content_block_start', { index: ++index, content_block });
        open = 'whole block';
        return begin + deltas.map((each) => event('content_block_delta', { index, delta: each })).join('');
      }
      function streamed({ type, thinking, signature, input, ...fields }) {
        if (type === 'redacted_thinking') return block({ type, ...fields });
        if (type === 'tool_use')
          return block(
            { type, ...fields, input: {} },
            fragments(input).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
          );
        const deltas = fragments(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece }));
        return block({ type, thinking: '' }, [...deltas, { type: 'signature_delta', signature }]);
      }
      const blocks = (kind) =>
        content
          .filter(({ type }) => kind.test(type))
          .map(streamed)
          .join('');
      return {
        start: event('message_start', { message: start }) + event('ping') + blocks(/thinking/),
        calls: () => blocks(/tool_use/),
        text: (text) => delta('text', text),
        reasoning: (text) => delta('thinking', text),
        error: (body) => event('error', body),
        end: () =>
          close() +
          event('message_delta', { delta: { stop_reason, stop_sequence: null }, usage }) +
          event('message_stop'),
      };
    },
  },
  '/v1/chat/completions': {
    keyOf: (headers) => headers.authorization?.replace('Bearer ', ''),
    error: (status, message) => ({
      error: {
        message,
        type: status >= 500 ? 'server_error' : 'invalid_request_error',
        param: null,
        code: status === 429 ? 'rate_limit_exceeded' : null,
      },
    }),
    reply: ({ model }, { text = null, end, reason, usage, choice, reasoning, signature, calls }) => ({
      id: 'chatcmpl-1',
      object: 'chat.completion',
      created: 1,
      model,
      choices: [
        {
          index: 0,
          message: {
            role: 'assistant',
            ...(end === 'refused' ? { content: null, refusal: text } : { content: text }),
            reasoning_content: reasoning,
            tool_calls:
              calls &&
              callsOf({ calls }).map(({ id, name, input }) => ({
                id,
                type: 'function',
                function: { name, arguments: input },
                extra_content: signature && { google: { thought_signature: signature } },
              })),
          },
          finish_reason: reason !== undefined ? reason : end === 'cut' ? 'length' : calls ? 'tool_calls' : 'stop',
          ...choice,
        },
      ],
      usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120, ...usage },
    }),
    body: JSON.stringify,
    stream({ choices: [{ message, ...choice }], usage, ...head }, { stream_options }) {
      const chunk = (fields) => data({ ...head, object: 'chat.completion.chunk', ...fields });
      const delta = (given) => chunk({ choices: [{ index: 0, delta: given, finish_reason: null }] });
      const call = ({ function: { name, arguments: input }, ...fields }, index) => [
        { index, ...fields, function: { name, arguments: '' } },
        ...fragments(input).map((piece) => ({ index, function: { arguments: piece } })),
      ];
      const thoughts = fragments(message.reasoning_content ?? '').map((piece) => delta({ reasoning_content: piece }));
      return {
        start: delta({ role: 'assistant', content: '' }) + thoughts.join(''),
        calls: () =>
          (message.tool_calls ?? [])
            .flatMap(call)
            .map((each) => delta({ tool_calls: [each] }))
            .join(''),
        text: (text) => delta('refusal' in message ? { refusal: text } : { content: text }),
        reasoning: (text) => delta({ reasoning_content: text }),
        error: data,
        end: () =>
          chunk({ choices: [{ ...choice, delta: {} }] }) +
          (stream_options?.include_usage ? chunk({ choices: [], usage }) : '') +
          'data: [DONE]\n\n',
      };
    },
  },
};

function textOf({ system = [], messages }) {
  const blocks = [system, ...messages.map(({ content }) => content)].flat();
  return blocks
    .map((block) => block?.text ?? block?.content ?? block)
    .filter((text) => typeof text === 'string')
    .join('\n\n');
}

async function stream(response, format, body, reply) {
  const events = format.stream(format.reply(body, reply), body);
  const write = (text) => new Promise((resolve) => response.write(text, resolve));
  response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
  if (!reply.bare) await write(events.start);
  for await (const piece of reply.pieces ?? fragments(reply.text ?? '')) {
    if (typeof piece === 'string') await write(events.text(piece));
    else if (piece.reasoning) await write(events.reasoning(piece.reasoning));
    else if (piece.calls) await write(events.calls());
    else if (piece.raw) await write(piece.raw);
    else if (piece.status) return response.end(events.error(format.error(piece.status, piece.message)));
    else return piece.cut === 'drop' ? response.destroy() : response.end();
  }
  response.end(events.calls() + events.end());
}

/**
 * `script(...)` sets the replies, whose last one repeats. A reply is text, `{text, end: 'cut' | 'refused'}`,
 * `{text, reason, usage, choice}` in the provider's own words,
 * `{status, message | raw, headers}`, `'drop'`, `'hang'`, or a function from the request to one of those.
 *
 * An agent's reply is `{calls: [[name, args, id?], …], text?}`, with each tool's name as the model sees it: `a__b`. It may
 * have `reasoning`, Anthropic's `redacted: true` and Gemini's `signature`. A request that breaks one of the providers'
 * rules in model-rules.ts is answered with 400.
 *
 * A reply is streamed if the request asks for that, unless it is `plain`. Its `pieces`, which may come from an async
 * generator, are text, `{reasoning}`, `{raw}`, `{calls: true}`, `{status, message}` or `{cut: 'drop' | 'end'}`. `bare` leaves out the
 * events that open a stream.
 */
export function modelServer() {
  let replies = [];
  const requests = [];
  const server = createServer(async (request, response) => {
    const format = formats[request.url];
    const body = JSON.parse(await readText(request));
    const seen = { body, text: textOf(body), key: format.keyOf(request.headers), closed: once(response, 'close') };
    const next = replies[Math.min(requests.push(seen), replies.length) - 1];
    const fault = requestFault(request.url, body);
    const given = fault ? { status: 400, message: fault } : typeof next === 'function' ? await next(seen) : next;
    if (given === 'hang') return;
    if (given === 'drop') return request.socket.destroy();
    const reply = typeof given === 'string' ? { text: given } : given;
    if (body.stream && !reply.plain && !reply.status && reply.raw === undefined)
      return stream(response, format, body, reply);
    const answer = reply.status ? format.error(reply.status, reply.message) : format.reply(body, reply);
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(reply.raw ?? format.body(answer));
  });
  return {
    requests,
    start: () => once(server.listen(0, '127.0.0.1'), 'listening'),
    stop: () => server.close().closeAllConnections(),
    script(...given) {
      replies = given;
      requests.length = 0;
    },
    /** An entry for the config's `models`. Each reply costs 120 tokens and $0.002. */
    entry: (provider = 'openai-compatible', fields = {}) => ({
      provider,
      model: 'm',
      base_url: `http://127.0.0.1:${server.address().port}/v1`,
      api_key_env: 'STAND_IN_KEY',
      price: { input: 10, output: 50 },
      ...fields,
    }),
  };
}
