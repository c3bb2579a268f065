// The process in which a workflow's code runs, so that whatever it does fails that run alone.
import { createInterface } from 'node:readline'
import {
  AgentResult,
  decode,
  decodeJson,
  RUNNER_MARK,
  SideResult,
  ToRunner,
} from '@baton/shared/internal'
import type { FromRunner, JournalRecord } from '@baton/shared/internal'
import { drive, graphOf, type Ports } from '@baton/workflow/internal'
import * as E from 'fp-ts/lib/Either.js'
import { compile, loadWorkflow, located, type AnyWorkflow } from './load.js'
import { watchForEndlessLoop } from './watchdog.js'
import * as t from 'io-ts'

type Reply = Extract<ToRunner, { type: 'reply' }>

const write = process.stdout.write.bind(process.stdout)
const send = (message: FromRunner, then?: () => void): void =>
  void write(`${RUNNER_MARK}${JSON.stringify(message)}\n`, then)
const finish = (message: FromRunner): void => send(message, () => process.exit(0))
const giveUp = (error: unknown): void => finish({ type: 'fault', error: located(error) })

const waiting = new Map<number, (reply: Reply) => void>()
let lastId = 0

const request = <A>(codec: t.Decoder<unknown, A>, make: (id: number) => FromRunner): Promise<A> =>
  new Promise((resolve, reject) => {
    waiting.set(++lastId, ({ result, error }) => {
      const reply = error === null ? decode(codec, result, "the server's reply") : E.left(error)
      return E.isRight(reply) ? resolve(reply.right) : reject(new Error(reply.left))
    })
    send(make(lastId))
  })

const ports: Ports = {
  commit: async (records) =>
    void (await request(t.null, (id) => ({ type: 'commit', id, records }))),
  emit: (step, { type, content, metadata = null }) =>
    send({ type: 'emit', step, event: { type, content, metadata } }),
  runAgent: (step, key, { agent, prompt, continues = null, model = null }, side) =>
    request(AgentResult, (id) => ({
      type: 'agent',
      ...{ id, step, key, agent, prompt, continues, model, side },
    })),
  side: (action, side, parent) =>
    request(SideResult, (id) => ({ type: 'side', id, action, side, parent })),
}

const run = async (workflow: AnyWorkflow): Promise<void> => {
  const past: JournalRecord[] = []
  const stop = new AbortController()
  // Nodes get a moment to act on their signal.
  process.on('SIGTERM', () => (stop.abort(), setImmediate(() => process.exit(1))))

  const play = async ({
    runId: id,
    prompt,
    description,
    config,
  }: Extract<ToRunner, { type: 'run' }>): Promise<void> => {
    const setting = {
      id,
      prompt,
      description,
      config,
      ports,
      past,
      cwd: process.cwd(),
      signal: stop.signal,
    }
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
  if (mode === 'claude-code' || mode === 'teammate')
    return finish({ type: 'compiled', ...(await compile(path, mode)) })
  const { workflow, markdown } = await loadWorkflow(path)
  const { name, description = '', roles = {} } = workflow
  if (mode === 'run') return run(workflow)
  finish({
    type: 'outline',
    outline: { name, description, roles, markdown, graph: graphOf(workflow) },
  })
}

watchForEndlessLoop()
process.on('uncaughtException', giveUp)
main(process.argv.slice(2)).catch(giveUp)
