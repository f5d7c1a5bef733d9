import type { Config } from '../../config/index.js';
import type { JsonObject } from '../../protocol.js';
import type { Store } from '../../storage/store.js';
import { flag, list, name, text } from '../schemas.js';
import type { Tool } from '../tool.js';
import type { HttpArgs } from './request.js';

const scalars = ['string', 'number', 'boolean'];

const sharedArguments = {
  url: { type: 'string', description: 'An http or https URL.' },
  query: {
    type: 'object',
    description: 'Parameters to add to the URL. They are encoded. A list repeats its name, and null is left out.',
    additionalProperties: { type: [...scalars, 'array', 'null'], items: { type: scalars } },
  },
  headers: {
    type: 'object',
    description: 'Request headers, by name.',
    additionalProperties: { type: scalars },
  },
  encoding: name('How to read the response: base64 for any bytes, or a charset in place of the one that it declares.'),
  ok_status: {
    type: 'array',
    description: 'Statuses besides 2xx to return instead of failing, such as [404]. A listed redirect is not followed.',
    items: { type: 'integer', minimum: 200, maximum: 599 },
  },
};

const answer = {
  status: { type: 'integer' },
  headers: { type: 'object', description: 'By lower-case name.', additionalProperties: { type: 'string' } },
  body: { description: 'Parsed if the response is JSON, and otherwise text, or base64 if that was asked for.' },
  cookies: list({ type: 'string' }, 'Each Set-Cookie header, in order, those of redirects too.'),
};

function output(more: JsonObject): JsonObject {
  const properties = { ...answer, ...more };
  return { type: 'object', properties, required: ['status', 'headers', 'body'], additionalProperties: false };
}

const saveTo = name(
  'A file in the workspace to stream a 2xx body into. The call is then a write, with an undo, and must also pass the policy as filesystem.write_file.',
);

const targets = ['url', 'query', 'headers'];

export function httpTools(config: Config, store: Store): Tool<HttpArgs>[] {
  const run: Tool<HttpArgs>['run'] = async (args, ctx) =>
    args.save_to === undefined
      ? (await import('./exchange.js')).exchange(args, config.http, ctx)
      : (await import('./download.js')).download({ config, store, path: args.save_to }, args, ctx);
  return [
    {
      name: 'http.get',
      description: 'Fetch a URL, following redirects. A status other than 2xx fails unless ok_status lists it.',
      effect: 'read',
      targets,
      input: {
        type: 'object',
        properties: { ...sharedArguments, save_to: saveTo },
        required: ['url'],
        additionalProperties: false,
      },
      output: output({
        path: text('The path in save_to, if the body was saved. The body is then null.'),
        size: { type: 'integer', description: 'The bytes that were saved.' },
      }),
      run,
      reconcile: async ({ save_to: path }, ctx) =>
        path === undefined
          ? { done: false }
          : (await import('./download.js')).reconcileDownload({ config, store, path }, ctx),
    },
    {
      name: 'http.request',
      description:
        'Send an HTTP request that may change something. A status other than 2xx fails unless ok_status lists it. It has no undo.',
      effect: 'write',
      targets,
      input: {
        type: 'object',
        properties: {
          method: { type: 'string', pattern: '^[A-Za-z]+$', description: 'Such as POST, PUT, PATCH or DELETE.' },
          ...sharedArguments,
          body: {
            description:
              'Text is sent as it is, and any other value as JSON. A dict is sent as a form if the content-type header is application/x-www-form-urlencoded.',
          },
          body_encoding: { ...text('With base64, the body is decoded and sent as bytes.'), enum: ['base64'] },
        },
        required: ['method', 'url'],
        additionalProperties: false,
      },
      output: output({
        lossy: flag('True if the response was not text, so that the body is damaged. Otherwise absent.'),
      }),
      run,
    },
  ];
}
