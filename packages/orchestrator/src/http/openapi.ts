// The API as OpenAPI and JSON Schema, from the route table and the public codecs.
import * as shared from '@baton/shared'
import {
  Bytes,
  EventsQuery,
  list,
  match,
  Nothing,
  toJsonSchema,
  withDefault,
} from '@baton/shared/internal'
import type { JsonSchema, Route } from '@baton/shared/internal'
import * as t from 'io-ts'
import { hasEtag } from './etags.js'

type Document = Record<string, unknown>

const named = Object.entries<unknown>(shared).flatMap(([name, value]) =>
  value instanceof t.Type ? { name, codec: value } : [],
)

const refsUnder = (place: string): ReadonlyMap<t.Mixed, string> =>
  new Map(named.map(({ name, codec }) => [codec, `${place}/${name}`]))

const definitions = (place: string): Readonly<Record<string, JsonSchema>> =>
  Object.fromEntries(named.map(({ name, codec }) => [name, toJsonSchema(codec, refsUnder(place))]))

export const jsonSchemaDocument = (): Document => ({
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  title: "Baton's records",
  $defs: definitions('#/$defs'),
})

const COMPONENTS = '#/components/schemas'
const refs = refsUnder(COMPONENTS)

const contentOf = (codec: t.Mixed, type = 'application/json'): object => {
  if (Object.is(codec, Bytes)) return { 'application/octet-stream': {} }
  const schema = refs.has(codec) ? { $ref: refs.get(codec) } : toJsonSchema(codec, refs)
  return { [type]: { schema } }
}

const Fields = t.type({ properties: t.UnknownRecord, required: withDefault(list(t.string), []) })

const queryParameters = (query: t.Mixed): readonly object[] => {
  const fields = match(Fields, toJsonSchema(query))
  return Object.entries(fields?.properties ?? {}).map(([name, schema]) => {
    return { name, in: 'query', required: fields?.required.includes(name), schema }
  })
}

const text = { type: 'string' }
const inPath = (name: string): object => ({ name, in: 'path', required: true, schema: text })
const header = (name: string): object => ({ name, in: 'header', schema: text })
const etagHeaders = {
  ETag: { description: 'For If-Match. That of a task covers only its plan', schema: text },
}
const problem = {
  description: 'A refusal or a fault, whose `detail` names the cause',
  content: contentOf(shared.Problem, 'application/problem+json'),
}

const operationOf = (
  operationId: string,
  { summary, method, path, query, body, reply, status }: Route,
): object => ({
  operationId,
  summary,
  ...(['/health', '/ready'].includes(path) && { security: [] }),
  parameters: [
    ...(path.match(/(?<=:)\w+/g) ?? []).map(inPath),
    ...queryParameters(query),
    ...(method === 'POST' && Object.is(reply, shared.Task) ? [header('Idempotency-Key')] : []),
    ...(method === 'PUT' && hasEtag(operationId) ? [header('If-Match')] : []),
  ],
  ...(!Object.is(body, Nothing) && {
    requestBody: { required: !body.is({}), content: contentOf(body) },
  }),
  responses: {
    [status]: {
      description: 'Done',
      ...(hasEtag(operationId) && { headers: etagHeaders }),
      content: contentOf(reply),
    },
    default: problem,
  },
})

const events = {
  operationId: 'events',
  summary: 'Follow changes as server-sent events',
  parameters: [...queryParameters(EventsQuery), header('Last-Event-ID')],
  responses: {
    200: {
      description: "Each event's data is one StreamEvent",
      content: contentOf(shared.StreamEvent, 'text/event-stream'),
    },
    default: problem,
  },
}

export const openApiDocument = (version: string): Document => {
  const paths: Record<string, object> = { '/events': { get: events } }
  for (const [name, route] of Object.entries<Route>(shared.routes)) {
    const path = route.path.replace(/:(\w+)/g, '{$1}')
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(name, route) }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Baton', version },
    servers: [{ url: '/api' }],
    security: [{ token: [] }],
    paths,
    components: {
      schemas: definitions(COMPONENTS),
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
    },
  }
}
