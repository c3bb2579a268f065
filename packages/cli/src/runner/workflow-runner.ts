// The process in which a workflow's code runs, so that a crash in it fails only that run.
import { createInterface } from 'node:readline'
import { AgentResult, RUNNER_MARK, ToRunner, WorktreeResult } from '@baton/domain/workflow-protocol'
import type { FromRunner, JournalRecord } from '@baton/domain/workflow-protocol'
import { decode, decodeJson } from '@baton/shared/internal'
import { graphOf, openJournal, runWorkflow, type Ports } from '@baton/workflow/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { compile, loadWorkflow, messageWithLocation, type AnyWorkflow } from './load.js'
import { watchForEndlessLoop } from './watchdog.js'

type Received<Type> = Extract<ToRunner, { type: Type }>

const write = process.stdout.write.bind(process.stdout)
const send = (message: FromRunner, then?: () => void): void =>
  void write(`${RUNNER_MARK}${JSON.stringify(message)}\n`, then)
const sendAndExit = (message: FromRunner): void => send(message, () => process.exit(0))
const exitWithError = (error: unknown): void =>
  sendAndExit({ type: 'fault', error: messageWithLocation(error) })

const pendingRequests = new Map<number, (reply: Received<'reply'>) => void>()
let lastId = 0

const request = <A>(codec: t.Decoder<unknown, A>, make: (id: number) => FromRunner): Promise<A> =>
  new Promise((resolve, reject) => {
    pendingRequests.set(++lastId, ({ result, error }) => {
      const reply = error === null ? decode(codec, result, "the server's reply") : E.left(error)
      return E.isRight(reply) ? resolve(reply.right) : reject(new Error(reply.left))
    })
    send(make(lastId))
  })

const commit = async (records: readonly JournalRecord[]): Promise<void> =>
  void (await request(t.null, (id) => ({ type: 'commit', id, records })))

const ports: Ports = {
  emit: (step, { type, content, metadata = null }) =>
    send({ type: 'emit', step, event: { type, content, metadata } }),
  runAgent: (step, key, { agent, prompt, continues = null, model = null }, worktree) => {
    const fields = { step, key, agent, prompt, continues, model, worktree }
    return request(AgentResult, (id) => ({ type: 'agent', id, ...fields }))
  },
  parallelWorktree: (action, name, parent) =>
    request(WorktreeResult, (id) => ({ type: 'worktree', id, action, name, parent })),
}

const run = async (workflow: AnyWorkflow): Promise<void> => {
  const past: JournalRecord[] = []
  const stop = new AbortController()
  // Exit one tick after the abort, so that the nodes' abort listeners can run.
  process.on('SIGTERM', () => (stop.abort(), setImmediate(() => process.exit(1))))

  const start = async ({ runId: id, ...task }: Received<'run'>): Promise<void> => {
    const journal = openJournal(past, commit)
    const options = { ...task, id, journal, ports, cwd: process.cwd(), signal: stop.signal }
    for await (const { status } of runWorkflow(workflow, workflow.initialState, options))
      if (status !== 'running' && status !== 'cancelled') sendAndExit({ type: 'idle' })
  }

  for await (const line of createInterface({ input: process.stdin })) {
    const message = decodeJson(ToRunner, line)
    if (E.isLeft(message)) return sendAndExit({ type: 'fault', error: message.left })
    if (message.right.type === 'past') past.push(message.right.record)
    else if (message.right.type === 'run') start(message.right).catch(exitWithError)
    else {
      pendingRequests.get(message.right.id)?.(message.right)
      pendingRequests.delete(message.right.id)
    }
  }
  // The server is gone, and the next one will run these steps again.
  stop.abort()
  process.exit(1)
}

const main = async ([mode, path = '']: readonly string[]): Promise<void> => {
  if (mode === 'claude-code' || mode === 'teammate') return sendAndExit(await compile(path, mode))
  const loaded = await loadWorkflow(path)
  if (E.isLeft(loaded)) return sendAndExit({ type: 'fault', error: loaded.left })
  const { workflow, markdown } = loaded.right
  const { name, description = '', roles = {} } = workflow
  if (mode === 'run') return run(workflow)
  const outline = { name, description, roles, markdown, graph: graphOf(workflow) }
  sendAndExit({ type: 'outline', outline })
}

watchForEndlessLoop()
process.on('uncaughtException', exitWithError)
main(process.argv.slice(2)).catch(exitWithError)
