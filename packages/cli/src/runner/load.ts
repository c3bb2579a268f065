// Loads a bundle, in the runner's process.
import { basename } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import * as codecs from '@baton/shared'
import { match, messageOf, RUNNER_MODULES } from '@baton/shared/internal'
import * as tsx from '@baton/tsx'
import { toDocument, toMarkdown, toWorkflow, type TargetName } from '@baton/tsx/internal'
import * as jsxRuntime from '@baton/tsx/jsx-runtime'
import * as sdk from '@baton/workflow'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

export type AnyWorkflow = sdk.Workflow<object>

const provided = {
  'baton-orchestrator/workflow': { ...sdk },
  'baton-orchestrator/codecs': { ...codecs },
  'baton-orchestrator/client': { createClient: codecs.createClient },
  'baton-orchestrator/tsx': { ...tsx },
  'baton-orchestrator/tsx/jsx-runtime': { ...jsxRuntime },
  'baton-orchestrator/tsx/jsx-dev-runtime': { ...jsxRuntime },
  'io-ts': { ...t },
}

const importBundle = async (
  path: string,
): Promise<{ exported: Readonly<Record<string, unknown>>; file: string; name: string }> => {
  Object.assign(globalThis, { [Symbol.for(RUNNER_MODULES)]: provided })
  const exported: Readonly<Record<string, unknown>> = await import(pathToFileURL(path).href)
  const file = match(t.string, exported.batonSource) ?? path
  return { exported, file, name: basename(file).replace(/\.\w+$/, '') }
}

/** Enough to tell a workflow from a module's other exports. `defineWorkflow` checks the rest. */
const looksLikeWorkflow = (value: unknown): value is AnyWorkflow =>
  t.type({ nodes: t.UnknownArray }).is(value)

const checked = (found: unknown): AnyWorkflow => {
  if (!looksLikeWorkflow(found)) throw new Error('it has no workflow as its default export')
  return sdk.defineWorkflow(found)
}

export const loadWorkflow = async (
  path: string,
): Promise<{ workflow: AnyWorkflow; markdown: string | null }> => {
  const { exported, file, name } = await importBundle(path)
  if (/\.tsx$/i.test(file) && !looksLikeWorkflow(exported.default)) {
    const document = toDocument(exported.default)
    // Baton can run a team that Claude Code would refuse, such as one with another vendor's model.
    const text = E.tryCatch(
      () => toMarkdown(document, 'claude-code', name).text,
      (error) => `It does not compile for Claude Code. ${messageOf(error)}`,
    )
    return { workflow: checked(toWorkflow(document, name)), markdown: E.toUnion(text) }
  }
  const named = Object.values(exported).filter(looksLikeWorkflow)
  return {
    workflow: checked(exported.default ?? (named.length === 1 ? named[0] : null)),
    markdown: null,
  }
}

export const compile = async (
  path: string,
  target: TargetName,
): Promise<{ path: string; text: string; warnings: readonly string[] }> => {
  const { exported, name } = await importBundle(path)
  const document = toDocument(exported.default)
  return { ...toMarkdown(document, target, name), warnings: document.warnings }
}

const FRAME = /^ +at (?:.*?\()?(?:file:\/\/)?(\/.*?):(\d+):(\d+)\)?$/gm

/** An error's message, after the place in the user's code that threw it, unless it names one. */
export const located = (error: unknown): string => {
  const message = messageOf(error)
  const own = fileURLToPath(new URL('.', import.meta.url))
  const frames = [...(error instanceof Error ? (error.stack ?? '') : '').matchAll(FRAME)]
  const frame = frames.find(
    ([, file = '']) => !file.startsWith(own) && !/node_modules|workflow\.mjs$|\/baton:/.test(file),
  )
  return frame && !/^\/.*:\d+:\d+: /.test(message)
    ? `${frame.slice(1).join(':')}: ${message}`
    : message
}
