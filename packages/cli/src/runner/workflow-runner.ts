// The process in which a workflow's code runs, so that whatever it does fails that run alone.
import { createInterface } from 'node:readline'
import { pathToFileURL } from 'node:url'
import * as codecs from '@baton/shared'
import {
  decodeJson,
  messageOf,
  RUNNER_MARK,
  RUNNER_MODULES,
  ToRunner,
} from '@baton/shared/internal'
import type { FromRunner, JournalRecord } from '@baton/shared/internal'
import * as sdk from '@baton/workflow'
import { drive, graphOf, type Ports } from '@baton/workflow/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { watchForEndlessLoop } from './watchdog.js'

type Reply = Extract<ToRunner, { type: 'reply' }>
type AnyWorkflow = sdk.Workflow<object>

const write = process.stdout.write.bind(process.stdout)
const send = (message: FromRunner, then?: () => void): void =>
  void write(`${RUNNER_MARK}${JSON.stringify(message)}\n`, then)
const finish = (message: FromRunner): void => send(message, () => process.exit(0))
const giveUp = (error: unknown): void => finish({ type: 'fault', error: messageOf(error) })

/** Enough to tell a workflow from a module's other exports. `defineWorkflow` checks the rest. */
const looksLikeWorkflow = (value: unknown): value is AnyWorkflow =>
  t.type({ nodes: t.UnknownArray }).is(value)

const load = async (path: string): Promise<AnyWorkflow> => {
  const modules = {
    'baton-orchestrator/workflow': { ...sdk },
    'baton-orchestrator/codecs': { ...codecs },
    'io-ts': { ...t },
  }
  Object.assign(globalThis, { [Symbol.for(RUNNER_MODULES)]: modules })
  const exported: Readonly<Record<string, unknown>> = await import(pathToFileURL(path).href)
  const named = Object.values(exported).filter(looksLikeWorkflow)
  const found = exported.default ?? (named.length === 1 ? named[0] : null)
  if (!looksLikeWorkflow(found)) throw new Error('it has no workflow as its default export')
  return sdk.defineWorkflow(found)
}

const waiting = new Map<number, (reply: Reply) => void>()
let lastId = 0

const request = (make: (id: number) => FromRunner): Promise<Reply['result']> =>
  new Promise((resolve, reject) => {
    waiting.set(++lastId, ({ result, error }) =>
      error === null ? resolve(result) : reject(new Error(error)),
    )
    send(make(lastId))
  })

const ports: Ports = {
  commit: async (records) => void (await request((id) => ({ type: 'commit', id, records }))),
  emit: (step, { type, content, metadata = null }) =>
    send({ type: 'emit', step, event: { type, content, metadata } }),
  runAgent: async (step, key, { agent, prompt, continues = null }) => {
    const result = await request((id) => ({
      type: 'agent',
      id,
      step,
      key,
      agent,
      prompt,
      continues,
    }))
    if (!result) throw new Error('The server sent no result.')
    return result
  },
}

const run = async (workflow: AnyWorkflow): Promise<void> => {
  const past: JournalRecord[] = []
  const stop = new AbortController()
  // Nodes get a moment to act on their signal.
  process.on('SIGTERM', () => (stop.abort(), setImmediate(() => process.exit(1))))

  const play = async ({
    runId: id,
    prompt,
    config,
  }: Extract<ToRunner, { type: 'run' }>): Promise<void> => {
    const setting = { id, prompt, config, ports, past, cwd: process.cwd(), signal: stop.signal }
    for await (const { status } of drive(workflow, {
      ...setting,
      initialState: workflow.initialState,
    }))
      if (status !== 'running' && status !== 'cancelled') finish({ type: 'idle' })
  }

  for await (const line of createInterface({ input: process.stdin })) {
    const message = decodeJson(ToRunner, line)
    if (E.isLeft(message)) throw new Error(message.left)
    if (message.right.type === 'past') past.push(message.right.record)
    else if (message.right.type === 'run') play(message.right).catch(giveUp)
    else {
      waiting.get(message.right.id)?.(message.right)
      waiting.delete(message.right.id)
    }
  }
  // The server is gone, and the next one will run these steps again.
  stop.abort()
  process.exit(1)
}

const main = async ([mode, path = '']: readonly string[]): Promise<void> => {
  const workflow = await load(path)
  const { name, description = '', roles = {} } = workflow
  if (mode === 'run') return run(workflow)
  finish({ type: 'outline', outline: { name, description, roles, graph: graphOf(workflow) } })
}

watchForEndlessLoop()
process.on('uncaughtException', giveUp)
main(process.argv.slice(2)).catch(giveUp)
