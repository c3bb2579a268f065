// Loads a user's bundled workflow or team into the runner's process.
import { basename } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { RUNNER_MODULES, type FromRunner } from '@baton/domain/workflow-protocol'
import * as codecs from '@baton/shared'
import { match, messageOf } from '@baton/shared/internal'
import * as tsx from '@baton/tsx'
import { toDocument, toMarkdown, toWorkflow } from '@baton/tsx/internal'
import type { Document, TargetName } from '@baton/tsx/internal'
import * as jsxRuntime from '@baton/tsx/jsx-runtime'
import * as sdk from '@baton/workflow'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

export type AnyWorkflow = sdk.Workflow<object>

/** Names that a bundler or `await` looks for on any module. */
const PROBED = ['__esModule', 'default', 'then', 'toJSON']

/** A bundle reads an import as a property, so a name that is missing would be an `undefined` far from its cause. */
const withMissingNamesRefused = (path: string, exported: object): object => {
  const get = (target: object, name: string | symbol): unknown => {
    if (typeof name === 'symbol' || name in target || PROBED.includes(name))
      return Reflect.get(target, name)
    throw new Error(`${path} has no export named "${name}"`)
  }
  return Object.setPrototypeOf({ ...exported }, new Proxy({}, { get }))
}

/** Stored bundles import these by name, so a name or an export may never be removed. */
const modulesForBundles = {
  'baton-orchestrator/workflow': { ...sdk },
  'baton-orchestrator/codecs': { ...codecs },
  'baton-orchestrator/client': { createClient: codecs.createClient },
  'baton-orchestrator/tsx': withMissingNamesRefused('baton-orchestrator/tsx', tsx),
  'baton-orchestrator/tsx/jsx-runtime': { ...jsxRuntime },
  'baton-orchestrator/tsx/jsx-dev-runtime': { ...jsxRuntime },
  'io-ts': { ...t },
}

type Bundle = { exported: Readonly<Record<string, unknown>>; file: string; name: string }
type Loaded = { workflow: AnyWorkflow; markdown: string | null }

const importBundle = async (path: string): Promise<Bundle> => {
  Object.assign(globalThis, { [Symbol.for(RUNNER_MODULES)]: modulesForBundles })
  const exported: Bundle['exported'] = await import(pathToFileURL(path).href)
  const file = match(t.string, exported.batonSource) ?? path
  return { exported, file, name: basename(file).replace(/\.\w+$/, '') }
}

/** Enough to tell a workflow from a module's other exports. `defineWorkflow` checks the rest. */
const looksLikeWorkflow = (value: unknown): value is AnyWorkflow =>
  t.type({ nodes: t.UnknownArray }).is(value)

/** Baton can run a team that Claude Code would refuse, such as one with another vendor's model. */
const markdownForPage = (document: Document, name: string): string => {
  const markdown = toMarkdown(document, 'claude-code', name)
  if (E.isRight(markdown)) return markdown.right.text
  return `It does not compile for Claude Code. ${markdown.left}`
}

/** The message of a Left is for the user. The bundle's own code may also throw. */
export const loadWorkflow = async (path: string): Promise<E.Either<string, Loaded>> => {
  const { exported, file, name } = await importBundle(path)
  const isTeam = /\.tsx$/i.test(file) && !looksLikeWorkflow(exported.default)
  const document = isTeam ? toDocument(exported.default) : null
  const named = Object.values(exported).filter(looksLikeWorkflow)
  const found: E.Either<string, unknown> = document
    ? toWorkflow(document, name)
    : E.right(exported.default ?? (named.length === 1 ? named[0] : null))
  if (E.isLeft(found)) return found
  if (!looksLikeWorkflow(found.right)) return E.left('it has no workflow as its default export')
  const markdown = document && markdownForPage(document, name)
  return E.right({ workflow: sdk.defineWorkflow(found.right), markdown })
}

export const compile = async (path: string, target: TargetName): Promise<FromRunner> => {
  const { exported, name } = await importBundle(path)
  const document = toDocument(exported.default)
  const markdown = toMarkdown(document, target, name)
  if (E.isLeft(markdown)) return { type: 'fault', error: markdown.left }
  return { type: 'compiled', ...markdown.right, warnings: document.warnings }
}

const STACK_FRAME = /^ +at (?:.*?\()?(?:file:\/\/)?(\/.*?):(\d+):(\d+)\)?$/gm

/** Prefixes the `file:line:column` in the user's code that threw, unless the message has one. */
export const messageWithLocation = (error: unknown): string => {
  const message = messageOf(error)
  const ownFolder = fileURLToPath(new URL('.', import.meta.url))
  const frames = [...(error instanceof Error ? (error.stack ?? '') : '').matchAll(STACK_FRAME)]
  const isUsers = (file = ''): boolean =>
    !file.startsWith(ownFolder) && !/node_modules|workflow\.mjs$|\/baton:/.test(file)
  const frame = frames.find(([, file]) => isUsers(file))
  if (!frame || /^\/.*:\d+:\d+: /.test(message)) return message
  return `${frame.slice(1).join(':')}: ${message}`
}
